import pytest

from sitegen.checks.grades import judge_basis
from sitegen.edit.audits import auditable, sample
from sitegen.model import Judge
from tests.edit_helpers import evidence, refused, run, terminal
from tests.helpers import case, loaded, project, write

RUBRIC = "Is calm"
GRADE = {
    "name": RUBRIC,
    "passed": True,
    "reason": "No shouting",
    "model": "j",
    "basis": judge_basis(Judge("j"), RUBRIC),
}


def judged(count, *more, grade=GRADE):
    cases = [case(f"case-{at}", {"output": f"reply {at}", "grades": [grade]}) for at in range(count)]
    return project(*cases, *more, checks=[{"type": "judge", "value": RUBRIC}], judge={"model": "j"})


def sampled_ids(data):
    return [each.id for each in sample(auditable(loaded(data)))]


@pytest.mark.parametrize(("grades", "size"), [(1, 1), (10, 1), (11, 2), (30, 3)])
def test_the_sample_is_a_tenth_rounded_up(grades, size):
    assert len(sampled_ids(judged(grades))) == size


def test_the_sample_ignores_order_verdicts_and_audits():
    data = judged(40, grade=GRADE | {"passed": False, "audit": "agree"})
    assert sampled_ids(data | {"cases": data["cases"][::-1]}) == sampled_ids(judged(40))


def test_only_grades_that_decide_a_check_are_sampled(tmp_path):
    uncounted = (
        case("old judge", {"output": "x", "grades": [GRADE | {"model": "older"}]}),
        case("unreadable", {"output": "x", "grades": [GRADE | {"passed": None}]}),
        case("stale", {"prompt": "old", "output": "x", "grades": [GRADE]}),
    )
    assert "sitegen judge" in refused("review", write(tmp_path / "p.json", judged(0, *uncounted)), "--audit")


def test_an_audit_in_the_terminal_is_saved_and_resumed(tmp_path):
    path = write(tmp_path / "p.json", judged(21))
    with terminal("review", path, "--audit") as child:
        child.answer("quit: ", "n")
        child.answer("quit: ", "\x03")
        child.end(130)
    assert all(
        text in child.screen for text in ("3 of 21 grades", "│ Is calm", "Graded PASS", "│ No shouting")
    )
    with terminal("review", path, "--audit") as child:
        child.answer("1 of 2", "yy")
        child.end()
    assert "2 agreed, 1 disagreed, 0 left" in child.screen
    judges = evidence(path).judges
    assert (len(judges.agreed), len(judges.disagreed)) == (2, 1)


def test_a_script_audits_by_id(tmp_path):
    path = write(tmp_path / "p.json", judged(11))
    first, second = (
        line.split()[0] for line in run("review", path, "--audit", "--dry-run").output.splitlines()[1:3]
    )
    assert first in refused("review", path, "--audit", "--agree", second, "--disagree", "nonsense")
    assert "without --audit" in refused("review", path, "--agree", first)
    run("review", path, "--audit", "--agree", first, "--disagree", second)
    found = evidence(path)
    assert (len(found.judges.agreed), len(found.judges.disagreed)) == (1, 1)
    assert all(each.cells[0].state == "pass" for each in found.cases)
