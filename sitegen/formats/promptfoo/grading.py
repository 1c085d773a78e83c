"""Turning the verdicts of one test's rows into checks, grades and reviews."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sitegen.formats.naming import numbered
from sitegen.formats.promptfoo.export import Assertion, Grading, Row, Test
from sitegen.formats.promptfoo.names import overall_name
from sitegen.formats.scrub import scrubbed
from sitegen.formats.values import finite, plain_text
from sitegen.model import Check, Grade, Review, Verdict, digest

_SOURCE = "promptfoo"
_CALL_FAILED = 2
_NOTHING_GRADED = (None, "", "No assertions")


class Component(NamedTuple):
    """The result of one assertion."""

    name: str
    result: Grading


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
    ratings = list(filter(_is_rating, _inner(whole)))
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
        self._ratings = {id(row): _rating(row) for row in rows}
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
        results = top_level(row)
        if [each.assertion for each in results] == self._declared:
            return list(map(Component, self._names, results))
        free = dict(zip(self._names, self._declared, strict=True))
        names: dict[int, str] = {}
        for likeness in (repr, _type):
            for at, result in enumerate(results):
                alike = (name for name, each in free.items() if likeness(each) == likeness(result.assertion))
                if at not in names and (name := next(alike, None)):
                    names[at] = name
                    del free[name]
        strays = [at for at in range(len(results)) if at not in names]
        own = numbered((self._name_of(results[at].assertion or {}) for at in strays), taken=self._names)
        names.update(zip(strays, own, strict=True))
        return [Component(names[at], result) for at, result in enumerate(results)]

    def _agrees(self, row: Row, deciding: list[str]) -> bool:
        components = self._components[id(row)]
        if not deciding:
            ungraded = row.grading_result is None or row.grading_result.reason in _NOTHING_GRADED
            return (
                not components
                and not self._declared
                and bool(self._ratings[id(row)] or (ungraded and row.success))
            )
        passed = {each.name: bool(each.result.passed) for each in components}
        verdicts = [passed.get(name) for name in deciding]
        return False in verdicts if not self._verdict(row)[0] else all(verdicts)

    def _verdict(self, row: Row) -> tuple[bool | None, float | None, str]:
        """Whether the row passed, with its score and reason, as they were before any rating."""
        whole = row.grading_result or Grading(reason=row.error)
        if self._ratings[id(row)] is None:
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
            for name, result in self._components[id(row)]:
                grades.append(grade(name, bool(result.passed), result.score, result.reason))
                if inner := _inner(result):
                    parts = numbered(
                        self._name_of(each.assertion) if each.assertion else "part" for each in inner
                    )
                    for part, each in zip(parts, inner, strict=True):
                        grades.append(grade(f"{name} › {part}", each.passed, each.score, each.reason))
        return tuple(grades), self._reviews(row, response)

    def _reviews(self, row: Row, response: str) -> tuple[Review, ...]:
        rating = self._ratings[id(row)]
        comment = row.grading_result.comment if row.grading_result else None
        note = plain_text(comment or (rating.comment if rating else None))
        if rating is None and not note:
            return ()
        decision = None if rating is None else Verdict.ACCEPT if rating.passed else Verdict.REVISE
        return (Review(checks=self.checks, decision=decision, note=note, response=response),)
