"""The pages of one project in the site."""

from collections.abc import Callable, Iterator
from typing import Any

from markupsafe import Markup
from msgspec import Struct

from sitegen.evidence.compare import Change
from sitegen.evidence.states import State
from sitegen.render.about import about_chapter
from sitegen.render.addresses import ALL_CASES, Place, SiteAddresses, Target, path_of
from sitegen.render.cards import CaseViewer
from sitegen.render.chapter import Chapter, paged
from sitegen.render.chapters import chapters_of
from sitegen.render.excerpts import excerpt
from sitegen.render.html import Html
from sitegen.render.overview import subtitle
from sitegen.render.parts import Link, Part, Phrase, Strong, joined
from sitegen.render.publish import Entry
from sitegen.render.rows import Layout, layout_of, states_of, why
from sitegen.render.selections import Selection, chapter_link
from sitegen.render.tables import Tables

HANDOFF = "handoff.html"
MOST_CASES_WITH_HANDOFF = 200
_ROWS = 200
_OLD_CASES = 20
_NAMES_IN_A_BLOCK = 500
_BESIDE, _BELOW = SiteAddresses(""), SiteAddresses("../")
_CASES = Link("Cases", Target(Place.LIST, ALL_CASES))


class Page(Struct, frozen=True, gc=False):
    """A file to write. Its text depends on `view` alone, so an equal page need not be rendered again."""

    path: str
    render: Callable[..., str]
    view: tuple[Any, ...]


class Shell(Struct, frozen=True):
    """What surrounds every page of a project."""

    name: str
    tabs: tuple[Link, ...]
    handoff: str | None


def tabs_of(chapters: list[Chapter]) -> tuple[Link, ...]:
    tabs = [chapter_link(chapter.title, chapter.key) for chapter in chapters if chapter.parent is None]
    return tabs[0], _CASES, *tabs[1:]


def _pager(target: Target, count: int) -> Phrase:
    """The first and last pages, and those near this one."""
    numbers = sorted({1, count, *range(max(1, target.page - 3), min(count, target.page + 3) + 1)})
    phrase: list[Part] = []
    for at, number in enumerate(numbers if count > 1 else ()):
        phrase += ["…"] if at and number > numbers[at - 1] + 1 else []
        link = Link(str(number), Target(target.place, target.key, number))
        phrase.append(Strong(str(number)) if number == target.page else link)
    return phrase + (
        [Link("Next", Target(target.place, target.key, target.page + 1))] if target.page < count else []
    )


def case_filters(tables: Tables) -> list[Phrase]:
    filters: list[Phrase] = []
    for links in tables.variants:
        counts: list[Phrase] = [
            [links.state(state), f" {state}"] for state in State if links.tally.states[state]
        ]
        counts += [[links.mixed(), " mixed"]] if links.tally.mixed else []
        filters += [[Strong(links.name), ": ", *joined(counts)]] if counts else []
    for against in tables.comparisons:
        moves: list[Phrase] = [[against.change(each), f" {each}"] for each in (Change.HURT, Change.HELPED)]
        filters.append([Strong(against.name), ": ", *joined(moves)])
    return filters if tables.evidence.cases else []


def _chapter(
    html: Html, shell: Shell, about: str, chapter: Chapter, pager: Phrase, viewer: CaseViewer
) -> str:
    old = [viewer.past_view(*each) for each in chapter.old_cases]
    header = html.header(
        shell, chapter.parent or chapter.key, about if chapter.key == "index" else "", _BESIDE, True
    )
    view = {"chapter": chapter, "pager": pager, "old_cases": old}
    return html.render("chapter.html", shell=shell, header=header, href=_BESIDE, **view)


def _among_cases(html: Html, template: str, shell: Shell, href: SiteAddresses, **view: Any) -> str:
    return html.render(
        template, shell=shell, header=html.header(shell, ALL_CASES, "", href, True), href=href, **view
    )


def _list(
    html: Html,
    shell: Shell,
    title: str,
    of: str,
    filters: list[Phrase],
    pager: Phrase,
    layout: Layout,
    *entries: Entry,
) -> str:
    start, end, titles = html.row_start, html.row_end, layout.titles
    rows = []
    for entry in entries:
        rows.append(start(entry.case.name, entry.slug, entry.case.input))
        rows.append(end(states_of(entry, layout), why(entry, layout), titles))
    view = {"title": title, "count": of, "filters": filters, "pager": pager, "titles": titles}
    return _among_cases(html, "list.html", shell, _BELOW, rows=Markup("".join(rows)), **view)


def _names(html: Html, shell: Shell, names: list[tuple[str, str]]) -> str:
    blocks = [names[at : at + _NAMES_IN_A_BLOCK] for at in range(0, len(names), _NAMES_IN_A_BLOCK)]
    return _among_cases(html, "names.html", shell, _BESIDE, blocks=blocks)


def _case(
    html: Html, shell: Shell, viewer: CaseViewer, entry: Entry, tags: tuple[Link, ...], *near: str | None
) -> str:
    return _among_cases(html, "case.html", shell, _BELOW, view=viewer.view(entry), tags=tags, near=near)


def project_pages(tables: Tables) -> Iterator[Page]:
    publication, evidence = tables.publication, tables.evidence
    viewer = CaseViewer.of(publication, history=True)
    chapters = [*chapters_of(tables, viewer.history), about_chapter(publication, history=viewer.history)]
    handoff = HANDOFF if len(evidence.cases) <= MOST_CASES_WITH_HANDOFF else None
    shell = Shell(excerpt(evidence.name, 200), tabs_of(chapters), handoff)
    about, folder = subtitle(evidence), f"{publication.folder}/"
    for chapter in chapters:
        pages = paged(chapter, _ROWS, _OLD_CASES)
        for number, page in enumerate(pages, 1):
            target = Target(Place.CHAPTER, chapter.key, number)
            yield Page(
                folder + path_of(target), _chapter, (shell, about, page, _pager(target, len(pages)), viewer)
            )

    tags = tables.picks.tags_by_name()
    filters = case_filters(tables)
    for key, selection in tables.picks.lists.items():
        yield from _list_pages(tables, shell, key, selection, filters if key == ALL_CASES else [])
    entries = publication.entries
    yield Page(f"{folder}names.html", _names, (shell, [(entry.case.name, entry.slug) for entry in entries]))

    hurt = evidence.hurt
    following = next_hurt = None
    for at in reversed(range(len(entries))):
        entry, previous = entries[at], entries[at - 1].slug if at else None
        view = (shell, viewer, entry, tuple(map(tags.get, entry.case.tags)), previous, following, next_hurt)
        yield Page(folder + path_of(Target(Place.CASE, entry.slug)), _case, view)
        following, next_hurt = entry.slug, entry.slug if at in hurt else next_hurt


def _list_pages(
    tables: Tables, shell: Shell, key: str, selection: Selection, filters: list[Phrase]
) -> Iterator[Page]:
    entries, positions = tables.publication.entries, selection.positions
    layout = layout_of(tables.evidence, selection.focus)
    count = max(1, -(-len(positions) // _ROWS))
    of = f"{len(positions):,}" if key == ALL_CASES else f"{len(positions):,} of {len(entries):,}"
    for page in range(count):
        target = Target(Place.LIST, key, page + 1)
        shown = [entries[at] for at in positions[page * _ROWS : (page + 1) * _ROWS]]
        view = (shell, selection.title, of, [] if page else filters, _pager(target, count), layout, *shown)
        yield Page(f"{tables.publication.folder}/{path_of(target)}", _list, view)
