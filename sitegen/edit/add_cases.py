"""Adding a case set to a project."""

from collections.abc import Sequence

from msgspec.structs import replace

from sitegen.errors import InputError, choices, plural, unknown
from sitegen.formats.case_checks import VALUE_CHECKS
from sitegen.formats.case_sets import CaseSet
from sitegen.formats.naming import hashed_name
from sitegen.model import Case, Project


def with_checks_from(project: Project, name: str, case_set: CaseSet) -> CaseSet:
    """Give each case the checks of case `name`, but not its expected value if they have a column for it."""
    by_name = {case.name: case for case in (*case_set.cases, *project.cases)}
    if name not in by_name:
        raise InputError(f"--checks-from names an {unknown('case', name, by_name)}")
    copied = [c for c in by_name[name].checks if not (case_set.has_expected and c.type in VALUE_CHECKS)]
    cases = [replace(case, checks=tuple(dict.fromkeys([*copied, *case.checks]))) for case in case_set.cases]
    return case_set._replace(cases=cases, fields=case_set.fields | {"checks"})


def names_taken(names: Sequence[str], detail: str = "") -> InputError:
    return InputError(
        f"the project already has {plural(len(names), 'case')} of the same name{detail}: {choices(names)}. "
        "Use --update to change those and keep their recordings, or --replace to start over."
    )


def without_vars(project: Project, names: frozenset[str], given: Sequence[Case]) -> tuple[Project, set[str]]:
    """Take the vars of these casefolded names from the cases that a file gives, and name those cases."""
    named, inputs = {case.name for case in given}, {case.input for case in given}
    taken, cases, changed = {case.name for case in project.cases}, [], set()
    for case in project.cases:
        kept = {name: text for name, text in case.vars.items() if name.casefold() not in names}
        is_hashed = kept != case.vars and case.name == hashed_name(case)
        if kept != case.vars and (
            case.name in named or ((is_hashed or "" in named) and case.input in inputs)
        ):
            case = replace(case, vars=kept)
            # A case that was named after its input and vars has another name in the file now.
            if is_hashed and case.name not in named and hashed_name(case) not in taken:
                case = replace(case, name=hashed_name(case))
                taken.add(case.name)
            changed.add(case.name)
        cases.append(case)
    return replace(project, cases=tuple(cases)) if changed else project, changed


def add_cases(project: Project, case_set: CaseSet, *, update: bool = False) -> tuple[Project, list[str]]:
    """The project with the cases appended or updated, and what happened, in sentences."""
    project, stripped = without_vars(project, case_set.ignored if update else frozenset(), case_set.cases)
    cases = {case.name: case for case in project.cases}
    taken = [case.name for case in case_set.cases if case.name in cases]
    if taken and not update:
        raise names_taken(taken)
    changed = 0
    for case in case_set.cases:
        if old := cases.get(case.name):
            case = replace(old, **{field: getattr(case, field) for field in case_set.fields})
            changed += case != old or case.name in stripped
        cases[case.name] = case
    added = len(case_set.cases) - len(taken)
    report = [
        f"{plural(added, 'case')} added"
        + (f", {changed:,} updated, {len(taken) - changed:,} unchanged." if update else ".")
    ]
    if update and (kept := len(project.cases) - len(taken)):
        report.append(f"Kept {plural(kept, 'case')} that the file does not have.")
    report += _gaps([cases[case.name] for case in case_set.cases], bool(project.checks))
    return replace(project, cases=tuple(cases.values())) if added or changed else project, report


def _gaps(cases: Sequence[Case], has_shared_checks: bool) -> list[str]:
    """What keeps these cases from passing."""
    gaps = []
    if not has_shared_checks and (unchecked := sum(not case.checks for case in cases)):
        gaps.append(f"No checks, so unable to pass: {plural(unchecked, 'case')}.")
    if graded := {c.value: None for case in cases for c in case.checks if c.type == "graded"}:
        gaps.append(
            f"Undecided until graded or rewritten, since sitegen cannot compute them: {choices(graded)}."
        )
    return gaps
