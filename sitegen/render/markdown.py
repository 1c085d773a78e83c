"""Markdown: the full record, and a brief for a pull request."""

import math

from sitegen.errors import plural
from sitegen.render.about import about_chapter
from sitegen.render.cards import CaseViewer
from sitegen.render.chapter import cut
from sitegen.render.chapters import chapters_of
from sitegen.render.markdown_writer import Writer, escaped, join_blocks
from sitegen.render.numbers import excerpt, size
from sitegen.render.overview import cause_sections, headline_sections, judgment_sections, subtitle
from sitegen.render.parts import (
    Section,
)
from sitegen.render.priority import ORDER, by_priority, byte_size, shrinking, take, too_small
from sitegen.render.publish import Publication
from sitegen.render.rows import layout_of, states_of, why
from sitegen.render.selections import Focus
from sitegen.render.tables import Tables

_LONGEST_COMMENT = 60_000  # GitHub takes 65,536 characters; the rest is for the poster's own words
_STATEMENT = 1_000  # bytes for saying what is left out


def _title(tables: Tables, url: str | None, level: str) -> str:
    link = f" · [Full report]({url}index.html)" if url else ""
    return join_blocks(
        [f"{level} {escaped(excerpt(tables.evidence.name, 200))}", escaped(subtitle(tables.evidence)) + link]
    )


def brief(publication: Publication, url: str | None) -> str:
    tables, writer = Tables(publication), Writer(url)
    sections = [*headline_sections(tables, 10, 1_000), *cause_sections(tables), *judgment_sections(tables)]
    sections += [Section("Cost and latency", [usage])] if (usage := tables.usage_table()) else []
    blocks = [_title(tables, url, "##").strip(), *filter(None, writer.sections(sections, 1))]
    kept, _ = take(enumerate(f"{block}\n" for block in blocks), _LONGEST_COMMENT)
    rest = (
        "The rest is left out, to fit a comment. The full report has it." if len(kept) < len(blocks) else ""
    )
    return join_blocks([*blocks[: len(kept)], rest])


def full_record(publication: Publication, url: str | None, max_size: int | None) -> str:
    budget, writer, entries = max_size or math.inf, Writer(url), publication.entries
    for rows, longest in shrinking(max_size):
        tables = Tables(publication)
        viewer = CaseViewer.of(publication, history=False, longest=longest)
        chapters = [cut(chapter, rows) for chapter in chapters_of(tables, longest)]
        start = "\n".join(
            [_title(tables, url, "#"), *(join_blocks(writer.chapter(each)) for each in chapters)]
        )
        about = join_blocks(writer.chapter(about_chapter(publication, history=viewer.history)))
        needed = byte_size(start) + byte_size(about) + _STATEMENT
        if needed <= budget / 2:
            break
    if needed > budget:
        raise too_small(int(budget), needed)

    order, layout = by_priority(tables.evidence), layout_of(tables.evidence, Focus())

    def index_row(at: int) -> str:
        states = [", ".join(words) for words in states_of(entries[at], layout)]
        cells = [writer.phrase([tables.picks.case(at)]), *states, escaped(why(entries[at], layout))]
        return f"| {' | '.join(cells)} |"

    head = ["Case", *map(escaped, layout.titles), "Why"]
    heading = f"| {' | '.join(head)} |\n|{' --- |' * len(head)}"
    room = budget - needed - byte_size(heading)
    index, used = take(((at, index_row(at)) for at in order), room / 4)
    cases, more = take(
        ((at, join_blocks(writer.case(viewer.view(entries[at]), entries[at].slug))) for at in order),
        room - used,
    )
    past = [(chapter, each) for chapter in chapters for each in chapter.old_cases]
    views = (viewer.past_view(e.case, e.variants, f"{chapter.title}. {e.remark}") for chapter, e in past)
    old, _ = take(enumerate(join_blocks(writer.case(view)) for view in views), room - used - more)
    omissions = []
    if len(cases) < len(order) or len(index) < len(order):
        omissions.append(
            f"To keep under {size(int(budget))}, this file has the full evidence of {len(cases):,} of "
            f"{plural(len(order), 'case')}, and leaves out the rest. Its index lists {len(index):,}. {ORDER} "
            "The counts cover every case."
        )
    if len(old) < len(past):
        omissions.append(f"The text of {plural(len(past) - len(old), 'case')} as they stood is left out.")
    about = join_blocks(
        writer.chapter(about_chapter(publication, history=viewer.history, omissions=omissions))
    )
    table = "\n".join(["## Cases\n", heading, *(index[at] for at in sorted(index)), ""]) if index else ""
    responses = ["## Responses\n", *cases.values()] if cases else []
    earlier = ["## Past cases\n", *old.values()] if old else []
    return "\n".join(filter(None, [start, table, *responses, *earlier, about]))
