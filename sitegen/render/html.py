"""The Jinja environment and the stylesheet, with the user's overrides."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from jinja2 import (
    ChoiceLoader,
    DictLoader,
    Environment,
    FileSystemBytecodeCache,
    PackageLoader,
    StrictUndefined,
    TemplateSyntaxError,
)
from markupsafe import Markup, escape
from msgspec import Struct

from sitegen.errors import InputError, unknown
from sitegen.evidence.diff import Side
from sitegen.render.addresses import Place, Target
from sitegen.render.parts import BADGES, Diff
from sitegen.render.prose import inline_markdown, markdown

STYLESHEET = "style.css"
# Published text holds no control characters, so these can stand in for tags.
_OPEN, _CLOSE = {Side.OLD: "\1", Side.NEW: "\3"}, {Side.OLD: "\2", Side.NEW: "\4"}
_VISIBLE = str.maketrans({" ": "·", "\t": "→", "\n": "↵\n"})


class Look(Struct, frozen=True):
    """What the user adds: CSS, and templates by name with their text."""

    css: str = ""
    templates: tuple[tuple[str, str], ...] = ()


def diff_markup(diff: Diff) -> Markup:
    """A diff can have thousands of spans, so it is escaped in one call and not in a template's loop."""
    parts = []
    for side, text in diff.spans:
        if side is Side.BOTH:
            parts.append(text)
        elif diff.marks_whitespace:
            parts += [_OPEN[side], text.translate(_VISIBLE), _CLOSE[side]]
        elif not text.isspace():
            parts += [_OPEN[side], text, _CLOSE[side]]
        elif side is Side.NEW:
            parts.append(text)
    html = str(escape("".join(parts)))
    for stand_in, tag in zip("\1\2\3\4", ("<del>", "</del>", "<ins>", "</ins>"), strict=True):
        html = html.replace(stand_in, tag)
    return Markup(html)


class Html:
    def __init__(self, look: Look) -> None:
        self.look = look
        own = PackageLoader("sitegen")
        for name, _ in look.templates:
            if name not in own.list_templates():
                raise InputError(
                    f"the templates folder holds an {unknown('template', name, own.list_templates())}"
                )
        loader = ChoiceLoader([DictLoader(dict(look.templates)), own])
        self._environment = Environment(
            loader=loader,
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            bytecode_cache=_Cache(),
        )
        self._environment.filters.update(
            markdown=markdown, inline_markdown=inline_markdown, diff_markup=diff_markup
        )
        self._environment.globals.update(Target=Target, Place=Place)
        badge = self.macro("badge.html", "badge")
        self._environment.globals["badges"] = {word: badge(state) for word, state in BADGES.items()}
        self.header = lru_cache(maxsize=64)(self.macro("header.html", "header"))
        self.stylesheet = loader.get_source(self._environment, STYLESHEET)[0] + look.css

    def load(self, *names: str) -> None:
        """Compile now what worker processes would each compile later."""
        with self._blaming_overrides():
            for name in names:
                self._environment.get_template(name)

    def render(self, template: str, /, **view: Any) -> str:
        with self._blaming_overrides():
            return self._environment.get_template(template).render(view)

    def macro(self, template: str, name: str) -> Callable[..., str]:
        def call(*arguments: Any) -> str:
            with self._blaming_overrides():
                text: str = getattr(self._environment.get_template(template).module, name)(*arguments)
                return text

        return call

    @contextmanager
    def _blaming_overrides(self) -> Iterator[None]:
        try:
            yield
        except TemplateSyntaxError as error:
            raise InputError(
                f"template {error.name}, line {error.lineno}: {error.message} Correct it."
            ) from None
        except Exception as error:  # a template can raise anything
            if not self.look.templates:
                raise
            names = ", ".join(name for name, _ in self.look.templates)
            raise InputError(f"the template overrides ({names}) failed: {error}. Correct them.") from None


class _Cache(FileSystemBytecodeCache):
    """Compiled templates, kept in the user's temporary folder. A build never fails for want of it."""

    def __init__(self) -> None:
        try:
            super().__init__(pattern="sitegen-%s.cache")
        except (OSError, RuntimeError):
            self.directory, self.pattern = "", ""

    def load_bytecode(self, bucket: Any) -> None:
        if self.directory:
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Any) -> None:
        try:
            if self.directory:
                super().dump_bytecode(bucket)
        except OSError:
            pass
