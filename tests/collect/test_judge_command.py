import json

import pytest

from sitegen.edit.grades import read_verdict
from sitegen.formats.worksheet import Row
from tests.helpers import case, project, write
from tests.mock_models import KEY, Held, completion, drop, message, respond

RUBRIC = {"type": "judge", "value": "Is polite"}


def verdict(passed, shape=completion):
    return respond(shape(json.dumps({"reason": "Because.", "pass": passed})))


def arguments(desk, *more):
    return ["judge", desk.project, "--base-url", desk.mock.url, *more]


def judge(desk, *more, status=0):
    return desk.sitegen(*arguments(desk, "--run", *more), status=status)


def saved(desk):
    return json.loads(desk.project.read_text())


@pytest.fixture(autouse=True)
def two_responses(desk):
    cases = case("kind", a="Thank you {{rubric}}"), case("rude", a="Go away")
    write(desk.project, project(*cases, checks=[RUBRIC], judge={"model": "judge-1"}))
    desk.mock.usual = verdict(True)


@pytest.mark.parametrize(("api", "shape"), [("openai", completion), ("anthropic", message)])
def test_each_response_is_graded_once(desk, mock, api, shape):
    before = desk.files
    assert "2 rows to send" in desk.sitegen(*arguments(desk, "--api", api)).stdout
    assert (desk.files, mock.requests) == (before, [])

    mock.script = [verdict(True, shape), verdict(False, shape)]
    judge(desk, "--api", api, "--limit", 1)
    judge(desk, "--api", api)
    assert desk.states() == ["pass", "fail"]
    assert "<response>\nThank you {{rubric}}\n</response>" in mock.prompts[0]
    graded = desk.files
    judge(desk, "--api", api)
    assert (len(mock.requests), desk.files, list(graded)) == (2, graded, ["project.json"])
    assert KEY not in desk.project.read_text()


@pytest.mark.parametrize("change", ["model", "prompt", "rubric"])
def test_another_judge_leaves_checks_undecided_and_old_grades_stay(desk, mock, change):
    judge(desk)
    if change == "rubric":
        write(desk.project, saved(desk) | {"checks": [RUBRIC | {"value": "Is warm"}]})
    else:
        (desk.folder / "judge.txt").write_text("Does {{response}} meet {{rubric}}?")
        option = ["--model", "judge-2"] if change == "model" else ["--prompt-file", "judge.txt"]
        desk.sitegen("judge", desk.project, "--set", *option)
    assert desk.states() == ["undecided", "undecided"]
    mock.usual = verdict(False)
    judge(desk)
    assert desk.states() == ["fail", "fail"]
    assert [grade["passed"] for grade in saved(desk)["cases"][0]["recordings"][0]["grades"]] == [True, False]


def test_a_new_judge_is_saved_only_with_its_first_grades(desk, mock):
    mock.script = [respond({}, 404)]
    judge(desk, "--model", "jugde-2", status=3)
    assert saved(desk)["judge"] == {"model": "judge-1"}
    judge(desk, "--model", "judge-2")
    assert saved(desk)["judge"] == {"model": "judge-2"}
    assert mock.requests[-1].body["model"] == "judge-2"


def test_a_missing_judge_or_slot_is_named(desk, mock):
    (desk.folder / "judge.txt").write_text("Is {{rubric}} met?")
    assert "never uses {{response}}" in judge(desk, "--prompt-file", "judge.txt", status=2).stderr
    desk.set_cases(1)
    assert "names no judge" in judge(desk, status=2).stderr
    assert not mock.requests


def test_repeats_are_graded_equal_ones_together_and_stale_or_failed_ones_not_at_all(desk, mock):
    repeats = [{"prompt": "old", "output": "stale"}, {"error": "down"}, "same", "other", "same"]
    write(desk.project, project(case("one", a=repeats), checks=[RUBRIC], judge={"model": "judge-1"}))
    judge(desk)
    assert len(mock.requests) == 2
    assert [len(each.get("grades", [])) for each in saved(desk)["cases"][0]["recordings"]] == [0, 0, 1, 1, 1]


def test_no_verdict_is_undecided_and_is_paid_for_again_only_when_asked(desk, mock):
    mock.script = [respond(completion("Yes, it passes.")), drop]
    judge(desk, status=3)
    assert "uncertain" in judge(desk, status=3).stderr
    judge(desk, "--skip-uncertain")
    judge(desk)
    assert (len(mock.requests), desk.states()) == (2, ["undecided", "undecided"])
    assert list(desk.files) == ["project.json"]
    judge(desk, "--retry-undecided")
    assert (len(mock.requests), desk.states()) == (4, ["pass", "pass"])


def test_a_kill_loses_no_grade_and_repeats_no_request(desk, mock):
    held = Held()
    mock.script = [verdict(False), held]
    with desk.start(*arguments(desk, "--run")) as process:
        assert held.reached.wait(60)
        process.kill()
    judge(desk, "--skip-uncertain")
    assert (len(mock.requests), desk.states()) == (2, ["fail", "undecided"])


def test_a_response_edited_meanwhile_keeps_its_edit_and_gets_no_grade(desk, mock):
    def edit_then_answer(handler):
        desk.project.write_text(desk.project.read_text().replace("Go away", "Please go"))
        verdict(True)(handler)

    mock.script = [edit_then_answer]
    judge(desk)
    assert desk.states() == ["pass", "undecided"]
    assert "Please go" in desk.project.read_text()


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ('{"pass": false}', False),
        ('```json\n{"reason": "Fine.", "pass": true}\n```\n', True),
        ('{"pass": "true"}', None),
        ('{"pass": 1}', None),
        ('{"pass": false, "pass": true}', None),
        ('The response says {"pass": true}', None),
        ('{"reason": "cut o', None),
        ("```", None),
    ],
)
def test_only_a_plain_verdict_is_read(reply, passed):
    assert (
        read_verdict(Row(id="1", case="c", variant="A", input_hash="", prompt="", output=reply))[0] is passed
    )
