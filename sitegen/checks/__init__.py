"""The check types. A new one is a `Rule` subclass and a line in `RULES`."""

from functools import lru_cache

import msgspec

from sitegen.checks import grades, json_values, text
from sitegen.checks.json_schema import JsonSchema
from sitegen.checks.patterns import PatternRunner
from sitegen.checks.rule import BadCheckError, Outcome, Response, Result, Rule
from sitegen.errors import unknown
from sitegen.model import Check, Grade, Judge, Recording

__all__ = ["RULES", "BadCheckError", "Checker", "Outcome", "Result", "describe", "grade_read_by", "rule_for"]

RULES: dict[str, type[Rule]] = {
    "contains": text.Contains,
    "not-contains": text.NotContains,
    "equals": text.Equals,
    "regex": text.Regex,
    "not-regex": text.NotRegex,
    "max-words": text.MaxWords,
    "min-words": text.MinWords,
    "json": json_values.Json,
    "json-equals": json_values.JsonEquals,
    "json-subset": json_values.JsonSubset,
    "json-schema": JsonSchema,
    "judge": grades.Judged,
    "graded": grades.Graded,
}

_BLANK = Outcome(Result.FAIL, "The response is empty")


@lru_cache(maxsize=1 << 18)
def rule_for(check: Check) -> Rule:
    """The rule that runs `check`, prepared once. Raises BadCheckError with the mend."""
    kind = RULES.get(check.type)
    if kind is None:
        raise BadCheckError(unknown("check type", check.type, RULES))
    if check.ignore_case is not None and kind.ignores_case is None:
        raise BadCheckError(f'a "{check.type}" check has no "ignore_case". Remove it.')
    if kind.value_type is msgspec.UNSET:
        if check.value is not msgspec.UNSET:
            raise BadCheckError(f'a "{check.type}" check takes no "value". Remove it, or use "json-equals".')
    elif check.value is msgspec.UNSET:
        raise BadCheckError(f'a "{check.type}" check needs a "value": {kind.value_hint}.')
    else:
        try:
            msgspec.convert(check.value, kind.value_type)
        except (msgspec.ValidationError, UnicodeEncodeError):
            found = json_values.quote(check.value)
            raise BadCheckError(f'a "{check.type}" check needs {kind.value_hint}, not {found}.') from None
    return kind(check)


def grade_read_by(check: Check, recording: Recording, judge: Judge | None) -> Grade | None:
    return rule_for(check).grade(recording, judge)


def describe(check: Check) -> str:
    """What a check asks for, in a few words."""
    return RULES[check.type].describe(check)


class Checker:
    """Runs the checks of one build, which share one allowance for patterns that run away."""

    def __init__(self) -> None:
        self._patterns = PatternRunner()

    @property
    def timed_out(self) -> bool:
        return self._patterns.timed_out

    def run(
        self, checks: tuple[Check, ...], recording: Recording, judge: Judge | None
    ) -> tuple[Outcome, ...]:
        """An outcome for each check, or none at all when the call failed."""
        if recording.error:
            return ()
        response = Response(recording, judge, self._patterns)
        blank = not response.text or response.text.isspace()
        return tuple(
            [_BLANK if blank and rule.computed else rule.run(response) for rule in map(rule_for, checks)]
        )
