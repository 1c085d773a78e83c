"""Running users' patterns without letting one stall a build."""

from collections import Counter
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regex import Pattern

_SECONDS = 0.1
_SECONDS_PER_CHARACTER = 1e-6
_TIMEOUTS_PER_PATTERN = 3
_TIMEOUTS_BEFORE_HASTE = 10


class BadPatternError(ValueError):
    pass


@lru_cache(maxsize=4096)
def compile_pattern(source: str, ignore_case: bool = False) -> "Pattern[str]":
    import regex

    try:
        return regex.compile(source, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise BadPatternError(f'the pattern "{source}" is not valid ({error}). Correct it.') from None


def time_allowed(text: str) -> float:
    return _SECONDS + len(text) * _SECONDS_PER_CHARACTER


class PatternRunner:
    """Searches under a time limit, and gives up on a pattern that keeps meeting it."""

    def __init__(self) -> None:
        self._timeouts: Counter[str] = Counter()
        self._patience = 1.0

    @property
    def timed_out(self) -> bool:
        return bool(self._timeouts)

    def finds(self, pattern: "Pattern[str]", text: str) -> bool:
        """Raises TimeoutError when the answer is not known."""
        if self._timeouts and self._timeouts[pattern.pattern] >= _TIMEOUTS_PER_PATTERN:
            raise TimeoutError
        try:
            return pattern.search(text, timeout=time_allowed(text) * self._patience) is not None
        except TimeoutError:
            self._timeouts[pattern.pattern] += 1
            if self._timeouts.total() >= _TIMEOUTS_BEFORE_HASTE:  # each case may bring its own bad pattern
                self._patience = 0.05
            raise
