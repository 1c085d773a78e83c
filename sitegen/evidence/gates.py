"""The rules of `sitegen check`. A rule with nothing to judge fails."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct

from sitegen.errors import InputError, plural, unknown
from sitegen.evidence.compare import Comparison
from sitegen.evidence.evaluate import Evidence
from sitegen.evidence.reviews import ReviewStatus
from sitegen.evidence.states import DECIDED, State
from sitegen.model import Count, Record

Share = Annotated[float, Meta(ge=0, le=1)]


class Gates(Record, frozen=True, rename="kebab"):
    min_pass: Share | None = None
    max_hurt: Count | None = None
    allow_removed: bool = False
    min_repeat_pass: Share | None = None
    require_review: bool = False
    require_decision: bool = False
    variants: tuple[str, ...] = ()

    @property
    def has_rule(self) -> bool:
        limits = (self.min_pass, self.max_hurt, self.min_repeat_pass)
        return self.require_review or self.require_decision or any(limit is not None for limit in limits)


class Offender(Struct, frozen=True):
    """A case that counts against a rule. `position` is None for one that is no longer in the project."""

    name: str
    position: int | None
    problem: str


class Finding(Struct, frozen=True):
    rule: str
    column: int | None
    held: bool
    detail: str
    offenders: list[Offender] = []


def gated_columns(evidence: Evidence, gates: Gates) -> list[int]:
    ids = [tally.variant.id for tally in evidence.variants]
    for name in gates.variants:
        if name not in ids:
            raise InputError(f"--variant names an {unknown('variant', name, ids)}")
    if gates.variants:
        return [column for column, name in enumerate(ids) if name in gates.variants]
    every = len(ids) == 1 or evidence.baseline is not None
    return [column for column in range(len(ids)) if every or column != evidence.reference]


def apply_gates(evidence: Evidence, gates: Gates, columns: list[int]) -> Iterator[Finding]:
    if not evidence.cases:
        yield Finding("cases", None, False, "nothing to judge: the project has no cases")
        return
    for column in columns:
        if not gates.has_rule:
            yield _min_pass(evidence, column, 1, "every case passes")
            yield _none_mixed(evidence, column)
        if gates.min_pass is not None:
            yield _min_pass(evidence, column, gates.min_pass, f"min-pass {gates.min_pass:g}")
        if gates.max_hurt is not None:
            yield _max_hurt(evidence, column, gates.max_hurt, gates.allow_removed)
        if gates.min_repeat_pass is not None:
            yield _min_repeat_pass(evidence, column, gates.min_repeat_pass)
        if gates.require_review:
            yield _reviewed(evidence, column)
    if gates.require_decision:
        yield _decided(evidence, columns)


def _offenders(evidence: Evidence, problems: dict[int, str]) -> list[Offender]:
    return [Offender(evidence.cases[at].name, at, problem) for at, problem in sorted(problems.items())]


def _min_pass(evidence: Evidence, column: int, share: float, rule: str) -> Finding:
    tally = evidence.variants[column]
    problems = {
        at: str(state) for state, each in tally.states.items() if state is not State.PASS for at in each
    }
    detail = f"{tally.passes:,} of {plural(tally.total, 'case')} pass"
    if not tally.checked:
        detail = "nothing to judge: no case passes or fails"
    held = tally.checked > 0 and tally.passes / tally.total >= share
    return Finding(rule, column, held, detail, _offenders(evidence, problems))


def _none_mixed(evidence: Evidence, column: int) -> Finding:
    mixed = evidence.variants[column].mixed
    offenders = _offenders(evidence, dict.fromkeys(mixed, "passes and fails among its repeats"))
    return Finding("none mixed", column, not mixed, f"{plural(len(mixed), 'case')} mixed", offenders)


def _max_hurt(evidence: Evidence, column: int, most: int, allow_removed: bool) -> Finding:
    rule = f"max-hurt {most}"
    mine = [each for each in evidence.all_comparisons if each.after.column == column]
    mine = [each for each in mine if each.with_baseline] or mine
    if not mine:
        return Finding(
            rule, column, False, "nothing to judge: it has no baseline or reference to compare with"
        )
    judged = [(each, _hurt(evidence, each, allow_removed)) for each in mine]
    comparison, offenders = max(judged, key=lambda each: len(each[1]))
    against = ("the baseline's " if comparison.with_baseline else "") + comparison.before.variant.id
    if not comparison.whole.comparable:
        return Finding(
            rule, column, False, f"nothing to judge: no case is comparable with {against}", offenders
        )
    detail = f"{plural(len(offenders), 'case')} hurt against {against}"
    if lost := len(offenders) - len(comparison.whole.hurt):
        detail += f", {lost:,} of them by lost coverage"
    return Finding(rule, column, len(offenders) <= most, detail, offenders)


def _hurt(evidence: Evidence, comparison: Comparison, allow_removed: bool) -> list[Offender]:
    problems = dict.fromkeys(comparison.whole.hurt, "passed, now fails")
    for at in comparison.lost:
        state = evidence.cases[at].cells[comparison.after.column].state
        decided = state in DECIDED
        problems[at] = (
            "its old result can no longer be decided" if decided else f"now {state}, so it cannot be compared"
        )
    offenders = _offenders(evidence, problems)
    if evidence.baseline and comparison.with_baseline and not allow_removed:
        for what, departed in (
            ("changed", evidence.baseline.changed),
            ("removed", evidence.baseline.removed),
        ):
            offenders += [
                Offender(each.case.name, None, f"passed, now {what} (--allow-removed excuses this)")
                for each in departed
                if each.passed[comparison.before.column]
            ]
    return offenders


def _min_repeat_pass(evidence: Evidence, column: int, share: float) -> Finding:
    problems = {}
    for at, case in enumerate(evidence.cases):
        groups = case.cells[column].groups
        if not groups:
            problems[at] = "no current recording"
        for group in groups:
            if not group.settled or group.passes / len(group.states) < share:
                problems[at] = f"{group.passes} of {plural(len(group.states), 'repeat')} pass"
    detail = f"{len(problems):,} of {plural(len(evidence.cases), 'case')} fall short"
    return Finding(f"min-repeat-pass {share:g}", column, not problems, detail, _offenders(evidence, problems))


def _reviewed(evidence: Evidence, column: int) -> Finding:
    reviews = evidence.variants[column].reviews
    accepted = ReviewStatus.ACCEPTED
    problems = {at: str(status) for status, each in reviews.items() if status is not accepted for at in each}
    detail = f"{len(reviews[accepted]):,} of {plural(len(evidence.cases), 'case')} accepted"
    return Finding("require-review", column, not problems, detail, _offenders(evidence, problems))


def _decided(evidence: Evidence, columns: list[int]) -> Finding:
    rule = "require-decision"
    if not evidence.decisions:
        return Finding(rule, None, False, "no decision has been made")
    newest = evidence.decisions[-1]
    if not newest.matches:
        return Finding(rule, None, False, "the evidence has changed since the newest decision")
    # Among several, choosing the reference turns the change down.
    candidates = [column for column in columns if column != evidence.reference] or columns
    gated = [evidence.variants[column].variant.id for column in candidates]
    held = newest.decision.choice in gated
    detail = f"the newest decision chose {newest.decision.choice}" + (
        "" if held else f", not {' or '.join(gated)}"
    )
    return Finding(rule, None, held, detail)
