"""The one state of a case and variant, and a recording as today's checks see it."""

from enum import StrEnum

from msgspec import Struct

from sitegen.checks import Outcome, Result
from sitegen.model import Recording


class State(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNDECIDED = "undecided"
    UNCHECKED = "unchecked"
    ERROR = "error"
    STALE = "stale"
    MISSING = "missing"


DECIDED = frozenset({State.PASS, State.FAIL})


def state_of(recording: Recording, outcomes: tuple[Outcome, ...]) -> State:
    """The result of a recording, leaving aside whether it is current."""
    if recording.error:
        return State.ERROR
    state = State.PASS if outcomes else State.UNCHECKED
    for outcome in outcomes:
        if outcome.result is Result.FAIL:
            return State.FAIL
        if outcome.result is Result.UNDECIDED:
            state = State.UNDECIDED
    return state


class Trial(Struct, frozen=True, gc=False):
    """One recording. `state` and `outcomes` are under today's checks, even when it is stale."""

    recording: Recording
    current: bool
    state: State
    outcomes: tuple[Outcome, ...]
    # Under the checks saved with it, when those differ from today's.
    saved_state: State | None = None
    saved_outcomes: tuple[Outcome, ...] = ()
    reviews_current: tuple[bool, ...] = ()
    # Positions in `recording.grades` of those that were made on this output, and that no check reads.
    other_grades: tuple[int, ...] = ()
    cost: float | None = None
    withheld: bool = False
