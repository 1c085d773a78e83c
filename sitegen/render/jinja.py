"""Jinja, set up to render tens of thousands of pages, with escaping always on."""

import html
from contextlib import suppress
from typing import Any

from jinja2 import BaseLoader, Environment, FileSystemBytecodeCache, StrictUndefined, nodes
from jinja2.bccache import Bucket
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context, Macro
from markupsafe import Markup, escape

_CACHE_NAMES = "sitegen-1-%s.cache"  # raise the number when `_Generator` writes other code
_SCOPES = {"_loop_vars", "_block_vars"}  # Jinja passes these to every call; a macro has no use for them


def _printed(value: object) -> str:
    """`escape`, without wrapping a result that is only going to be joined."""
    if type(value) is Markup:
        return value
    return html.escape(value) if type(value) is str and len(value) < 200 else escape(value)


class _Generator(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        super().visit_Template(node, frame)
        self.writeline("escape = environment.printed")


class _Context(Context):
    def call(self, function: Any, /, *arguments: Any, **named: Any) -> Any:
        # Pages call macros by the dozen, and the general path inspects each callee anew.
        if type(function) is Macro and named.keys() <= _SCOPES:
            return function(self.eval_ctx, *arguments)
        return super().call(function, *arguments, **named)


class _Cache(FileSystemBytecodeCache):
    """Compiled templates, in a private temporary folder. A build never fails for want of it."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


class PageEnvironment(Environment):
    code_generator_class = _Generator
    context_class = _Context
    printed = staticmethod(_printed)
    getattr = staticmethod(getattr)  # type: ignore[assignment]  # views are records, never mappings

    def __init__(self, loader: BaseLoader) -> None:
        super().__init__(
            loader=loader,
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            cache_size=-1,
        )
        with suppress(OSError, RuntimeError):
            self.bytecode_cache = _Cache(pattern=_CACHE_NAMES)
