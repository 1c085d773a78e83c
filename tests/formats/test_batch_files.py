import json

import pytest

from sitegen.errors import InputError
from sitegen.formats import batch
from tests.edit_helpers import evidence, read, refused, run
from tests.helpers import case, project, write


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = project(case("one", input="line\u2028break"), case("two"))
    data["variants"][1]["system"] = "Be kind."
    return write(tmp_path / "p.json", data)


def requests(path, *options):
    run("worksheet", path, "-o", "sheet.json", "--batch", "batch.jsonl", "--model", "m1", *options)
    return [json.loads(line) for line in path.with_name("batch.jsonl").read_bytes().splitlines()]


def result(request, content, status=200, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": "stop"}
    body = {
        "created": 1_780_000_000,
        "choices": [choice],
        "usage": {"prompt_tokens": 9, "completion_tokens": 2},
    }
    return {
        "custom_id": request["custom_id"],
        "response": {"status_code": status, "body": body},
        "error": None,
    }


def lines_file(path, *results, name="results.jsonl"):
    path.with_name(name).write_text(
        "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in results), "utf-8"
    )
    return name


def test_pitfall_24_a_request_holds_its_row_and_no_sampling_value(path):
    sent = requests(path)
    assert len({each["custom_id"] for each in sent}) == 4
    assert (sent[3]["method"], sent[3]["url"]) == ("POST", "/v1/chat/completions")
    assert sent[3]["body"] == {
        "model": "m1",
        "max_completion_tokens": 1024,
        "messages": [
            {"role": "system", "content": "Be kind."},
            {"role": "user", "content": "Answer briefly.\n\nQuestion about two"},
        ],
    }


def test_results_are_matched_by_id_in_any_order(path):
    sent = requests(path, "--temperature", 0.7)
    results = lines_file(path, result(sent[3], "good\u2028four"), result(sent[0], "first"))
    assert "Skipped 2 blank rows" in run("record", path, results, "sheet.json").output
    [first], [last] = (each["recordings"] for each in read(path)["cases"])
    assert [(each["variant"], each["output"]) for each in (first, last)] == [
        ("A", "first"),
        ("B", "good\u2028four"),
    ]
    assert (first["model"], first["settings"]["temperature"]) == ("m1", 0.7)
    assert first["usage"] == {"input_tokens": 9, "output_tokens": 2, "finish": "stop"}
    assert first["recorded_at"] == "2026-05-28T20:26:40Z"
    assert "already recorded" in refused("record", path, "sheet.json", results)


def test_pitfall_14_failed_expired_and_empty_results_are_errors(path):
    sent = requests(path)
    expired = {"custom_id": sent[0]["custom_id"], "response": None, "error": {"code": "batch_expired"}}
    errors = lines_file(path, expired, result(sent[1], "good", status=500), name="errors.jsonl")
    results = lines_file(path, result(sent[2], None, reasoning_content="good"), result(sent[3], "good"))
    run("record", path, "sheet.json", results, errors, lines_file(path, name="empty.jsonl"))
    cells = [cell for each in evidence(path).cases for cell in each.cells]
    assert [cell.state for cell in cells] == ["error", "error", "error", "pass"]
    expiry, status, emptiness = (cell.trials[0].recording.error for cell in cells[:3])
    assert "batch_expired" in expiry and "HTTP 500" in status and "no answer" in emptiness


def test_pitfall_01_results_saved_on_windows_are_read(path):
    saved = path.with_name(lines_file(path, *(result(each, "good") for each in requests(path))))
    saved.write_bytes(b"\xef\xbb\xbf\r\n" + saved.read_bytes().replace(b"\n", b"\r\n"))
    assert "Recorded 4 responses" in run("record", path, "sheet.json", saved).output


def test_results_that_do_not_fit_are_refused_with_their_line(path):
    sent = requests(path)
    good = result(sent[0], "good")
    for second, message in [
        (good, "already has a response"),
        (good | {"custom_id": "other-1"}, '"other-1" is not in the worksheet'),
        ([], 'no "custom_id"'),
        ({"custom_id": sent[1]["custom_id"]}, 'needs a "response"'),
        (sent[1], "this is a request"),
    ]:
        said = refused("record", path, "sheet.json", lines_file(path, good, second))
        assert said.startswith("results.jsonl, line 2, ") and message in said
    path.with_name("results.jsonl").write_text(f"{json.dumps(good)}\n\n{json.dumps(good)[:40]}")
    assert refused("record", path, "sheet.json", "results.jsonl").startswith("results.jsonl, line 3, column")
    assert "results.jsonl: this is empty" in refused("record", path, "sheet.json", lines_file(path))
    assert "Also name the worksheet" in refused("record", path, lines_file(path, good))


def test_a_prompt_changed_while_the_batch_ran_blocks_its_results(path):
    results = lines_file(path, *(result(each, "good") for each in requests(path)))
    path.write_text(path.read_text().replace("briefly", "at length"))
    assert "prompt has changed" in refused("record", path, "sheet.json", results)


def test_a_batch_is_written_whole_or_not_at_all(path, monkeypatch):
    assert "--model is missing" in refused("worksheet", path, "-o", "s.json", "--batch", "b.jsonl")
    assert "without --batch" in refused("worksheet", path, "-o", "s.json", "--model", "m")
    assert "two names" in refused("worksheet", path, "-o", "s.json", "--batch", "s.json", "--model", "m")
    assert "already exists" in refused("worksheet", path, "-o", "s.json", "--batch", path, "--model", "m")
    assert "cannot be written" in refused(
        "worksheet", path, "-o", "s.json", "--batch", path / "b", "--model", "m"
    )
    monkeypatch.setattr(batch, "MAX_REQUESTS", 3)
    with pytest.raises(InputError, match="limit of 3 requests"):
        requests(path)
    assert list(path.parent.iterdir()) == [path]
