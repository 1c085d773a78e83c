"""Making text fit to show: credentials are masked, and invisible characters are marked."""

import re
from collections.abc import Sequence
from functools import cache

from sitegen.checks.patterns import BadPatternError, compile_pattern, time_allowed
from sitegen.errors import InputError

MASK = "⟦masked⟧"

_TOKEN = "[A-Za-z0-9_-]"
# A key follows a JSON or URL escape as often as it follows a space.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_CREDENTIALS = (
    rf"{_START}(?:sk|pplx|xai|nvapi|glpat)-(?={_TOKEN}*[A-Z0-9]|[a-z]{{20}}){_TOKEN}{{17,}}",
    rf"(?:sk-(?:proj|ant|or|svcacct|admin)-|github_pat_|pypi-AgE){_TOKEN}{{16,}}",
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
_ODD_BYTES = bytes([*range(0x09), *range(0x0B, 0x20), 0x7F])
_CLASSES = bytes(ord("x") if b in _RUN_BYTES else 0 if b in _ODD_BYTES else ord(" ") for b in range(256))
_RUN = b"x" * 20


@cache
def _credentials() -> re.Pattern[str]:
    return re.compile("|".join(_CREDENTIALS))


@cache
def _invisible() -> re.Pattern[str]:
    return re.compile(_INVISIBLE)


def _may_hold_credential(text: str, classes: bytes) -> bool:
    return _RUN in classes or "PRIVATE KEY" in text


class Masker:
    """Masks the built-in credential shapes and the user's own patterns."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        try:
            self._patterns = [compile_pattern(source) for source in patterns]
        except BadPatternError as error:
            raise InputError(f"--mask: {error}") from None

    @property
    def has_patterns(self) -> bool:
        return bool(self._patterns)

    def may_change(self, text: str) -> bool:
        """A quick test on many texts joined by line feeds. False means that `clean` changes none."""
        classes = text.encode("utf-8", "surrogatepass").translate(_CLASSES)
        if self._patterns or 0 in classes or (not text.isascii() and _invisible().search(text)):
            return True
        return _may_hold_credential(text, classes) and _credentials().search(text) is not None

    def spans(self, text: str) -> list[tuple[int, int]]:
        """What to mask. Every pattern sees the original, so one cannot break up another's match."""
        spans = []
        if _may_hold_credential(text, text.encode("utf-8", "surrogatepass").translate(_CLASSES)):
            spans = [match.span() for match in _credentials().finditer(text)]
        for pattern in self._patterns:
            try:
                matches = pattern.finditer(text, timeout=10 * time_allowed(text))
                spans += [match.span() for match in matches if match[0]]
            except TimeoutError:
                raise InputError(
                    "a mask pattern took too long to search, so nothing was published. Simplify it."
                ) from None
        return sorted(spans)

    def clean(self, text: str) -> str:
        if spans := self.spans(text):
            parts, done = [], 0
            for start, end in spans:
                if start >= done:
                    parts += [text[done:start], MASK]
                done = max(done, end)
            text = "".join(parts) + text[done:]
        return (
            text if text.isprintable() else _invisible().sub(lambda match: f"⟦U+{ord(match[0]):04X}⟧", text)
        )
