"""Users' Markdown as HTML that loads nothing and keeps every character."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_LONGEST_MARKDOWN = 20_000  # the parser can take seconds on longer text


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default").disable(["reference", "entity"])
    # A relative link would lead nowhere once the report has moved.
    parser.validateLink = lambda url: url.lower().startswith(("https://", "http://", "mailto:"))  # type: ignore[method-assign]

    def image(_: Any, tokens: Any, at: int, *rest: Any) -> str:
        return str(escape(f"![{tokens[at].content}]({tokens[at].attrs['src']})"))

    parser.add_render_rule("image", image)
    replacements = {
        "heading_open": '<p class="heading">',  # the page has its own outline
        "heading_close": "</p>",
        "th_open": "<th>",  # alignment would need a style attribute
        "td_open": "<td>",
        "table_open": '<div class="scroll" tabindex="0"><table>',
        "table_close": "</table></div>",
    }
    for rule, html in replacements.items():
        parser.add_render_rule(rule, lambda *_, html=html: html)
    return parser


def markdown(text: str) -> Markup:
    if len(text) > _LONGEST_MARKDOWN:
        return Markup('<p class="lines">%s</p>') % text
    return Markup(_parser().render(text))


@lru_cache(maxsize=1024)
def inline_markdown(text: str) -> Markup:
    return escape(text) if len(text) > _LONGEST_MARKDOWN else Markup(_parser().renderInline(text))


def without_marks(text: str) -> str:
    """The words of some Markdown, line by line, for a format that must not take it as its own."""
    if len(text) > _LONGEST_MARKDOWN or not re.search(r"[*_`~]", text):
        return text
    lines = []
    for line in text.split("\n"):
        tokens = _parser().parseInline(line)[0].children or []
        has_address = any(token.type in ("link_open", "image") for token in tokens)
        lines.append(line if has_address else "".join(token.content for token in tokens))
    return "\n".join(lines)
