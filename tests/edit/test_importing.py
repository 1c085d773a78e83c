import json

import pytest

from sitegen.errors import InputError
from sitegen.model import Check, is_current
from tests.helpers import case, project, write
from tests.outside import CONTAINS, export, imported, log, part, row, sample, states

OWN = [{"type": "json"}, {"type": "equals", "value": "{}"}]


@pytest.fixture
def folder(tmp_path):
    write(
        tmp_path / "project.json", project(case("a", "good", input="hi", tags=["old"]), case("b", checks=OWN))
    )
    return tmp_path


def test_cases_are_appended_and_a_taken_name_is_refused(folder):
    assert [each.name for each in imported(folder, "c.csv", "name,input\nc,ho\n").cases] == ["a", "b", "c"]
    with pytest.raises(InputError, match=r'c\.csv: .*"a".*--update.*--replace'):
        imported(folder, "c.csv", "name,input\nd,new\na,hi\n")


def test_update_keeps_recordings_and_what_a_table_has_no_column_for(folder):
    updated = imported(folder, "c.csv", "name,input,expected\na,hi,other\n", update=True)
    assert (updated.cases[0].tags, len(updated.cases), states(updated)["A"]) == (("old",), 2, ["fail"])
    updated = imported(folder, "c.yaml", "- {id: a, input: hi}", update=True)
    assert (updated.cases[0].tags, states(updated)["A"]) == ((), ["pass"])


def test_checks_from_leaves_out_another_cases_expected_value(folder):
    added = imported(folder, "c.csv", "name,input,expected\nc,x,1\nd,y,\n", checks_from="b").cases[2:]
    assert [each.checks for each in added] == [(Check("json"), Check("equals", "1")), (Check("json"),)]
    whole = imported(folder, "c.csv", "name,input\ne,z\n", checks_from="b")
    assert whole.cases[-1].checks == whole.cases[1].checks


def test_responses_are_added_once_and_alike_rows_are_repeats(folder):
    line = '"Answer briefly.\n\nhi",B,good,m,"1,5",0,$2.5E-01\n'
    text = "prompt,variant,output,model,latency,tokens,cost\n" + line * 2
    first = imported(folder, "r.csv", text)
    assert states(first)["B"] == ["pass", "pass"]
    usage = first.cases[0].recordings[-1].usage
    assert (usage.latency_ms, usage.output_tokens, usage.cost, usage.input_tokens) == (1.5, 0, 0.25, None)
    assert imported(folder, "again.csv", text) == first
    assert states(imported(folder, "r.csv", text + line))["B"] == ["pass"] * 3


def test_a_response_to_another_prompt_is_stale_and_a_failed_call_is_an_error(folder):
    text = 'name,variant,prompt,output,error\na,B,Old: hi,good,\na,A,"Answer.\n\nhi",,HTTP 500\n'
    result = imported(folder, "r.csv", text)
    assert not is_current(result.cases[0].latest("B"), result.variants[1], result.cases[0])
    assert states(result) == {"A": ["pass", "error"], "B": ["pass"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,variant,output\na,A,x\n", "line 2: .*--assume-current"),
        ("name,variant,prompt,output\na,A,p,x\na,C,p,x\n", 'line 3: unknown variant "C"'),
        ("name,variant,prompt,output\nz,A,p,x\n", 'line 2: unknown case "z"'),
        ("name,input,variant,prompt,output\na,other,A,p,x\n", 'not that of case "a"'),
        ("name,variant,prompt,output,tokens\na,A,p,x,1.000\n", 'column "tokens": found "1.000"'),
        ("variant,prompt,output\nA,p,x\n", "no case renders this prompt"),
        ('name,variant,prompt,output,latency\na,A,p,x,"1,234"\n', 'column "latency": found "1,234"'),
    ],
)
def test_responses_that_do_not_fit_change_nothing(folder, text, message):
    before = (folder / "project.json").read_bytes()
    with pytest.raises(InputError, match=message):
        imported(folder, "r.csv", text)
    assert (folder / "project.json").read_bytes() == before


def test_a_table_of_responses_can_start_a_project(tmp_path):
    text = "input,variant,prompt,output,expected,run\n" + "".join(
        f"{question},{variant},{prompt},{output},yes,{variant}1\n"
        for question, variant, prompt, output in [
            ("up?", "old", "Say: up?", "no"),
            ("in?", "old", "Say: in?", "yes"),
            ("up?", "new", "Going up", "yes"),
            ("in?", "new", "Coming in", "yes"),
        ]
    )
    result = imported(tmp_path, "r.csv", text)
    assert [(each.prompt, each.external) for each in result.variants] == [
        ("Say: {{input}}", False),
        ("", True),
    ]
    assert states(result) == {"old": ["fail", "pass"], "new": ["pass", "pass"]}
    assert imported(tmp_path, "r.csv", text) == result


def test_results_merge_once_and_bring_later_ratings(tmp_path):
    first = imported(tmp_path, "pf.json", json.dumps(export(row("a", part(CONTAINS, False), id="1"))))
    assert imported(tmp_path, "pf.json", (tmp_path / "pf.json").read_text()) == first
    rated = row(
        "a", part(CONTAINS, False), part({"type": "human"}, True), id="1", test={"assert": [CONTAINS]}
    )
    later = imported(tmp_path, "pf.json", json.dumps(export(rated, row("a", part(CONTAINS, True), id="2"))))
    assert states(later) == {"A": ["fail", "pass"]}
    assert [len(each.reviews) for each in later.cases[0].recordings] == [1, 0]


def test_results_with_other_assertions_need_update(tmp_path):
    def run(value, **options):
        data = export(row("a", part(CONTAINS | {"value": value}, True), id=value))
        return imported(tmp_path, "pf.json", json.dumps(data), **options)

    run("x")
    with pytest.raises(InputError, match="--update"):
        run("y")
    assert states(run("y", update=True)) == {"A": ["undecided", "pass"]}


def test_logs_join_under_their_own_variant_ids(folder):
    with pytest.raises(InputError, match='variant "A" of its own'):
        imported(folder, "log.json", json.dumps(log(sample(1))), variant="A")
    assert states(imported(folder, "log.json", json.dumps(log(sample(1, output="good"))), variant="C"))[
        "C"
    ] == ["pass"]
