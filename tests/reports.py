"""Building sites and reports for tests, and reading them back."""

from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import sitegen
from sitegen.evidence.baseline import Baseline
from sitegen.evidence.evaluate import evaluate
from sitegen.site.evaluator import Evaluator
from sitegen.site.reading import Options, Reading
from sitegen.site.report import report_text
from tests.helpers import loaded, write

FORMATS = ("html", "md", "brief", "slack", "json", "junit", "csv")
_LOADING = {"script", "img", "iframe", "object", "embed", "video", "audio", "base", "form", "image", "use"}


def evidence_of(data, baseline=None, pairs=(), **options):
    old = Baseline("old.json", loaded(baseline), pairs) if baseline else None
    return evaluate(loaded(data), baseline=old, **options)


def names(evidence, positions):
    return [evidence.cases[at].name for at in positions]


def built(folder, data, **options):
    """The folder of the project in a new site."""
    sitegen.build(write(folder / "in" / "p.json", data), folder / "site", **options)
    return folder / "site" / "p"


def report(path, format, *, url=None, max_size=10**7, **options):
    reading = Reading(Options(sources=(path,), **options)).read()
    publication = Evaluator().publish(reading, reading.sources[0])
    brief = format == "brief"
    return report_text(
        reading, publication, "md" if brief else format, brief=brief, url=url, max_size=max_size
    )


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def all_output(path, *, masks=(), baseline=(), removed_text=False):
    """Every name and byte of the site and of each format, as one text."""
    site = path.parent.parent / "everything"
    sitegen.build(path, site, masks=masks, baseline=baseline, removed_text=removed_text)
    options = {
        "masks": tuple(masks),
        "baseline": tuple(baseline),
        "removed_text": removed_text,
        "history": True,
    }
    texts = [f"{name}\n{data.decode()}" for name, data in files_in(site).items()]
    return "\n".join(texts + [report(path, each, url="https://example.org", **options) for each in FORMATS])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.words, self.links, self._open = [], [], [], None
        self.feed(html)
        self.text = "".join(self.words)
        self.ids = [attributes["id"] for _, attributes in self.elements if "id" in attributes]

    @classmethod
    def at(cls, path):
        return cls(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        self._open = tag
        if tag == "a":
            self.links.append([dict(attrs)["href"], ""])

    def handle_endtag(self, tag):
        self._open = None

    def handle_data(self, data):
        if self._open != "style":
            self.words.append(data)
        if self._open == "a":
            self.links[-1][1] += data

    def link(self, text):
        return next(href for href, words in self.links if words == text)


def crawl(folder):
    """Requires that every link and fragment resolves, and that nothing runs or loads. Returns the pages."""
    folder = folder.resolve()
    pages = {path: Page.at(path) for path in folder.rglob("*.html")}
    ids = {path: set(page.ids) for path, page in pages.items()}
    for path, page in pages.items():
        assert len(ids[path]) == len(page.ids), path
        policies = [
            a["content"] for _, a in page.elements if a.get("http-equiv") == "Content-Security-Policy"
        ]
        assert [policy.split(";")[0] for policy in policies] == ["default-src 'none'"], path
        assert "script-src" not in policies[0]
        for tag, attributes in page.elements:
            assert tag not in _LOADING, (path, tag)
            assert not [name for name in attributes if name in ("style", "src") or name.startswith("on")], (
                path
            )
        for tag, href in {(tag, a["href"]) for tag, a in page.elements if "href" in a}:
            address = urlsplit(href)
            if address.scheme:
                assert tag == "a", (path, href)
                continue
            assert not href.startswith("/"), (path, href)
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            assert target.is_file() and target.is_relative_to(folder), (path, href)
            assert not address.fragment or address.fragment in ids[target], (path, href)
    return pages
