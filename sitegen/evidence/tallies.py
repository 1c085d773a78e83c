"""Counts over all cases. Each is the list of the cases counted, by position, so that it can be opened."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from sitegen.checks import RULES, Result
from sitegen.evidence.cases import CaseEvidence
from sitegen.evidence.repeats import Setup, setup_of
from sitegen.evidence.reviews import REVIEWED, ReviewStatus
from sitegen.evidence.states import State
from sitegen.evidence.statistics import pass_power, wilson
from sitegen.evidence.usage import UsageTotals, total_usage
from sitegen.model import Check, Mark, Variant

Positions = list[int]
_MOST_POWERS = 5


class PassPower(Struct, frozen=True):
    """pass^k for one setup, over the cases that have at least k trials."""

    k: int
    chance: float
    cases: int


class VariantTally(Struct, frozen=True):
    variant: Variant
    states: dict[State, Positions]
    reviews: dict[ReviewStatus, Positions]
    repeated: Positions
    mixed: Positions
    shaky: Positions
    cut_off: Positions
    reviewed_earlier: Positions  # the latest recording has no review, and a repeat before it has
    stale_recordings: list[tuple[int, int]]  # a case, and how many it has
    setups: list[Setup]
    powers: list[tuple[Setup, list[PassPower]]]
    usage: UsageTotals

    @property
    def passes(self) -> int:
        return len(self.states[State.PASS])

    @property
    def checked(self) -> int:
        return self.passes + len(self.states[State.FAIL])

    @property
    def total(self) -> int:
        return sum(map(len, self.states.values()))

    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson(self.passes, self.checked) if self.checked else None


def states_of(cases: Sequence[CaseEvidence], column: int) -> dict[State, Positions]:
    states: dict[State, Positions] = {state: [] for state in State}
    for position, case in enumerate(cases):
        states[case.cells[column].state].append(position)
    return states


def tally_variant(cases: Sequence[CaseEvidence], column: int, variant: Variant) -> VariantTally:
    cells = [case.cells[column] for case in cases]
    reviews: dict[ReviewStatus, Positions] = {status: [] for status in ReviewStatus}
    for position, cell in enumerate(cells):
        reviews[cell.review].append(position)
    counted = {at: trial for at, cell in enumerate(cells) if (trial := cell.counted)}
    repeated = [
        at
        for at, cell in enumerate(cells)
        if len(cell.trials) > 1 and sum(t.current for t in cell.trials) > 1
    ]
    return VariantTally(
        variant,
        states_of(cases, column),
        reviews,
        repeated,
        mixed=[at for at in repeated if cells[at].mixed],
        shaky=[at for at in repeated if cells[at].shaky],
        cut_off=[at for at, trial in counted.items() if (usage := trial.recording.usage) and usage.cut_off],
        reviewed_earlier=[
            at
            for at in repeated
            if cells[at].review is ReviewStatus.NONE and any(group.reviewed for group in cells[at].repeats)
        ],
        stale_recordings=[
            (at, count)
            for at, cell in enumerate(cells)
            if (len(cell.trials) > 1 or cell.state is State.STALE)
            and (count := sum(not trial.current for trial in cell.trials))
        ],
        setups=sorted({setup_of(trial.recording) for trial in counted.values()}),
        powers=_pass_powers(cases, column) if repeated else [],
        usage=total_usage(list(counted.values())),
    )


def _pass_powers(cases: Sequence[CaseEvidence], column: int) -> list[tuple[Setup, list[PassPower]]]:
    counts: dict[Setup, list[tuple[int, int]]] = defaultdict(list)
    for case in cases:
        for group in case.cells[column].groups:
            if group.settled:
                counts[group.setup].append((group.passes, group.settled))
    result = []
    for setup, each in sorted(counts.items()):
        most = max(trials for _, trials in each)
        powers = []
        for k in sorted({*range(1, min(most, _MOST_POWERS) + 1), most}):
            enough = [count for count in each if count[1] >= k]
            powers.append(PassPower(k, pass_power(enough, k), len(enough)))
        if most > 1:
            result.append((setup, powers))
    return result


class CheckTally(Struct, frozen=True):
    """One check, or with `family` all those of its type that only one case has."""

    check: Check
    family: bool
    cases: int
    failed: list[Positions]  # per variant


class CheckRows:
    """Decides which checks are counted together, so that a recurring cause makes one row."""

    def __init__(self, cases: Sequence[CaseEvidence], shared: tuple[Check, ...]) -> None:
        own = Counter(check for case in cases for check in case.checks[len(shared) :])
        loners = Counter(check.type for check, uses in own.items() if uses == 1 and check not in shared)
        rows: dict[str, int] = {}
        self.heads: list[tuple[Check, bool]] = []
        self._row_of: dict[Check, int] = {}
        for check in (*shared, *own):
            family = own[check] == 1 and loners[check.type] > 1 and check not in shared
            key = RULES[check.type].family if family else check.key
            if key not in rows:
                rows[key] = len(self.heads)
                self.heads.append((check, family))
            self._row_of[check] = rows[key]
        self._shared = [self._row_of[check] for check in shared]

    def of(self, case: CaseEvidence) -> list[int]:
        """The row of each of the case's checks."""
        if len(case.checks) == len(self._shared):
            return self._shared
        return self._shared + [self._row_of[check] for check in case.checks[len(self._shared) :]]


