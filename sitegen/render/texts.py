"""Views of exact text and of diffs."""

from collections.abc import Sequence

from sitegen.errors import plural
from sitegen.evidence.diff import Found, changed_sentences, word_diff
from sitegen.model import Recording, Variant
from sitegen.render.parts import Diff, Exact

_MOST_SENTENCES = 40
_TALL = 1_800  # characters


def exact(label: str, text: str, longest: int | None, marks: Sequence[tuple[int, int]] = ()) -> Exact:
    shown = text[:longest]
    return Exact(label, shown, not text or text.isspace(), len(shown) > _TALL, marks, len(text) - len(shown))


def text_diff(label: str, old: str, new: str, longest: int | None, *, classify: bool = False) -> Diff:
    if old == new:
        return Diff(label, [], "The two texts are the same.")
    fits = longest is None or len(old) + len(new) <= 2 * longest
    spans = word_diff(old, new) if fits else None
    if spans is None:
        note = "Too long to diff quickly, so both are shown side by side."
        return Diff(label, [], note, sides=(exact("Before", old, longest), exact("After", new, longest)))
    tall = max(len(old), len(new)) > _TALL
    if all(text.isspace() for side, text in spans if side is not Found.BOTH):
        return Diff(label, spans, "Only whitespace differs.", marks_whitespace=True, tall=tall)
    sentences = changed_sentences(old, new) if classify else []
    more = len(sentences) - _MOST_SENTENCES
    note = f"{plural(more, 'more changed sentence')} in the diff above." if more > 0 else ""
    return Diff(label, spans, note, tuple(sentences[:_MOST_SENTENCES]), tall=tall)


def prompt_diffs(old: Variant | Recording, new: Variant | Recording, longest: int | None) -> list[Diff]:
    """One diff for each of the system text and the prompt that differs."""
    texts = (("System text", old.system or "", new.system or ""), ("Prompt", old.prompt, new.prompt))
    return [
        text_diff(label, before, after, longest, classify=True)
        for label, before, after in texts
        if before != after
    ]
