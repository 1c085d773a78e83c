"""Taking a decision's snapshot, and finding what has changed since."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from sitegen.evidence.cases import CaseEvidence, CaseReader, Standard
from sitegen.evidence.repeats import setup_of
from sitegen.evidence.states import State
from sitegen.evidence.tallies import Positions, states_of
from sitegen.model import Case, Decision, Project, Recording, Snapshot


def _latest(case: Case) -> dict[str, Recording]:
    return {recording.variant: recording for recording in case.recordings}


def _latest_only(case: Case) -> Case:
    latest = _latest(case)
    if len(latest) == len(case.recordings):
        return case
    return replace(case, recordings=tuple(each for each in case.recordings if latest[each.variant] is each))


def take_snapshot(project: Project) -> Snapshot:
    return Snapshot(
        name=project.name,
        variants=project.variants,
        criteria=project.criteria,
        checks=project.checks,
        judge=project.judge,
        cases=tuple(map(_latest_only, project.cases)),
    )


class Edit(StrEnum):
    """What is different about a case since a decision."""

    REMOVED = "removed"
    INPUT = "input edited"
    CHECKS = "checks edited"
    TAGS = "tags edited"
    RESPONSE = "recording changed"
    GRADES = "grades changed"
    REVIEW = "review changed"
    RESULT = "result changed"


class PastCase(Struct, frozen=True):
    """A case as it stood. `position` is today's case of that name."""

    case: CaseEvidence
    position: int | None
    edits: tuple[Edit, ...]


class Past(Struct, frozen=True):
    """The evidence behind a historical decision. Cases that are the same today are not repeated."""

    name: str
    standard: Standard
    parts_changed: list[str]
    states: list[dict[State, int]]  # per variant of the snapshot
    total: int
    added: Positions
    different: list[PastCase]


class DecisionEvidence(Struct, frozen=True):
    decision: Decision  # without its snapshot
    matches: bool
    past: Past | None


def _edits(old: Case, new: Case | None) -> list[Edit]:
    if new is None:
        return [Edit.REMOVED]
    before, after = _latest(old), _latest(new)
    differs = {
        Edit.INPUT: (old.input, old.vars) != (new.input, new.vars),
        Edit.CHECKS: old.checks != new.checks,
        Edit.TAGS: set(old.tags) != set(new.tags),
        Edit.RESPONSE: before.keys() != after.keys(),
    }
    for variant in before.keys() & after.keys():
        one, other = before[variant], after[variant]
        if one != other or (one.settings and setup_of(one) != setup_of(other)):
            same_call = replace(one, reviews=other.reviews, grades=other.grades) == other
            if not same_call or setup_of(one) != setup_of(other):
                differs[Edit.RESPONSE] = True
            else:
                differs[Edit.GRADES if one.grades != other.grades else Edit.REVIEW] = True
    return [edit for edit in Edit if differs.get(edit)]


def weigh_decision(
    project: Project, number: int, cases: list[CaseEvidence], reader: CaseReader
) -> DecisionEvidence:
    snapshot = project.decisions[number].snapshot
    decision = replace(project.decisions[number], snapshot=None)
    if snapshot is None:
        return DecisionEvidence(decision, matches=False, past=None)
    parts = ("name", "variants", "checks", "criteria", "judge")
    parts_changed = [part for part in parts if getattr(snapshot, part) != getattr(project, part)]
    positions = {case.name: at for at, case in enumerate(project.cases)}
    today = {case.name: case for case in project.cases}
    edits = {case.name: _edits(case, today.get(case.name)) for case in snapshot.cases}
    added = [at for name, at in positions.items() if name not in edits]
    if not (parts_changed or added or any(edits.values())):
        return DecisionEvidence(decision, matches=True, past=None)

    standard = Standard.of(snapshot)
    same_standard = standard == Standard.of(project)
    to_read = [_latest_only(case) for case in snapshot.cases if edits[case.name] or not same_standard]
    read = {case.name: case for case in reader.read(("decision", number), standard, to_read)}
    stood = [read.get(case.name) or cases[positions[case.name]] for case in snapshot.cases]
    columns = {variant.id: column for column, variant in enumerate(project.variants)}
    shared = [(old, columns[each.id]) for old, each in enumerate(snapshot.variants) if each.id in columns]
    different = []
    for case in read.values():
        at, found = positions.get(case.name), edits[case.name]
        if at is not None and any(
            case.cells[old].state is not cases[at].cells[new].state for old, new in shared
        ):
            found.append(Edit.RESULT)
        if found:
            different.append(PastCase(case, at, tuple(found)))
    states = [
        {state: len(each) for state, each in states_of(stood, column).items()}
        for column in range(len(snapshot.variants))
    ]
    past = Past(snapshot.name, standard, parts_changed, states, len(stood), added, different)
    return DecisionEvidence(decision, matches=False, past=past)
