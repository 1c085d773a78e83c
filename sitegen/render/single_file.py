"""The whole report as one HTML file that keeps under a size."""

import math
from base64 import b64encode
from collections.abc import Container
from hashlib import sha256

from markupsafe import Markup

from sitegen.errors import plural
from sitegen.render.about import about_chapter
from sitegen.render.addresses import ALL_CASES, FileAddresses
from sitegen.render.cards import CaseViewer
from sitegen.render.chapter import Chapter, cut
from sitegen.render.chapters import chapters_of
from sitegen.render.html import Html
from sitegen.render.numbers import excerpt, size
from sitegen.render.overview import subtitle
from sitegen.render.pages import Shell, case_filters, tabs_of
from sitegen.render.priority import ORDER, by_priority, byte_size, shrinking, take, too_small
from sitegen.render.publish import Publication
from sitegen.render.rows import layout_of, states_of, why
from sitegen.render.selections import Focus
from sitegen.render.tables import Tables

_IN_A_BLOCK = 100  # browsers lay out only the blocks on screen
_SUMMARY_SHARE, _INDEX_SHARE, _LIST_SHARE = 0.3, 0.3, 0.12
_SAMPLE = 10  # cases, to estimate the size of them all
_WRAPPING = 8  # bytes a row or case for the blocks around them
_STATEMENT = 1_500  # bytes for saying what is left out


def _inline_style(html: Html) -> dict[str, Markup]:
    """The stylesheet for a page that must stand alone, with the hash that its policy allows."""
    css = html.stylesheet.replace("</", "<\\/")
    return {"css": Markup(css), "css_hash": Markup(b64encode(sha256(css.encode()).digest()).decode())}


