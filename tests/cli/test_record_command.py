import pytest
from msgspec.structs import replace

from sitegen.collect.journal import journaled
from sitegen.files import read_document
from sitegen.formats.store import load_project
from sitegen.formats.worksheet import read_worksheet
from sitegen.model import input_hash
from tests.edit_helpers import evidence, fill_rows, filled_worksheet, read, refused, run, saved_reviews
from tests.helpers import GOOD, case, project, sitegen, write

SHORT = {"type": "max-words", "value": 9}


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "p.json", project(case("one", checks=[SHORT]), case("two")))


def states(path):
    return [cell.state for each in evidence(path).cases for cell in each.cells]


def test_a_worksheet_holds_exact_prompts_and_blanks(path):
    rows = read(filled_worksheet(path, options=["--variant", "B", "--repeat", 2]))["rows"]
    assert [(row["case"], row["variant"]) for row in rows] == [("one", "B")] * 2 + [("two", "B")] * 2
    wanted = {"prompt": "Answer briefly.\n\nQuestion about one", "system": "", "output": "", "model": ""}
    assert rows[0].items() >= wanted.items() and rows[0]["checks"] == [GOOD, SHORT]


def test_missing_asks_only_for_absent_stale_and_failed_responses(tmp_path):
    cases = (
        case("done", "a", "b"),
        case("bad", {"prompt": "old", "output": "a"}, {"error": "500"}),
        case("half", "a"),
    )
    path = write(tmp_path / "p.json", project(*cases))
    sheet = filled_worksheet(path, "x", "x", "x", options=["--missing"])
    assert [(row["case"], row["variant"]) for row in read(sheet)["rows"]] == [
        ("bad", "A"),
        ("bad", "B"),
        ("half", "B"),
    ]
    run("record", path, sheet)
    assert "Nothing is missing" in run("worksheet", path, "--missing", "-o", tmp_path / "none.json").output
    assert not (tmp_path / "none.json").exists()
    assert (
        len(read(filled_worksheet(path, name="more.json", options=["--missing", "--repeat", 2]))["rows"]) == 6
    )


def test_a_worksheet_never_replaces_a_file(path):
    sheet = filled_worksheet(path, "typed by hand")
    assert "already exists" in refused("worksheet", path, "-o", path)
    assert "already exists" in refused("worksheet", path, "-o", sheet)
    assert read(sheet)["rows"][0]["output"] == "typed by hand"


def test_a_worksheet_past_the_file_limit_is_refused_before_it_is_built(tmp_path):
    path = write(tmp_path / "p.json", project(case("long", input="x" * 10**6)))
    assert "--repeat 1000 would pass" in refused(
        "worksheet", path, "-o", tmp_path / "s.json", "--repeat", 1000
    )


def test_dry_runs_write_nothing(path):
    sheet = filled_worksheet(path, "good")
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    assert (
        "Would write 4 rows" in run("worksheet", path, "-o", path.with_name("new.json"), "--dry-run").output
    )
    assert "Would record 1 response" in run("record", path, sheet, "--dry-run").output
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


def test_recording_keeps_usage_errors_and_provenance_and_counts_blanks(path):
    usage = {"latency_ms": 0, "input_tokens": 7, "output_tokens": 2, "cost": 0.5, "finish": "stop"}
    receipt = usage | {"settings": {"temperature": 0}, "recorded_at": "2026-05-01T10:00:00Z"}
    first = {"output": " good \n", "model": "m1", "receipt": receipt}
    sheet = filled_worksheet(path, first, {"error": "HTTP 500"}, {"output": " ", "error": " "}, "bad")
    said = run("record", path, sheet, "--model", "by hand").output
    assert "Recorded 2 responses and 1 error" in said and "Skipped 1 blank row" in said
    assert states(path) == ["pass", "error", "missing", "fail"]
    assert read(path)["cases"][0]["recordings"][0] == {
        "variant": "A",
        "prompt": "Answer.\n\nQuestion about one",
        "output": " good \n",
        "model": "m1",
        "settings": {"temperature": 0},
        "recorded_at": "2026-05-01T10:00:00Z",
        "origin": f"{read(sheet)['id']}:1",
        "input_hash": input_hash(load_project(path).cases[0]),
        "checks": [GOOD, SHORT],
        "usage": usage,
    }
    by_hand = read(path)["cases"][1]["recordings"][0]
    assert by_hand["model"] == "by hand" and not {"usage", "recorded_at"} & by_hand.keys()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data["cases"][1].update(input="other"), "input has changed"),
        (lambda data: data["cases"][1].update(name="renamed"), "no such case"),
        (lambda data: data["cases"][1].update(checks=[SHORT]), "checks have changed"),
        (lambda data: data["variants"][1].update(prompt="{{input}}"), "prompt has changed"),
        (lambda data: data["variants"][1].update(system="Be kind."), "prompt has changed"),
        (lambda data: data["variants"].pop(), "no such variant"),
    ],
)
def test_a_changed_row_blocks_the_batch_unless_it_is_blank(path, change, cause):
    sheet = filled_worksheet(path, "good", "", "", "good")
    data = read(path)
    change(data)
    message = refused("record", write(path, data), sheet)
    assert 'row 4 (case "two", variant "B")' in message and cause in message and str(sheet) in message
    fill_rows(sheet, "good", "", "", "")
    assert "Recorded 1 response" in run("record", path, sheet).output


