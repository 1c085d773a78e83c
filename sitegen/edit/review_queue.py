"""Choosing the responses to review, and their order."""

from random import SystemRandom
from typing import NamedTuple

from sitegen.edit.lookup import find_case, find_variant, positions_of
from sitegen.errors import InputError, unknown
from sitegen.evidence.cases import CaseEvidence, CaseReader, Standard
from sitegen.evidence.compare import Change, compare_cells
from sitegen.evidence.reviews import ReviewStatus
from sitegen.evidence.states import State
from sitegen.model import Case, Project, Variant

_UNREVIEWED = frozenset({ReviewStatus.NONE, ReviewStatus.OUTDATED, ReviewStatus.OPEN})
_FINISHED = frozenset({ReviewStatus.ACCEPTED, ReviewStatus.REVISE})


class Filters(NamedTuple):
    """A response must meet all that are set."""

    case: str | None = None
    variant: str | None = None
    tags: tuple[str, ...] = ()
    failing: bool = False
    hurt: bool = False
    reference: str | None = None


class Candidate(NamedTuple):
    """The latest response of one variant to one case."""

    case: Case
    variant: Variant
    position: int
    finished: bool


def candidates(project: Project, filters: Filters) -> list[Candidate]:
    """The current responses that meet the filters, reviewed or not, in the project's order."""
    cases = chosen_cases(project, filters)
    wanted = [project.variants.index(each) for each in chosen_variants(project, filters)]
    first = project.variants[0] if filters.reference is None else find_variant(project, filters.reference)
    reference = project.variants.index(first)
    if filters.hurt and len(project.variants) == 1:
        raise InputError("--hurt compares variants, and this project has one. Use --failing.")
    found = []
    for case, evidence in zip(cases, CaseReader().read("review", Standard.of(project), cases), strict=True):
        for column in _hurt_sides(evidence, reference, wanted) if filters.hurt else wanted:
            cell, variant = evidence.cells[column], project.variants[column]
            if cell.review in _UNREVIEWED | _FINISHED and (cell.state is State.FAIL or not filters.failing):
                found.append(
                    Candidate(case, variant, positions_of(case, variant.id)[-1], cell.review in _FINISHED)
                )
    return found


def chosen_cases(project: Project, filters: Filters) -> list[Case]:
    known = dict.fromkeys(tag for case in project.cases for tag in case.tags)
    for tag in filters.tags:
        if tag not in known:
            raise InputError(unknown("tag", tag, known))
    cases = project.cases if filters.case is None else [find_case(project, filters.case)]
    return [case for case in cases if not filters.tags or not set(filters.tags).isdisjoint(case.tags)]


def chosen_variants(project: Project, filters: Filters) -> list[Variant]:
    return list(project.variants) if filters.variant is None else [find_variant(project, filters.variant)]


def _hurt_sides(case: CaseEvidence, reference: int, wanted: list[int]) -> list[int]:
    """Both sides of each hurt pair, since one is judged beside the other."""
    changes = [compare_cells(case.cells[reference], cell).change for cell in case.cells]
    return [at for at in wanted if changes[at] is Change.HURT or (at == reference and Change.HURT in changes)]


def shuffled(queue: list[Candidate]) -> list[Candidate]:
    """Cases keep their order, and within each the variants come in a random one."""
    order = {name: at for at, name in enumerate(dict.fromkeys(each.case.name for each in queue))}
    random = SystemRandom()
    return sorted(queue, key=lambda each: (order[each.case.name], random.random()))