def tally_checks(cases: Sequence[CaseEvidence], rows: CheckRows, columns: int) -> list[CheckTally]:
    uses = [0] * len(rows.heads)
    failed: list[list[Positions]] = [[[] for _ in range(columns)] for _ in rows.heads]
    for position, case in enumerate(cases):
        case_rows = rows.of(case)
        for row in set(case_rows):
            uses[row] += 1
        for column, cell in enumerate(case.cells):
            if cell.state is State.FAIL:
                pairs = zip(case_rows, cell.outcomes, strict=True)
                for row in {row for row, outcome in pairs if outcome.result is Result.FAIL}:
                    failed[row][column].append(position)
    return [
        CheckTally(*head, count, each) for head, count, each in zip(rows.heads, uses, failed, strict=True)
    ]


class TagTally(Struct, frozen=True):
    name: str
    cases: Positions
    not_passing: list[Positions]  # per variant


def tally_tags(cases: Sequence[CaseEvidence], columns: int) -> list[TagTally]:
    tagged: dict[str, Positions] = defaultdict(list)
    for position, case in enumerate(cases):
        for tag in case.tags:
            tagged[tag].append(position)
    return [
        TagTally(
            tag,
            each,
            [[at for at in each if cases[at].cells[c].state is not State.PASS] for c in range(columns)],
        )
        for tag, each in sorted(tagged.items())
    ]


class CriterionCounts(Struct, frozen=True):
    """One criterion under one variant. The four lists hold every case once."""

    passed: Positions
    failed: Positions
    awaiting: Positions
    excluded: Positions


class CriterionTally(Struct, frozen=True):
    text: str
    counts: list[CriterionCounts]  # per variant


def tally_criteria(
    cases: Sequence[CaseEvidence], criteria: Sequence[str], columns: int
) -> list[CriterionTally]:
    tallies = [CriterionTally(text, []) for text in criteria]
    for column in range(columns if criteria else 0):
        excluded = [at for at, case in enumerate(cases) if case.cells[column].review not in REVIEWED]
        counts = [CriterionCounts([], [], [], excluded) for _ in criteria]
        for position, case in enumerate(cases):
            cell = case.cells[column]
            if cell.review in REVIEWED:
                for each, answer in zip(counts, cell.answers, strict=True):
                    marked = each.passed if answer.result is Mark.PASS else each.failed
                    (marked if answer.result else each.awaiting).append(position)
        for tally, each in zip(tallies, counts, strict=True):
            tally.counts.append(each)
    return tallies
