"""What every check type is made of."""

from abc import ABC, abstractmethod
from enum import StrEnum
from typing import Any, ClassVar

from msgspec import Struct

from sitegen.checks.patterns import PatternRunner
from sitegen.model import Check, Grade, Judge, Name, Recording


class BadCheckError(ValueError):
    """A check that cannot run as written."""


class Result(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNDECIDED = "undecided"


class Outcome(Struct, frozen=True, gc=False):
    """A result with its reason.

    Values are quoted whole and unescaped, and never as a fragment of the response. Masks must be able
    to match them, so shortening is left to the renderers.
    """

    result: Result
    reason: str
    details: tuple[str, ...] = ()


class Response:
    """One response on its way through the checks, which share the work of reading it."""

    __slots__ = ("_folded", "judge", "parsed", "patterns", "recording", "text")

    def __init__(self, recording: Recording, judge: Judge | None, patterns: PatternRunner) -> None:
        self.recording = recording
        self.judge = judge
        self.patterns = patterns
        self.text = recording.output or ""
        self.parsed: tuple[Any, Outcome | None] | None = None
        self._folded: str | None = None

    def folded(self) -> str:
        if self._folded is None:
            self._folded = self.text.casefold()
        return self._folded


class Rule(ABC):
    """A check, prepared to run on many responses."""

    family: ClassVar[str]  # names the checks of this type together
    value_type: ClassVar[Any] = Name
    value_hint: ClassVar[str] = "some text in quotes"
    ignores_case: ClassVar[bool | None] = None  # the default, or None where the option does not apply
    computed: ClassVar[bool] = True

    def __init__(self, check: Check) -> None:
        self.value = check.value

    @classmethod
    def folds_case(cls, check: Check) -> bool:
        return bool(cls.ignores_case if check.ignore_case is None else check.ignore_case)

    @classmethod
    @abstractmethod
    def describe(cls, check: Check) -> str: ...

    @abstractmethod
    def run(self, response: Response) -> Outcome: ...

    def grade(self, recording: Recording, judge: Judge | None) -> Grade | None:
        """The grade that decides this check, for a rule that is not `computed`."""
        return None

    @classmethod
    def offending(cls, check: Check, text: str) -> list[tuple[int, int]]:
        """The spans of `text` to mark when the check failed."""
        return []
