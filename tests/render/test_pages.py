import re
import shutil

from hypothesis import given, settings
from hypothesis import strategies as st

import sitegen
from sitegen.model import DEMO_MODEL
from sitegen.render.addresses import slug
from sitegen.render.numbers import money, percent
from tests.helpers import GOOD, ROOT, case, project, write
from tests.reports import Page, built, crawl, files_in
from tests.strategies import projects

HOSTILE = "<think>3<4</think></pre> ![x](https://example.invalid/x.png)"


def test_the_committed_site_is_fresh_and_whole(tmp_path):
    sitegen.build(ROOT / "projects", tmp_path)
    assert files_in(tmp_path) == files_in(ROOT / "site"), "run `make site`"
    assert len(crawl(tmp_path)) > 50


def test_pitfall_19_links_resolve_after_the_site_is_moved(tmp_path):
    moved = shutil.copytree(ROOT / "site", tmp_path / "My Reports #2" / "é")
    assert len(crawl(moved)) > 50


@settings(max_examples=20)
@given(projects(), projects())
def test_any_project_gives_a_site_whose_links_resolve(tmp_path_factory, data, old):
    folder = tmp_path_factory.mktemp("site")
    site = built(folder, data | {"criteria": ["one"]}, baseline=write(folder / "old.json", old))
    assert len([path for path in crawl(site.parent) if path.parent.name == "cases"]) == len(data["cases"])


def test_pitfall_08_users_text_is_visible_and_makes_no_element(tmp_path):
    text = f"\n{HOSTILE}\n```json\n{{}}\n```"
    review = {"criteria": [HOSTILE], "checks": [GOOD], "assessments": [{"note": HOSTILE}], "note": HOSTILE}
    data = project(
        case(HOSTILE, "good", {"output": text, "reviews": [review]}), notes=HOSTILE, criteria=[HOSTILE]
    )
    site = built(tmp_path, data)
    for page in crawl(site.parent).values():
        assert "think" not in [tag for tag, _ in page.elements]
        assert not [href for href, _ in page.links if "example.invalid" in href]
    [path] = (site / "cases").iterdir()
    assert f"\n{text}" in Page.at(path).text  # a browser drops the first line break after <pre>
    assert HOSTILE in Page.at(site / "index.html").text.split("Notes")[1]


def test_notes_are_markdown_with_no_style_attribute_or_dead_link(tmp_path):
    notes = "# Title\n\n**bold** [here](other.html) [there](https://example.org)\n\n| a |\n|--:|\n| 1 |"
    site = built(tmp_path, project(notes=notes))
    page = crawl(site.parent)[site / "index.html"]
    assert page.link("there") == "https://example.org"
    assert "[here](other.html)" in page.text
    assert [tag for tag, _ in page.elements].count("h1") == 1


def test_pitfall_12_reruns_and_doubled_sources_do_not_inflate_totals(tmp_path):
    path = write(
        tmp_path / "in" / "p.json", project(case("again", ["bad", "bad", "good"]), case("once", "good"))
    )
    sitegen.build([path, path.parent], tmp_path / "site")
    assert Page.at(tmp_path / "site" / "index.html").text.count("A passes 2 of 2") == 1
    assert re.search(r"again.*mixed1 of 3", Page.at(tmp_path / "site" / "p" / "repeats.html").text)
    site = built(
        tmp_path, project(*(case(name) for name in ("A/B", "a b", "a-b", "A-B", "..", "CON", "é" * 300)))
    )
    assert len({path.name.lower() for path in (site / "cases").iterdir()}) == 7


@given(st.lists(st.text("aA-/ .é1", min_size=1, max_size=4), unique=True))
def test_addresses_never_collide_and_are_safe_file_names(names):
    slugs = [slug(name, name) for name in names]
    assert len(set(slugs)) == len(names)
    assert all(re.fullmatch("[a-z0-9][a-z0-9-]*", each) for each in slugs)


