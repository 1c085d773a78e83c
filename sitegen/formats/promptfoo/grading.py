"""Turning the verdicts of one test's rows into checks, grades and reviews."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sitegen.formats.external import finite, numbered, plain_text
from sitegen.formats.promptfoo.export import Assertion, Grading, Row, Test
from sitegen.formats.promptfoo.names import overall_name
from sitegen.formats.scrub import scrubbed
from sitegen.model import Check, Grade, Review, Verdict, digest

_SOURCE = "promptfoo"
_CALL_FAILED = 2
_NOTHING_GRADED = (None, "", "No assertions")


class Component(NamedTuple):
    """The result of one assertion, and of those inside it."""

    name: str
    result: Grading
    inner: list[Grading]


def error_of(row: Row) -> str | None:
    """Why the call failed. A row's `error` is also set by an ordinary failed assertion."""
    error = row.error or (row.response.error if row.response else None)
    failed = row.failure_reason == _CALL_FAILED
    if not row.failure_reason and (error or not row.success) and not top_level(row):
        unanswered = row.response is None or row.response.output is None
        failed = (bool(error) and (unanswered or not row.grading_result)) or (unanswered and not row.success)
    return scrubbed(plain_text(error)) or "The call failed" if failed else None


def _is_rating(result: Grading) -> bool:
    return (result.assertion or {}).get("type") == "human"


def _inner(result: Grading | None) -> list[Grading]:
    return list(filter(None, result.component_results)) if result and result.component_results else []


def _rating(row: Row) -> Grading | None:
    whole = row.grading_result
    if whole is None:
        return None
    ratings = [each for each in _inner(whole) if _is_rating(each)]
    overridden = _is_rating(whole) or plain_text(whole.reason).startswith("Manual result")
    return ratings[-1] if ratings else whole if overridden else None


def top_level(row: Row) -> list[Grading]:
    """A result per assertion. promptfoo lists the members of a set inside it, and again after it."""
    results: list[Grading] = []
    copies: list[Grading] = []
    for result in _inner(row.grading_result):
        if copies and (copies[0].passed, copies[0].reason) == (result.passed, result.reason):
            del copies[0]
        elif not _is_rating(result):
            results.append(result)
            copies = _inner(result)
    return results


def _type(assertion: Assertion | None) -> object:
    return (assertion or {}).get("type", "assert-set")


class Grader:
    """Decides which checks a test has, so that each of its recordings gets the result of its row."""

    def __init__(self, test: Test, rows: Sequence[Row], name_of: Callable[[Assertion], str]) -> None:
        self._declared = declared = test.assertions or []
        self._name_of = name_of
        self._names = numbered(map(name_of, declared))
        self._threshold = finite(test.threshold) if declared else None
        answered = [row for row in rows if error_of(row) is None]
        self._components = {id(row): self._match(row) for row in answered}
        deciding = [name for name, each in zip(self._names, declared, strict=True) if each.get("weight") != 0]
        agree = all(self._agrees(row, deciding) for row in answered)
        has_own_rule = self._threshold is not None or bool(declared and test.assert_scoring_function)
        self._overall = overall_name(declared, self._threshold) if has_own_rule or not agree else None
        self.checks = tuple(
            Check("graded", name) for name in ([self._overall] if self._overall else deciding)
        )

    def _match(self, row: Row) -> list[Component]:
        """Results take the names of the test's assertions: their own copies can differ from row to row."""
        results, declared = top_level(row), self._declared
        if [each.assertion for each in results] == declared:
            names = self._names
        else:
            free = dict(enumerate(declared))
            places: list[int | None] = [None] * len(results)
            for same in (lambda a, b: a == b, lambda a, b: _type(a) == _type(b)):
                for n, result in enumerate(results):
                    if places[n] is None:
                        places[n] = next((at for at in free if same(free[at], result.assertion)), None)
                        free.pop(-1 if (place := places[n]) is None else place, None)
            strays = (
                self._name_of(r.assertion or {}) for r, at in zip(results, places, strict=True) if at is None
            )
            own = iter(numbered(strays, taken=self._names))
            names = [next(own) if at is None else self._names[at] for at in places]
        return [Component(name, each, _inner(each)) for name, each in zip(names, results, strict=True)]

    def _agrees(self, row: Row, deciding: list[str]) -> bool:
        components = self._components[id(row)]
        if not deciding:
            ungraded = row.grading_result is None or row.grading_result.reason in _NOTHING_GRADED
            return not components and not self._declared and bool(_rating(row) or (ungraded and row.success))
        passed = {each.name: bool(each.result.passed) for each in components}
        verdicts = [passed.get(name) for name in deciding]
        return False in verdicts if not self._verdict(row)[0] else all(verdicts)

    def _verdict(self, row: Row) -> tuple[bool | None, float | None, str]:
        """Whether the row passed, with its score and reason, as they were before any rating."""
        whole = row.grading_result or Grading(reason=row.error)
        if _rating(row) is None:
            return row.success, finite(whole.score), plain_text(whole.reason)
        results = [each.result for each in self._components[id(row)]]
        if not results:
            return None, None, "A rating replaced this result"
        if self._threshold is None:
            failed = [each for each in results if not each.passed]
            return not failed, None, plain_text(failed[-1].reason) if failed else "All assertions passed"
        weight_of = {
            n: finite(each.get("weight")) for n, each in zip(self._names, self._declared, strict=True)
        }
        weights = [
            1.0 if (w := weight_of.get(each.name)) is None else w for each in self._components[id(row)]
        ]
        total = sum(weight * (finite(each.score) or 0) for weight, each in zip(weights, results, strict=True))
        score = finite(total / sum(weights) if sum(weights) else 0) or 0.0
        return (
            score >= self._threshold,
            score,
            f"The weighted score, against a threshold of {self._threshold:g}",
        )

    def judgments(self, row: Row, prompt: str, output: str) -> tuple[tuple[Grade, ...], tuple[Review, ...]]:
        response = digest(output)

        def grade(name: str, passed: object, score: object, reason: object) -> Grade:
            text = plain_text(reason)
            if "/" in text or "\\" in text or "\n" in text:
                text = scrubbed(text, f"{name}\n{prompt}\n{output}")
            verdict = None if passed is None else bool(passed)
            # A score that only repeats the verdict says nothing.
            shown = None if score == verdict else finite(score)
            return Grade(name, verdict, shown, text, _SOURCE, response=response)

        grades = []
        if id(row) in self._components:
            if self._overall:
                grades.append(grade(self._overall, *self._verdict(row)))
            for name, result, inner in self._components[id(row)]:
                grades.append(grade(name, bool(result.passed), result.score, result.reason))
                if inner:
                    parts = numbered(
                        self._name_of(each.assertion) if each.assertion else "part" for each in inner
                    )
                    for part, each in zip(parts, inner, strict=True):
                        grades.append(grade(f"{name} › {part}", each.passed, each.score, each.reason))
        return tuple(grades), self._reviews(row, response)

    def _reviews(self, row: Row, response: str) -> tuple[Review, ...]:
        rating = _rating(row)
        comment = row.grading_result.comment if row.grading_result else None
        note = plain_text(comment or (rating.comment if rating else None))
        if rating is None and not note:
            return ()
        decision = None if rating is None else Verdict.ACCEPT if rating.passed else Verdict.REVISE
        return (Review(checks=self.checks, decision=decision, note=note, response=response),)
