import re

import pytest

from tests.helpers import case, project, write
from tests.reports import Page, crawl, report


def test_pitfall_15_the_single_file_keeps_under_its_size_and_says_what_it_left_out(tmp_path):
    good, bad = "good " * 800, "poor " * 800
    data = project(*(case(f"c{n}", good, bad if n % 1000 == 999 else good) for n in range(5_000)))
    snapshot = {key: data[key] for key in ("name", "variants", "checks")} | {"cases": data["cases"][:400]}
    data["decisions"] = [{"choice": "hold", "snapshot": snapshot}] * 5
    (tmp_path / "alone").mkdir()
    path = tmp_path / "alone" / "report.html"
    path.write_text(report(write(tmp_path / "p.json", data), "html"), encoding="utf-8")
    assert 9_000_000 < path.stat().st_size <= 10_000_000
    [page] = crawl(path.parent).values()
    assert re.search(r"full evidence of [\d,]+ of 5,000 cases, and leaves out the other", page.text)
    assert page.text.count(bad) >= 5


@pytest.mark.parametrize("limit", [60_000, 150_000])
def test_a_small_limit_shortens_the_index_and_long_texts_too(tmp_path, limit):
    cases = [case(f"c{n}", "good", "good", tags=[f"t{n // 2}"]) for n in range(600)]
    path = write(
        tmp_path / "p.json", project(*cases, case("hurt", "good", "日" * 500_000), notes="n " * 99_000)
    )
    (tmp_path / "out.html").write_text(report(path, "html", max_size=limit), encoding="utf-8")
    assert (tmp_path / "out.html").stat().st_size <= limit
    [page] = crawl(tmp_path).values()
    assert "The case index is shortened" in page.text
    assert "日日" in page.text and "more characters are left out" in page.text
    assert "日" * 500_000 in report(path, "html", max_size=None)


def many_variants(count, cases):
    """Each case is a name, an input, the reference's response and that of the others."""
    ids = [f"{number}{'v' * 70}" for number in range(count)]
    cases = [
        {
            "name": name,
            "input": text,
            "recordings": [
                {"variant": v, "prompt": "", "output": other if at else first} for at, v in enumerate(ids)
            ],
        }
        for name, text, first, other in cases
    ]
    return project(*cases, variants=[{"id": each, "prompt": ""} for each in ids])


@pytest.mark.parametrize("format", ["html", "md"])
def test_one_huge_case_does_not_crowd_out_the_rest(tmp_path, format):
    cases = [
        ("huge", "", "good " * 20_000, "<bad> " * 20_000),
        *((f"c{n}", "", "good", f"bad-{n}.") for n in range(20)),
    ]
    text = report(write(tmp_path / "p.json", many_variants(8, cases)), format, max_size=1_000_000)
    assert len(text.encode()) <= 1_000_000
    assert all(f"bad-{n}." in text for n in range(20))


@pytest.mark.parametrize("format", ["html", "md"])
def test_a_report_that_fits_is_not_shortened(tmp_path, format):
    assert "good " * 120_000 in report(
        write(tmp_path / "p.json", project(case("c", "good " * 120_000))), format
    )


def test_the_size_holds_with_wide_tables(tmp_path):
    path = write(
        tmp_path / "p.json", many_variants(50, [(f"c{n}", "i" * 900, "good", "good") for n in range(300)])
    )
    for limit in range(2_000_000, 2_060_000, 20_000):
        assert len(report(path, "html", max_size=limit).encode()) <= limit


def test_the_first_screen_says_what_is_left_out(tmp_path):
    path = write(tmp_path / "p.json", project(*(case(f"c{n}", "good", "bad") for n in range(300))))
    text = Page(report(path, "html", max_size=100_000)).text
    assert text.index("To keep under 100 KB") < text.index("No decision yet")
