"""What `run` sends, and that it never sends it twice."""

import json
import random
import shlex
import signal
import stat
import threading

import pytest

from tests.helpers import case, project, write
from tests.mock_models import KEY, Held, answer, answer_after, completion, drop, respond

both_apis = pytest.mark.parametrize("api", ["openai", "anthropic"])


@both_apis
def test_six_rows_take_two_requests_then_four_then_none(desk, mock, api):
    desk.sitegen("worksheet", desk.project, "-o", "blank.json")
    options = ["--input", "blank.json", "--api", api]
    desk.run(*options, "--limit", 2)
    assert len(mock.requests) == 2
    desk.run(*options, "--resume")
    assert len(mock.requests) == len(set(mock.prompts)) == 6
    before = desk.files, desk.output.stat().st_mtime_ns
    desk.run(*options, "--resume")
    assert len(mock.requests) == 6
    assert (desk.files, desk.output.stat().st_mtime_ns) == before
    assert set(desk.files) == {"project.json", "blank.json", "out.json"}
    assert stat.S_IMODE(desk.output.stat().st_mode) == 0o600

    desk.record()
    recording = json.loads(desk.project.read_text())["cases"][0]["recordings"][0]
    assert recording["output"] == f"good reply to {recording['prompt']}"
    assert (recording["model"], recording["settings"]) == ("mock-1", {"max_tokens": 1024})
    assert (recording["usage"]["input_tokens"], recording["usage"]["output_tokens"]) == (11, 7)
    assert recording["usage"].keys() >= {"latency_ms", "finish"}


def test_without_run_nothing_is_sent_or_written_and_no_prompt_is_shown(desk, mock):
    shown = desk.sitegen(*desk.arguments("--side", "B", "--limit", 2, "--max-output-tokens", 50)).stdout
    assert not mock.requests
    assert [path.name for path in desk.folder.iterdir()] == ["project.json"]
    assert 'case "case-1", variant "B"' in shown
    assert "Prompt characters: " + str(2 * len("Answer briefly.\n\nQuestion about case-0")) in shown
    assert "at most 100" in shown
    assert "Question about" not in shown

    desk.sitegen(*shlex.split(shown.partition("Next: sitegen")[2]))
    assert mock.prompts == [f"Answer briefly.\n\nQuestion about case-{number}" for number in (0, 1)]


