import zipfile
from collections import Counter

import pytest

from sitegen.errors import InputError
from sitegen.evidence.baseline import Baseline
from sitegen.evidence.evaluate import evaluate
from sitegen.formats import archives
from sitegen.formats.jsonfile import dump_json
from tests.helpers import corpus, sitegen, write
from tests.outside import import_file, log, sample, source, states, write_eval


@pytest.fixture
def read(tmp_path):
    def read_logs(*logs, **options):
        return source(*(write(tmp_path / f"log{at}.json", each) for at, each in enumerate(logs)), **options)

    return read_logs


def only_states(project):
    [each] = states(project).values()
    return each


@pytest.mark.parametrize(
    ("name", "cases", "expected"),
    [
        ("tickets-A.eval", 12, {"pass": 22, "fail": 14}),
        ("tickets-A-edited.eval", 12, {"pass": 22, "fail": 14}),
        ("tickets-B.eval", 12, {"pass": 28, "fail": 7, "error": 1}),
        ("two-epochs.eval", 2, {"pass": 3, "fail": 1}),
        ("cancelled.json", 3, {"pass": 2, "fail": 1}),
        ("unscored.eval", 10, {"unchecked": 10}),
        ("numeric-scores.json", 5, {"pass": 1, "fail": 4}),
        ("dict-scores.json", 5, {"pass": 1, "fail": 4}),
    ],
)
def test_real_logs(name, cases, expected):
    project = source(corpus("inspect", name))
    assert (len(project.cases), Counter(only_states(project))) == (cases, expected)


def test_real_logs_of_one_task_are_variants():
    project = source(corpus("inspect", "tickets-A-edited.eval"), corpus("inspect", "tickets-B.eval"))
    recordings = [each for case in project.cases for each in case.recordings]
    passes = Counter(
        r.variant for r in recordings for g in r.grades if g.name == "Score “is_json”" and g.passed
    )
    assert passes == {"variant=A": 22, "variant=B": 31}
    assert [review.reviewer for each in recordings for review in each.reviews] == ["reviewer"]


@pytest.mark.parametrize(
    ("value", "state"),
    [
        *((value, "pass") for value in ("C", True, 1, 2.5, "1.0", {"a": "C", "b": True})),
        *((value, "fail") for value in ("I", "P", "N", False, 0, 0.99, {"a": "C", "b": 0}, [1, 0])),
        *((value, "undecided") for value in (float("nan"), "polite", None, {})),
    ],
)
def test_score_values(read, value, state):
    assert only_states(read(log(sample(1, value)))) == [state]


def test_pass_score_moves_numbers_only_and_the_score_is_shown(read):
    project = read(log(sample(1, 0.5), sample(2, 0.4), sample(3, "P")), pass_score=0.5)
    assert only_states(project) == ["pass", "fail", "fail"]
    assert (
        evaluate(project).cases[1].cells[0].outcomes[0].reason
        == "No reason given; the sample's target is “Yes” (score 0.4)"
    )


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, 93], ids=["deflate", "zstandard"])
@pytest.mark.parametrize("header", ["header.json", "_journal/start.json"])
def test_an_archive_equals_its_json_with_epochs_in_order(read, tmp_path, method, header):
    data = log(sample(10), sample(2, "I", epoch=10), sample(2, epoch=2))
    project = source(write_eval(tmp_path / "log.eval", data, header, archives.zipfile, method))
    assert project == read(data)
    assert [case.name for case in project.cases] == ["2", "10"]
    assert only_states(project) == ["pass", "fail", "pass"]


def test_distinct_ids_are_distinct_cases(read):
    assert len({case.name for case in read(log(sample(1), sample("1"), sample(2))).cases}) == 3


def test_one_id_with_two_inputs_is_not_compared(read):
    project = read(log(sample(1, text="x")), log(sample(1, "I", text="y"), model="mock/other"))
    assert len(project.cases) == 2
    assert evaluate(project).comparisons[0].whole.hurt == []


def test_variant_ids_come_from_what_differs_but_never_from_the_prompt(read):
    def run(prompt, value):
        arguments = {"prompt": prompt, "api_key": value, "shots": 3}
        return read(
            *(log(sample(1, value), template=prompt, model=m, task_args=arguments) for m in ("x/a", "x/b:1"))
        )

    old, new = run("Say {prompt}", "C"), run("Do say {prompt}", "I")
    assert [variant.id for variant in new.variants] == ["x/a", "x/b/1"]
    assert [
        each.whole.hurt for each in evaluate(new, baseline=Baseline("old", old)).baseline.comparisons
    ] == [[0], [0]]
    alike = read(log(sample(1)), log(sample(1), template="Do {prompt}"))
    assert [(each.id, each.name) for each in alike.variants] == [
        ("mock/model", "log0"),
        ("mock/model (2)", "log1"),
    ]


