"""The view of one case: its input, and a card for each variant's response."""

from msgspec import Struct
from msgspec.structs import replace

from sitegen.errors import plural
from sitegen.evidence.cases import CaseEvidence, Cell
from sitegen.evidence.compare import Change, Comparison, Pair
from sitegen.evidence.states import DECIDED, State, Trial
from sitegen.model import Variant
from sitegen.render.answers import Answer, Finding, answer_of, findings
from sitegen.render.excerpts import excerpt
from sitegen.render.parts import Diff, Exact, Strip
from sitegen.render.publish import Entry, Policy, Publication
from sitegen.render.texts import exact, prompt_diffs, text_diff
from sitegen.render.wording import (
    STATE_MEANINGS,
    before_name,
    check_name,
    setup_name,
    variant_name,
    variant_title,
)

_EXPLAINED = {state: STATE_MEANINGS[state] for state in (State.MISSING, State.STALE, State.UNCHECKED)}

Titles = tuple[str, str]
Move = tuple[str, str]  # what a comparison found: the word of a badge, and the rest of the sentence


class Head(Struct, frozen=True, gc=False):
    """The top of a card. Many cards have equal ones."""

    title: str
    subtitle: str
    state: State
    remark: str
    moves: tuple[Move, ...]
    repeats: tuple[tuple[Strip, str, bool], ...]


class Earlier(Struct, frozen=True):
    title: str
    state: State
    remark: str
    answer: Answer
    saved: tuple[Finding, ...]
    diffs: list[Diff]


class Card(Struct, frozen=True, gc=False):
    """`history_note` heads the `history`, or says that it is left out."""

    head: Head
    answer: Answer | None
    diffs: list[Diff]
    history: list[Earlier]
    history_note: str


class CaseView(Struct, frozen=True, gc=False):
    name: str
    remark: str
    given: list[Exact]
    cards: list[Card]


class Against(Struct, frozen=True):
    """A comparison that ends in a variant, as far as a case's view needs it."""

    number: int
    name: str
    before: int
    baseline_titles: Titles | None

    @classmethod
    def of(cls, number: int, comparison: Comparison) -> "Against":
        titles = f"{variant_name(comparison.before.variant)} in the baseline", "under today's checks"
        before = comparison.before.column
        return cls(number, before_name(comparison), before, titles if comparison.with_baseline else None)