@both_apis
def test_pitfall_24_a_request_holds_the_row_and_no_unasked_setting(desk, mock, api):
    desk.set_cases(1, variants=[{"id": "A", "system": "Be kind.", "prompt": "{{input}}"}])
    desk.run("--api", api)
    [request] = mock.requests
    user = {"role": "user", "content": "Question about case-0"}
    common = {"model": "mock-1", "max_tokens": 1024}
    if api == "openai":
        assert request.body == common | {"messages": [{"role": "system", "content": "Be kind."}, user]}
        assert (request.path, request.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    else:
        assert request.body == common | {"system": "Be kind.", "messages": [user]}
        assert (request.path, request.headers["x-api-key"]) == ("/v1/messages", KEY)
        assert request.headers["anthropic-version"] == desk.rows[0]["receipt"]["api_version"] == "2023-06-01"


def test_settings_that_are_asked_for_are_sent_and_kept(desk, mock):
    options = ["--temperature", 0, "--seed", 0, "--param", "store=false", "--param", "effort=low"]
    desk.run("--limit", 1, "--token-limit-field", "max_completion_tokens", *options)
    settings = {"max_completion_tokens": 1024, "temperature": 0, "seed": 0, "store": False, "effort": "low"}
    assert desk.rows[0]["receipt"]["settings"] == settings
    assert {name: mock.requests[0].body[name] for name in settings} == settings
    assert "max_tokens" not in mock.requests[0].body


def test_pitfall_13_three_repeats_are_three_requests_and_three_recordings(desk, mock):
    desk.set_cases(1)
    desk.run("--side", "A", "--repeat", 3, "--limit", 2)
    desk.record()
    desk.run("--side", "A", "--repeat", 3, "--resume")
    desk.record()
    assert len(mock.requests) == 3
    assert len(json.loads(desk.project.read_text())["cases"][0]["recordings"]) == 3


def test_a_project_is_asked_only_for_what_this_model_has_not_answered(desk, mock):
    done = {"output": "good", "model": "mock-1", "settings": {"max_tokens": 1024}}
    write(desk.project, project(case("one", a=done, b=done | {"model": "another"})))
    desk.run()
    assert mock.prompts == ["Answer briefly.\n\nQuestion about one"]
    desk.run("--output", "more.json", "--again")
    assert len(mock.requests) == 3


def test_filled_rows_are_skipped_and_two_runs_of_one_worksheet_are_two_trials(desk, mock):
    desk.sitegen("worksheet", desk.project, "-o", "blank.json", "--variant", "A")
    for name in ("first.json", "second.json"):
        desk.run("--input", "blank.json", "--output", name)
        desk.sitegen("record", desk.project, name)
    assert len(json.loads(desk.project.read_text())["cases"][0]["recordings"]) == 2

    sheet = json.loads((desk.folder / "blank.json").read_text())
    sheet["rows"][0]["output"] = "pasted"
    desk.run("--input", write(desk.folder / "part.json", sheet))
    assert len(mock.requests) == 6 + 2
    assert desk.rows[0] == sheet["rows"][0]


def test_resume_needs_the_same_rows_and_settings(desk, mock):
    desk.run("--limit", 1)
    before = desk.output.read_bytes()
    for change in (["--model", "other"], ["--temperature", 1], ["--base-url", mock.url + "/other"]):
        assert "ran with" in desk.run("--resume", *change, status=2).stderr
    assert "has 6 rows" in desk.run("--resume", "--repeat", 2, status=2).stderr
    desk.project.write_text(desk.project.read_text().replace("briefly", "at length"))
    assert 'row 2 (case "case-0", variant "B") differs' in desk.run("--resume", status=2).stderr
    assert (len(mock.requests), desk.output.read_bytes()) == (1, before)


def trickle(handler):
    """Each byte comes well within the timeout, and the whole never does."""
    respond(b"", headers={"content-length": 10_000})(handler)
    for _ in range(10_000):
        handler.wfile.write(b" ")
        threading.Event().wait(0.05)


@pytest.mark.parametrize("fault", [drop, trickle])
def test_an_uncertain_row_stops_resume_and_is_never_sent_again(desk, mock, fault):
    mock.script = [fault]
    assert "uncertain" in desk.run("--timeout", 2, status=3).stderr
    assert 'row 1 (case "case-0"' in desk.run("--resume", status=3).stderr
    assert len(mock.requests) == 1
    desk.run("--resume", "--skip-uncertain")
    assert len(mock.requests) == len(set(mock.prompts)) == 6
    desk.record()
    assert desk.states() == ["missing", "pass", "pass"]


@both_apis
def test_kills_at_random_moments_never_repeat_a_row(desk, mock, api):
    desk.set_cases(100)
    chance, reached = random.Random(6), threading.Semaphore(0)

    def step(handler):
        reached.release()
        answer_after(0.01)(handler)

    mock.usual = step
    options = ["--api", api, "--concurrency", 4, "--skip-uncertain"]
    for round_number in range(6):
        while reached.acquire(blocking=False):
            pass
        with desk.start(*desk.arguments("--run", *options, *["--resume"][:round_number])) as process:
            assert reached.acquire(timeout=60)
            threading.Event().wait(chance.uniform(0, 0.04))
            process.kill()
    desk.run(*options, "--resume")
    assert len(mock.prompts) == len(set(mock.prompts))
    assert all(row["receipt"] for row in desk.rows)
    assert sum(not row["output"] for row in desk.rows) <= 6 * 4
    assert all(row["output"] in ("", f"good reply to {row['prompt']}") for row in desk.rows)


def test_progress_is_appended_and_a_torn_last_line_loses_no_finished_row(desk, mock):
    held = Held()
    mock.script = [respond(completion("ok \ud83d")), held]
    with desk.start(*desk.arguments("--run")) as process:
        assert held.reached.wait(60)
        assert not any(row["receipt"] for row in desk.rows), "the worksheet was rewritten during the run"
        assert "another sitegen command" in desk.run("--resume", status=2).stderr
        process.kill()
    journal = desk.folder / "out.json.journal"
    assert stat.S_IMODE(journal.stat().st_mode) == 0o600
    journal.write_bytes(journal.read_bytes() + b'{"id": "2", "ca')

    desk.output.rename(desk.folder / "moved.json")
    assert "may hold paid replies" in desk.run(status=2).stderr
    (desk.folder / "moved.json").rename(desk.output)

    desk.run("--resume", "--skip-uncertain")
    assert len(mock.requests) == 6
    assert [row["output"] for row in desk.rows[:2]] == ["ok \ud83d", ""]
    assert not journal.exists()


@pytest.mark.parametrize("presses", [1, 2])
def test_one_interrupt_keeps_the_reply_in_flight_and_two_give_it_up(desk, mock, presses):
    held = Held()
    mock.script = [answer, held]
    with desk.start(*desk.arguments("--run")) as process:
        assert held.reached.wait(60)
        process.send_signal(signal.SIGINT)
        assert "Waiting" in process.stderr.readline()
        if presses == 2:
            process.send_signal(signal.SIGINT)
        else:
            held.release.set()
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, len(mock.requests)) == (3, 2)
    assert ("uncertain" in errors) == (presses == 2)
    assert [bool(row["output"]) for row in desk.rows[:3]] == [True, presses == 1, False]


def test_concurrency_is_the_number_of_requests_in_flight(desk, mock):
    together = threading.Barrier(3, timeout=30)
    mock.usual = lambda handler: (together.wait(), answer(handler))
    desk.run("--concurrency", 3)
    assert [row["output"] for row in desk.rows] == [f"good reply to {row['prompt']}" for row in desk.rows]
