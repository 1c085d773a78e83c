"""Building the site: read everything, lay out the pages, then write those that changed."""

from pathlib import Path

from sitegen.render.home import headline_of, top_pages
from sitegen.render.html import Html
from sitegen.render.masks import Masker
from sitegen.render.pages import HANDOFF, MOST_CASES_WITH_HANDOFF, Page, project_pages
from sitegen.render.publish import MAX_SIZE
from sitegen.render.single_file import single_file
from sitegen.render.tables import Tables
from sitegen.site.evaluator import Evaluator
from sitegen.site.look import read_look
from sitegen.site.output import OutputFolder, Stamp, Written, refuse_sources_inside, stamp_of
from sitegen.site.reading import Reading


class Site:
    """One output folder. If it `remembers`, a later build renders only the pages whose view has changed."""

    def __init__(self, folder: Path, max_size: int | None = MAX_SIZE, *, remembers: bool = False) -> None:
        self.folder, self._max_size, self._remembers = folder, max_size, remembers
        self._evaluator = Evaluator()
        self._html: Html | None = None
        self._built: dict[str, tuple[Page, Stamp]] = {}

    def build(self, reading: Reading) -> Written:
        look = read_look(reading)
        refuse_sources_inside(self.folder, reading.paths)
        if self._html is None or self._html.look != look:
            self._html, self._built = Html(look), {}
        html, pages, root = self._html, self._pages(reading), f"{self.folder}/"
        for name in ("base.html", "case.html", "list.html", "cards.html", "parts.html", "rows.html"):
            html.template(name)  # now, or each worker process would load it
        due: list[int] = []

        def pick_due() -> list[int]:
            for number, page in enumerate(pages):
                earlier = self._built.get(page.path)
                if earlier is None or earlier[0] != page or earlier[1] != stamp_of(root + page.path):
                    due.append(number)
            return due

        def text_of(number: int) -> str:
            return pages[number].render(html, *pages[number].view)

        with reading.masking_errors():
            written = OutputFolder(self.folder).update([page.path for page in pages], pick_due, text_of)
        if self._remembers:
            stamps = {pages[number].path: stamp_of(root + pages[number].path) for number in due}
            # A page that is already gone again has no stamp, and is forgotten so that it is due next time.
            self._built = {
                page.path: (page, stamp)
                for page in pages
                if (stamp := stamps[page.path] if page.path in stamps else self._built[page.path][1])
            }
        return written

    def _pages(self, reading: Reading) -> list[Page]:
        title = Masker(reading.masks).clean(reading.settings.title)
        pages, headlines = [], []
        for source in reading.sources:
            publication = self._evaluator.publish(reading, source)
            tables, folder = Tables(publication), publication.folder
            headlines.append(headline_of(tables))
            if len(publication.entries) <= MOST_CASES_WITH_HANDOFF:
                pages.append(Page(f"{folder}/{HANDOFF}", single_file, (publication, self._max_size)))
            pages += project_pages(tables)
        return pages + top_pages(title, headlines)
