"""Checking each case's recordings, which is the costly part of the evidence."""

from collections.abc import Callable, Hashable, Sequence

from msgspec import Struct

from sitegen.checks import Checker, Outcome, grade_read_by
from sitegen.evidence.repeats import RepeatGroup, repeat_groups
from sitegen.evidence.reviews import ReviewStatus, is_current_review, review_status
from sitegen.evidence.states import State, Trial, state_of
from sitegen.evidence.usage import Prices, cost_of
from sitegen.model import Assessment, Case, Check, Judge, Recording, Suite, Variant, is_current
from sitegen.parallel import spread


class Cell(Struct, frozen=True, gc=False):
    """One case under one variant."""

    state: State
    trials: tuple[Trial, ...]
    review: ReviewStatus
    # Grouped before masking, which could make two labels or two texts alike. Empty for a lone recording.
    repeats: tuple[RepeatGroup, ...] = ()

    @property
    def counted(self) -> Trial | None:
        """The latest recording if it is current, and never an older one instead."""
        return self.trials[-1] if self.trials and self.trials[-1].current else None

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        return self.trials[-1].outcomes if self.trials and self.trials[-1].current else ()

    @property
    def answers(self) -> tuple[Assessment, ...]:
        """The live review's, one per criterion. Only for a cell whose review is current."""
        return self.trials[-1].recording.reviews[-1].answers

    @property
    def groups(self) -> tuple[RepeatGroup, ...]:
        return self.repeats if len(self.trials) > 1 else repeat_groups(self.trials)

    @property
    def mixed(self) -> bool:
        return any(group.mixed for group in self.repeats)

    @property
    def shaky(self) -> bool:
        """Whether it was repeated, with a failure or an error among the repeats."""
        states = [trial.state for trial in self.trials if trial.current]
        return len(states) > 1 and (State.FAIL in states or State.ERROR in states)


class CaseEvidence(Struct, frozen=True, eq=False, gc=False):
    """A case with a cell per variant. `checks` are the project's, then its own."""

    name: str
    input: str
    vars: dict[str, str]
    tags: tuple[str, ...]
    checks: tuple[Check, ...]
    cells: tuple[Cell, ...]
    withheld: bool = False
    flagged: bool = True  # unless the reader's `screen` found nothing in it


class Standard(Struct, frozen=True):
    """All that a case is held to, apart from its own checks."""

    variants: tuple[Variant, ...]
    checks: tuple[Check, ...]
    criteria: tuple[str, ...]
    judge: Judge | None

    @classmethod
    def of(cls, suite: Suite) -> "Standard":
        return cls(suite.variants, suite.checks, suite.criteria, suite.judge)


def same_case(first: Case, second: Case) -> bool:
    """Stricter than `==`, which finds `true` equal to `1` and ignores the order of `vars`."""
    if first != second or list(first.vars) != list(second.vars):
        return False
    pairs = zip(first.recordings, second.recordings, strict=True)
    return all(repr(one.settings) == repr(other.settings) for one, other in pairs if one.settings)


Checked = tuple[bool, tuple[Outcome, ...], tuple[Outcome, ...] | None]


class CaseReader:
    """Turns cases into evidence. Kept between builds, it checks only the cases that changed.

    `screen` sees all of a case's texts while a worker has them at hand, which is cheaper than a second fork.
    """

    def __init__(self, screen: Callable[[object], bool] = bool) -> None:
        self._screen = screen
        self._earlier: dict[Hashable, tuple[Standard, dict[str, tuple[Case, CaseEvidence]]]] = {}
        self._prices: Prices = {}
        self._in_order = Checker()

    def start_build(self, prices: Prices) -> None:
        if prices != self._prices:
            self._earlier.clear()
        self._prices, self._in_order = prices, Checker()

    def read(self, role: Hashable, standard: Standard, cases: Sequence[Case]) -> list[CaseEvidence]:
        """`role` tells this list of cases from others in the build, such as the baseline's."""
        earlier_standard, earlier = self._earlier.pop(role, (standard, {}))
        known = {
            case.name: entry
            for case in (cases if earlier and earlier_standard == standard else ())
            if (entry := earlier.get(case.name)) and same_case(entry[0], case)
        }
        fresh = [case for case in cases if case.name not in known]
        variants, checker = {variant.id: variant for variant in standard.variants}, Checker()

        def check(case: Case) -> tuple[list[Checked], bool] | None:
            results = [] if checker.timed_out else _check(checker, case, standard, variants)
            return None if checker.timed_out else (results, self._screen((case, standard.checks, results)))

        results = [None] if self._in_order.timed_out else spread("Checking responses", check, fresh)
        if None in results:
            # Giving up on a pattern depends on the cases before, so workers and earlier builds cannot help.
            checked = (_check(self._in_order, case, standard, variants) for case in cases)
            return [
                _case_evidence(c, standard, self._prices, each, True)
                for c, each in zip(cases, checked, strict=True)
            ]
        for case, each in zip(fresh, filter(None, results), strict=True):
            known[case.name] = case, _case_evidence(case, standard, self._prices, *each)
        self._earlier[role] = standard, known
        return [known[case.name][1] for case in cases]


def _check(checker: Checker, case: Case, standard: Standard, variants: dict[str, Variant]) -> list[Checked]:
    checks, run, judge = standard.checks + case.checks, checker.run, standard.judge
    return [
        (
            is_current(recording, variants[recording.variant], case),
            run(checks, recording, judge),
            None if recording.checks in (None, checks) else run(recording.checks or (), recording, judge),
        )
        for recording in case.recordings
    ]


def _case_evidence(
    case: Case, standard: Standard, prices: Prices, results: list[Checked], flagged: bool
) -> CaseEvidence:
    checks = standard.checks + case.checks
    trials: dict[str, list[Trial]] = {variant.id: [] for variant in standard.variants}
    for recording, (current, outcomes, saved) in zip(case.recordings, results, strict=True):
        reviews = recording.reviews
        trials[recording.variant].append(
            Trial(
                recording,
                current,
                state_of(recording, outcomes),
                outcomes,
                None if saved is None else state_of(recording, saved),
                saved or (),
                tuple([is_current_review(each, recording, standard.criteria, checks) for each in reviews])
                if reviews
                else (),
                _other_grades(recording, checks, standard.judge) if recording.grades else (),
                cost_of(recording, prices),
            )
        )
    tags = tuple(dict.fromkeys(case.tags)) if len(case.tags) > 1 else case.tags
    return CaseEvidence(
        case.name, case.input, case.vars, tags, checks, tuple(map(_cell, trials.values())), False, flagged
    )


def _other_grades(recording: Recording, checks: tuple[Check, ...], judge: Judge | None) -> tuple[int, ...]:
    read = {id(grade_read_by(check, recording, judge)) for check in checks}
    grades = enumerate(recording.grades)
    return tuple([at for at, grade in grades if id(grade) not in read and recording.is_subject_of(grade)])


_MISSING = Cell(State.MISSING, (), review_status(None))


def _cell(trials: list[Trial]) -> Cell:
    if not trials:
        return _MISSING
    latest = trials[-1]
    state = latest.state if latest.current else State.STALE
    repeats = repeat_groups(trials) if len(trials) > 1 else ()
    return Cell(state, tuple(trials), review_status(latest), repeats)
