import pytest

from tests.decided import decided
from tests.helpers import GOOD, case, project, sitegen, write

ACCEPTED = {"output": "good", "reviews": [{"checks": [GOOD], "decision": "accept"}]}
GOOD_B = project(case("c", "bad", "good"))
HALF = project(case("c", "good", "good"), case("d", "good"))


@pytest.mark.parametrize(
    ("data", "flags", "status", "words"),
    [
        (GOOD_B, "", 0, "Every gate holds."),
        (GOOD_B, "--variant A", 1, "c: fail (Does not contain “good”)"),
        (GOOD_B, "--reference B", 1, "FAIL  A"),
        (project(case("c", "good", ["bad", "good"])), "", 1, "1 case mixed"),
        (project(), "", 1, "nothing to judge"),
        (project(case("c")), "--min-pass 0", 1, "nothing to judge"),
        (project(case("c", b="good")), "--max-hurt 5", 1, "nothing to judge"),
        (HALF, "--min-pass 0.5", 0, "1 of 2 cases pass"),
        (HALF, "--min-pass 0.51", 1, "d: missing"),
        (HALF, "--max-hurt 0", 1, "1 of them by lost coverage"),
        (HALF, "--max-hurt 1", 0, "1 case hurt against A"),
        (project(case("c", b=[{"error": "x"}, "good"])), "--min-repeat-pass 0.5", 0, "ok"),
        (project(case("c", b=[{"error": "x"}, "good"])), "--min-repeat-pass 0.6", 1, "1 of 2 repeats pass"),
        (project(case("c", b=ACCEPTED)), "--require-review", 0, "1 of 1 case accepted"),
        (GOOD_B, "--require-review", 1, "c: no review"),
        (GOOD_B, "--require-decision", 1, "no decision"),
        (decided(GOOD_B), "--require-decision", 0, "chose B"),
        (decided(decided(GOOD_B), "hold"), "--require-decision", 1, "chose hold, not B"),
        (decided(GOOD_B) | {"checks": []}, "--require-decision", 1, "has changed since"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_each_rule_holds_or_says_why_not(tmp_path, data, flags, status, words):
    assert words in sitegen("check", write(tmp_path / "p.json", data), *flags.split(), status=status).stdout


def graded(name):
    output = {"output": "good", "grades": [{"name": name, "passed": True}]}
    return case("graded", output, checks=[{"type": "graded", "value": name}])


def test_lost_coverage_against_a_baseline_counts_as_hurt(tmp_path):
    kept = case("kept", "good")
    old = project(kept, case("removed", "good"), case("edited", "good"), case("failed", "bad"), graded("old"))
    new = project(kept, case("edited", "good", input="New"), graded("new"))
    arguments = ["check", write(tmp_path / "p.json", new), "--baseline", write(tmp_path / "old.json", old)]
    printed = sitegen(*arguments, "--variant=A", "--max-hurt=2", status=1).stdout
    assert "3 cases hurt" in printed and "graded: its old result can no longer be decided" in printed
    assert "1 case hurt" in sitegen(*arguments, "--variant=A", "--max-hurt=1", "--allow-removed").stdout


def test_gates_come_from_the_settings_and_a_flag_overrides_its_own(tmp_path):
    path = write(tmp_path / "p.json", HALF)
    (tmp_path / "site.yaml").write_text("gates:\n  min-pass: 0.5\n  max-hurt: 1\n  require-review: no\n")
    assert "min-pass 0.5" in sitegen("check", path).stdout
    assert "1 of 2 gates failed" in sitegen("check", path, "--max-hurt", 0, status=1).stdout


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--variant C", '"A", "B"'),
        ("--reference C", '"A", "B"'),
        ("--min-pass 90", "0<=x<=1"),
        ("--min-pass nan", "nan"),
    ],
)
def test_a_bad_flag_names_the_choices(tmp_path, flags, words):
    assert words in sitegen("check", write(tmp_path / "p.json", HALF), *flags.split(), status=2).stderr


def with_baseline(tmp_path, new, old, *flags, status):
    paths = write(tmp_path / "p.json", new), "--baseline", write(tmp_path / "old.json", old)
    return sitegen("check", *paths, *flags, status=status).stdout


def test_a_removed_case_counts_if_it_passes_todays_checks(tmp_path):
    old = project(case("kept", "good"), case("gone", "good"), checks=[])
    printed = with_baseline(
        tmp_path, project(case("kept", "good")), old, "--variant=A", "--max-hurt=0", status=1
    )
    assert "gone: passed, now removed" in printed


def test_removed_checks_and_an_identical_baseline_are_pointed_out(tmp_path):
    old = project(case("c", "good", "good", checks=[{"type": "max-words", "value": 1}]))
    printed = with_baseline(
        tmp_path, project(case("c", "good", "good enough")), old, "--max-hurt=0", status=0
    )
    assert "Checks removed or edited since the baseline: At most 1 word (1 case)." in printed
    assert "same as this project" not in printed
    assert "same as this project" in with_baseline(tmp_path, old, old, status=0)


def test_choosing_the_reference_turns_the_change_down_also_with_a_baseline(tmp_path):
    data = decided(project(case("c", "good", "bad")), "A")
    assert "chose A, not B" in with_baseline(tmp_path, data, data, "--require-decision", status=1)
    assert "chose A" in with_baseline(tmp_path, data, data, "--require-decision", "--variant=A", status=0)


def test_a_runaway_pattern_gives_the_same_counts_on_any_number_of_cores(tmp_path):
    cases = [case(f"c{number}", b="a" * 60 + "!" if number < 3 else "aaa") for number in range(1_000)]
    path = write(tmp_path / "p.json", project(*cases, checks=[{"type": "regex", "value": "^(a|aa|a?)+$"}]))
    assert "(1,000 undecided)" in sitegen("check", path, status=1).stdout
