"""Making text fit to show: credentials are masked, and invisible characters are marked."""

import json
import re
from collections.abc import Collection, Sequence
from functools import cache
from itertools import groupby
from os.path import commonprefix
from typing import TYPE_CHECKING

import msgspec

from sitegen.checks.patterns import BadPatternError, compile_pattern, time_allowed
from sitegen.errors import InputError

if TYPE_CHECKING:
    import regex

MASK = "⟦masked⟧"

_TOKEN = "[A-Za-z0-9_-]"
# A key follows a JSON or URL escape as often as it follows a space.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
# Words and short numbers between hyphens make a name, such as that of a model.
_NOT_A_NAME = (
    rf"(?!(?:(?:[A-Z]?[a-z]{{1,15}}|[A-Za-z0-9]{{1,4}}|[0-9]{{1,8}})(?:[-_]|(?!{_TOKEN})))++(?!{_TOKEN}))"
)
_CREDENTIALS = (
    rf"(?:{_START}(?:sk|pplx|xai|nvapi|glpat)-|sk-(?=proj-|ant-|or-)){_NOT_A_NAME}{_TOKEN}{{17,}}",
    rf"(?:github_pat_|pypi-AgE){_TOKEN}{{16,}}",
    rf"{_START}(?:gh[pousr]|hf|gsk|r8|npm|whsec|[sr]k_(?:live|test))_[A-Za-z0-9]{{16,}}",
    rf"{_START}xox[abeoprs]-{_TOKEN}{{15,}}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Z0-9])",
    rf"AIza{_TOKEN}{{30,}}|ya29\.{_TOKEN}{{20,}}",
    rf"{_START}eyJ{_TOKEN}{{8,}}+\.{_TOKEN}{{8,}}+\.{_TOKEN}*",
    r"(?<=[Bb]earer )(?=[A-Za-z._~+/-]*[0-9])[A-Za-z0-9._~+/-]{20,}=*",
    r"(?<=hooks\.slack\.com/services/)[A-Za-z0-9/]{20,}",
    r"(?:(?<=secret_access_key=)|(?<=secret_access_key = )|(?<=SECRET_ACCESS_KEY=))[A-Za-z0-9/+]{40}",
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,60}-----|\Z)",
)
# Controls but tab and line feed, bidi overrides and isolates, surrogates, and what XML forbids.
_INVISIBLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"

# Every credential above holds a run of 20 of these bytes, or the words PRIVATE KEY.
_RUN_BYTES = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.~+/"
_CLASSES = bytes(ord("x") if b in _RUN_BYTES else ord(" ") for b in range(256))
_RUN = b"x" * 20
_ASCII = bytes(range(128))
_CONTEXT = 30  # bytes, enough for the longest look-behind
_SHORTEST_VALUE = 4
_DEEPEST = 40


@cache
def _credentials() -> re.Pattern[str]:
    return re.compile("|".join(_CREDENTIALS))


@cache
def _invisible() -> re.Pattern[str]:
    return re.compile(_INVISIBLE)


@cache
def _escaped_control() -> "regex.Pattern[bytes]":
    import regex  # it finds a rare first byte several times as fast as `re`

    return regex.compile(rb"\\[bfru]")


def _may_hold_credential(data: bytes) -> bool:
    """The patterns are slow, so they are tried only on each long run and the words before it."""
    classes, end = data.translate(_CLASSES), 0
    while (start := classes.find(_RUN, end)) >= 0:
        end = classes.find(b" ", start) % (len(data) + 1)
        if _credentials().search(data[max(0, start - _CONTEXT) : end].decode("latin-1")):
            return True
    return b"PRIVATE KEY" in data


def may_need_cleaning(records: object) -> bool:
    """A quick test. False means that the built-in masks change no text in these records."""
    try:
        encoded = msgspec.json.encode(records)
    except UnicodeEncodeError:
        return True
    if _may_hold_credential(encoded) or b"\x7f" in encoded:
        return True
    if b"\\" in encoded and _escaped_control().search(encoded):
        return True
    return not encoded.isascii() and _invisible().search(encoded.translate(None, _ASCII).decode()) is not None


def _any_of(values: list[str], depth: int = 0) -> str:
    """A pattern for the longest of these sorted texts. As a tree, it takes no longer for thousands."""
    shared = commonprefix(values)  # noqa: RUF071 (these are texts, not paths)
    rests = [value[len(shared) :] for value in values]
    if depth < _DEEPEST:
        branches = [
            _any_of(list(group), depth + 1) for first, group in groupby(rests, lambda rest: rest[:1]) if first
        ]
    else:
        branches = [re.escape(rest) for rest in reversed(rests) if rest]
    return re.escape(shared) + (f"(?:{'|'.join(branches)}){'' if rests[0] else '?'}" if branches else "")


class Masker:
    """Masks the built-in credential shapes, the user's patterns, and some exact `values`."""

    def __init__(self, patterns: Sequence[str] = (), values: Collection[str] = ()) -> None:
        try:
            self._patterns = [compile_pattern(source) for source in patterns]
        except BadPatternError as error:
            raise InputError(f"--mask: {error}") from None
        self._values = re.compile(_any_of(sorted(values))) if values else None
        self.has_own = bool(patterns or values)
        # Spellings of masked values that the patterns would miss elsewhere, as without "Bearer " before them.
        self.loose_values: set[str] = set()

    def _spans(self, text: str) -> list[tuple[int, int]]:
        """Every pattern sees the original, so that one cannot break up another's match."""
        spans = []
        if len(text) >= len(_RUN) and _may_hold_credential(text.encode("utf-8", "surrogatepass")):
            spans = [match.span() for match in _credentials().finditer(text)]
        if self._values:
            spans += [match.span() for match in self._values.finditer(text)]
        for pattern in self._patterns:
            try:
                matches = pattern.finditer(text, timeout=10 * time_allowed(text))
                spans += [match.span() for match in matches if match[0]]
            except TimeoutError:
                raise InputError(
                    "a mask took too long to search, so nothing was written. Simplify it."
                ) from None
        return spans

    def _note(self, value: str) -> None:
        for spelling in {value, json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]}:
            for edge in ("", "x"):
                spans = self._spans(edge + spelling + edge)
                if not any(start <= len(edge) and end >= len(edge + spelling) for start, end in spans):
                    self.loose_values.add(spelling)

    def clean(self, text: str) -> str:
        if spans := self._spans(text):
            parts, done = [], 0
            for start, end in sorted(spans):
                if start >= done:
                    parts += [text[done:start], MASK]
                done = max(done, end)
                if end - start >= _SHORTEST_VALUE and not self._values:
                    self._note(text[start:end])
            text = "".join(parts) + text[done:]
        return text if text.isprintable() else _invisible().sub(_marker, text)


def _marker(match: re.Match[str]) -> str:
    return f"⟦U+{ord(match[0]):04X}⟧"
