"""What `run` does with failures, and what it refuses."""

import json
import socket

import pytest

from sitegen.collect.connection import MAX_BODY_BYTES
from sitegen.collect.runner import MOST_RETRIES
from tests.mock_models import KEY, answer, completion, mock_model, respond

NOT_SORRY = {"type": "not-contains", "value": "sorry"}


def leaks(desk, result):
    return KEY in result.stdout + result.stderr or any(KEY.encode() in data for data in desk.files.values())


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_pitfall_09_a_key_that_the_server_echoes_reaches_no_file_or_message(desk, mock, api):
    echo = {"error": {"message": f"Bad key {KEY}", "type": "authentication_error", "code": KEY}}
    in_reply = completion(f"Your key is {KEY}") | {"content": [{"type": "text", "text": KEY}]}
    mock.script = [respond(echo, 500), respond(in_reply), respond(echo, 401, {"x-echo": KEY})]
    result = desk.run("--api", api, status=3)
    assert "HTTP 401 Unauthorized (authentication_error). Check the key" in result.stderr
    assert "holds the API key" in desk.rows[1]["error"]
    assert not leaks(desk, result)
    assert "Bad key" not in result.stderr + desk.output.read_text()


def test_pitfall_09_a_misplaced_key_is_refused_without_being_shown(desk, mock):
    results = [
        desk.run(status=2, env={"SITEGEN_API_KEY": KEY + "\n"}),
        desk.run("--key-env", KEY, status=2),
        desk.run("--param", f"api_key={KEY}", status=2),
        desk.run("--base-url", mock.url.replace("//", f"//user:{KEY}@"), status=2),
        desk.run("--base-url", f"{mock.url}?key={KEY}", status=2),
    ]
    assert not any(leaks(desk, result) for result in results)
    assert not mock.requests


def test_key_env_names_the_variable_and_a_local_server_needs_no_key(desk, mock):
    desk.run("--limit", 1, "--key-env", "OTHER_KEY", env={"OTHER_KEY": "other-key"})
    desk.run("--limit", 1, "--resume", env={"SITEGEN_API_KEY": ""})
    assert [each.headers.get("authorization") for each in mock.requests] == ["Bearer other-key", None]


def test_neither_a_redirect_nor_a_proxy_takes_a_local_request_elsewhere(desk, mock):
    with mock_model() as elsewhere:
        mock.script = [respond(b"", 307, {"location": f"{elsewhere.url}/chat/completions"})]
        proxy = elsewhere.url.removesuffix("/v1")
        result = desk.run(status=3, env={"http_proxy": proxy, "all_proxy": proxy, "no_proxy": ""})
        assert not elsewhere.requests
    assert "Redirects are never followed" in result.stderr
    assert len(mock.requests) == 1


def test_pitfall_10_a_server_error_is_never_a_pass_and_three_in_a_row_stop(desk, mock):
    desk.set_cases(8, checks=[NOT_SORRY])
    broken = respond(b"<html>down</html>", 500)
    mock.script = [broken, broken, answer, broken, broken, broken]
    assert "3 errors in a row" in desk.run("--side", "A", status=3).stderr
    assert len(mock.requests) == 6
    desk.run("--side", "A", "--resume")
    assert len(mock.requests) == 8
    desk.record()
    assert desk.states() == ["error", "error", "pass", "error", "error", "error", "pass", "pass"]
    desk.sitegen("check", desk.project, "--variant", "A", status=1)


def test_pitfall_14_reasoning_with_no_answer_is_an_error_with_its_usage(desk, mock):
    desk.set_cases(2, checks=[NOT_SORRY, {"type": "max-words", "value": 20}])
    mock.script = [respond(completion(content, reasoning_content="hmm")) for content in ("", None)]
    desk.run("--side", "A")
    desk.record()
    assert desk.states() == ["error", "error"]
    for each in json.loads(desk.project.read_text())["cases"]:
        [recording] = each["recordings"]
        assert recording["error"].startswith("no answer")
        assert recording["usage"]["output_tokens"] == 7
    assert "hmm" not in desk.project.read_text()


def test_a_cut_off_reply_is_kept_and_a_limit_that_was_ignored_is_pointed_out(desk, mock):
    mock.script = [respond(completion(" good, but", "length"))]
    result = desk.run("--limit", 1, "--max-output-tokens", 5)
    assert (desk.rows[0]["output"], desk.rows[0]["receipt"]["finish"]) == (" good, but", "length")
    assert "1 reply was cut off" in result.stdout
    assert "past the limit of 5 tokens" in result.stderr


def test_an_oversized_or_unreadable_body_is_an_error(desk, mock):
    mock.script = [respond(b" " * (MAX_BODY_BYTES + 1)), respond(b"[" * 100_000)]
    desk.run("--limit", 3)
    assert "16 MiB" in desk.rows[0]["error"]
    assert "not in this API's format" in desk.rows[1]["error"]
    assert desk.rows[2]["output"].startswith("good")


@pytest.mark.parametrize(
    ("step", "requests", "cause"),
    [
        (respond({"error": {"param": "max_tokens"}}, 400), 1, "--token-limit-field"),
        (respond({"error": {"type": "insufficient_quota"}}, 429), 1, "quota or credit is spent"),
        (respond({}, 429, {"retry-after": 3600}), 1, "a wait of 3,600 s"),
        (respond({}, 529, {"retry-after": 0}), MOST_RETRIES + 1, "still HTTP 529"),
    ],
)
def test_a_rejection_stops_with_its_cause_and_leaves_the_row_free(desk, mock, step, requests, cause):
    mock.usual = step
    assert cause in desk.run(status=3).stderr
    assert len(mock.requests) == requests
    mock.usual = answer
    desk.run("--resume", "--token-limit-field", "max_completion_tokens")
    assert all(row["output"] for row in desk.rows)


def test_a_rate_limit_is_waited_out(desk, mock):
    mock.script = [respond({}, 429, {"retry-after-ms": 20})]
    assert "waiting 0.02 s" in desk.run().stderr
    assert len(mock.requests) == 7
    assert all(row["output"] for row in desk.rows)


def test_a_server_that_cannot_be_reached_leaves_the_row_free(desk, mock):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1"
        assert "connection refused" in desk.run("--base-url", url, status=3).stderr
    desk.run("--resume")
    assert len(mock.requests) == 6


def test_the_output_never_replaces_another_file(desk, mock):
    desk.sitegen("worksheet", desk.project, "-o", "blank.json")
    (desk.folder / "notes.txt").write_text("mine")
    (desk.folder / "link.json").symlink_to("blank.json")
    (desk.folder / "out.json.journal").write_text("mine")
    before = desk.files
    for name in ("project.json", "notes.txt", "link.json", "out.json"):
        for resume in ([], ["--resume"]):
            assert name in desk.run("--input", "blank.json", "--output", name, *resume, status=2).stderr
    assert "Add --resume" in desk.run("--output", "blank.json", status=2).stderr
    assert "no run to resume" in desk.run("--output", "typo.json", "--resume", status=2).stderr
    assert 'Choose from: "A", "B"' in desk.run("--output", "new.json", "--side", "C", status=2).stderr
    assert (desk.files, mock.requests) == (before, [])
