import pytest

from sitegen.checks import RULES, Checker, Result
from sitegen.checks.grades import judge_basis
from sitegen.checks.patterns import PatternRunner
from sitegen.model import Check, Grade, Judge, Recording, digest
from tests.helpers import case, project
from tests.reports import evidence_of


def outcome(output, type, *value, judge=None, grades=(), **more):
    recording = Recording(variant="A", prompt="", output=output, grades=tuple(grades))
    return Checker().run((Check(type, *value, **more),), recording, judge)[0]


@pytest.mark.parametrize(
    ("type", "value", "passing", "failing"),
    [
        ("contains", "Refund", "a REFUND is due", "re fund"),
        ("contains", "a.c", "a.c", "abc"),
        ("not-contains", "sorry", "fine", "So SORRY"),
        ("equals", "yes", " yes\n", "Yes"),
        ("regex", r"ORD-\d+", "see ORD-7", "ord-7"),
        ("not-regex", r"\p{Lu}{3}", "quiet", "so LOUD"),
        ("max-words", 2, "one\n two", "one two three"),
        ("min-words", 2, "one two", "one"),
        ("json-equals", {"a": 1, "b": [None]}, '{"b": [null], "a": 1.0}', '{"a": 1, "b": [null], "c": 2}'),
        ("json-equals", {"a": True}, '{"a": 0, "a": true}', '{"a": 1}'),
        ("json-equals", [1, 2], "[1, 2]", "[2, 1]"),
        ("json-equals", "a", '"a"', '"A"'),
        ("json-equals", None, "null", "0"),
        (
            "json-subset",
            {"a": [{"b": 1}]},
            '{"a": [{"b": 1, "c": 2}], "d": 3}',
            '{"a": [{"b": 1}, {"b": 1}]}',
        ),
        ("json-subset", {"a": None}, '{"a": null}', "{}"),
    ],
)
def test_a_check_tells_pass_from_fail_and_gives_a_reason(type, value, passing, failing):
    good, bad = outcome(passing, type, value), outcome(failing, type, value)
    assert (good.result, bad.result) == (Result.PASS, Result.FAIL)
    assert good.reason and bad.reason and good.reason != bad.reason


def test_ignore_case_overrides_each_default():
    assert outcome("REFUND", "contains", "refund", ignore_case=False).result is Result.FAIL
    assert outcome("YES", "equals", "yes", ignore_case=True).result is Result.PASS


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ('```json\n{"a": 1}\n```', "code fence"),
        ('Here it is: {"a": 1}', "commentary comes before"),
        ('{"a": 1}\nHope that helps', "commentary follows"),
        ('{"a": NaN}', "NaN"),
    ],
)
def test_json_says_why_a_response_does_not_parse(output, cause):
    found = outcome(output, "json")
    assert found.result is Result.FAIL
    assert cause in found.reason


def test_twelve_differences_are_listed_by_path_and_the_rest_counted():
    found = outcome("{}", "json-subset", {f"k{number:02}": 1 for number in range(15)})
    assert found.details[0] == "$.k00: missing, expected 1"
    assert found.details[12:] == ("and 3 more",)


@pytest.mark.parametrize("blank", ["", " \n"])
def test_a_blank_response_fails_every_computed_check(blank):
    for type, value in [("not-contains", "x"), ("not-regex", "x"), ("max-words", 5), ("equals", "")]:
        assert outcome(blank, type, value).result is Result.FAIL


def test_all_checks_run_after_one_fails():
    checks = [{"type": "contains", "value": word} for word in ("no", "yes", "neither")]
    [cell, _] = evidence_of(project(case("c", "yes"), checks=checks)).cases[0].cells
    assert [each.result for each in cell.outcomes] == ["fail", "pass", "fail"]


def test_a_grade_counts_only_for_its_name_and_its_response():
    grade = Grade("tone", passed=True, response=digest("kind"))
    assert outcome("kind", "graded", "tone", grades=[grade]).result is Result.PASS
    assert outcome("edited", "graded", "tone", grades=[grade]).result is Result.UNDECIDED
    assert outcome("kind", "graded", "other", grades=[grade]).result is Result.UNDECIDED


def test_a_judges_grade_is_bound_to_its_model_prompt_and_rubric():
    judge = Judge("m")
    grades = [Grade("Polite", passed=False, model="m", basis=judge_basis(judge, "Polite"))]
    assert outcome("x", "judge", "Polite", judge=judge, grades=grades).result is Result.FAIL
    for other, rubric in [
        (Judge("n"), "Polite"),
        (Judge("m", "{{response}}"), "Polite"),
        (judge, "Kind"),
        (None, "Polite"),
    ]:
        assert outcome("x", "judge", rubric, judge=other, grades=grades).result is Result.UNDECIDED


@pytest.mark.parametrize(
    "check",
    [
        {"type": "regex", "value": "(a|aa)+$"},
        {"type": "not-regex", "value": "(a|aa)+$"},
        {"type": "json-schema", "value": {"pattern": "(a|aa)+$"}},
    ],
)
def test_a_pattern_that_runs_away_on_500_responses_is_undecided(check):
    cases = [case(f"c{number}", f'"{"a" * 80}{number}"') for number in range(500)]
    assert len(evidence_of(project(*cases, checks=[check])).variants[0].states["undecided"]) == 500


def test_a_pattern_is_not_tried_again_after_a_few_time_outs():
    import regex

    runner, pattern = PatternRunner(), regex.compile("(a|aa)+$")
    assert runner.finds(pattern, "a")
    for text in ["a" * 80 + "!"] * 3 + ["a"]:
        with pytest.raises(TimeoutError):
            runner.finds(pattern, text)


def test_each_check_type_names_its_own_family():
    assert len({rule.family for rule in RULES.values()}) == len(RULES)
