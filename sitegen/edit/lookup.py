"""Finding the parts of a project by name, and putting changed ones back."""

from typing import TypeVar

from msgspec.structs import replace

from sitegen.errors import InputError, unknown
from sitegen.formats.worksheet import Row
from sitegen.model import Case, Project, Recording, Variant

Item = TypeVar("Item")


def find_case(project: Project, name: str) -> Case:
    for case in project.cases:
        if case.name == name:
            return case
    raise InputError(unknown("case", name, (case.name for case in project.cases)))


def find_variant(project: Project, variant_id: str) -> Variant:
    for variant in project.variants:
        if variant.id == variant_id:
            return variant
    raise InputError(unknown("variant", variant_id, (variant.id for variant in project.variants)))


def positions_of(case: Case, variant_id: str) -> list[int]:
    """Where a variant's recordings stand among the case's, oldest first."""
    return [at for at, recording in enumerate(case.recordings) if recording.variant == variant_id]


def label(case_name: str, variant_id: str) -> str:
    return f'case "{case_name}", variant "{variant_id}"'


def row_name(row: Row) -> str:
    return f"row {row.id} ({label(row.case, row.variant)})"


def spliced(items: tuple[Item, ...], position: int, *new: Item) -> tuple[Item, ...]:
    """`items` with `new`, which may be nothing, in place of the one at `position`."""
    return (*items[:position], *new, *items[position + 1 :])


def with_cases(project: Project, *changed: Case) -> Project:
    by_name = {case.name: case for case in changed}
    return replace(project, cases=tuple([by_name.get(case.name, case) for case in project.cases]))


def with_recording(project: Project, case: Case, position: int, *new: Recording) -> Project:
    return with_cases(project, replace(case, recordings=spliced(case.recordings, position, *new)))