class _SingleFile:
    def __init__(self, publication: Publication, html: Html, rows: int | None, longest: int | None) -> None:
        self._html, self._publication, self._entries = html, publication, publication.entries
        self._tables = tables = Tables(publication)
        self._viewer = CaseViewer.of(publication, history=False, longest=longest)
        self._chapters = [cut(chapter, rows) for chapter in chapters_of(tables, longest)]
        self._filters = case_filters(tables)
        self._layout = layout_of(tables.evidence, Focus())
        self._tags = {tag.name: tables.picks.tag(at) for at, tag in enumerate(tables.evidence.tags)}
        self._keys = {"about", *(chapter.key for chapter in self._chapters)}
        self._slugs = {entry.slug for entry in self._entries}

    def _addresses(self, cases: Container[str], lists: Container[str]) -> FileAddresses:
        return FileAddresses(self._keys, cases, lists)

    def _row(self, at: int, *, full: bool) -> str:
        entry, layout = self._entries[at], self._layout
        start = self._html.macro("rows.html", "file_row_start")(
            entry.case.name, entry.slug, entry.case.input, full
        )
        return "".join(
            [start, self._html.row_end(states_of(entry, layout), why(entry, layout), layout.titles)]
        )

    def _list(self, key: str, href: FileAddresses) -> str:
        selection = self._tables.picks.lists[key]
        links = [self._tables.picks.case(at) for at in selection.positions]
        return self._html.macro("rows.html", "file_list")(key, selection.title, links, href)

    def _case(self, at: int, href: FileAddresses) -> str:
        entry = self._entries[at]
        tags = [self._tags[tag] for tag in entry.case.tags]
        return self._html.macro("cards.html", "file_case")(entry.slug, self._viewer.view(entry), tags, href)

    def _page(self, href: FileAddresses, omissions: list[str], **filled: object) -> str:
        about = about_chapter(self._publication, history=self._viewer.history, omissions=omissions)
        chapters: list[Chapter] = [*self._chapters, about]
        evidence = self._tables.evidence
        return self._html.render(
            "handoff.html",
            shell=Shell(excerpt(evidence.name, 200), tabs_of(chapters), None),
            subtitle=subtitle(evidence),
            href=href,
            chapters=chapters,
            filters=self._filters,
            titles=self._layout.titles,
            omissions=omissions,
            **_inline_style(self._html),
            **({"index": [], "cases": [], "lists": [], "old_cases": {}} | filled),
        )

    def summary(self) -> tuple[int, list[str]]:
        """Its size with every link in place, and the lists that those links want."""
        href = self._addresses(self._slugs, self._tables.picks.lists)
        needed = byte_size(self._page(href, [])) + _STATEMENT
        tags = [link.target.key for link in self._tags.values() if link.target]
        wanted = dict.fromkeys([*href.lists_used, *tags])
        return needed, [key for key in wanted if key != ALL_CASES and key in self._tables.picks.lists]

    def _hurt_cases_fit(self, room: float) -> bool:
        hurt = sorted({at for each in self._tables.evidence.all_comparisons for at in each.whole.hurt})
        sample, href = hurt[:: len(hurt) // _SAMPLE + 1], self._addresses((), ())
        return (
            sum(byte_size(self._case(at, href)) for at in sample) * len(hurt) <= room * len(sample)
            or not hurt
        )

    def filled(self, wanted: list[str], room: float, limit: str) -> str:
        """The file, with its `room` spent on the index, the `wanted` lists, and then whole cases."""
        order = by_priority(self._tables.evidence)
        thrift = 1 if self._hurt_cases_fit(room * (1 - _INDEX_SHARE - _LIST_SHARE)) else 1 / 3
        rows, used = take(((at, self._row(at, full=False)) for at in order), room * _INDEX_SHARE * thrift)
        listed = {self._entries[at].slug for at in rows}
        href = self._addresses(listed, ())
        lists, in_lists = take(((key, self._list(key, href)) for key in wanted), room * _LIST_SHARE * thrift)
        href = self._addresses(listed, {ALL_CASES, *lists})
        room -= used + in_lists + 2 * _WRAPPING * len(rows)
        cases, used = take(((at, self._case(at, href)) for at in rows), room)
        past = [
            (chapter.key, at, each) for chapter in self._chapters for at, each in enumerate(chapter.old_cases)
        ]
        old_case = self._html.macro("cards.html", "old_case")
        views = (
            ((key, at), old_case(self._viewer.past_view(e.case, e.variants, e.remark))) for key, at, e in past
        )
        old, _ = take(views, room - used if len(cases) == len(order) else 0)

        omissions = []
        if len(cases) < len(order):
            omissions.append(
                f"To keep under {limit}, this file has the full evidence of {len(cases):,} of "
                f"{plural(len(order), 'case')}, and leaves out the other {len(order) - len(cases):,}. "
                f"{ORDER} The counts cover every case."
            )
        if len(rows) < len(order):
            omissions.append(f"The case index is shortened to {len(rows):,} of {plural(len(order), 'case')}.")
        if len(lists) < len(wanted):
            omissions.append(f"Counts that do not link to their cases: {len(wanted) - len(lists):,}.")
        if len(old) < len(past):
            omissions.append(f"The text of {plural(len(past) - len(old), 'case')} as they stood is left out.")
        index = [self._row(at, full=True) if at in cases else rows[at] for at in sorted(rows)]
        old_cases: dict[str, list[str]] = {}
        for (key, _), text in old.items():
            old_cases.setdefault(key, []).append(text)
        blocks = {
            "index": _blocks(index),
            "cases": _blocks(list(cases.values())),
            "lists": list(lists.values()),
        }
        return self._page(href, omissions, old_cases=old_cases, **blocks)


def _blocks(pieces: list[str]) -> list[Markup]:
    return [Markup("\n".join(pieces[at : at + _IN_A_BLOCK])) for at in range(0, len(pieces), _IN_A_BLOCK)]


def single_file(publication: Publication, html: Html, max_size: int | None) -> str:
    budget = math.inf if max_size is None else max_size
    for limits in shrinking(max_size):
        file = _SingleFile(publication, html, *limits)
        needed, wanted = file.summary()
        if needed <= budget * _SUMMARY_SHARE:
            break
    if needed > budget:
        raise too_small(int(budget), needed)
    return file.filled(wanted, budget - needed, size(max_size or 0))
