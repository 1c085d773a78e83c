"""The pages at the top of the site."""

from msgspec import Struct

from sitegen.render.addresses import SiteAddresses
from sitegen.render.excerpts import excerpt
from sitegen.render.html import STYLESHEET, Html
from sitegen.render.overview import newest_decision_line, subtitle
from sitegen.render.pages import Page
from sitegen.render.parts import Line
from sitegen.render.tables import Tables


class Headline(Struct, frozen=True):
    name: str
    subtitle: str
    href: SiteAddresses
    lines: list[Line]


def headline_of(tables: Tables) -> Headline:
    evidence = tables.evidence
    lines = [Line(newest_decision_line(evidence))]
    if evidence.cases:
        lines += [Line(links.sentence()) for links in tables.comparisons]
        lines += [Line(links.sentence(), "note") for links in tables.variants]
    href = SiteAddresses(f"{tables.publication.folder}/")
    return Headline(
        excerpt(evidence.name, 200),
        f"{tables.publication.folder.partition('--')[0]} · {subtitle(evidence)}",
        href,
        lines,
    )


def _home(html: Html, title: str, projects: list[Headline]) -> str:
    return html.render("home.html", title=title, projects=projects)


def _not_found(html: Html) -> str:
    return html.render("404.html")


def _stylesheet(html: Html) -> str:
    return html.stylesheet


def _nothing(html: Html) -> str:
    return ""


def top_pages(title: str, projects: list[Headline]) -> list[Page]:
    return [
        Page("index.html", _home, (title, projects)),
        Page("404.html", _not_found, ()),
        Page(STYLESHEET, _stylesheet, ()),
        Page(".nojekyll", _nothing, ()),  # GitHub Pages then serves the files as they are
    ]
