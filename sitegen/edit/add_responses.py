"""Adding a table of responses to a project."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from sitegen.edit.add_cases import without_vars
from sitegen.errors import choices, plural, unknown
from sitegen.formats.external import common_template
from sitegen.formats.naming import case_names
from sitegen.formats.places import Fault
from sitegen.formats.response_tables import ResponseRow, ResponseTable
from sitegen.model import Case, Project, Recording, Variant, external_basis, input_hash, is_current, render


class _CaseFinder:
    """Finds the case of a row by its name, else its input, else its prompt. An input can start a new case."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.cases = {case.name: case for case in project.cases}
        self._by_input: dict[str, list[Case]] = {}
        for case in project.cases:
            self._by_input.setdefault(case.input, []).append(case)

    @cached_property
    def _by_prompt(self) -> dict[tuple[str, str], list[Case]]:
        found: dict[tuple[str, str], list[Case]] = {}
        for variant in self._project.variants:
            for case in self._project.cases:
                found.setdefault((variant.id, render(variant, case)[1]), []).append(case)
        return found

    def find(self, row: ResponseRow) -> Case:
        given = row.case
        if case := self.cases.get(given.name):
            if given.input and given.input != case.input:
                raise Fault(
                    (), f'the input is not that of case "{case.name}". Correct it, or update the case first.'
                )
            return case
        if not given.input:
            if given.name:
                raise Fault(
                    (), f'{unknown("case", given.name, self.cases)} A new case needs an "input" column.'
                )
            if found := self._by_prompt.get((row.variant, row.prompt or "")):
                return self._only(found)
            raise Fault((), 'no case renders this prompt. Add a "name" or an "input" column.')
        alike = [
            case
            for case in self._by_input.get(given.input, ())
            if all(given.vars.get(name, text) == text for name, text in case.vars.items())
        ]
        if alike and not given.name:
            return self._only(alike)
        case = replace(given, name=case_names([(given.name, given, "")])[0])
        self.cases[case.name] = case
        self._by_input.setdefault(case.input, []).append(case)
        return case

    @staticmethod
    def _only(cases: Sequence[Case]) -> Case:
        if len(cases) > 1:
            raise Fault((), f'this row fits {choices(case.name for case in cases)}. Add a "name" column.')
        return cases[0]


def variants_in(table: ResponseTable) -> tuple[Variant, ...]:
    """The variants of a project that starts from this table. One whose template is not found is external."""
    variants = []
    for id in dict.fromkeys(row.variant for row in table.rows):
        rows = [row for row in table.rows if row.variant == id]
        prompt = common_template([(row.case, row.prompt or "") for row in rows])
        system = common_template([(row.case, row.system or "") for row in rows])
        external = not prompt or system is None
        variants.append(Variant(id=id, system=system or None, prompt=prompt or "", external=external))
    return tuple(variants)


def with_case_vars(table: ResponseTable) -> ResponseTable:
    """Keep as vars only the columns that describe a case: one that differs between its rows does not."""
    first: dict[tuple[str, str], dict[str, str]] = {}
    varying = {
        name
        for row in table.rows
        for name, text in row.case.vars.items()
        if first.setdefault((row.case.name, row.case.input), row.case.vars).get(name) != text
        and text not in (row.prompt or "") + (row.system or "")
    }
    rows = [
        row._replace(
            case=replace(row.case, vars={k: v for k, v in row.case.vars.items() if k not in varying})
        )
        for row in table.rows
    ]
    return table._replace(rows=rows)


def add_responses(
    project: Project, table: ResponseTable, *, assume_current: bool = False, update: bool = False
) -> tuple[Project, list[str]]:
    """The project with a recording for each new row, and what happened, in sentences."""
    ignored = table.ignored if update else frozenset()
    project, stripped = without_vars(project, ignored, [row.case for row in table.rows])
    finder, variants = _CaseFinder(project), {variant.id: variant for variant in project.variants}
    known = {(case.name, each.origin) for case in project.cases for each in case.recordings}
    added: dict[str, list[Recording]] = {}
    stale = 0
    with table.sheet.located():
        for at, row in enumerate(table.rows):
            try:
                if row.variant not in variants:
                    raise Fault((), f"{unknown('variant', row.variant, variants)} `sitegen prompt` adds one.")
                case, variant = finder.find(row), variants[row.variant]
                if (case.name, row.origin) not in known:
                    recording = _recording(row, variant, case, project, assume_current)
                    added.setdefault(case.name, []).append(recording)
                    stale += not is_current(recording, variant, case)
            except Fault as fault:
                raise Fault((at,), fault.problem) from None
    cases = (replace(c, recordings=(*c.recordings, *added.get(c.name, ()))) for c in finder.cases.values())
    report = _report(table, added.values(), len(finder.cases) - len(project.cases), stale)
    if stripped:
        report.append(f"Removed the vars of ignored columns from {plural(len(stripped), 'case')}.")
    return replace(project, cases=tuple(cases)) if added else project, report


def _recording(row: ResponseRow, variant: Variant, case: Case, project: Project, assume: bool) -> Recording:
    latest = case.latest(variant.id)
    if not variant.external:
        system, prompt = render(variant, case)
    elif latest and is_current(latest, variant, case):
        system, prompt = latest.system or "", latest.prompt
    else:
        system, prompt = row.system or "", row.prompt or case.input
    if not assume and (row.prompt is None or (row.system is None and system)):
        part = "prompt" if row.prompt is None else "system"
        raise Fault(
            (),
            f'this row does not give the {part} text that was sent. Put it in a "{part}" column, '
            "or use --assume-current if it is the one that the project has now.",
        )
    sent = (system if row.system is None else row.system, row.prompt or prompt)
    today = input_hash(case)
    # A prompt that holds today's input may hold more of it, which has been removed since.
    gives_input = input_hash(row.case) == today
    current = sent == (system, prompt)
    if variant.external and not gives_input:  # nothing renders its prompt, but the case may know it as old
        sources = {each.input_hash for each in case.recordings if each.prompt == sent[1]} - {None}
        current = current and (not sources or today in sources)
    return Recording(
        variant=variant.id,
        system=sent[0] or None,
        prompt=sent[1],
        output=(row.output or None) if row.error else row.output,
        error=row.error or None,
        model=row.model or None,
        recorded_at=row.recorded_at or None,
        origin=row.origin,
        basis=external_basis(variant, case) if variant.external and current else None,
        input_hash=today if current or gives_input else None,
        checks=project.checks + case.checks,
        usage=row.usage,
    )


def _report(table: ResponseTable, added: Iterable[list[Recording]], new_cases: int, stale: int) -> list[str]:
    recordings = [recording for each in added for recording in each]
    known = len(table.rows) - len(recordings)
    counts = (f"{plural(new_cases, 'case')} and " if new_cases else "") + plural(len(recordings), "recording")
    report = [f"{counts} added" + (f"; {known:,} already there." if known else ".")]
    if stale:
        report.append(f"Stale, since the prompt is not what the project renders now: {stale:,}.")
    if empty := sum(not each.error and not (each.output or "").strip() for each in recordings):
        report.append(f"Recorded as empty responses: {empty:,}.")
    return report
