"""Markdown, Slack, JSON, JUnit and CSV."""

import csv
import io
import json
import re
from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from markdown_it import MarkdownIt

from tests.decided import decided
from tests.helpers import GOOD, case, project, sitegen, write
from tests.reports import FORMATS, Page, report
from tests.strategies import projects

HOSTILE = (
    "<think>3<4</think></pre> ![x](https://example.invalid/x.png) | *a* _b_ `c`\n\n# d\n```json\n{}\n```"
)


def saved(tmp_path, data):
    return write(tmp_path / "p.json", data)


def rendered(markdown):
    return Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def with_text(text):
    review = {
        "criteria": [text],
        "checks": [GOOD],
        "assessments": [{"result": "fail", "note": text}],
        "note": text,
    }
    hurt = case(text, "good", {"output": text, "model": text, "reviews": [review]}, input=text, tags=[text])
    return decided(
        project(hurt, case("e", {"error": text}), name=text, notes=text, criteria=[text]), why=text
    )


@pytest.mark.parametrize("format", ["md", "brief"])
def test_pitfall_08_users_text_makes_no_markdown_element(tmp_path, format):
    hostile = rendered(report(saved(tmp_path, with_text(HOSTILE)), format))
    harmless = rendered(report(saved(tmp_path, with_text("plain\n\nwords\nhere")), format))
    assert Counter(tag for tag, _ in hostile.elements) == Counter(tag for tag, _ in harmless.elements)
    assert HOSTILE.split("\n")[0] in hostile.text


def test_pitfall_08_the_full_record_wraps_a_fence_in_a_longer_one(tmp_path):
    assert f"````text\n{HOSTILE}\n````" in report(saved(tmp_path, with_text(HOSTILE)), "md")


@pytest.mark.parametrize("format", ["brief", "slack"])
def test_no_mention_pings(tmp_path, format):
    text = report(saved(tmp_path, with_text("@channel <!channel> <@U1> @team #12 &lt;!here&gt;")), format)
    assert "channel" in text
    assert not re.search(r"@\w|<[!@]|#\d", text)


@pytest.mark.parametrize("format", ["brief", "slack"])
def test_a_decisions_markdown_reads_as_its_words(tmp_path, format):
    data = decided(project(), why="B is **shorter**, see `case 1`.")
    assert "B is shorter, see case 1." in report(saved(tmp_path, data), format)


def test_pitfall_07_a_lone_surrogate_is_marked_in_every_format(tmp_path):
    path = saved(tmp_path, with_text("ok \ud83d \u202e"))
    for format in FORMATS:
        assert "ok ⟦U+D83D⟧ ⟦U+202E⟧".encode() in report(path, format).encode()


def test_pitfall_10_a_failed_call_is_an_error_and_no_check_runs(tmp_path):
    data = project(case("c", b={"error": "HTTP 500"}), checks=[{"type": "not-contains", "value": "sorry"}])
    result = json.loads(report(saved(tmp_path, data), "json"))["cases"][0]["results"]["B"]
    assert (result["state"], result["checks"]) == ("error", [])
    assert "c: error" in sitegen("check", tmp_path / "p.json", status=1).stdout


def partly_covered():
    outputs = ["good"] * 3 + ["bad", {"error": "x"}, {"error": "x"}, {"output": "good", "prompt": "Old"}]
    cases = [case(f"c{number}", b=output, checks=[GOOD]) for number, output in enumerate(outputs)]
    return project(*cases, case("no-checks", b="good"), checks=[])


def test_pitfall_11_every_format_says_what_was_not_checked(tmp_path):
    path = saved(tmp_path, partly_covered())
    headline = "3 of 4 checked; 4 of 8 not checked (1 unchecked, 2 error, 1 stale)"
    assert headline in Page(report(path, "html")).text
    assert [
        each for each in ("md", "brief", "slack", "json", "junit") if headline not in report(path, each)
    ] == []
    states = Counter(row["state"] for row in rows_of(report(path, "csv")) if row["variant"] == "B")
    assert states == {"pass": 3, "fail": 1, "error": 2, "stale": 1, "unchecked": 1}
    assert headline in sitegen("check", path, "--min-pass", "0.7", status=1).stdout


