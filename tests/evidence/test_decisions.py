import pytest

from sitegen.checks.grades import judge_basis
from sitegen.model import Judge
from tests.decided import decided
from tests.helpers import case, project
from tests.reports import Page, built, evidence_of


def start():
    return decided(project(case("one", ["bad", "good"], "good"), case("two", "good", "bad")))


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: data["cases"][0]["recordings"].pop(0),
        lambda data: data["cases"].reverse(),
        lambda data: data.update(notes="New notes"),
        lambda data: data["decisions"].append({"choice": "hold"}),
    ],
)
def test_a_decision_still_matches_after_an_edit_outside_its_evidence(edit):
    data = start()
    edit(data)
    assert evidence_of(data).decisions[0].matches


@pytest.mark.parametrize(
    ("edit", "parts", "cases"),
    [
        (lambda data: data.update(name="New"), ["name"], {}),
        (lambda data: data.update(criteria=["x"]), ["criteria"], {}),
        (lambda data: data.update(judge={"model": "m"}), ["judge"], {}),
        (lambda data: data["checks"][0].update(value="d"), ["checks"], {"two": ("result changed",)}),
        (lambda data: data["cases"].pop(), [], {"two": ("removed",)}),
        (lambda data: data["cases"][1].update(input="New"), [], {"two": ("input edited", "result changed")}),
        (
            lambda data: data["cases"][1]["recordings"][0].update(output="good!"),
            [],
            {"two": ("recording changed",)},
        ),
        (
            lambda data: data["cases"][1]["recordings"][0].update(reviews=[{}]),
            [],
            {"two": ("review changed",)},
        ),
    ],
)
def test_a_historical_decision_says_what_changed_and_how_things_stood(edit, parts, cases):
    data = start()
    edit(data)
    [decision] = evidence_of(data).decisions
    assert not decision.matches
    assert decision.past.parts_changed == parts
    assert {each.case.name: each.edits for each in decision.past.different} == cases
    assert [counts["pass"] for counts in decision.past.states] == [2, 1]


def test_the_page_of_a_historical_decision_has_the_response_as_it_stood(tmp_path):
    data = start()
    data["cases"][1]["recordings"][1]["output"] = "good now"
    data["decisions"][0]["snapshot"]["cases"][1]["recordings"][1]["output"] = "poor then"
    site = built(tmp_path, data)
    assert "historical" in Page.at(site / "index.html").text
    assert "poor then" in Page.at(site / "decision-1.html").text


def test_the_pages_show_flips_between_judges_and_each_audit_that_disagreed(tmp_path):
    def grade(model, passed, **more):
        return {
            "name": "Kind",
            "passed": passed,
            "model": model,
            "basis": judge_basis(Judge(model), "Kind"),
        } | more

    flipped = {
        "output": "x",
        "grades": [grade("old", False), grade("new", True, audit="disagree", reason="Warm")],
    }
    steady = {
        "output": "x",
        "grades": [grade("old", True, audit="disagree"), grade("new", True, audit="agree")],
    }
    checks = [{"type": "judge", "value": "Kind"}]
    data = project(case("flipped", flipped), case("steady", steady), checks=checks, judge={"model": "new"})
    site = built(tmp_path, data)
    overview, grades = Page.at(site / "index.html").text, Page.at(site / "grades.html").text
    assert "agreed with 1 of 2 grades" in overview and "1 verdict flipped" in overview
    assert "Warm" in grades.split("The audit disagreed")[1].split("The audit agreed")[0]
    assert "steady" not in grades.split("Flipped between judges")[1]
    assert "not computed here" in Page.at(site / "cases" / "steady.html").text
