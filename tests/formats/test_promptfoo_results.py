import json
from collections import Counter

import pytest

from sitegen.errors import InputError
from sitegen.evidence.baseline import Baseline
from sitegen.evidence.evaluate import evaluate
from sitegen.formats import results
from sitegen.formats.jsonfile import dump_json
from sitegen.model import digest, input_hash
from tests.helpers import corpus, write
from tests.outside import CONTAINS, export, json_lines, part, row, source, states

OTHER = {"type": "contains", "value": "other"}
GOOD, BAD = part(CONTAINS, True), part(CONTAINS, False)
RATING = {"pass": True, "score": 1, "reason": "Manual result", "assertion": {"type": "human"}}


@pytest.fixture
def read(tmp_path):
    return lambda data: source(write(tmp_path / "results.json", data))


@pytest.mark.parametrize(
    ("name", "variants", "expected"),
    [
        ("tickets-repeats-rated.json", 2, {"pass": 50, "fail": 21, "error": 1}),
        ("tickets-repeats.jsonl", 2, {"pass": 50, "fail": 21, "error": 1}),
        ("v2-bare-two-providers.json", 6, {"fail": 6, "unchecked": 6}),
        ("v2-chat-no-assertions.json", 2, {"unchecked": 8}),
        ("v3-chat-rubric.json", 1, {"pass": 6}),
        ("v3-javascript.json", 1, {"pass": 3, "fail": 4}),
        ("v3-all-errors.json", 3, {"error": 15}),
    ],
)
def test_real_exports_by_either_decoder(name, variants, expected, monkeypatch):
    project = source(corpus("promptfoo", name))
    assert len(project.variants) == variants
    assert Counter(state for each in states(project).values() for state in each) == expected
    monkeypatch.setattr(results, "SKIM_ABOVE_BYTES", 0)
    monkeypatch.setattr(results, "parse_json", None)
    assert source(corpus("promptfoo", name)) == project


def test_real_repeats_and_rating():
    project = source(corpus("promptfoo", "tickets-repeats-rated.json"))
    columns = list(zip(*(case.cells for case in evaluate(project).cases), strict=True))
    assert [sum(cell.state == "pass" for cell in cells) for cells in columns] == [7, 10]
    assert [sum(cell.mixed for cell in cells) for cells in columns] == [1, 1]
    assert [each.count("pass") for each in states(project).values()] == [22, 28]
    reviews = [review for case in project.cases for each in case.recordings for review in each.reviews]
    assert [review.decision for review in reviews] == ["accept"]
    assert source(corpus("promptfoo", "tickets-repeats.jsonl")).variants == project.variants


def test_each_kind_of_row(read):
    failed = {"success": False, "failureReason": 2, "error": "HTTP 500", "gradingResult": None}
    old_failed = {"success": False, "failureReason": None, "error": "HTTP 500", "gradingResult": None}
    project = read(
        export(
            row("a", GOOD),
            row("b", BAD, error="Missed good"),
            row("c"),
            row("d", GOOD, **failed, response=None),
            row("e", GOOD, **old_failed, response={"error": "HTTP 500"}),
            row("f", BAD, error="Missed good", failureReason=None),
            description="Ferry desk",
        )
    )
    assert project.name == "Ferry desk"
    assert states(project) == {"A": ["pass", "fail", "unchecked", "error", "error", "fail"]}
    case = project.cases[1]
    [grade] = case.recordings[0].grades
    assert (grade.name, grade.reason, grade.response) == ("contains “good”", "Missed good", digest("good"))
    assert case.recordings[0].input_hash == input_hash(case)


def test_every_layout_gives_the_same_cases(read, tmp_path):
    data = export(row("a", GOOD), row("b", BAD, at=1))
    rows = data["results"]["results"]
    (tmp_path / "rows.jsonl").write_text(json_lines(reversed(rows)))
    projects = [read(data), read(data["results"]), read(rows), source(tmp_path / "rows.jsonl")]
    for project in projects:
        assert [case.input for case in project.cases] == ["a", "b"]
        assert states(project) == {"A": ["pass", "fail"]}
        assert project.variants[0].prompt in ("Ask: {{question}}", "Ask: {{input}}")


