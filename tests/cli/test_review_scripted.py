import pytest

from sitegen.model import digest
from tests.edit_helpers import CRITERIA, evidence, read, refused, run, saved_reviews
from tests.helpers import GOOD, case, project, write

SHORT = {"type": "max-words", "value": 9}
ONE_A = ("--case", "one", "--variant", "A")


@pytest.fixture
def path(tmp_path):
    cases = (
        case("one", "good", "good", checks=[SHORT], tags=["easy"]),
        case("hurt", "good", "bad", tags=["hard"]),
        case("helped", "bad", "good", tags=["hard"]),
        case("broken", {"error": "500"}, {"prompt": "old", "output": "good"}),
        case("unrun"),
    )
    return write(tmp_path / "p.json", project(*cases, criteria=CRITERIA))


def status(path):
    return evidence(path).cases[0].cells[0].review


def test_a_review_copies_what_it_was_made_under(path):
    marks = "--pass", 1, "--fail", 2, "--criterion-note", 2, "No such ferry", "--note", "Close", "--revise"
    run("review", path, *ONE_A, *marks, "--reviewer", "a script")
    [review] = saved_reviews(path)
    assert review.pop("started_at")
    assert review == {
        "criteria": CRITERIA,
        "checks": [GOOD, SHORT],
        "assessments": [{"result": "pass"}, {"result": "fail", "note": "No such ferry"}],
        "decision": "revise",
        "note": "Close",
        "reviewer": "a script",
        "response": digest("good"),
    }


def test_accepting_needs_every_criterion_and_is_never_automatic(path):
    assert "2 is open" in refused("review", path, *ONE_A, "--pass", 1, "--accept")
    assert "2 is failed" in refused("review", path, *ONE_A, "--pass", 1, "--fail", 2, "--accept")
    run("review", path, *ONE_A, "--pass", 1, "--pass", 2)
    assert status(path) == "review unfinished"
    run("review", path, *ONE_A, "--accept")
    assert status(path) == "accepted" and len(saved_reviews(path)) == 1


def test_only_a_changed_assessment_clears_the_decision(path):
    run("review", path, *ONE_A, "--pass", 1, "--pass", 2, "--accept")
    run("review", path, *ONE_A, "--pass", 1, "--note", "Still fine")
    assert status(path) == "accepted"
    assert "clears the decision" in run("review", path, *ONE_A, "--fail", 1).output
    assert "decision" not in saved_reviews(path)[0]


def test_revise_with_an_open_criterion_is_unfinished(path):
    assert "unfinished" in run("review", path, *ONE_A, "--fail", 1, "--revise").output
    assert status(path) == "review unfinished"


@pytest.mark.parametrize("change", [{"criteria": CRITERIA[::-1]}, {"checks": []}])
def test_changed_criteria_or_checks_start_a_new_review(path, change):
    run("review", path, *ONE_A, "--pass", 1, "--pass", 2, "--accept")
    [old] = saved_reviews(path)
    run("review", write(path, read(path) | change), *ONE_A, "--pass", 1)
    kept, new = saved_reviews(path)
    assert kept == old and new["assessments"] == [{"result": "pass"}, {}]


def test_another_reviewer_does_not_overwrite_the_first(path):
    run("review", path, *ONE_A, "--pass", 1, "--reviewer", "first")
    run("review", path, *ONE_A, "--fail", 1, "--reviewer", "second")
    assert [each["reviewer"] for each in saved_reviews(path)] == ["first", "second"]


def test_a_review_written_by_hand_is_resumed(tmp_path):
    review = {"criteria": CRITERIA, "checks": [GOOD], "note": "begun"}
    path = write(
        tmp_path / "p.json", project(case("one", {"output": "good", "reviews": [review]}), criteria=CRITERIA)
    )
    run("review", path, *ONE_A, "--pass", 2)
    assert saved_reviews(path) == [
        review | {"assessments": [{}, {"result": "pass"}], "response": digest("good")}
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*ONE_A, "--pass", 3), "1 “Is polite”; 2 “Is true”"),
        ((*ONE_A, "--fail", 0), "no criterion 0"),
        ((*ONE_A, "--pass", 1, "--fail", 1), "both --pass and --fail"),
        ((*ONE_A, "--accept", "--revise"), "contradict"),
        ((*ONE_A, "--accept", "--blind"), "--blind does not apply"),
        (("--case", "one", "--accept"), "both --case and --variant"),
        (("--case", "one", "--variant", "C", "--revise"), '"A", "B"'),
        (("--case", "broken", "--variant", "A", "--revise"), "failed call"),
        (("--case", "broken", "--variant", "B", "--revise"), "is stale"),
        (("--case", "unrun", "--variant", "B"), "no response"),
        (("--tag", "esay"), 'Did you mean "easy"'),
        ((), "needs a Unix terminal"),
    ],
)
def test_bad_input_is_explained(path, arguments, message):
    assert message in refused("review", path, *arguments)


@pytest.mark.parametrize(
    ("options", "waiting"),
    [
        ([], ["one B", "hurt A", "hurt B", "helped A", "helped B"]),
        (["--all", "--tag", "easy"], ["one A", "one B"]),
        (["--failing"], ["hurt B", "helped A"]),
        (["--hurt"], ["hurt A", "hurt B"]),
        (["--hurt", "--reference", "B", "--variant", "A"], ["helped A"]),
        (["--tag", "hard", "--variant", "B"], ["hurt B", "helped B"]),
        (["--hurt", "--blind"], ["hurt hidden", "hurt hidden"]),
    ],
)
def test_filters_pick_the_responses(path, options, waiting):
    run("review", path, *ONE_A, "--pass", 1, "--pass", 2, "--accept")
    lines = run("review", path, *options, "--dry-run").output.splitlines()[1:-1]
    assert [" ".join(line.split('"')[1::2]) for line in lines] == waiting
