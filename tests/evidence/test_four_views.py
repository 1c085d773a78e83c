"""The four views count different recordings. Each test has a case that tells its view from the others."""

import pytest

from sitegen.errors import InputError
from sitegen.model import digest
from tests.helpers import GOOD, case, project
from tests.reports import evidence_of, names

STALE = {"output": "good", "prompt": "An older prompt"}


def reviewed(output, *results, decision=None, **more):
    review = {"criteria": ["one", "two"], "checks": [GOOD], "assessments": [{"result": r} for r in results]}
    return {"output": output, "reviews": [review | {"decision": decision} | more]}


def test_each_state():
    graded = [{"type": "graded", "value": "tone"}]
    cases = [
        case("pass", "good", checks=[GOOD]),
        case("fail", "bad", checks=[*graded, GOOD]),
        case("undecided", "good", checks=[GOOD, *graded]),
        case("unchecked", "good"),
        case("error", {"error": "good", "output": "good"}, checks=[GOOD]),
        case("stale", STALE, checks=[GOOD]),
        case("missing", checks=[GOOD]),
    ]
    evidence = evidence_of(project(*cases, checks=[]))
    assert [each.cells[0].state for each in evidence.cases] == [each["name"] for each in cases]


def test_a_changed_system_text_or_var_makes_a_recording_stale_and_a_changed_check_does_not():
    data = project(case("c", {"output": "good", "system": "For Oslo"}, vars={"city": "Oslo"}))
    data["variants"][0]["system"] = "For {{city}}"
    assert evidence_of(data | {"checks": [{"type": "json"}]}).cases[0].cells[0].state == "fail"
    data["cases"][0]["vars"]["city"] = "Rome"
    assert evidence_of(data).cases[0].cells[0].state == "stale"


def test_the_case_index_never_counts_an_older_recording_in_place_of_a_stale_latest():
    [cell, _] = evidence_of(project(case("c", ["good", STALE]))).cases[0].cells
    assert cell.state == "stale"
    assert [group.passes for group in cell.groups] == [1]


def test_acceptance_is_apart_from_checks_and_needs_a_current_complete_review():
    cases = [
        case("fails-but-accepted", reviewed("bad", "pass", "pass", decision="accept")),
        case("undecided", reviewed("good", "pass", "pass")),
        case("other-checks", reviewed("good", "pass", "pass", decision="accept", checks=[])),
        case("other-order", reviewed("good", "pass", "pass", decision="accept", criteria=["two", "one"])),
        case("other-text", reviewed("good", "pass", "pass", decision="accept", response=digest("x"))),
    ]
    evidence = evidence_of(project(*cases, criteria=["one", "two"]))
    assert names(evidence, evidence.variants[0].reviews["accepted"]) == ["fails-but-accepted"]
    assert evidence.variants[0].passes == 4


def test_criteria_count_the_live_review_even_if_unfinished():
    superseded = reviewed("good", "pass", "pass", decision="accept")
    superseded["reviews"] += reviewed("good", "fail", None)["reviews"]
    cases = [
        case("unfinished", reviewed("good", "pass", None)),
        case("superseded", superseded),
        case("older-recording", [reviewed("good", "pass", "pass"), "good"]),
        case("outdated", reviewed("good", "pass", "pass", checks=[])),
        case("stale", reviewed("good", "pass", "pass") | STALE),
        case("missing"),
    ]
    evidence = evidence_of(project(*cases, criteria=["one", "two"]))
    first, second = (tally.counts[0] for tally in evidence.criteria)
    assert (first.passed, first.failed, first.awaiting, second.awaiting) == ([0], [1], [], [0, 1])
    reasons = [evidence.cases[at].cells[0].review for at in first.excluded]
    assert reasons == ["no review", "outdated review", "stale", "no response"]
    assert not evidence.variants[0].reviews["accepted"]


def test_repeatability_counts_every_current_recording_by_model_and_settings():
    warm = {"model": "m", "settings": {"temperature": 1}}
    recordings = [
        warm | {"output": "bad", "checks": []},
        warm | {"output": "good"},
        warm | {"output": "good", "settings": {"temperature": 1.0}},
        warm | {"error": "HTTP 500"},
        warm | STALE,
        {"output": "bad", "model": "m"},
        "good",
    ]
    evidence = evidence_of(project(case("c", recordings)))
    cell = evidence.cases[0].cells[0]
    found = [(g.setup.model, g.passes, g.fails, g.errors, g.distinct, g.mixed) for g in cell.groups]
    assert found == [("m", 2, 1, 1, 2, True), ("m", 0, 1, 0, 1, False), ("", 1, 0, 0, 1, False)]
    tally = evidence.variants[0]
    assert (cell.state, tally.mixed, tally.shaky, tally.stale_recordings) == ("pass", [0], [0], [(0, 1)])


def test_a_pass_and_a_fail_on_different_models_are_not_mixed_but_the_failure_is_not_hidden():
    tally = evidence_of(project(case("c", [{"output": "bad", "model": "old"}, "good"]))).variants[0]
    assert (tally.mixed, tally.shaky) == ([], [0])


def test_a_blank_model_label_is_an_unknown_one():
    assert evidence_of(project(case("c", [{"output": "bad", "model": " "}, "good"]))).variants[0].mixed == [0]


def test_the_baseline_faces_todays_checks_and_pairs_only_exact_cases():
    old = project(
        case("removed", "good"),
        case("edited", "good", input="Before"),
        case("other-vars", "good", vars={"a": "1"}),
        case("stale-then", STALE),
        case("kept", "fine"),
        checks=[{"type": "contains", "value": "fine"}],
    )
    new = project(
        case("kept", {"output": "good", "model": "newer"}),
        case("stale-then", "good"),
        case("other-vars", "good", vars={"a": "2"}),
        case("edited", "good"),
        case("added", "good"),
    )
    evidence = evidence_of(new, old)
    baseline = evidence.baseline
    comparison = baseline.comparisons[0]
    assert names(evidence, comparison.whole.helped) == names(evidence, comparison.other_setup) == ["kept"]
    assert names(evidence, comparison.whole.not_comparable) == ["stale-then"]
    assert names(evidence, baseline.added) == ["added"]
    assert [each.case.name for each in baseline.changed] == ["edited", "other-vars"]
    assert [each.case.name for each in baseline.removed] == ["removed"]


def test_a_baseline_recording_is_current_under_its_own_prompt():
    old = project(case("c", {"output": "good", "prompt": "Old: Question about c"}))
    old["variants"][0]["prompt"] = "Old: {{input}}"
    assert evidence_of(project(case("c", "bad")), old).baseline.comparisons[0].whole.hurt == [0]


def _with_variants(*ids):
    return project(variants=[{"id": each, "prompt": ""} for each in ids])


@pytest.mark.parametrize(
    ("old", "new", "pairs", "expected"),
    [
        ("AB", "BC", (), ["BB"]),
        ("X", "Y", (), ["XY"]),
        ("AB", "AB", (("A", "B"),), ["AA", "AB"]),
    ],
)
def test_variants_pair_by_id_by_request_or_by_being_alone(old, new, pairs, expected):
    baseline = evidence_of(_with_variants(*new), _with_variants(*old), pairs).baseline
    assert [each.before.variant.id + each.after.variant.id for each in baseline.comparisons] == expected


def test_variants_that_do_not_pair_are_an_error_with_the_choices():
    with pytest.raises(InputError, match=r'\("X", "Y"\).*--pair OLD:NEW'):
        evidence_of(_with_variants("A"), _with_variants("X", "Y"))
