"""Every count is a link to the cases that it counted. This makes the links, and remembers their lists."""

from msgspec import Struct

from sitegen.errors import plural
from sitegen.evidence.tallies import Positions
from sitegen.model import digest
from sitegen.render.addresses import ALL_CASES, Place, Target
from sitegen.render.excerpts import excerpt
from sitegen.render.parts import Link
from sitegen.render.publish import Publication


class Focus(Struct, frozen=True):
    """What a list is about, which decides what its rows explain."""

    column: int | None = None
    comparison: int | None = None
    criterion: int | None = None


class Selection(Struct, frozen=True):
    title: str
    positions: Positions
    focus: Focus


_NO_FOCUS = Focus()


class Selections:
    def __init__(self, publication: Publication) -> None:
        self._entries = publication.entries
        self.lists = {ALL_CASES: Selection("All cases", list(range(len(self._entries))), _NO_FOCUS)}
        self._tags = publication.evidence.tags
        # By name, so that a case page does not change when another tag comes or goes.
        keys: dict[str, None] = {}
        for tag in self._tags:
            key = f"tag-{digest(tag.name)[:10]}"
            keys[f"{key}-{len(keys)}" if key in keys else key] = None  # masks can make two tags alike
        self.tag_keys = list(keys)

    def count(
        self,
        key: str,
        title: str,
        positions: Positions,
        focus: Focus = _NO_FOCUS,
        *,
        text: str | None = None,
        noun: str | None = None,
        tone: str = "",
    ) -> Link:
        """The number of `positions`, or `text`. A single case is opened directly."""
        if text is None:
            text = plural(len(positions), noun) if noun else f"{len(positions):,}"
        if len(positions) < 2:
            return Link(
                text, self.case(positions[0]).target if positions else None, tone if positions else ""
            )
        self.lists.setdefault(key, Selection(title, positions, focus))
        return Link(text, Target(Place.LIST, key), tone)

    def case(self, position: int, longest: int = 200) -> Link:
        entry = self._entries[position]
        return Link(excerpt(entry.case.name, longest), Target(Place.CASE, entry.slug))

    def tag(self, number: int) -> Link:
        tag = self._tags[number]
        return self.count(self.tag_keys[number], f"Tagged {tag.name}", tag.cases, text=excerpt(tag.name, 40))

    def tags_by_name(self) -> dict[str, Link]:
        return {tag.name: self.tag(number) for number, tag in enumerate(self._tags)}


def chapter_link(text: str, key: str) -> Link:
    return Link(text, Target(Place.CHAPTER, key))
