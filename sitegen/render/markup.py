"""Long texts with many marked spans as HTML. Each is escaped in one call, not in a template's loop."""

from markupsafe import Markup, escape

from sitegen.evidence.diff import Found
from sitegen.render.parts import Diff, Exact

# Published text holds no control characters, so these can stand in for tags.
_TAGS = {"\1": "<del>", "\2": "</del>", "\3": "<ins>", "\4": "</ins>", "\5": "<mark>", "\6": "</mark>"}
_VISIBLE = str.maketrans({" ": "·", "\t": "→", "\n": "↵\n"})


def _with_tags(parts: list[str]) -> Markup:
    html = str(escape("".join(parts)))
    for stand_in, tag in _TAGS.items():
        html = html.replace(stand_in, tag)
    return Markup(html)


def marked(exact: Exact) -> Markup:
    text, parts, done = exact.text, [], 0
    for start, end in sorted(exact.marks):
        if max(start, done) < min(end, len(text)):
            parts.append(f"{text[done:start]}\5{text[max(start, done) : end]}\6")
            done = end
    return _with_tags([*parts, text[done:]])


def diff_markup(diff: Diff) -> Markup:
    both, old, parts = Found.BOTH, Found.OLD, []
    for side, text in diff.spans:
        if side is both:
            parts.append(text)
        elif diff.marks_whitespace or not text.isspace():
            shown = text.translate(_VISIBLE) if diff.marks_whitespace else text
            parts.append(f"\1{shown}\2" if side is old else f"\3{shown}\4")
        elif side is not old:
            parts.append(text)
    return _with_tags(parts)