def test_version_2_rows_find_their_tests(read):
    def old(text, provider, *parts, **more):
        new = row(text, *parts)
        kept = {key: new[key] for key in ("vars", "response", "success", "gradingResult")}
        return (
            kept | {"provider": {"id": provider}, "prompt": {"raw": text, "display": "{{question}}"}} | more
        )

    rows = [old("a", "y", success=False, error="Down", response=None, gradingResult=None), old("a", "x", BAD)]
    head = {"prompts": [{"raw": "{{question}}", "display": "{{question}}", "provider": id} for id in "xy"]}
    test = {"description": "first", "vars": {"question": "a"}, "assert": [CONTAINS]}
    for body, name in (([{"test": test}], "first"), ([], "case-")):
        project = read({"version": 2, "results": rows, "table": {"head": head, "body": body}})
        assert states(project) == {"x": ["fail"], "y": ["error"]}
        assert [case.name[:5] for case in project.cases] == [name]


def test_a_threshold_decides_and_its_parts_are_shown(read):
    project = read(export(row("a", GOOD, part(OTHER, False), success=True, test={"threshold": 0.5})))
    [case] = evaluate(project).cases
    assert [check.value[:29] for check in case.checks] == ["Overall score of at least 0.5"]
    assert case.cells[0].state == "pass"
    assert [grade.passed for grade in project.cases[0].recordings[0].grades] == [True, True, False]


@pytest.mark.parametrize(("passed", "success"), [(False, True), (True, False)])
def test_a_result_equals_its_row_whatever_decided_it(read, passed, success):
    project = read(export(row("a", part(CONTAINS, passed), success=success), row("a", GOOD, at=1)))
    assert states(project) == {"A": ["pass" if success else "fail", "pass"]}


def test_members_of_a_set_and_weightless_assertions_do_not_decide(read):
    members = [GOOD, part(OTHER, False)]
    whole = {"pass": True, "score": 0.5, "reason": "Enough", "componentResults": members}
    weightless = OTHER | {"weight": 0}
    declared = [{"type": "assert-set", "threshold": 0.5, "assert": [CONTAINS, OTHER]}, weightless]
    data = row("a", whole, *members, part(weightless, False), success=True, test={"assert": declared})
    project = read(export(data))
    assert states(project) == {"A": ["pass"]}
    assert [check.value[:10] for check in project.cases[0].checks] == ["assert-set"]
    assert len(project.cases[0].recordings[0].grades) == 4


@pytest.mark.parametrize("test", [{}, {"threshold": 0.5}])
def test_a_rating_is_a_review_and_changes_no_check(read, test):
    data = row("a", BAD, RATING, success=True, test={"assert": [CONTAINS]} | test)
    data["gradingResult"]["comment"] = "Close enough"
    project = read(export(data))
    [cell] = evaluate(project).cases[0].cells
    assert (cell.state, cell.review) == ("fail", "accepted")
    assert project.cases[0].recordings[0].reviews[0].note == "Close enough"


def test_results_find_their_assertions_when_reordered_or_rewritten(read):
    rubric = {"type": "llm-rubric", "value": "Answers {{question}}"}
    parts = [part(rubric | {"value": "Answers a"}, False), part(OTHER, True), GOOD]
    [case] = read(export(row("a", *parts, test={"assert": [CONTAINS, OTHER, rubric]}))).cases
    assert [(grade.name, grade.passed) for grade in case.recordings[0].grades] == [
        (check.value, check is not case.checks[-1]) for check in reversed(case.checks)
    ]


def test_a_rated_row_without_assertions_stays_unchecked(read):
    assert states(read(export(row("a", RATING, test={"assert": []})))) == {"A": ["unchecked"]}


def test_grade_names_are_unique_and_follow_the_assertion(read):
    def names(*assertions):
        return [c.value for c in read(export(row("a", *(part(a, True) for a in assertions)))).cases[0].checks]

    code = {"type": "javascript", "value": "const a = 1;\nreturn a"}
    all_names = names(
        CONTAINS, CONTAINS, code, code | {"value": "const a = 2;\nreturn a"}, CONTAINS | {"transform": "x"}
    )
    assert len(set(all_names)) == 5
    assert names(code) == [all_names[2]]


@pytest.mark.parametrize("label", ["{raw}", "prompts/ask.txt: {raw}", "", "Short"])
def test_two_runs_pair_after_the_prompt_is_edited_and_the_tests_reordered(read, label):
    def run(raw, *tests):
        rows = [row(text, result, at=at, column=c) for at, (text, result) in enumerate(tests) for c in (0, 1)]
        return read(export(*rows, prompts=[(label.format(raw=raw), raw), ("Other", "Or {{question}}")]))

    old = run("Ask {{question}}", ("a", GOOD), ("b", BAD))
    new = run("Kindly ask {{question}}", ("c", GOOD), ("b", GOOD), ("a", BAD))
    assert [each.id for each in old.variants] == [each.id for each in new.variants]
    comparison = evaluate(new, baseline=Baseline("old", old)).baseline.comparisons[0].whole
    assert (comparison.helped, comparison.hurt) == ([1], [2])