def test_pitfall_22_junit_parses_whatever_the_text_and_keeps_errors_apart(tmp_path):
    data = partly_covered()
    data["cases"][3]["name"] = "esc\x1b\ufffe]]>"
    suite = ElementTree.fromstring(report(saved(tmp_path, data), "junit"))[1]
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["8", "1", "2", "2"]
    [failed] = suite.findall("testcase[failure]")
    assert failed.get("name") == "esc⟦U+001B⟧⟦U+FFFE⟧]]>"
    assert failed[0].get("message") == "Does not contain “good”"


def test_pitfall_23_csv_reads_back_identical(tmp_path):
    output = '{"t":"日本, \\"x\\""}\nsecond line'
    sitegen("report", saved(tmp_path, project(case("c", output))), "-o", tmp_path / "out.csv")
    assert rows_of((tmp_path / "out.csv").read_bytes().decode("utf-8-sig"))[0]["output"] == output


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t", "\n", "＝", " ="])
def test_no_csv_cell_is_a_formula(tmp_path, start):
    row = rows_of(report(saved(tmp_path, with_text(f"{start}1+1")), "csv"))[1]
    assert {row[key] for key in ("case", "input", "output", "tags", "model")} == {f"'{start}1+1"}


def test_unknown_usage_is_never_zero(tmp_path):
    path = saved(tmp_path, project(case("c", {"output": "good", "usage": {"input_tokens": 7}}, "good")))
    variant = json.loads(report(path, "json"))["variants"][0]
    assert (variant["cost"], variant["p95_ms"], variant["input_tokens"]) == (None, None, 7)
    assert rows_of(report(path, "csv"))[0]["cost"] == ""
    assert "| A | 7; 1 of 1 reported | unknown | unknown | unknown | unknown |" in report(path, "brief")


def test_pitfall_20_summaries_link_to_files_of_the_hosted_site(tmp_path):
    path = saved(tmp_path, project(case("broke", "good", "bad")))
    for format in ("brief", "slack"):
        links = set(
            re.findall(r"https://[^\s)]+", report(path, format, url="https://example.org/team/run 7"))
        )
        root = "https://example.org/team/run%207/p/"
        assert {f"{root}index.html", f"{root}cases/broke.html"} <= links
        assert all(link.endswith(".html") for link in links)


def test_summaries_fit_their_destinations_and_say_so(tmp_path):
    ids = [f"{number}{'v' * 70}" for number in range(50)]
    recordings = [
        {"variant": each, "prompt": "", "output": "bad" if at else "good"} for at, each in enumerate(ids)
    ]
    cases = [{"name": f"{n}{'😀' * 90}", "input": "i" * 500, "recordings": recordings} for n in range(30)]
    path = saved(tmp_path, project(*cases, variants=[{"id": each, "prompt": ""} for each in ids]))
    for format, limit in (("slack", 3_000), ("brief", 65_536), ("md", 400_000)):
        text = report(path, format, url="https://example.org", max_size=400_000)
        assert (len(text.encode()) if format == "md" else len(text)) < limit
        assert "left out" in text or "leaves out" in text


@settings(max_examples=30)
@given(projects())
def test_all_formats_give_the_same_counts(tmp_path_factory, data):
    path = saved(tmp_path_factory.getbasetemp() / "counts", data)
    texts = {format: report(path, format) for format in FORMATS}
    texts["html"] = Page(texts["html"]).text
    summary, rows = json.loads(texts["json"]), rows_of(texts["csv"])
    for variant, suite in zip(summary["variants"], ElementTree.fromstring(texts["junit"]), strict=True):
        states = Counter(row["state"] for row in rows if row["variant"] == variant["id"])
        assert all(variant[state] == states[state] for state in ("pass", "fail", "error", "stale", "missing"))
        assert [len(suite.findall(f"testcase/{tag}")) for tag in ("failure", "error")] == [
            states["fail"],
            states["error"],
        ]
        assert variant["headline"].startswith(f"{states['pass']} of {states['pass'] + states['fail']}")
        for format in ("html", "md", "brief", "slack") if rows else ():
            assert variant["headline"] in texts[format]
    changes = Counter(row["against_reference"] for row in rows)
    [comparison] = summary["comparisons"]
    assert (len(comparison["helped"]), len(comparison["hurt"])) == (changes["helped"], changes["hurt"])
    for format in ("html", "md", "brief", "slack") if changes["helped"] + changes["hurt"] else ():
        assert re.search(f"helped {changes['helped']} cases? and hurt {changes['hurt']}\\.", texts[format])
