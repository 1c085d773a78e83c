"""A word diff that keeps the layout, and the sentences that it adds and removes."""

import re
from collections import Counter
from enum import StrEnum
from itertools import accumulate, count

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


class Side(StrEnum):
    BOTH = "both"
    OLD = "removed"
    NEW = "added"


Span = tuple[Side, str]


def _words(text: str) -> list[str]:
    """Whitespace and words in turn: the words are at the odd positions."""
    return _WORD.split(text) if text.isascii() else re.split(_ANY_WORD, text)


def word_diff(old: str, new: str) -> list[Span] | None:
    """Spans that rebuild both texts, or None when they are too long to compare quickly."""
    from rapidfuzz.distance import LCSseq

    before, after = _words(old), _words(new)
    if (len(before) // 2) * (len(after) // 2) > _MOST_WORD_PAIRS:
        return None
    # Numbers, because the library would compare longer words by their hashes.
    numbers = dict(zip(before[1::2] + after[1::2], count()))
    edits = LCSseq.editops([*map(numbers.get, before[1::2])], [*map(numbers.get, after[1::2])])
    old_at, new_at = [0, *accumulate(map(len, before))], [0, *accumulate(map(len, after))]
    spans: list[Span] = []
    old_done = new_done = 0
    for first, second, size in edits.as_matching_blocks()[:-1]:
        start, other = 2 * first + 1, 2 * second + 1
        end, other_end = start + 2 * size - 1, other + 2 * size - 1
        _add_change(spans, old[old_done : old_at[start]], new[new_done : new_at[other]])
        old_done, new_done = old_at[end], new_at[other_end]
        same = old[old_at[start] : old_done]
        if same == new[new_at[other] : new_done]:
            spans.append((Side.BOTH, same))
        else:
            for one, another in zip(before[start:end], after[other:other_end], strict=True):
                _add_change(spans, one, another)
    _add_change(spans, old[old_done:], new[new_done:])
    return spans


def _add_change(spans: list[Span], old: str, new: str) -> None:
    if old == new:
        if old:
            spans.append((Side.BOTH, old))
        return
    if old and new and old[0] == new[0] == " ":
        spans.append((Side.BOTH, " "))
        old, new = old[1:], new[1:]
    if old:
        spans.append((Side.OLD, old))
    if new:
        spans.append((Side.NEW, new))


def only_whitespace_differs(old: str, new: str) -> bool:
    return old != new and old.split() == new.split()


class Sentence(Struct, frozen=True):
    side: Side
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
        for side, texts in ((Side.OLD, before - after), (Side.NEW, after - before))
        for text in texts
    ]
