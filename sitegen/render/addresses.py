"""Where things are. The site and the single file differ only in how an address is written."""

import re
import unicodedata
from collections.abc import Container
from enum import Enum

from msgspec import Struct

from sitegen.model import digest

_LONGEST_SLUG = 60
_PLAIN = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9]|index|404|vendor")  # by Windows and by hosts
ALL_CASES = "all"


def slug(name: str, shown: str, noun: str = "case") -> str:
    """A file name that depends on this name alone, and is no other name's on any disk.

    `shown` is the name as published. A plain name has no "--", so it never meets a hashed one.
    """
    if (
        name == shown
        and len(name) <= _LONGEST_SLUG
        and _PLAIN.fullmatch(name)
        and not _RESERVED.fullmatch(name)
    ):
        return name
    letters = unicodedata.normalize("NFKD", shown[: 2 * _LONGEST_SLUG]).encode("ascii", "ignore").decode()
    words = "-".join(re.findall("[a-z0-9]+", letters.lower()))[:40].rstrip("-")
    return f"{words or noun}--{digest(name)[:12]}"


class Place(Enum):
    CHAPTER = "chapter"
    LIST = "list"
    CASE = "case"


class Target(Struct, frozen=True, gc=False):
    place: Place
    key: str
    page: int = 1


def path_of(target: Target) -> str:
    """The page's path inside its project's folder."""
    if target.place is Place.CASE:
        return f"cases/{target.key}.html"
    folder = "lists/" if target.place is Place.LIST else ""
    return f"{folder}{target.key}{f'.{target.page}' if target.page > 1 else ''}.html"


class SiteAddresses(Struct, frozen=True):
    """`root` leads to the project's folder: relative on a page, or a URL in a summary."""

    root: str

    def __call__(self, target: Target) -> str:
        return self.root + path_of(target)


class FileAddresses:
    """Fragments of the single file. It notes the lists asked for, so that only those are written."""

    def __init__(self, chapters: Container[str], cases: Container[str], lists: Container[str]) -> None:
        self._held = {Place.CHAPTER: chapters, Place.CASE: cases, Place.LIST: lists}
        self.lists_used: dict[str, None] = {}

    def __call__(self, target: Target) -> str | None:
        if target.key not in self._held[target.place]:
            return None
        if target.place is Place.LIST:
            self.lists_used[target.key] = None
        return f"#{target.place.value}-{target.key}"
