"""Checks on a response as plain text."""

import re
from itertools import islice
from typing import ClassVar

from sitegen.checks.patterns import BadPatternError, compile_pattern, time_allowed
from sitegen.checks.rule import BadCheckError, Outcome, Response, Result, Rule
from sitegen.model import Check, Count, Text

RAN_AWAY = Outcome(Result.UNDECIDED, "The pattern took too long to search. Simplify it")
_MOST_MARKS = 200


def _case_note(rule: type[Rule], check: Check) -> str:
    if rule.folds_case(check) == rule.ignores_case:
        return ""
    return " (any case)" if rule.folds_case(check) else " (exact case)"


def _result(passed: bool) -> Result:
    return Result.PASS if passed else Result.FAIL


class Contains(Rule):
    family = "required phrase"
    ignores_case = True
    wanted: ClassVar[bool] = True

    def __init__(self, check: Check) -> None:
        self._folds = self.folds_case(check)
        self._phrase = check.value.casefold() if self._folds else check.value
        self._found = Outcome(_result(self.wanted), f"Contains “{check.value}”")
        self._absent = Outcome(_result(not self.wanted), f"Does not contain “{check.value}”")

    @classmethod
    def describe(cls, check: Check) -> str:
        return f"{'Must' if cls.wanted else 'Must not'} contain “{check.value}”{_case_note(cls, check)}"

    def run(self, response: Response) -> Outcome:
        text = response.folded() if self._folds else response.text
        return self._found if self._phrase in text else self._absent


class NotContains(Contains):
    family = "forbidden phrase"
    wanted = False

    @classmethod
    def offending(cls, check: Check, text: str) -> list[tuple[int, int]]:
        found = re.finditer(re.escape(check.value), text, re.IGNORECASE if cls.folds_case(check) else 0)
        return [match.span() for match in islice(found, _MOST_MARKS)]


class Equals(Rule):
    family = "exact text"
    value_type = Text
    ignores_case = False

    def __init__(self, check: Check) -> None:
        self._folds = self.folds_case(check)
        self._expected = (check.value.casefold() if self._folds else check.value).strip()
        self._same = Outcome(Result.PASS, "Equals the expected text")
        self._different = Outcome(Result.FAIL, f"Is not “{check.value}”")

    @classmethod
    def describe(cls, check: Check) -> str:
        return f"Must equal “{check.value}”{_case_note(cls, check)}"

    def run(self, response: Response) -> Outcome:
        text = response.folded() if self._folds else response.text
        return self._same if text.strip() == self._expected else self._different


class Regex(Rule):
    family = "required pattern"
    value_hint = "a pattern in quotes"
    ignores_case = False
    wanted: ClassVar[bool] = True

    def __init__(self, check: Check) -> None:
        try:
            self._pattern = compile_pattern(check.value, self.folds_case(check))
        except BadPatternError as error:
            raise BadCheckError(str(error)) from None
        self._found = Outcome(_result(self.wanted), f"Matches /{check.value}/")
        self._absent = Outcome(_result(not self.wanted), f"Nothing matches /{check.value}/")

    @classmethod
    def describe(cls, check: Check) -> str:
        return f"{'Must' if cls.wanted else 'Must not'} match /{check.value}/{_case_note(cls, check)}"

    def run(self, response: Response) -> Outcome:
        try:
            return self._found if response.patterns.finds(self._pattern, response.text) else self._absent
        except TimeoutError:
            return RAN_AWAY


class NotRegex(Regex):
    family = "forbidden pattern"
    wanted = False

    @classmethod
    def offending(cls, check: Check, text: str) -> list[tuple[int, int]]:
        try:
            pattern = compile_pattern(check.value, cls.folds_case(check))
            found = pattern.finditer(text, timeout=time_allowed(text) / 10)
            return [match.span() for match in islice(found, _MOST_MARKS)]
        except (TimeoutError, BadPatternError):  # a masked pattern may no longer compile
            return []


def _words(count: object) -> str:
    return f"{count} word{'' if count == 1 else 's'}"


class MaxWords(Rule):
    family = "most words"
    value_type = Count
    value_hint = "a whole number without quotes, 0 or more"

    @classmethod
    def describe(cls, check: Check) -> str:
        return f"At most {_words(check.value)}"

    def run(self, response: Response) -> Outcome:
        count = len(response.text.split())
        return Outcome(_result(count <= self.value), f"{_words(count)}, at most {self.value} allowed")


class MinWords(MaxWords):
    family = "fewest words"

    @classmethod
    def describe(cls, check: Check) -> str:
        return f"At least {_words(check.value)}"

    def run(self, response: Response) -> Outcome:
        count = len(response.text.split())
        return Outcome(_result(count >= self.value), f"{_words(count)}, at least {self.value} needed")