def test_rows_are_recorded_once_but_equal_text_from_another_run_is_a_new_trial(path):
    sheet = filled_worksheet(path, "good")
    run("record", path, sheet)
    run("review", path, "--case", "one", "--variant", "A", "--accept")
    assert "--again" in sitegen("record", path, sheet, status=2).stderr
    run("record", path, filled_worksheet(path, "good", name="second.json"))
    run("record", path, sheet, "--again")
    assert [len(saved_reviews(path, 0, at)) for at in range(3)] == [1, 0, 0]


def test_a_worksheet_filled_further_adds_only_its_new_rows(path):
    sheet = filled_worksheet(path, "good", {"error": "timeout"})
    run("record", path, sheet)
    fill_rows(sheet, "good", {"error": "", "output": "good"}, "bad")
    said = run("record", path, sheet).output
    assert "Recorded 2 responses" in said and "Refused 1 row already recorded" in said
    assert [len(each["recordings"]) for each in read(path)["cases"]] == [3, 1]
    fill_rows(sheet, "edited since")
    assert "recorded with other text" in refused("record", path, sheet)


def test_the_replies_in_a_killed_runs_journal_are_recorded(path):
    sheet = filled_worksheet(path)
    worksheet = read_worksheet(read_document(sheet))
    with journaled(sheet, worksheet) as journal:
        journal.note(replace(worksheet.rows[1], output="good"))
        assert "Recorded 1 response" in run("record", path, sheet).output
    assert "already recorded" in refused("record", path, sheet)


def test_a_blank_worksheet_and_swapped_files_are_explained(path):
    sheet = filled_worksheet(path)
    assert "4 rows, all blank" in refused("record", path, sheet)
    assert "not a worksheet" in refused("record", sheet, path)
    assert "--case and --variant" in refused("record", path, "--case", "one")


def test_a_pasted_response_is_recorded_exactly(path):
    sitegen("record", path, "--case", "two", "--variant", "B", "--model", "chat", stdin="  good é\r\n\n")
    [saved] = read(path)["cases"][1]["recordings"]
    assert (saved["output"], saved["model"], saved["checks"]) == ("  good é\n\n", "chat", [GOOD])
    assert saved["recorded_at"] and saved["input_hash"]
    assert "empty" in refused("record", path, "--case", "two", "--variant", "B", stdin="\n")
    assert '"one", "two"' in refused("record", path, "--case", "x", "--variant", "B", stdin="good")


def test_pitfall_01_a_worksheet_with_a_byte_order_mark_is_recorded(path):
    sheet = filled_worksheet(path, "good héllo")
    sheet.write_bytes(b"\xef\xbb\xbf" + sheet.read_bytes().replace(b"\n", b"\r\n"))
    run("record", path, sheet)
    assert read(path)["cases"][0]["recordings"][0]["output"] == "good héllo"


def test_pitfall_07_a_lone_surrogate_is_recorded_and_reviewed(path):
    run("record", path, filled_worksheet(path, "ok \ud83d"))
    run("review", path, "--case", "one", "--variant", "A", "--accept")
    assert '"ok \\ud83d"' in path.read_text(encoding="utf-8")
    assert evidence(path).cases[0].cells[0].review == "accepted"
