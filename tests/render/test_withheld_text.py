import pytest

from sitegen.model import Case, input_hash
from tests.decided import decided
from tests.helpers import case, project, write
from tests.reports import Page, all_output, built, files_in, report


def private(name="gone"):
    review = {"note": "CANARY-OLD in a note"}
    checks = [{"type": "equals", "value": "CANARY-OLD expected"}]
    return case(name, {"output": "CANARY-OLD echoed", "reviews": [review]}, input="CANARY-OLD", checks=checks)


def test_pitfall_09_a_deleted_case_in_a_snapshot_is_listed_and_its_text_withheld(tmp_path):
    data = decided(project(private(), case("kept", "good")))
    del data["cases"][0]
    path = write(tmp_path / "in" / "p.json", data)
    assert "CANARY-OLD" not in all_output(path)
    listed = Page.at(tmp_path / "everything" / "p" / "decision-1.html").text
    assert "gone✕ fail" in listed and "withheld" in listed
    assert "CANARY-OLD echoed" in all_output(path, removed_text=True)


@pytest.mark.parametrize("name", ["gone", "kept"])
def test_a_removed_or_edited_case_of_the_baseline_is_withheld(tmp_path, name):
    path = write(tmp_path / "in" / "p.json", project(case("kept", "good")))
    old = write(tmp_path / "old.json", project(private(name)))
    assert "CANARY-OLD" not in all_output(path, baseline=[old])
    assert "CANARY-OLD echoed" in all_output(path, baseline=[old], removed_text=True)


@pytest.mark.parametrize(
    ("old_input", "prompt"),
    [
        ("CANARY-OLD", None),
        ("CANARY-OLD. Hello", None),
        ("Hello, CANARY-OLD", None),
        ("CANARY-OLD\n\nHello", None),
        ("Hello, CANARY-OLD", "A new prompt.\n\n{{input}}"),
        ("CANARY-OLD\n\nHello", "A new prompt.\n\n{{input}}"),
        ("CANARY-OLD", "A prompt without the input"),
    ],
)
def test_a_stale_recording_of_an_edited_input_is_withheld(tmp_path, old_input, prompt):
    data = project(case("c", ["CANARY-OLD first", "CANARY-OLD second"], input=old_input))
    data["cases"][0]["input"] = "Hello"
    data["variants"][0]["prompt"] = prompt or data["variants"][0]["prompt"]
    path = write(tmp_path / "in" / "p.json", decided(data) | {"name": "Renamed"})
    assert "CANARY-OLD" not in all_output(path)
    assert "withheld" in Page.at(tmp_path / "everything" / "p" / "cases" / "c.html").text


def test_a_stale_recording_of_an_edited_var_is_withheld(tmp_path):
    data = project(case("c", {"output": "x", "system": "For CANARY-OLD Ltd"}, vars={"firm": "Ltd"}))
    data["variants"][0]["system"] = "For {{firm}}"
    assert "CANARY-OLD" not in all_output(write(tmp_path / "in" / "p.json", data))


@pytest.mark.parametrize(
    "recording",
    [
        {"prompt": "An older prompt.\n\nHello"},
        {"system": "An older system text"},
        {"prompt": "Nothing alike", "input_hash": input_hash(Case("c", "Hello"))},
    ],
)
def test_a_stale_recording_of_an_edited_prompt_is_shown(tmp_path, recording):
    site = built(tmp_path, project(case("c", {"output": "old answer"} | recording, input="Hello")))
    assert "old answer" in Page.at(site / "cases" / "c.html").text


def test_earlier_recordings_are_in_the_site_and_not_in_the_single_file(tmp_path):
    earlier = {"output": "first try", "checks": [{"type": "contains", "value": "try"}]}
    data = project(case("c", [earlier, "good"]))
    site, path = built(tmp_path, data), tmp_path / "in" / "p.json"
    page = Page.at(site / "cases" / "c.html").text
    assert "first try" in page and "fail under today's checks; pass under the checks saved with it" in page
    left_out = "The text of 1 earlier recording is left out."
    for text in (Page.at(site / "handoff.html").text, report(path, "md")):
        assert "first try" not in text and left_out in text
    assert "first try" in report(path, "html", history=True)
    page = Page.at(built(tmp_path, data, history=False) / "cases" / "c.html").text
    assert "first try" not in page and left_out in page


def test_a_line_cut_from_every_input_is_withheld_though_the_prompt_changed_too(tmp_path):
    data = project(
        *(case(name, "x", input=f"{name}?\nCANARY-OLD") | {"input": f"{name}?"} for name in ("One", "Two"))
    )
    data["variants"][0]["prompt"] = "Reply.\n\n{{input}}"
    assert "CANARY-OLD" not in all_output(write(tmp_path / "in" / "p.json", data))


def test_the_responses_behind_an_earlier_decision_count_as_history(tmp_path):
    data = decided(project(case("c", b="first try")))
    data["cases"] = [case("c", b=["first try", "good"])]
    site = built(tmp_path, data, history=False)
    assert b"first try" not in b"".join(files_in(site).values())
    assert "earlier recordings is left out" in Page.at(site / "decision-1.html").text


def test_old_text_is_shown_when_cases_share_it_and_withheld_when_each_has_its_own(tmp_path):
    shared = project(
        *(case(name, {"output": "x", "system": "CANARY-OLD for all"}) for name in ("one", "two"))
    )
    assert "CANARY-OLD" in all_output(write(tmp_path / "in" / "p.json", shared))
    own = project(*(case(name, {"output": "x", "system": f"CANARY-OLD {name}"}) for name in ("one", "two")))
    assert "CANARY-OLD" not in all_output(write(tmp_path / "in" / "p.json", own))