class CaseViewer(Struct, frozen=True):
    """Equal viewers give equal views of equal entries."""

    columns: tuple[tuple[Titles, tuple[Against, ...]], ...]
    policy: Policy
    history: bool
    longest: int | None = None

    @classmethod
    def of(cls, publication: Publication, *, history: bool, longest: int | None = None) -> "CaseViewer":
        evidence, policy = publication.evidence, publication.policy
        comparisons = list(enumerate(evidence.all_comparisons))
        columns = tuple(
            (
                _titles(variant),
                tuple(Against.of(*each) for each in comparisons if each[1].after.column == column),
            )
            for column, variant in enumerate(evidence.standard.variants)
        )
        return cls(columns, policy, history if policy.history is None else policy.history, longest)

    def view(self, entry: Entry) -> CaseView:
        case, cards, remark = entry.case, [], ""
        for cell, (titles, comparisons) in zip(case.cells, self.columns, strict=True):
            moves: tuple[Move, ...] = ()
            diffs = []
            for against in comparisons:
                old, pair = entry.partner if against.baseline_titles else case, entry.pairs[against.number]
                if old is None or pair is None:
                    remark = "The baseline has no case with this name and input."
                    continue
                before = old.cells[against.before]
                if against.baseline_titles and _same_call(before, cell):
                    moves += ((before.state, f"in {against.name}, with the same response"),)
                elif against.baseline_titles:
                    cards.append(self._card(old, before, against.baseline_titles, (), [], past=True))
                if pair.change is not Change.BOTH_PASS:
                    moves += _moves(case, before, cell, against.name, pair)
                if pair.fixes or pair.regressions:
                    was, now = (side.trials[-1].recording.output or "" for side in (before, cell))
                    diffs.append(text_diff(f"Response diff from {against.name}", was, now, self.longest))
            cards.append(self._card(case, cell, titles, moves, diffs, past=False))
        return CaseView(case.name, remark, self._given(case), cards)

    def past_view(self, case: CaseEvidence, variants: tuple[Variant, ...], remark: str) -> CaseView:
        """A case from a baseline or a snapshot."""
        cells = zip(case.cells, variants, strict=True)
        cards = [self._card(case, cell, _titles(variant), (), [], past=True) for cell, variant in cells]
        return CaseView(case.name, remark, self._given(case), cards)

    def _given(self, case: CaseEvidence) -> list[Exact]:
        return [
            exact(label, text, self.longest) for label, text in (("Input", case.input), *case.vars.items())
        ]

    def _card(
        self,
        case: CaseEvidence,
        cell: Cell,
        titles: Titles,
        moves: tuple[Move, ...],
        diffs: list[Diff],
        *,
        past: bool,
    ) -> Card:
        trials = cell.trials
        head = Head(
            *titles, cell.state, _EXPLAINED.get(cell.state, ""), moves, _repeats(cell) if cell.repeats else ()
        )
        answer = answer_of(trials[-1], case.checks, self.policy, self.longest, past=past) if trials else None
        if past or len(trials) < 2:
            return Card(head, answer, diffs, [], "")
        reviewed = sum(bool(trial.recording.reviews) for trial in trials[:-1])
        count = plural(len(trials) - 1, "earlier recording") + (
            f" ({reviewed:,} reviewed)" if reviewed else ""
        )
        if not self.history:
            return Card(head, answer, diffs, [], f"The text of {count} is left out.")
        history = [self._earlier(case, trials[at], at, trials[-1]) for at in reversed(range(len(trials) - 1))]
        return Card(head, answer, diffs, history, count)

    def _earlier(self, case: CaseEvidence, trial: Trial, number: int, latest: Trial) -> Earlier:
        remarks = ["under today's checks"]
        if trial.saved_state:
            remarks.append(f"{trial.saved_state} under the checks saved with it")
        if not trial.current:
            remarks.append("stale")
        old, new, diffs = trial.recording, latest.recording, []
        if not (trial.withheld or latest.withheld):
            diffs = prompt_diffs(old, new, self.longest)
            if not (old.error or new.error):
                diffs.append(text_diff("Response", old.output or "", new.output or "", self.longest))
        problems, passes, _ = findings(old.checks or (), trial.saved_outcomes, self.longest)
        answer = answer_of(trial, case.checks, self.policy, self.longest, past=True)
        return Earlier(
            f"Recording {number + 1}", trial.state, "; ".join(remarks), answer, problems + passes, diffs
        )


def _moves(case: CaseEvidence, before: Cell, after: Cell, name: str, pair: Pair) -> tuple[Move, ...]:
    if pair.change is Change.HURT or pair.change is Change.HELPED:
        doubt = ". Mixed across repeats, so it may be chance" if pair.mixed else ""
        return ((pair.change, f"against {name}{doubt}"),)
    if pair.change is Change.NOT_COMPARABLE and after.state in DECIDED:
        return ((before.state, f"in {name}, so the two are not comparable"),)
    return tuple(
        (word, f"against {name}: {excerpt(check_name(case.checks[at]), 120)}")
        for word, positions in (("regressed", pair.regressions), ("fixed", pair.fixes))
        for at in positions
    )


def _repeats(cell: Cell) -> tuple[tuple[Strip, str, bool], ...]:
    return tuple(
        (
            Strip(group.states),
            f"{group.passes} of {len(group.states)} repeats pass on {excerpt(setup_name(group.setup), 200)}",
            group.mixed,
        )
        for group in cell.groups
        if len(group.states) > 1
    )


def _same_call(before: Cell, after: Cell) -> bool:
    """Whether a card for the baseline would only repeat today's."""
    if not (before.counted and after.counted and before.state is after.state):
        return False
    old, new = before.counted.recording, after.counted.recording
    return replace(old, reviews=old.reviews or new.reviews) == new


def _titles(variant: Variant) -> Titles:
    return variant_name(variant), variant_title(variant)
