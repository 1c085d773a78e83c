"""The view of one case: its input, and a card for each variant's response."""

from msgspec import Struct
from msgspec.structs import replace

from sitegen.checks import RULES, Outcome, Result
from sitegen.checks.grades import grade_outcome
from sitegen.errors import plural
from sitegen.evidence.cases import CaseEvidence, Cell
from sitegen.evidence.compare import Change, Pair
from sitegen.evidence.repeats import setup_of
from sitegen.evidence.states import DECIDED, State, Trial
from sitegen.evidence.usage import cost_of
from sitegen.model import Check, Recording, Review, Variant, Verdict
from sitegen.render import numbers
from sitegen.render.parts import BADGES, Badge, Diff, Exact, Strip
from sitegen.render.publish import Entry, Policy, Publication
from sitegen.render.texts import exact, prompt_diffs, text_diff
from sitegen.render.wording import STATE_MEANINGS, before_name, check_name, setup_name, variant_name

_LONGEST_REASON = 2_000
_ORDER = {Result.FAIL: 0, Result.UNDECIDED: 1, Result.PASS: 2}
_EXPLAINED = (State.MISSING, State.STALE, State.UNCHECKED)
_VERDICTS = {Verdict.ACCEPT: BADGES["accepted"], Verdict.REVISE: BADGES["to revise"], None: None}


class Finding(Struct, frozen=True, gc=False):
    """A check, a grade or a criterion, with its result."""

    badge: Badge
    name: str
    reason: str
    details: tuple[str, ...] = ()
    elsewhere: bool = False


class ReviewView(Struct, frozen=True):
    title: str
    verdict: Badge | None
    answers: list[Finding]
    note: str
    byline: str


class Answer(Struct, frozen=True):
    """One recording. `response` is None when its text is withheld."""

    facts: str
    response: Exact | None = None
    cut_off: bool = False
    problems: tuple[Finding, ...] = ()
    passes: tuple[Finding, ...] = ()
    grades: tuple[Finding, ...] = ()
    reviews: tuple[ReviewView, ...] = ()
    sent: tuple[Exact, ...] = ()


class Earlier(Struct, frozen=True):
    title: str
    badge: Badge
    remark: str
    answer: Answer
    saved: tuple[Finding, ...]
    diffs: list[Diff]


class Move(Struct, frozen=True):
    """What a comparison found for this case."""

    badge: Badge
    text: str


class Card(Struct, frozen=True):
    title: str
    subtitle: str
    badge: Badge
    remark: str
    moves: list[Move]
    repeats: list[tuple[Strip, str, bool]]
    answer: Answer | None
    diffs: list[Diff]
    history: list[Earlier]
    history_note: str


class CaseView(Struct, frozen=True):
    name: str
    remark: str
    given: list[Exact]
    cards: list[Card]


class Against(Struct, frozen=True):
    """A comparison, as far as a case's view needs it."""

    name: str
    before: int
    after: int
    in_baseline: bool


