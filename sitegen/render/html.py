"""The Jinja environment and the stylesheet, with the user's overrides."""

from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from typing import Any

from jinja2 import (
    ChoiceLoader,
    DictLoader,
    PackageLoader,
    Template,
    TemplateSyntaxError,
)
from jinja2.runtime import Macro
from msgspec import Struct

from sitegen.errors import InputError, unknown
from sitegen.render.addresses import Place, Target
from sitegen.render.excerpts import excerpt
from sitegen.render.jinja import PageEnvironment
from sitegen.render.markup import diff_markup, marked
from sitegen.render.parts import BADGES
from sitegen.render.prose import inline_markdown, markdown

STYLESHEET = "style.css"


class Look(Struct, frozen=True):
    """What the user adds: CSS, and templates by name with their text."""

    css: str = ""
    templates: tuple[tuple[str, str], ...] = ()


@lru_cache(maxsize=4096)
def _shared(view: Hashable, macro: Macro, *more: Hashable) -> str:
    """The filter `view | shared(macro)` renders a fragment that many pages have in common, once."""
    text: str = macro(view, *more)
    return text


class Html:
    def __init__(self, look: Look) -> None:
        self.look = look
        self._templates: dict[str, Template] = {}
        own = PackageLoader("sitegen")
        for name, _ in look.templates:
            if name not in own.list_templates():
                raise InputError(
                    f"the templates folder holds an {unknown('template', name, own.list_templates())}"
                )
        loader = ChoiceLoader([DictLoader(dict(look.templates)), own])
        self._environment = environment = PageEnvironment(loader)
        environment.filters.update(markdown=markdown, inline_markdown=inline_markdown, excerpt=excerpt)
        environment.filters.update(diff_markup=diff_markup, marked=marked, shared=_shared)
        badge = self.macro("badge.html", "badge")
        badges = {word: badge(state) for word, state in BADGES.items()}
        environment.globals = {"badges": badges, "about": Target(Place.CHAPTER, "about"), "range": range}
        self.header = lru_cache(maxsize=64)(self.macro("header.html", "header"))
        # A case has a row in many lists.
        self.row_start = cache(self.macro("rows.html", "row_start"))
        self.row_end = lru_cache(maxsize=1 << 16)(self.macro("rows.html", "row_end"))
        self.stylesheet = loader.get_source(self._environment, STYLESHEET)[0] + look.css

    def template(self, name: str) -> Template:
        if name not in self._templates:
            try:
                template = self._templates[name] = self._environment.get_template(name)
            except Exception as error:
                raise self._blamed(error) from None
            template.globals = dict(template.globals)  # each render copies them, which is slow for a ChainMap
        return self._templates[name]

    def render(self, template: str, /, **view: Any) -> str:
        loaded = self.template(template)
        try:
            return loaded.render(view)
        except Exception as error:
            raise self._blamed(error) from None

    def macro(self, template: str, name: str) -> Callable[..., str]:
        def call(*arguments: Any) -> str:
            loaded = self.template(template)
            try:
                text: str = getattr(loaded.module, name)(*arguments)
            except Exception as error:
                raise self._blamed(error) from None
            return text

        return call

    def _blamed(self, error: Exception) -> Exception:
        """A template can raise anything. With overrides in use, that is the user's to mend."""
        if isinstance(error, TemplateSyntaxError):
            return InputError(f"template {error.name}, line {error.lineno}: {error.message} Correct it.")
        names = ", ".join(name for name, _ in self.look.templates)
        return (
            InputError(f"the template overrides ({names}) failed: {error}. Correct them.") if names else error
        )
