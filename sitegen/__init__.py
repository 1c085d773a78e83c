"""Static reports for prompt tests. The public Python API is re-exported here."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sitegen.api import InputError, Project, Summary, build, load, summarize

__all__ = ["InputError", "Project", "Summary", "build", "load", "summarize"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a command pays only for the modules that it needs.
    if name in __all__:
        from importlib import import_module

        return getattr(import_module("sitegen.api"), name)
    raise AttributeError(f"module 'sitegen' has no attribute {name!r}")
