"""A word diff that keeps the layout, and the sentences that it adds and removes."""

import re
from collections import Counter
from enum import StrEnum

from msgspec import Struct

_MOST_WORD_PAIRS = 100_000_000
_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"  # Chinese and Japanese: each character is a word
_WORD = re.compile(r"(\S+)")
_ANY_WORD = f"([{_UNSPACED}](?<!\u3000)|[^\\s{_UNSPACED}]+)"
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<![0-9]\.)(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])|\n")

# The first class that matches wins.
_CLASSES = {
    "constraint": r"never|always|must|only|do not|don['’]t|avoid|at (most|least)|no more than"
    r"|limit|without|(under|within) \d+|^no",
    "format": r"json|yaml|xml|csv|markdown|format|schema|bullets?|lists?|table|headings?"
    r"|fences?|fields?|keys?",
    "persona": r"you are|you['’]re|you (work|staff)|act as|your role|pretend",
    "example": r"examples?|e\.g|for instance|such as|^(input|output|q|a)(?=:)",
    "tone": r"tone|polite(ly)?|friendly|formal|casual|concise(ly)?|brief(ly)?|warm(ly)?|professional"
    r"|empath\w+|plain(ly)?|kind(ly)?",
}


class Found(StrEnum):
    BOTH = "both"
    OLD = "removed"
    NEW = "added"


Span = tuple[Found, str]
_BOTH, _OLD, _NEW = Found  # looking a member up on its enum is slow


def _words(text: str) -> list[str]:
    """Whitespace and words in turn: the words are at the odd positions."""
    if not text.isascii():
        return re.split(_ANY_WORD, text)
    if " ".join(words := text.split()) != text or not words:
        return _WORD.split(text)
    parts = ["", *[" "] * (2 * len(words) - 1), ""]  # the same result, several times as fast
    parts[1::2] = words
    return parts


def word_diff(old: str, new: str) -> list[Span] | None:
    """Spans that rebuild both texts, or None when they are too long to compare quickly."""
    from rapidfuzz.distance import LCSseq

    before, after = _words(old), _words(new)
    if (len(before) // 2) * (len(after) // 2) > _MOST_WORD_PAIRS:
        return None
    spans: list[Span] = []
    join = "".join
    old_done = new_done = 0
    for first, second, size in LCSseq.editops(before[1::2], after[1::2]).as_matching_blocks()[:-1]:
        first, second, size = 2 * first + 1, 2 * second + 1, 2 * size - 1
        _add_change(spans, join(before[old_done:first]), join(after[new_done:second]))
        old_done, new_done = first + size, second + size
        kept, as_new = before[first:old_done], after[second:new_done]
        if kept == as_new:
            spans.append((_BOTH, join(kept)))
        else:  # the same words in another layout
            for one, other in zip(kept, as_new, strict=True):
                _add_change(spans, one, other)
    _add_change(spans, join(before[old_done:]), join(after[new_done:]))
    return spans


def _add_change(spans: list[Span], old: str, new: str) -> None:
    if old == new:
        if old:
            spans.append((_BOTH, old))
        return
    # Whitespace that both have at an end is kept once, or a changed line would double its line breaks.
    if old[:1] == new[:1] and old[0].isspace():
        start = len(old) - len(old.lstrip())
        start = start if new.startswith(old[:start]) else 1
        spans.append((_BOTH, old[:start]))
        old, new = old[start:], new[start:]
    end = old[len(old.rstrip()) :] if "\n" in new else ""
    if end and new.endswith(end):
        _add_change(spans, old[: -len(end)], new[: -len(end)])
        spans.append((_BOTH, end))
        return
    if old:
        spans.append((_OLD, old))
    if new:
        spans.append((_NEW, new))


class Sentence(Struct, frozen=True):
    side: Found
    kind: str
    text: str


def classify(sentence: str) -> str:
    found = (
        kind for kind, words in _CLASSES.items() if re.search(rf"\b({words})\b", sentence, re.IGNORECASE)
    )
    return next(found, "other")


def changed_sentences(old: str, new: str) -> list[Sentence]:
    before, after = (
        Counter(filter(None, (" ".join(each.split()) for each in _SENTENCE_END.split(text))))
        for text in (old, new)
    )
    return [
        Sentence(side, classify(text), text)
        for side, texts in ((Found.OLD, before - after), (Found.NEW, after - before))
        for text in texts
    ]
