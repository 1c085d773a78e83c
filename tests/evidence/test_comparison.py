import json
import subprocess
import sys

import pytest
from hypothesis import given

import sitegen
from sitegen.evidence.usage import Price
from tests.helpers import GOOD, case, corpus, project
from tests.reports import evidence_of, names
from tests.strategies import projects

SHORT = {"type": "max-words", "value": 1}


def test_helped_and_hurt_are_cases_and_fixes_and_regressions_are_checks():
    cases = [
        case("helped", "bad bad", "good"),
        case("hurt", "good", "bad"),
        case("worse-still", "bad", "bad bad"),
        case("error", "good", {"error": "x"}),
        case("by-chance", "good", ["good", "bad"]),
    ]
    evidence = evidence_of(project(*cases, checks=[GOOD, SHORT]))
    [comparison] = evidence.comparisons
    whole = comparison.whole
    assert (names(evidence, whole.helped), names(evidence, whole.hurt)) == (["helped"], ["hurt", "by-chance"])
    assert (whole.fixes, whole.regressions) == (2, 3)
    assert names(evidence, whole.not_comparable) == names(evidence, comparison.lost) == ["error"]
    assert names(evidence, comparison.mixed) == ["by-chance"]
    assert comparison.causes == [(0, [1, 4])]


def test_another_reference_turns_the_comparison_around():
    [comparison] = evidence_of(project(case("c", "bad", "good")), reference="B").comparisons
    assert (comparison.before.variant.id, comparison.whole.hurt) == ("B", [0])


def test_checks_that_one_case_each_has_are_counted_together():
    cases = [case(word, "good", checks=[{"type": "contains", "value": word}]) for word in ("x", "y", "oo")]
    tallies = evidence_of(project(*cases)).checks
    assert [(each.family, each.cases, each.failed[0]) for each in tallies] == [
        (False, 3, []),
        (True, 3, [0, 1]),
    ]


def test_usage_counts_only_what_was_reported():
    usages = [
        {"latency_ms": 100, "input_tokens": 1_000, "output_tokens": 500},
        {"latency_ms": 300, "input_tokens": 1_000, "cost": 0.25},
        {"latency_ms": 2, "input_tokens": 1_000, "cached": True},
        {"latency_ms": 200},
    ]
    cases = [
        case(f"c{n}", {"output": "good", "model": "m", "usage": each}, "good")
        for n, each in enumerate(usages)
    ]
    cases.append(case("stale", {"output": "good", "prompt": "Old", "usage": {"cost": 9}}))
    first, second = evidence_of(project(*cases), prices={"m": Price(2, 4)}).variants
    assert (first.usage.cost.total, first.usage.cost.reported) == (0.254, 2)
    assert (first.usage.input_tokens.total, first.usage.input_tokens.reported) == (3_000, 3)
    assert (first.usage.latency.p50, first.usage.latency.p95, first.usage.latency.reported) == (200, 300, 3)
    assert (second.usage.cost, second.usage.latency) == (None, None)


@given(projects(), projects())
def test_states_sum_to_the_cases_and_changes_explain_the_passes(data, old):
    evidence = evidence_of(data, old)
    everyone = list(range(len(data["cases"])))
    for tally in evidence.variants:
        assert sorted(at for each in tally.states.values() for at in each) == everyone
    for comparison in evidence.all_comparisons:
        earlier = evidence.baseline.partners if comparison.with_baseline else evidence.cases
        sides = [
            (before.cells[comparison.before.column].state, after.cells[comparison.after.column].state)
            for before, after in zip(earlier, evidence.cases, strict=True)
            if before
        ]
        comparable = [each for each in sides if set(each) <= {"pass", "fail"}]
        passes = [sum(each[side] == "pass" for each in comparable) for side in (0, 1)]
        assert len(comparable) == comparison.whole.comparable
        assert passes[1] == passes[0] + len(comparison.whole.helped) - len(comparison.whole.hurt)


def test_the_alpaca_eval_project_gives_the_independent_counts(tmp_path):
    maker = corpus().parent / "tools" / "make_project.py"
    subprocess.run([sys.executable, maker, "alpaca", tmp_path / "alpaca.json"], check=True)
    assert len(json.loads((tmp_path / "alpaca.json").read_bytes())["cases"]) == 805
    summary = sitegen.summarize(tmp_path / "alpaca.json")
    assert [each.passed for each in summary.variants] == [616, 726, 509]
    found = [(len(each.helped), len(each.hurt), each.fixes, each.regressions) for each in summary.comparisons]
    assert found == [(134, 24, 138, 27), (36, 143, 38, 144)]
    assert [each.p for each in summary.comparisons] == pytest.approx([9.96e-20, 2.70e-16], rel=1e-3, abs=0)
