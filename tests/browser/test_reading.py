import re
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import sitegen
from tests.browser.shapes import SHAPES
from tests.helpers import case, project, write
from tests.watching import watching

JENKINS = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';"
UNSTYLED = "rgba(0, 0, 0, 0)"


def kinds_of_page(folder):
    """Each chapter, the single file, the index, one list and one case."""
    return [*folder.glob("*.html"), *sorted(folder.glob("lists/*"))[:2], *sorted(folder.glob("cases/*"))[-2:]]


def background(page):
    return page.evaluate("getComputedStyle(document.querySelector('header')).backgroundColor")


def complaints(page):
    heard = []
    page.on("console", lambda message: heard.append(message.text))
    page.on("requestfailed", lambda request: heard.append(request.url))
    return heard


@pytest.mark.parametrize("stem", [*SHAPES, "ferry-desk"])
def test_no_page_scrolls_sideways_on_a_phone_even_with_large_text(site, open_page, stem):
    page = open_page(375)
    for path in [site / "index.html", *kinds_of_page(site / stem)]:
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        for size in ("100%", "200%"):
            page.evaluate("size => document.documentElement.style.fontSize = size", size)
            assert page.evaluate("document.documentElement.scrollWidth") <= 375, (path, size)


@pytest.mark.parametrize(
    ("stem", "width", "scheme"),
    [("ferry-desk", 1280, "light"), ("ferry-desk", 375, "dark"), ("long-names", 1280, "dark")],
)
def test_axe_finds_no_violation(site, open_page, stem, width, scheme):
    page, axe = open_page(width, color_scheme=scheme), Axe()
    for path in [site / "index.html", site / "404.html", *kinds_of_page(site / stem)]:
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        found = axe.run(page).response["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == [], path


def test_pitfall_19_the_site_works_from_disk(site, open_page):
    page = open_page()
    heard = complaints(page)
    page.goto((site / "index.html").as_uri())
    page.get_by_role("link", name="Ferry desk replies").click()
    page.get_by_role("link", name="wheelchair").first.click()
    expect(page.get_by_text("Does not contain “48 hours”")).to_be_visible()
    assert background(page) != UNSTYLED
    assert heard == []


def test_the_single_file_works_alone(site, open_page, tmp_path):
    page, requests = open_page(), []
    heard = complaints(page)
    page.on("request", lambda request: requests.append(request.url))
    alone = shutil.copy(site / "ferry-desk" / "handoff.html", tmp_path / "alone.html")
    page.goto(alone.as_uri())
    page.get_by_role("link", name="wheelchair").first.click()
    expect(page.locator(":target").get_by_text("Does not contain “48 hours”")).to_be_in_viewport()
    assert background(page) != UNSTYLED
    assert (heard, requests) == ([], [alone.as_uri()])


class Jenkins(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Content-Security-Policy", JENKINS)
        super().end_headers()

    def log_message(self, *arguments):
        pass


def test_pitfall_20_and_21_the_site_is_styled_under_a_sub_path_and_jenkins_policy(site, open_page):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Jenkins, directory=site.parent.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}/{quote('My Reports #2/é')}/ferry-desk/"
        page = open_page()
        heard = complaints(page)
        for name in ("index.html", "lists/all.html", "cases/wheelchair.html"):
            page.goto(root + name)
            assert background(page) != UNSTYLED
        assert heard == []
        page.goto(root + "handoff.html")
        assert background(page) == UNSTYLED
        assert "✕ fail Does not contain “48 hours”" in page.inner_text("main")
        server.shutdown()


@pytest.mark.parametrize("name", ["cases/storm-forecast.html", "handoff.html"])
def test_folded_evidence_prints(site, open_page, tmp_path, name):
    page = open_page()
    page.goto((site / "ferry-desk" / name).as_uri())
    page.pdf(path=tmp_path / "out.pdf")
    text = subprocess.run(
        ["pdftotext", tmp_path / "out.pdf", "-"], capture_output=True, text=True, check=True
    ).stdout
    assert re.search(r"Answer this passenger\.\s+A storm is forecast", text)


@pytest.mark.parametrize("name", ["index.html", "handoff.html"])
def test_each_count_opens_exactly_the_cases_that_it_counted(site, open_page, name):
    summary = sitegen.summarize(site.parent.parent / "projects" / "ferry-desk.json")
    page, start = open_page(), (site / "ferry-desk" / name).as_uri()

    def opened(href):
        page.goto(href)
        shown = page.locator(":target" if "#" in href.rpartition("/")[2] else "main")
        listed = shown.locator("tbody th a, :scope.names a").all_inner_texts()
        return listed or [shown.locator("h1, h3").first.inner_text()]

    page.goto(start)
    links = page.locator("main a").evaluate_all("all => all.map(a => [a.textContent, a.href])")
    counts = {
        (href, int(match[1]))
        for text, href in links
        if (match := re.fullmatch(r"(?:[▲▼] |helped |hurt |All )?(\d+)(?: cases?)?", text))
    }
    assert len(counts) > 20
    for href, count in counts:
        assert len(opened(href)) == count, href
    hrefs = dict(reversed(links))
    assert opened(hrefs["helped 5 cases"]) == summary.comparisons[0].helped
    assert opened(hrefs["helped 3 cases"]) == summary.baseline[1].helped
    assert opened(hrefs["10"]) == [
        each.name for each in summary.cases if each.results["short"].state == "pass"
    ]


def test_the_preview_reloads_the_browser(tmp_path, open_page):
    path, page = write(tmp_path / "projects" / "p.json", project(case("c", "first words"))), open_page()
    with watching("--serve", 0, cwd=tmp_path) as watcher:
        url = watcher.until("Serving").split()[1]
        watcher.until("Built")
        page.goto(url.replace("index.html", "p/cases/c.html"))
        write(path, project(case("c", "second words")))
        expect(page.get_by_text("second words")).to_be_visible(timeout=60_000)
