"""The view of one recording: its response, check results, grades, reviews and usage."""

import re
from functools import lru_cache

from msgspec import Struct

from sitegen.checks import RULES, Outcome, Result
from sitegen.checks.grades import grade_outcome
from sitegen.evidence.repeats import setup_of
from sitegen.evidence.states import Trial
from sitegen.model import Check, Grade, Verdict
from sitegen.render import numbers
from sitegen.render.parts import Exact
from sitegen.render.publish import Policy
from sitegen.render.texts import exact
from sitegen.render.wording import SHORTENED, check_name, setup_name

_LONGEST_REASON = 2_000
_VERDICTS = {Verdict.ACCEPT: "accepted", Verdict.REVISE: "to revise", None: ""}
_ISO_TIME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d)(?::[\d.]+)?(Z|\+00:00)")


class Finding(Struct, frozen=True, gc=False):
    """A check, a grade or a criterion. `result` is the word of a badge."""

    result: str
    name: str
    reason: str
    details: tuple[str, ...] = ()
    elsewhere: bool = False


class ReviewView(Struct, frozen=True):
    title: str
    verdict: str
    answers: tuple[Finding, ...]
    note: str
    byline: str


class Answer(Struct, frozen=True, gc=False):
    """`response` is None when its text is withheld."""

    facts: str
    response: Exact | None = None
    failed: bool = False
    cut_off: bool = False
    problems: tuple[Finding, ...] = ()
    passes: tuple[Finding, ...] = ()
    grades: tuple[Finding, ...] = ()
    reviews: tuple[ReviewView, ...] = ()
    sent: tuple[Exact, ...] = ()


def _clip(text: str, longest: int | None) -> str:
    if len(text) <= (longest := min(longest or _LONGEST_REASON, _LONGEST_REASON)):
        return text
    return f"{text[:longest]}… ({len(text) - longest:,} more characters {SHORTENED})"


def when(time: str | None) -> str:
    """A time in UTC to the minute. Any other is shown as written."""
    match = _ISO_TIME.fullmatch(time) if time else None
    return f"{match[1]} {match[2]} UTC" if match else time or ""


@lru_cache(maxsize=4096)
def findings(
    checks: tuple[Check, ...], outcomes: tuple[Outcome, ...], longest: int | None
) -> tuple[tuple[Finding, ...], tuple[Finding, ...], str]:
    """Failed and then undecided checks, passed checks, and a remark that holds for them all."""
    all_elsewhere = bool(outcomes) and not any(RULES[check.type].computed for check in checks)
    found: dict[Result, list[Finding]] = {Result.FAIL: [], Result.UNDECIDED: [], Result.PASS: []}
    for check, outcome in zip(checks, outcomes, strict=False):  # an error has no outcomes
        reason = outcome.reason.partition(", first ")[0] if outcome.details else outcome.reason
        details = tuple(_clip(detail, longest) for detail in outcome.details)
        elsewhere = not (all_elsewhere or RULES[check.type].computed)
        name = _clip(check_name(check), longest)
        found[outcome.result].append(
            Finding(outcome.result, name, _clip(reason, longest), details, elsewhere)
        )
    remark = " · verdicts not computed here" if all_elsewhere else ""
    return (*found[Result.FAIL], *found[Result.UNDECIDED]), tuple(found[Result.PASS]), remark


def answer_of(
    trial: Trial, checks: tuple[Check, ...], policy: Policy, longest: int | None, *, past: bool
) -> Answer:
    """With `past`, its reviews are context and not judged current or outdated."""
    recording = trial.recording
    facts = _clip(_facts(trial, policy), longest)
    if trial.withheld:
        return Answer(facts)
    text = recording.error or recording.output or ""
    problems, passes, remark = findings(checks, trial.outcomes, longest)
    marks: list[tuple[int, int]] = []
    for check, outcome in zip(checks, trial.outcomes, strict=True) if problems else ():
        marks += RULES[check.type].offending(check, text) if outcome.result is Result.FAIL else ()
    sent: tuple[Exact, ...] = (exact("Prompt", recording.prompt, longest),)
    if recording.system:
        sent = (exact("System text", recording.system, longest), *sent)
    if recording.error and recording.output:
        sent = (*sent, exact("Text received with the error", recording.output, longest))
    grades, reviews = trial.other_grades, range(len(recording.reviews) - 1, -1, -1)
    return Answer(
        facts + remark,
        exact("Error" if recording.error else "Response", text, longest, marks),
        bool(recording.error),
        bool(recording.usage and recording.usage.cut_off),
        problems,
        passes,
        tuple([_grade(recording.grades[at], longest) for at in grades]) if grades else (),
        tuple([_review(trial, at, longest, past) for at in reviews]) if reviews else (),
        sent,
    )


def _grade(grade: Grade, longest: int | None) -> Finding:
    outcome, by = grade_outcome(grade), grade.model or grade.source
    name = f"{grade.name} ({by})" if by else grade.name
    return Finding(outcome.result, _clip(name, longest), _clip(outcome.reason, longest))


def _review(trial: Trial, position: int, longest: int | None, past: bool) -> ReviewView:
    review = trial.recording.reviews[position]
    if position < len(trial.reviews_current) - 1:
        title = "Earlier review"
    elif past or not trial.current:
        title = "Review at the time"
    elif trial.reviews_current[position]:
        title = "Review"
    else:
        title = "Outdated review: the criteria, checks or response changed since"
    answers = tuple(
        Finding(answer.result or "awaiting", _clip(criterion, longest), _shortened(answer.note, longest))
        for criterion, answer in zip(review.criteria, review.answers, strict=True)
    )
    byline = _clip(", ".join(filter(None, (review.reviewer, when(review.started_at)))), longest)
    return ReviewView(title, _VERDICTS[review.decision], answers, _shortened(review.note, longest), byline)


def _shortened(note: str, longest: int | None) -> str:
    return note if longest is None or len(note) <= longest else _clip(note, longest)


def _facts(trial: Trial, policy: Policy) -> str:
    recording = trial.recording
    facts = setup_name(setup_of(recording))
    if usage := recording.usage:
        if usage.latency_ms is not None:
            facts += f" · {numbers.duration(usage.latency_ms)}"
        if usage.input_tokens is not None:
            facts += f" · {usage.input_tokens:,} tokens in"
        if usage.output_tokens is not None:
            facts += f" · {usage.output_tokens:,} tokens out"
        if trial.cost is not None:
            facts += f" · {numbers.money(trial.cost, policy.currency)}"
        if usage.cached:
            facts += " · cached"
    return f"{facts} · {when(recording.recorded_at)}" if recording.recorded_at else facts