def test_a_grade_is_renamed_when_its_scorer_changes(read):
    logs = [
        log(sample(1), scorers=[{"name": "match", "options": {"location": at}}])
        for at in ("end", "any", "end")
    ]
    first, second, third = (read(each).cases[0].checks for each in logs)
    assert first == third != second


def test_an_edit_is_a_review_and_the_original_score_decides(read):
    edit = {"value": "C", "explanation": "UNCHANGED", "provenance": {"author": "qa", "reason": "Fine"}}
    scores = {
        "match": {"value": "C", "history": [{"value": "I", "explanation": "Differs"}, edit]},
        "added": {"value": "C", "history": [edit]},
    }
    project = read(log(sample(1, scores=scores)))
    [case] = evaluate(project).cases
    assert [check.value for check in case.checks] == ["Score “match”"]
    assert (case.cells[0].state, case.cells[0].outcomes[0].reason, case.cells[0].review) == (
        "fail",
        "Differs (score I = incorrect)",
        "accepted",
    )
    [review] = project.cases[0].recordings[0].reviews
    assert (review.reviewer, review.note) == (
        "qa",
        "match set to C = correct: Fine\nadded set to C = correct: Fine",
    )


def test_messages_attachments_and_usage(read):
    content = [{"type": "text", "text": "attachment://a1"}, {"type": "image", "image": "attachment://b2"}]
    question = {"role": "user", "content": content}
    answer = {"role": "assistant", "content": [{"type": "reasoning", "reasoning": "hm"}, {"text": "Yes"}]}
    usage = {"input_tokens": 5, "input_tokens_cache_read": 7, "output_tokens": 0}
    data = sample(1, input=[question], messages=[{"role": "system", "content": "Be brief"}, question, answer])
    data |= {"attachments": {"a1": "A cat?", "b2": "data:image/png"}, "metadata": {"topic": "pets"}}
    data["output"] = {"choices": [{"message": answer}], "usage": usage, "time": 1.5}
    [case] = read(log(data)).cases
    [each] = case.recordings
    assert (case.input, case.vars, case.tags) == ("A cat?\n[image]", {"target": "Yes"}, ("topic: pets",))
    assert (each.system, each.prompt, each.output) == ("Be brief", "A cat?\n[image]", "Yes")
    assert (each.usage.input_tokens, each.usage.output_tokens, each.usage.latency_ms) == (12, 0, 1500)


def test_errors_keep_no_traceback_path_or_configuration(read):
    error = {"message": "OSError('/home/canary/x.bin')", "traceback": "canary"}
    data = log(sample(1, error=error) | {"output": {}}, sample(2, scores=None), model_args={"key": "canary"})
    data["eval"] |= {
        "task_args_passed": {"token": "canary", "data": "/home/canary/d"},
        "task_file": "/canary",
    }
    project = read(data)
    assert only_states(project) == ["error", "unchecked"]
    assert b"canary" not in dump_json(project)


def test_unreadable_logs_say_why(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="holds no samples"):
        read(log())
    path = write_eval(tmp_path / "log.eval", log(sample(1, output="x" * 50_000)))
    (tmp_path / "cut.eval").write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match=r"cut\.eval: this archive is damaged"):
        source(tmp_path / "cut.eval")
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacks past the limit"):
        source(path)


def three_listed(*samples, status):
    return log(*samples, dataset={"sample_ids": [1, 2, 3]}) | {"status": status}


@pytest.mark.parametrize(
    ("status", "end"), [("cancelled", "cancelled"), ("error", "failed"), ("started", "no end logged")]
)
def test_an_unfinished_run_says_so_and_misses_the_samples_it_did_not_reach(read, tmp_path, status, end):
    project = read(three_listed(sample(2), status=status))
    assert project.name == f"quiz (unfinished run: {end})"
    assert {case.name: case.cells[0].state for case in evaluate(project).cases} == {
        "1": "missing",
        "2": "pass",
        "3": "missing",
    }
    sitegen("check", tmp_path / "log0.json", "--min-pass", "0.6", status=1)


def test_only_unfinished_runs_are_named_so(read):
    whole = three_listed(sample(1), sample(2), sample(3), status="success")
    assert read(whole).name == "quiz"
    both = read(whole, three_listed(sample(1), status="error"))
    assert (both.name, len(both.cases)) == ("quiz (1 of 2 runs unfinished: failed)", 3)


@pytest.mark.parametrize("step", [1, -1])
def test_a_sample_that_was_not_reached_joins_the_one_that_was(tmp_path, step):
    runs = [three_listed(sample(1), status="error"), three_listed(sample(2), sample(3), status="error")]
    for each in runs[::step]:
        project = import_file(write(tmp_path / "log.json", each), tmp_path / "p.json")
    assert [(case.input, len(case.recordings)) for case in project.cases] == [("Is it so?", 1)] * 3
