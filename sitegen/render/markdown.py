"""Markdown: the full record, and a brief for a pull request."""

from msgspec.structs import replace

from sitegen.render.cards import CaseView
from sitegen.render.chapter import Chapter
from sitegen.render.excerpts import excerpt
from sitegen.render.fitting import Draft, Limits, fitted, take
from sitegen.render.markdown_writer import Writer, escaped, join_blocks
from sitegen.render.overview import (
    check_sections,
    headline_sections,
    judgment_sections,
    subtitle,
    usage_sections,
)
from sitegen.render.publish import Publication
from sitegen.render.rows import states_of, why
from sitegen.render.tables import Tables

_LONGEST_COMMENT = 60_000  # GitHub takes 65,536 characters; the rest is for the poster's own words


def _title(tables: Tables, url: str | None, level: str) -> str:
    link = f" · [Full report]({url}index.html)" if url else ""
    return join_blocks(
        [f"{level} {escaped(excerpt(tables.evidence.name, 200))}", escaped(subtitle(tables.evidence)) + link]
    )


def brief(publication: Publication, url: str | None) -> str:
    tables, writer = Tables(publication), Writer(url)
    sections = [*headline_sections(tables, 10, 1_000), *check_sections(tables), *judgment_sections(tables)]
    sections += usage_sections(tables)
    blocks = [_title(tables, url, "##").strip(), *filter(None, writer.sections(sections, 1))]
    kept, _ = take(enumerate(f"{block}\n" for block in blocks), _LONGEST_COMMENT)
    rest = (
        "The rest is left out, to fit a comment. The full report has it." if len(kept) < len(blocks) else ""
    )
    return join_blocks([*blocks[: len(kept)], rest])


class _Record(Draft):
    def __init__(self, publication: Publication, url: str | None, limits: Limits) -> None:
        super().__init__(publication, limits)
        self._writer = Writer(url)
        self._summary = [_title(self.tables, url, "#"), *map(self._chapter, self.chapters)]

    def _chapter(self, chapter: Chapter) -> str:
        return join_blocks(self._writer.chapter(chapter))

    def index_row(self, at: int) -> str:
        entry, name = self.entries[at], self._writer.phrase([self.tables.picks.case(at)])
        states = [", ".join(words) for words in states_of(entry, self.layout)]
        return f"| {' | '.join([name, *states, escaped(why(entry, self.layout))])} |"

    def case(self, at: int) -> str:
        return join_blocks(self._writer.case(self.viewer.view(self.entries[at]), self.entries[at].slug))

    def old_case(self, chapter: Chapter, view: CaseView) -> str:
        return join_blocks(self._writer.case(replace(view, remark=f"{chapter.title}. {view.remark}")))

    def assembled(
        self,
        index: dict[int, str],
        cases: dict[int, str],
        old: list[tuple[Chapter, str]],
        omissions: list[str],
    ) -> str:
        head = ["Case", *map(escaped, self.layout.titles), "Why"]
        table = ["## Cases\n", f"| {' | '.join(head)} |", "|" + " --- |" * len(head)]
        table += [*(index[at] for at in sorted(index)), ""]
        responses = ["## Responses\n", *cases.values()] if cases else []
        earlier = ["## Past cases\n", *(text for _, text in old)] if old else []
        return "\n".join([*self._summary, *table, *responses, *earlier, self._chapter(self.about(omissions))])


def full_record(publication: Publication, url: str | None, max_size: int | None) -> str:
    return fitted(
        lambda limits: _Record(publication, url, limits), len(publication.evidence.variants), max_size
    )
