"""The whole report as one HTML file."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256

from markupsafe import Markup

from sitegen.render.addresses import ALL_CASES, FileAddresses
from sitegen.render.cards import CaseView
from sitegen.render.chapter import Chapter
from sitegen.render.excerpts import excerpt
from sitegen.render.fitting import Draft, Limits, fitted, take
from sitegen.render.html import Html
from sitegen.render.overview import subtitle
from sitegen.render.pages import Shell, case_filters, tabs_of
from sitegen.render.publish import Publication
from sitegen.render.rows import states_of, why

_IN_A_BLOCK = 100  # browsers lay out only the blocks on screen


class _SingleFile(Draft):
    def __init__(self, publication: Publication, html: Html, limits: Limits) -> None:
        super().__init__(publication, limits)
        picks = self.tables.picks
        self._html, self._filters = html, case_filters(self.tables)
        self._tags = picks.tags_by_name()
        self._keys = {"about", *(chapter.key for chapter in self.chapters)}
        self._lists: dict[str, str] = {}
        # A first rendering, with every link in place, tells its size and which lists the links want.
        self._href = FileAddresses(self._keys, {entry.slug for entry in self.entries}, picks.lists)
        self._summary_size = super().summary_size()
        wanted = [*self._href.lists_used, *(link.target.key for link in self._tags.values() if link.target)]
        self._wanted = [key for key in dict.fromkeys(wanted) if key != ALL_CASES and key in picks.lists]

    def summary_size(self) -> int:
        return self._summary_size

    def index_row(self, at: int, *, full: bool = False) -> str:
        entry, layout = self.entries[at], self.layout
        start = self._html.macro("rows.html", "file_row_start")(
            entry.case.name, entry.slug, entry.case.input, full
        )
        return "".join(
            [start, self._html.row_end(states_of(entry, layout), why(entry, layout), layout.titles)]
        )

    def choose_lists(self, listed: Iterable[int], room: float) -> tuple[int, int]:
        slugs, picks = {self.entries[at].slug for at in listed}, self.tables.picks
        href, write = FileAddresses(self._keys, slugs, ()), self._html.macro("rows.html", "file_list")
        lists = ((key, picks.lists[key]) for key in self._wanted)
        texts = (
            (key, write(key, each.title, [*map(picks.case, each.positions)], href)) for key, each in lists
        )
        self._lists, used = take(texts, room, misses=5)
        self._href = FileAddresses(self._keys, slugs, {ALL_CASES, *self._lists})
        return used, len(self._wanted) - len(self._lists)

    def case(self, at: int) -> str:
        entry = self.entries[at]
        tags = [self._tags[tag] for tag in entry.case.tags]
        return self._html.macro("cards.html", "file_case")(
            entry.slug, self.viewer.view(entry), tags, self._href
        )

    def old_case(self, chapter: Chapter, view: CaseView) -> str:
        return self._html.macro("cards.html", "old_case")(view)

    def assembled(
        self,
        index: dict[int, str],
        cases: dict[int, str],
        old: list[tuple[Chapter, str]],
        omissions: list[str],
    ) -> str:
        evidence, css = self.tables.evidence, self._html.stylesheet.replace("</", "<\\/")
        return self._html.render(
            "handoff.html",
            css=Markup(css),
            css_hash=Markup(b64encode(sha256(css.encode()).digest()).decode()),
            shell=Shell(excerpt(evidence.name, 200), tabs_of(self.chapters), None),
            subtitle=subtitle(evidence),
            href=self._href,
            omissions=omissions,
            chapters=[(each, [text for of, text in old if of is each]) for each in self.chapters],
            filters=self._filters,
            titles=self.layout.titles,
            index=_blocks(
                [self.index_row(at, full=True) if at in cases else index[at] for at in sorted(index)]
            ),
            cases=_blocks(list(cases.values())),
            closing=self.about(omissions),
            lists=list(self._lists.values()),
        )


def _blocks(pieces: list[str]) -> list[Markup]:
    return [Markup("\n".join(pieces[at : at + _IN_A_BLOCK])) for at in range(0, len(pieces), _IN_A_BLOCK)]


def single_file(html: Html, publication: Publication, max_size: int | None) -> str:
    return fitted(
        lambda limits: _SingleFile(publication, html, limits), len(publication.evidence.variants), max_size
    )
