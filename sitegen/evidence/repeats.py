"""Grouping the current recordings of one case and variant."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from sitegen.evidence.states import State, Trial
from sitegen.model import Recording, canonical


class Setup(Struct, frozen=True, gc=False, order=True):
    """The exact model label and settings of a call. Blank means unknown."""

    model: str
    settings: str


@lru_cache(maxsize=256)
def _plain_setup(model: str | None) -> Setup:
    return Setup(model if model and not model.isspace() else "", "")


def setup_of(recording: Recording) -> Setup:
    if not recording.settings:
        return _plain_setup(recording.model)
    # Text is left unescaped, so that masks match it.
    settings = (f"{key} {_spelled(value)}" for key, value in sorted(recording.settings.items()))
    return Setup(_plain_setup(recording.model).model, ", ".join(settings))


def _spelled(value: object) -> str:
    if isinstance(value, str):
        return f"“{value}”"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} {_spelled(each)}" for key, each in sorted(value.items())) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_spelled, value)) + "]"
    return canonical(value).removesuffix(".0")


class RepeatGroup(Struct, frozen=True, gc=False):
    """The current recordings of one case and variant that share a setup, oldest first."""

    setup: Setup
    states: tuple[State, ...]
    passes: int
    fails: int
    errors: int
    distinct: int
    reviewed: int

    @property
    def settled(self) -> int:
        """How many passed, failed or met an error."""
        return self.passes + self.fails + self.errors

    @property
    def mixed(self) -> bool:
        return self.passes > 0 and self.fails > 0


def repeat_groups(trials: Sequence[Trial]) -> tuple[RepeatGroup, ...]:
    members: dict[Setup, list[Trial]] = {}
    for trial in trials:
        if trial.current:
            members.setdefault(setup_of(trial.recording), []).append(trial)
    return tuple([_group(setup, each) for setup, each in members.items()])


def _group(setup: Setup, trials: list[Trial]) -> RepeatGroup:
    states = tuple([trial.state for trial in trials])
    answered = [trial for trial in trials if trial.state is not State.ERROR]
    return RepeatGroup(
        setup,
        states,
        passes=states.count(State.PASS),
        fails=states.count(State.FAIL),
        errors=len(trials) - len(answered),
        distinct=len({trial.recording.output for trial in answered}) if len(answered) > 1 else len(answered),
        reviewed=[trial.reviews_current[-1:] for trial in answered].count((True,)),
    )