class CaseViewer(Struct, frozen=True):
    """Equal viewers give equal views of equal entries."""

    variants: tuple[Variant, ...]
    links: tuple[Against, ...]
    policy: Policy
    history: bool
    longest: int | None = None

    @classmethod
    def of(cls, publication: Publication, *, history: bool, longest: int | None = None) -> "CaseViewer":
        evidence, policy = publication.evidence, publication.policy
        links = tuple(
            Against(before_name(each), each.before.column, each.after.column, each.with_baseline)
            for each in evidence.all_comparisons
        )
        shown = history if policy.history is None else policy.history
        return cls(evidence.standard.variants, links, policy, shown, longest)

    def view(self, entry: Entry) -> CaseView:
        case, cards, remark = entry.case, [], ""
        for column, variant in enumerate(self.variants):
            moves, diffs = [], []
            for link, pair in zip(self.links, entry.pairs, strict=True):
                if link.after != column:
                    continue
                old = entry.partner if link.in_baseline else case
                if old is None or pair is None:
                    remark = "The baseline has no case with this name and input."
                    continue
                before = old.cells[link.before]
                if link.in_baseline and _same_call(before, case.cells[column]):
                    moves.append(Move(BADGES[before.state], f"in {link.name}, with the same response"))
                elif link.in_baseline:
                    title = (
                        link.name
                        if link.name != "the baseline"
                        else f"{variant_name(variant)} in the baseline"
                    )
                    cards.append(self._card(old, before, title, "under today's checks", [], [], past=True))
                moves += self._moves(case, before, case.cells[column], link.name, pair)
                if pair.fixes or pair.regressions:
                    texts = before.trials[-1].recording.output, case.cells[column].trials[-1].recording.output
                    label = f"Response diff from {link.name}"
                    diffs.append(text_diff(label, texts[0] or "", texts[1] or "", self.longest))
            cards.append(self._card(case, case.cells[column], *_titles(variant), moves, diffs))
        return CaseView(case.name, remark, self._given(case), cards)

    def past_view(self, case: CaseEvidence, variants: tuple[Variant, ...], remark: str) -> CaseView:
        """A case from a baseline or a snapshot."""
        cells = zip(case.cells, variants, strict=True)
        cards = [self._card(case, cell, *_titles(variant), [], [], past=True) for cell, variant in cells]
        return CaseView(case.name, remark, self._given(case), cards)

    def _given(self, case: CaseEvidence) -> list[Exact]:
        given = [("Input", case.input), *(("{{" + name + "}}", text) for name, text in case.vars.items())]
        return [exact(label, text, self.longest) for label, text in given]

    def _moves(self, case: CaseEvidence, before: Cell, after: Cell, name: str, pair: Pair) -> list[Move]:
        if pair.change is Change.HURT or pair.change is Change.HELPED:
            doubt = ". Mixed across repeats, so it may be chance" if pair.mixed else ""
            return [Move(BADGES[pair.change], f"against {name}{doubt}")]
        if pair.change is Change.NOT_COMPARABLE and after.state in DECIDED:
            return [Move(BADGES[before.state], f"in {name}, so the two are not comparable")]
        return [
            Move(BADGES[word], f"against {name}: {numbers.excerpt(check_name(case.checks[at]), 120)}")
            for word, positions in (("regressed", pair.regressions), ("fixed", pair.fixes))
            for at in positions
        ]

    def _card(
        self,
        case: CaseEvidence,
        cell: Cell,
        title: str,
        subtitle: str,
        moves: list[Move],
        diffs: list[Diff],
        past: bool = False,
    ) -> Card:
        earlier = () if past else cell.trials[:-1]
        repeats = [
            (
                Strip(group.states),
                f"{group.passes} of {plural(len(group.states), 'repeat')} pass on {setup_name(group.setup)}",
                group.mixed,
            )
            for group in (cell.groups if len(cell.trials) > 1 else ())
            if len(group.states) > 1
        ]
        shown = list(enumerate(earlier))[::-1] if self.history else []
        return Card(
            title,
            subtitle,
            BADGES[cell.state],
            STATE_MEANINGS[cell.state] if cell.state in _EXPLAINED else "",
            moves,
            repeats,
            self._answer(case, cell.trials[-1], past=past) if cell.trials else None,
            diffs,
            [self._earlier(case, trial, number, cell.trials[-1]) for number, trial in shown],
            f"The text of {plural(len(earlier), 'earlier recording')} is left out."
            if earlier and not shown
            else "",
        )

    def _answer(self, case: CaseEvidence, trial: Trial, *, past: bool) -> Answer:
        recording = trial.recording
        if trial.withheld:
            return Answer(self._facts(recording))
        marks: list[tuple[int, int]] = []
        problems, passes = [], []
        text = recording.error or recording.output or ""
        for check, outcome in zip(case.checks, trial.outcomes, strict=False):  # an error has no outcomes
            if outcome.result is Result.PASS:
                passes.append(self._finding(check, outcome))
            else:
                problems.append((_ORDER[outcome.result], self._finding(check, outcome)))
                marks += RULES[check.type].offending(check, text) if outcome.result is Result.FAIL else ()
        sent: tuple[Exact, ...] = (exact("Prompt", recording.prompt, self.longest),)
        if recording.system:
            sent = (exact("System text", recording.system, self.longest), *sent)
        if recording.error and recording.output:
            sent = (*sent, exact("Text received with the error", recording.output, self.longest))
        return Answer(
            self._facts(recording),
            exact("Error" if recording.error else "Response", text, self.longest, marks),
            bool(recording.usage and recording.usage.cut_off),
            tuple([finding for _, finding in sorted(problems, key=lambda each: each[0])]),
            tuple(passes),
            tuple([self._grade(recording, at) for at in trial.other_grades]),
            tuple([self._review(trial, at, past) for at in reversed(range(len(recording.reviews)))]),
            sent,
        )

    def _clip(self, text: str) -> str:
        longest = min(self.longest or _LONGEST_REASON, _LONGEST_REASON)
        return (
            text if len(text) <= longest else f"{text[:longest]}… ({len(text) - longest:,} more characters)"
        )

    def _finding(self, check: Check, outcome: Outcome) -> Finding:
        details = tuple(map(self._clip, outcome.details))
        reason = outcome.reason.partition(", first ")[0] if details else outcome.reason
        name, elsewhere = self._clip(check_name(check)), not RULES[check.type].computed
        return Finding(BADGES[outcome.result], name, self._clip(reason), details, elsewhere)

    def _grade(self, recording: Recording, position: int) -> Finding:
        grade = recording.grades[position]
        outcome, by = grade_outcome(grade), grade.model or grade.source
        name = f"{grade.name} ({by})" if by else grade.name
        return Finding(BADGES[outcome.result], self._clip(name), self._clip(outcome.reason))

    def _review(self, trial: Trial, position: int, past: bool) -> ReviewView:
        review: Review = trial.recording.reviews[position]
        if position < len(trial.reviews_current) - 1:
            title = "Earlier review"
        elif past or not trial.current:
            title = "Review at the time"
        elif trial.reviews_current[position]:
            title = "Review"
        else:
            title = "Outdated review: the criteria, checks or response changed since"
        answers = [
            Finding(
                BADGES[answer.result or "awaiting"], criterion[: self.longest], answer.note[: self.longest]
            )
            for criterion, answer in zip(review.criteria, review.answers, strict=True)
        ]
        byline = ", ".join(filter(None, (review.reviewer, review.started_at)))
        return ReviewView(title, _VERDICTS[review.decision], answers, review.note, self._clip(byline))

    def _facts(self, recording: Recording) -> str:
        facts = [setup_name(setup_of(recording))]
        if usage := recording.usage:
            if usage.latency_ms is not None:
                facts.append(numbers.duration(usage.latency_ms))
            if usage.input_tokens is not None:
                facts.append(f"{usage.input_tokens:,} tokens in")
            if usage.output_tokens is not None:
                facts.append(f"{usage.output_tokens:,} tokens out")
            if (cost := cost_of(recording, self.policy.prices)) is not None:
                facts.append(numbers.money(cost, self.policy.currency))
            if usage.cached:
                facts.append("cached")
        if recording.recorded_at:
            facts.append(recording.recorded_at)
        return self._clip(" · ".join(facts))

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
        saved = tuple(map(self._finding, old.checks or (), trial.saved_outcomes))
        answer = self._answer(case, trial, past=True)
        return Earlier(
            f"Recording {number + 1}", BADGES[trial.state], "; ".join(remarks), answer, saved, diffs
        )


def _same_call(before: Cell, after: Cell) -> bool:
    """Whether a card for the baseline would only repeat today's."""
    if not (before.counted and after.counted and before.state is after.state):
        return False
    old, new = before.counted.recording, after.counted.recording
    return replace(old, reviews=old.reviews or new.reviews) == new


def _titles(variant: Variant) -> tuple[str, str]:
    return variant_name(variant), numbers.excerpt(variant.name, 120) if variant.name != variant.id else ""
