"""The one error that users see, and the phrases that its messages share."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

_MOST_CHOICES = 20


class InputError(Exception):
    """Bad input or usage. The message names the file, the place, the value and the mend."""


@contextmanager
def about(place: object) -> Iterator[None]:
    """Name the file in the errors of pure code, which knows no path."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def choices(names: Iterable[str]) -> str:
    """List names for a message, cut short when there are many."""
    listed = list(names)
    text = ", ".join(f'"{name}"' for name in listed[:_MOST_CHOICES]) or "(none)"
    return text + (f" and {len(listed) - _MOST_CHOICES:,} more" if len(listed) > _MOST_CHOICES else "")


def first(lines: Sequence[str], most: int, of: int = 0) -> list[str]:
    """The first lines of a list, indented, and how many more there are. `of` counts a list already cut."""
    left = (of or len(lines)) - most
    more = [f"and {left:,} more"] if left > 0 else []
    return [f"  {line}" for line in (*lines[:most], *more)]


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is no known `what`, with the nearest name and the choices."""
    from difflib import get_close_matches

    names = list(known)
    near = get_close_matches(name[:200], names, n=1)
    hint = f' Did you mean "{near[0]}"?' if near else ""
    return f'unknown {what} "{name}".{hint} Choose from: {choices(names)}.'


def plural(count: int, noun: str, many: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"