def test_tests_that_share_a_description_or_an_input_stay_apart(read):
    rows = [row("a", GOOD), row("a", part(OTHER, False))]
    rows += [row(text, GOOD, test={"description": "same"}) for text in "bc"]
    names = [case.name for case in read(export(*rows)).cases]
    assert len(set(names)) == 4
    assert [case.name for case in read(export(*reversed(rows))).cases] == names[::-1]


def test_chats_objects_usage_and_tags(read):
    chat = [{"role": role, "content": role[0]} for role in ("system", "user", "assistant", "user")]
    response = {"output": {"n": 0}, "cached": True, "tokenUsage": {"prompt": 0, "completion": 0, "cached": 9}}
    metadata = {"topic": "fares", "tags": ["x"], "urgent": False, "weight": 0.25, "apiKey": "k"}
    data = row("a", GOOD, response=response, cost=0, latencyMs=0, test={"metadata": metadata})
    data["prompt"]["raw"] = json.dumps(chat)
    [case] = read(export(data)).cases
    [recording] = case.recordings
    assert (recording.system, recording.prompt) == ("s", "[user]\nu\n\n[assistant]\na\n\n[user]\nu")
    assert recording.output == '{"n": 0}'
    usage = recording.usage
    assert (usage.cost, usage.input_tokens, usage.latency_ms, usage.cached) == (None, None, 0, True)
    assert case.tags == ("topic: fares", "x", "urgent: false")


def test_paths_tracebacks_and_configuration_stay_out(read):
    script = {"type": "python", "value": "file:///home/canary/check.py", "config": {"key": "canary"}}
    trace = 'Traceback (most recent call last):\n  File "/srv/canary/a.py", line 1\n    canary()\nKeyError: 1'
    stack = "Error: died in C:\\Users\\Ann canary\\p.js\n    at canary (/opt/p.js:1:9)"
    provider = {"id": "https://ann:canary@example.test/canary?key=canary", "config": {"key": "canary"}}
    rows = [
        row({"doc": "file:///Users/canary/doc.txt"}, part(script, False, reason=trace), provider=provider),
        row("b", success=False, failureReason=2, error=stack, test={"metadata": {"file": "/home/canary/t"}}),
    ]
    rows[0]["prompt"]["raw"] = "Hi"
    project = read(export(*rows, prompts=[("/home/canary/p.txt: Hi", "Hi")], env={"KEY": "canary"}))
    assert b"canary" not in dump_json(project)
    assert project.cases[0].recordings[0].grades[0].reason == "KeyError: 1"
    assert project.cases[1].recordings[0].error == "Error: died in p.js"


def test_a_reason_that_only_looks_like_a_stack_stays_whole(read):
    reason = "It needs:\n  at least 3\nsee /api/v1/orders and https://example.test/home/a.py"
    project = read(export(row("a", part(CONTAINS, False, reason=reason))))
    assert project.cases[0].recordings[0].grades[0].reason == reason


def test_a_path_that_the_response_shows_stays_in_its_reason(read):
    project = read(
        export(row("a", part(CONTAINS, False, reason="Found /usr/bin/env"), output="/usr/bin/env"))
    )
    assert project.cases[0].recordings[0].grades[0].reason == "Found /usr/bin/env"


@pytest.mark.parametrize("output", ["a\r\nb", "a\nb\ud83d"])
def test_a_large_export_reads_odd_text_as_a_small_one_does(read, monkeypatch, output):
    data = export(row("a", GOOD, output=output))
    small = read(data)
    monkeypatch.setattr(results, "SKIM_ABOVE_BYTES", 0)
    assert read(data) == small
    assert small.cases[0].recordings[0].output.startswith("a\nb")


def test_broken_exports_name_the_place(read):
    with pytest.raises(InputError, match=r"line \d+, at results.results\[1\].success: found \"yes\""):
        read(export(row("a"), row("b", success="yes")))
    with pytest.raises(InputError, match="holds no results"):
        read(export())
    with pytest.raises(InputError, match=r'results.json, case "long", in its output: .* 2,000,000'):
        read(export(row("a", output="x" * 2_000_001, test={"description": "long"})))
