"""The one comparison: a variant against the reference, or a candidate against its baseline."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from sitegen.checks import Result
from sitegen.evidence.cases import CaseEvidence, Cell
from sitegen.evidence.repeats import Setup, setup_of
from sitegen.evidence.states import DECIDED, State
from sitegen.evidence.statistics import mcnemar
from sitegen.evidence.tallies import CheckRows, Positions, TagTally
from sitegen.evidence.usage import UsageTotals, total_usage
from sitegen.model import Variant


class Change(StrEnum):
    HURT = "hurt"
    HELPED = "helped"
    BOTH_PASS = "both pass"
    BOTH_FAIL = "both fail"
    NOT_COMPARABLE = "not comparable"


class Pair(Struct, frozen=True, gc=False):
    """One case on both sides. `fixes` and `regressions` are positions among its checks."""

    change: Change
    fixes: tuple[int, ...] = ()
    regressions: tuple[int, ...] = ()
    mixed: bool = False


_NOT_COMPARABLE = Pair(Change.NOT_COMPARABLE)
_BOTH_PASS = Pair(Change.BOTH_PASS)


def compare_cells(before: Cell, after: Cell) -> Pair:
    """Both cells must have faced the same checks."""
    if before.state not in DECIDED or after.state not in DECIDED:
        return _NOT_COMPARABLE
    if before.state is after.state is State.PASS:
        return _BOTH_PASS
    fixes, regressions = [], []
    for position, (old, new) in enumerate(zip(before.outcomes, after.outcomes, strict=True)):
        if old.result is Result.FAIL and new.result is Result.PASS:
            fixes.append(position)
        elif old.result is Result.PASS and new.result is Result.FAIL:
            regressions.append(position)
    if before.state is after.state:
        return Pair(Change.BOTH_FAIL, tuple(fixes), tuple(regressions))
    change = Change.HELPED if after.state is State.PASS else Change.HURT
    return Pair(change, tuple(fixes), tuple(regressions), before.mixed or after.mixed)


class Split(Struct, frozen=True):
    """How a set of cases moved."""

    cases: dict[Change, Positions]
    fixes: int
    regressions: int
    fixed: Positions
    regressed: Positions

    @property
    def helped(self) -> Positions:
        return self.cases[Change.HELPED]

    @property
    def hurt(self) -> Positions:
        return self.cases[Change.HURT]

    @property
    def not_comparable(self) -> Positions:
        return self.cases[Change.NOT_COMPARABLE]

    @property
    def paired(self) -> int:
        return sum(map(len, self.cases.values()))

    @property
    def comparable(self) -> int:
        return self.paired - len(self.not_comparable)

    @property
    def gain(self) -> int:
        return len(self.helped) - len(self.hurt)


def _split(pairs: Sequence[Pair | None], positions: Sequence[int]) -> Split:
    cases: dict[Change, Positions] = {change: [] for change in _CHANGES}
    fixed, regressed, fixes, regressions = [], [], 0, 0
    for position in positions:
        if pair := pairs[position]:
            cases[pair.change].append(position)
            if pair.fixes:
                fixed.append(position)
                fixes += len(pair.fixes)
            if pair.regressions:
                regressed.append(position)
                regressions += len(pair.regressions)
    return Split(cases, fixes, regressions, fixed, regressed)


_CHANGES = tuple(Change)


class Side(Struct, frozen=True):
    variant: Variant
    column: int
    setups: list[Setup]
    usage: UsageTotals


class Comparison(Struct, frozen=True):
    before: Side
    after: Side
    with_baseline: bool
    pairs: list[Pair | None]  # per case; None where the baseline has no such case
    whole: Split
    tags: list[Split]  # parallel to the project's tags
    p: float
    mixed: Positions  # helped or hurt, perhaps by chance
    causes: list[tuple[int, Positions]]  # a row of the check tallies, and the cases that it hurt
    other_setup: Positions  # ran on another model or other settings on the two sides
    obstacles: list[tuple[tuple[int, State], int]]  # side (0 is before) and state, and its cases not compared
    lost: Positions  # passed before, and cannot be compared now

    @property
    def worse_tags(self) -> list[int]:
        """The tags with more hurt than helped, worst first."""
        worse = [at for at, split in enumerate(self.tags) if split.gain < 0]
        return sorted(worse, key=lambda at: self.tags[at].gain)


class Comparer:
    """Compares any earlier column of cells with a variant of today's cases."""

    def __init__(self, cases: Sequence[CaseEvidence], tags: list[TagTally], rows: CheckRows) -> None:
        self._cases, self._tags, self._rows = cases, tags, rows

    def compare(
        self,
        earlier: Sequence[CaseEvidence | None],
        before: tuple[Variant, int],
        after: tuple[Variant, int],
        *,
        with_baseline: bool,
    ) -> Comparison:
        cells = {
            at: (old.cells[before[1]], new.cells[after[1]])
            for at, (old, new) in enumerate(zip(earlier, self._cases, strict=True))
            if old
        }
        pairs = [compare_cells(*cells[at]) if at in cells else None for at in range(len(earlier))]
        whole = _split(pairs, range(len(pairs)))
        # Only cases that both sides answered can show a change in usage or setup.
        answered = {at: (old, new) for at, (old, new) in cells.items() if old.counted and new.counted}
        old_side, old_setups = self._side(*before, [old for old, _ in answered.values()])
        new_side, new_setups = self._side(*after, [new for _, new in answered.values()])
        return Comparison(
            old_side,
            new_side,
            with_baseline,
            pairs,
            whole,
            tags=[_split(pairs, tag.cases) for tag in self._tags],
            p=mcnemar(len(whole.helped), len(whole.hurt)),
            mixed=[at for at, pair in enumerate(pairs) if pair and pair.mixed],
            causes=self._causes(pairs, whole.hurt),
            other_setup=[
                at for at, old, new in zip(answered, old_setups, new_setups, strict=True) if old != new
            ],
            obstacles=Counter(
                (side, cell.state)
                for at in whole.not_comparable
                for side, cell in enumerate(cells[at])
                if cell.state not in DECIDED
            ).most_common(),
            lost=[at for at in whole.not_comparable if cells[at][0].state is State.PASS],
        )

    def _side(self, variant: Variant, column: int, cells: list[Cell]) -> tuple[Side, list[Setup]]:
        trials = [cell.trials[-1] for cell in cells]
        setups = [setup_of(trial.recording) for trial in trials]
        return Side(variant, column, sorted(set(setups)), total_usage(trials)), setups

    def _causes(self, pairs: list[Pair | None], hurt: Positions) -> list[tuple[int, Positions]]:
        causes: dict[int, Positions] = defaultdict(list)
        for position in hurt:
            rows, pair = self._rows.of(self._cases[position]), pairs[position]
            for row in {rows[check] for check in pair.regressions} if pair else ():
                causes[row].append(position)
        return sorted(causes.items(), key=lambda cause: (-len(cause[1]), cause[0]))
