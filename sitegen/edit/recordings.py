"""Adding responses to a project, from a worksheet or pasted."""

from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from sitegen.edit.lookup import find_case, label, row_name, with_cases
from sitegen.edit.worksheets import make_worksheet
from sitegen.errors import InputError, first, plural
from sitegen.formats.worksheet import Receipt, Row, Worksheet
from sitegen.model import Case, Project, Recording, Usage, input_hash, render


class Recorded(NamedTuple):
    responses: int
    errors: int = 0
    blank: int = 0
    refused: int = 0  # already recorded from this worksheet


def record_worksheet(
    project: Project, worksheet: Worksheet, *, again: bool = False, model: str | None = None
) -> tuple[Project, Recorded]:
    """Record the filled rows, all or none. `model` labels the rows that name no model."""
    cases = {case.name: case for case in project.cases}
    by_origin = {each.origin: each for case in project.cases for each in case.recordings}
    filled = [row for row in worksheet.rows if row.filled]
    added: dict[str, list[Recording]] = defaultdict(list)
    blocked = []
    for row in filled:
        recording = _recording(row, f"{worksheet.id}:{row.id}", model)
        earlier = None if again else by_origin.get(recording.origin)
        if earlier and (earlier.output, earlier.error) == (recording.output, recording.error):
            continue
        problem = _mismatch(project, cases.get(row.case), row)
        if earlier and not earlier.error:  # a failed call may be made again, and its row filled anew
            problem = problem or "it was recorded with other text (--again records it as a further trial)"
        if problem:
            blocked.append(f"{row_name(row)}: {problem}")
        else:
            added[row.case].append(recording)
    if blocked:
        listed = "\n".join(first(blocked, 5))
        raise InputError(
            f"nothing was recorded, because of {plural(len(blocked), 'row')}:\n{listed}\n"
            "Undo the change, or remove these rows and make a new worksheet for them."
        )
    if not filled:
        raise InputError(
            f"nothing to record: {plural(len(worksheet.rows), 'row')}, all blank. "
            'Fill in each "output", or collect them with `sitegen run`.'
        )
    if not added:
        raise InputError(
            f"{plural(len(filled), 'filled row')} already recorded from this worksheet, and none new. "
            "Make a new worksheet for further trials, or add --again to record the same rows twice."
        )
    new = [recording for recordings in added.values() for recording in recordings]
    errors = sum(1 for recording in new if recording.error)
    changed = (replace(cases[name], recordings=(*cases[name].recordings, *added[name])) for name in added)
    report = Recorded(len(new) - errors, errors, len(worksheet.rows) - len(filled), len(filled) - len(new))
    return with_cases(project, *changed), report


def row_to_paste(project: Project, case_name: str, variant_id: str) -> Row:
    only_case = replace(project, cases=(find_case(project, case_name),))
    return make_worksheet(only_case, [variant_id]).rows[0]


def record_pasted(project: Project, row: Row) -> tuple[Project, Recorded]:
    """Record one filled row that belongs to no worksheet."""
    case = find_case(project, row.case)
    if problem := _mismatch(project, case, row):
        raise InputError(f"{label(row.case, row.variant)}: {problem}, so nothing was recorded. Ask it again.")
    recordings = (*case.recordings, _recording(row, origin=None, model=None))
    return with_cases(project, replace(case, recordings=recordings)), Recorded(responses=1)


def _mismatch(project: Project, case: Case | None, row: Row) -> str | None:
    variant = next((each for each in project.variants if each.id == row.variant and not each.external), None)
    if case is None:
        return "the project has no such case"
    if variant is None:
        return "the project has no such variant"
    if row.input_hash != input_hash(case):
        return "the case's input has changed"
    if (row.system, row.prompt) != render(variant, case):
        return "the prompt has changed"
    if row.checks != project.checks + case.checks:
        return "the checks have changed"
    return None


def _recording(row: Row, origin: str | None, model: str | None) -> Recording:
    receipt = row.receipt or Receipt()
    usage = Usage(
        latency_ms=receipt.latency_ms,
        input_tokens=receipt.input_tokens,
        output_tokens=receipt.output_tokens,
        cost=receipt.cost,
        finish=receipt.finish,
    )
    return Recording(
        variant=row.variant,
        system=row.system or None,
        prompt=row.prompt,
        output=row.output or None,
        error=row.failure or None,
        model=(row.model or "").strip() or model,
        settings=receipt.settings or None,
        recorded_at=receipt.recorded_at,
        origin=origin,
        input_hash=row.input_hash,
        checks=row.checks,
        usage=None if usage == Usage() else usage,
    )
