"""Merging another tool's results into a project."""

from msgspec.structs import replace

from sitegen.edit.add_cases import names_taken
from sitegen.errors import InputError, choices, plural
from sitegen.model import Case, Check, Project, Recording


def with_variant_id(results: Project, id: str) -> Project:
    if len(results.variants) > 1:
        ids = choices(variant.id for variant in results.variants)
        raise InputError(f"--variant names one variant, but these results have several: {ids}. Leave it out.")
    cases = tuple(
        replace(case, recordings=tuple(replace(each, variant=id) for each in case.recordings))
        for case in results.cases
    )
    return replace(results, variants=(replace(results.variants[0], id=id),), cases=cases)


def add_results(project: Project, results: Project, *, update: bool = False) -> tuple[Project, list[str]]:
    """The project with the new variants, cases and recordings, and what happened, in sentences."""
    variants, report = {variant.id: variant for variant in project.variants}, []
    for variant in results.variants:
        old = variants.get(variant.id, variant)
        if not old.external:
            raise InputError(
                f'the project has a variant "{variant.id}" of its own. Import into another project, '
                "or give a single variant another id with --variant."
            )
        if (old.system, old.prompt) != (variant.system, variant.prompt):
            report.append(f'Variant "{variant.id}" has a new template, so its earlier recordings are stale.')
        variants[variant.id] = replace(variant, name=old.name)

    cases = {case.name: case for case in project.cases}
    differing = [new.name for new in results.cases if new.name in cases and _differs(cases[new.name], new)]
    if differing and not update:
        raise names_taken(differing, " with another input or other assertions")
    for new in results.cases:
        if new.name not in cases:
            cases[new.name] = new
        elif not _is_only_named(new):
            cases[new.name] = _merged(cases[new.name], new)
    if unreached := sum(map(_is_only_named, results.cases)):
        report.append(f"Not reached by an unfinished run: {plural(unreached, 'case')}.")

    merged = replace(project, variants=tuple(variants.values()), cases=tuple(cases.values()))
    added = recording_count(merged) - recording_count(project)
    known = recording_count(results) - added
    counts = f"{plural(len(cases) - len(project.cases), 'case')} and {plural(added, 'recording')} added"
    headline = counts + (f"; {known:,} already there." if known else ".")
    ids = choices(variant.id for variant in results.variants)
    return project if merged == project else merged, [headline, f"Variants: {ids}.", *report]


def recording_count(project: Project) -> int:
    return sum(len(case.recordings) for case in project.cases)


def _graded(case: Case) -> set[Check]:
    return {check for check in case.checks if check.type == "graded"}


def _is_only_named(case: Case) -> bool:
    """An unfinished run gives just the name of a case that it did not reach."""
    return case == Case(case.name, "")


def _differs(old: Case, new: Case) -> bool:
    if _is_only_named(old) or _is_only_named(new):
        return False
    other_checks = bool(_graded(old) and _graded(new)) and _graded(old) != _graded(new)
    return other_checks or (old.input, old.vars) != (new.input, new.vars)


def _merged(old: Case, new: Case) -> Case:
    """Checks and tags that were added in the project stay."""
    checks = old.checks
    if new.checks and _graded(old) != _graded(new):
        checks = new.checks + tuple(check for check in checks if check.type != "graded")
    fresh = {(each.variant, each.origin): each for each in new.recordings}
    recordings = [_refreshed(each, fresh.pop((each.variant, each.origin), each)) for each in old.recordings]
    return replace(
        new,
        tags=tuple(dict.fromkeys(old.tags + new.tags)),
        checks=checks,
        recordings=(*recordings, *fresh.values()),
    )


def _refreshed(old: Recording, new: Recording) -> Recording:
    """A later export of one run can have new ratings and scores."""
    return replace(
        old,
        basis=new.basis,
        grades=old.grades + tuple(grade for grade in new.grades if grade not in old.grades),
        reviews=old.reviews + tuple(review for review in new.reviews if review not in old.reviews),
    )