def test_the_overview_says_what_broke_why_and_links_to_it(tmp_path):
    cases = [case(f"better-{n}", "bad", "good", tags=["most"]) for n in range(2)]
    site = built(
        tmp_path, project(*cases, case("broke", "good", {"output": "bad", "model": "new"}, tags=["vip"]))
    )
    page = Page.at(site / "index.html")
    assert "No decision yet." in page.text
    assert "Against A, B helped 2 cases and hurt 1." in page.text
    assert "too few to tell" in page.text
    assert "Checks that broke: Must contain “good” (1)." in page.text
    assert "The total improved, but got worse for vip (hurt 1, helped 0)." in page.text
    assert "The model or settings differ too, in 1 case" in page.text
    assert "added · tone Answer briefly." in page.text
    assert "HelpedB against A: better-0 · better-1" in page.text.replace("\n", "")
    assert page.link("broke") == "cases/broke.html"
    assert not re.search("winner|better than|best|Criteria|Cost", page.text)


def test_a_case_page_marks_the_offending_phrase_and_diffs_the_responses(tmp_path):
    cut_off = {"output": "we are Sorry now", "model": DEMO_MODEL, "usage": {"finish": "length"}}
    cases = [case("first", "x", "x"), case("middle", "", "x"), case("last", "we are fine now", cut_off)]
    site = built(tmp_path, project(*cases, checks=[{"type": "not-contains", "value": "sorry"}]))
    html = (site / "cases" / "last.html").read_text()
    assert "we are <mark>Sorry</mark> now" in html
    assert re.search("<del>fine ?</del><ins>Sorry ?</ins>", html)
    assert "reached the token limit" in html
    assert "Response is empty" in Page.at(site / "cases" / "middle.html").text
    first = Page.at(site / "cases" / "first.html")
    assert (first.link("Next →"), first.link("Next hurt ▼")) == ("middle.html", "last.html")
    assert "It is not a model." in Page.at(site / "index.html").text


def test_long_lists_and_tables_are_paged_with_nothing_lost(tmp_path):
    cases = [case(f"c{n}", ["bad", "good"], "good") for n in range(450)]
    site = built(tmp_path, project(*cases))
    pages = crawl(site.parent)
    for pattern, times in (("lists/all*.html", 1), ("repeats*.html", 2), ("names.html", 1)):
        found = [text for path in site.glob(pattern) for href, text in pages[path].links if "cases/" in href]
        assert sorted(found) == sorted([each["name"] for each in cases] * times)
    assert len(list(site.glob("lists/all*.html"))) == 3
    assert not (site / "handoff.html").exists()


def test_rounding_hides_nothing():
    assert [percent(each) for each in (199 / 200, 0.99999, 1, 0.00001, 0)] == [
        "99.5%",
        "99.9%",
        "100%",
        "0.1%",
        "0%",
    ]
    assert [money(each, "$") for each in (0.00004, 12.3)] == ["$0.000040", "$12.30"]


def test_the_overview_says_why_nothing_can_be_compared(tmp_path):
    stale = {"output": "good", "prompt": "Old"}
    site = built(tmp_path, project(case("a", "good", stale), case("b", {"error": "x"}, stale)))
    assert "2 cases cannot be compared: 2 stale in B, 1 error in A." in Page.at(site / "index.html").text


def test_the_overview_says_that_only_an_earlier_repeat_was_reviewed(tmp_path):
    reviewed = {"output": "bad", "reviews": [{"checks": [GOOD], "decision": "accept"}]}
    site = built(tmp_path, project(case("c", [reviewed, "bad"])))
    assert "In 1 case, only an earlier recording was reviewed" in Page.at(site / "index.html").text


def test_an_entity_in_notes_stays_as_typed(tmp_path):
    assert (
        "pay &#x202e;evil" in Page.at(built(tmp_path, project(notes="pay &#x202e;evil")) / "index.html").text
    )
