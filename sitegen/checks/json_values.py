"""Checks that read a response as JSON."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, ClassVar, NoReturn

from msgspec import UNSET

from sitegen.checks.rule import Outcome, Response, Result, Rule
from sitegen.model import Check, canonical

_MOST_DIFFERENCES = 12
TOO_DEEP = Outcome(Result.UNDECIDED, "Nested too deeply to check")


class _NotANumberError(ValueError):
    pass


def _refuse_constant(name: str) -> NoReturn:
    raise _NotANumberError(name)


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)


def _why_not_json(text: str, error: json.JSONDecodeError) -> str:
    if text.lstrip().startswith("```"):
        return "it is wrapped in a code fence"
    if error.msg == "Extra data":
        return f"commentary follows the JSON, from line {error.lineno}"
    if not text[: error.pos].strip():
        if "```" in text:
            return "it has commentary and a code fence"
        return "commentary comes before the JSON" if "{" in text or "[" in text else "it is plain text"
    return f"{error.msg.removesuffix(' at').lower()} at line {error.lineno}, column {error.colno}"


def _parse(text: str) -> tuple[Any, Outcome | None]:
    try:
        return _DECODER.decode(text), None
    except json.JSONDecodeError as error:
        return None, Outcome(Result.FAIL, f"Not JSON: {_why_not_json(text, error)}")
    except _NotANumberError as error:
        return None, Outcome(Result.FAIL, f"Not JSON: {error} is not a JSON number")
    except ValueError:
        return None, Outcome(Result.UNDECIDED, "Holds a number with too many digits to check")
    except RecursionError:
        return None, TOO_DEEP


def quote(value: object) -> str:
    if isinstance(value, str):
        return f"“{value}”"
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list):
        return f"an array of {len(value)}"
    return json.dumps(value)


def json_path(steps: Iterable[str | int]) -> str:
    return "$" + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)


def failure(differences: Iterable[str]) -> Outcome | None:
    """A failure that lists the first differences and counts the rest, or None without any."""
    rest = iter(differences)
    shown = tuple(islice(rest, _MOST_DIFFERENCES))
    if len(shown) < 2:
        return Outcome(Result.FAIL, shown[0]) if shown else None
    more = sum(1 for _ in rest)
    reason = f"{len(shown) + more} differences, first {shown[0]}"
    return Outcome(Result.FAIL, reason, shown + ((f"and {more} more",) if more else ()))


class Json(Rule):
    family = "valid JSON"
    value_type: ClassVar[Any] = UNSET
    passed: ClassVar[Outcome] = Outcome(Result.PASS, "Parses as JSON")

    @classmethod
    def describe(cls, check: Check) -> str:
        return "Is JSON"

    def run(self, response: Response) -> Outcome:
        if response.parsed is None:
            response.parsed = _parse(response.text)
        value, problem = response.parsed
        return problem or self.examine(value, response) or self.passed

    def examine(self, value: Any, response: Response) -> Outcome | None:
        """What is wrong with the parsed response, if anything."""
        return None


class JsonEquals(Json):
    family = "expected JSON"
    value_type = Any
    value_hint = "the expected JSON"
    passed = Outcome(Result.PASS, "Matches the expected JSON")
    allows_extra_keys: ClassVar[bool] = False

    @classmethod
    def describe(cls, check: Check) -> str:
        return f"JSON {'includes' if cls.allows_extra_keys else 'equals'} {canonical(check.value)}"

    def examine(self, value: Any, response: Response) -> Outcome | None:
        return failure(self._differences(self.value, value, ()))

    def _differences(self, expected: Any, found: Any, path: tuple[str | int, ...]) -> Iterator[str]:
        if isinstance(expected, dict) and isinstance(found, dict):
            for key in sorted(expected):
                if key in found:
                    yield from self._differences(expected[key], found[key], (*path, key))
                else:
                    yield f"{json_path((*path, key))}: missing, expected {quote(expected[key])}"
            if not self.allows_extra_keys:
                for key in found:
                    if key not in expected:
                        yield f"{json_path((*path, key))}: not expected, found {quote(found[key])}"
        elif isinstance(expected, list) and isinstance(found, list):
            if len(expected) != len(found):
                yield f"{json_path(path)}: expected {quote(expected)}, found {quote(found)}"
            for index, (wanted, given) in enumerate(zip(expected, found, strict=False)):
                yield from self._differences(wanted, given, (*path, index))
        elif expected != found or isinstance(expected, bool) != isinstance(found, bool):
            yield f"{json_path(path)}: expected {quote(expected)}, found {quote(found)}"


class JsonSubset(JsonEquals):
    family = "expected JSON fields"
    passed = Outcome(Result.PASS, "Includes the expected JSON")
    allows_extra_keys = True
