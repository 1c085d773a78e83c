import datetime
import json

import pytest

from sitegen.errors import InputError
from sitegen.model import Check
from tests.helpers import corpus
from tests.outside import import_file, imported, states, workbook

CLEAN = 'name,input,expected,tags\n0042,"Hi, you",no,"a, b"\nnext,12:30,,\n'
CASES = [("0042", "Hi, you", ("a", "b"), (Check("equals", "no"),)), ("next", "12:30", (), ())]


def essentials(project):
    return [(case.name, case.input, case.tags, case.checks) for case in project.cases]


@pytest.mark.parametrize(
    ("name", "count"), [("several-expected.csv", 3), ("metadata-columns.csv", 5), ("promptfoo-tests.yaml", 7)]
)
def test_real_case_sets(tmp_path, name, count):
    project = import_file(corpus("cases", name), tmp_path / "p.json")
    assert len(project.cases) == count
    assert all(case.checks for case in project.cases)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.csv", CLEAN),
        ("c.csv", CLEAN.replace("\n", "\r\n")),
        ("c.csv", CLEAN.replace("\n", "\r")),
        ("c.csv", CLEAN.replace("\n", "\n\n,,,\n")),
        ("c.csv", CLEAN.replace("\n", ",,\n")),
        ("c.csv", "Fare cases, March\n\n" + CLEAN),
        ("c.csv", "Input,,,\n" + CLEAN),
        ("c.csv", CLEAN.replace("name,input,expected,tags", "ID , Question,Expected_Output , TAGS")),
        ("c.csv", 'name, input, expected, tags\n0042, "Hi, you", no, "a, b"\nnext, 12:30, ,\n'),
        ("c.csv", "name;input;expected;tags\n0042;Hi, you;no;a, b\nnext;12:30;;\n"),
        ("c.csv", "sep=;\nname;input;expected;tags\n0042;Hi, you;no;a, b\nnext;12:30;;\n"),
        ("c.csv", ',name,input,expected,tags\n0,0042,"Hi, you",no,"a, b"\n1,next,12:30,,\n'),
        ("c.tsv", "name\tinput\texpected\ttags\n0042\tHi, you\tno\ta, b\nnext\t12:30\t\t"),
        ("c.yaml", "- {id: 0042, input: 'Hi, you', expect: no, tags: [a, b]}\n- id: next\n  input: 12:30\n"),
        ("c.json", '{"cases": [{"id": "0042", "input": "Hi, you", "expect": "no", "tags": ["a", "b"]},'
         '{"id": "next", "input": "12:30", "expect": null}]}'),
        ("c.jsonl", '{"id": "0042", "input": "Hi, you", "expect": "no", "tags": "a,b"}\r\n\r\n'
         '{"id": "next", "input": "12:30"}'),
    ],
)  # fmt: skip
def test_files_as_people_save_them(tmp_path, name, text):
    assert essentials(imported(tmp_path, name, text)) == CASES


def test_a_workbook_gives_what_its_cells_show(tmp_path):
    rows = [["Fare cases"], [], ["Name", "Input", "Expected", "Tags"], [42, "Hi, you", "no", "a, b"]]
    rows.append(["next", datetime.time(12, 30)])
    data = workbook(rows, [["Read me first"]], formats=[("A4", "0000"), ("B5", "h:mm")])
    assert essentials(imported(tmp_path, "c.xlsx", data)) == CASES


def test_workbook_numbers_and_dates(tmp_path):
    cells = [0, 1.1, 0.15, 0.1 + 0.2, False, datetime.date(2026, 2, 1)]
    data = workbook([["input"], *([cell] for cell in cells)], formats=[("A3", "0.00"), ("A4", "0%")])
    inputs = [case.input for case in imported(tmp_path, "c.xlsx", data).cases]
    assert inputs == ["0", "1.10", "15%", "0.3", "FALSE", "2026-02-01"]


def test_an_unclear_workbook_is_refused(tmp_path):
    with pytest.raises(InputError, match="cell B2: this formula has no saved value"):
        imported(tmp_path, "c.xlsx", workbook([["input", "expected"], ["sum", "=1+1"]]))
    data = workbook([["input"], ["a"]], [["input"], ["b"]])
    with pytest.raises(InputError, match=r'"S0", "S1". Pick one with --sheet'):
        imported(tmp_path, "c.xlsx", data)
    assert imported(tmp_path, "c.xlsx", data, sheet="S1").cases[0].input == "b"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", 'name,input,tags\na,"two\nlines",t\nb,short\n', "line 4: the header has 3 cells"),
        ("c.csv", "name,input,Input\na,b,c\n", 'line 1: the heading "Input" is repeated'),
        ("c.csv", "name,input,\na,b,c\n", 'line 2: "c" is in column 3'),
        ("c.csv", "name,input\na,b\nname,input\n", "line 3: the header is repeated"),
        ("c.csv", "name,input\na,b\na,c\n", 'line 3: the name "a" is used twice'),
        ("c.csv", "name,input\na,\n", 'line 2, column "input": the input is blank'),
        ("c.csv", "name,words\na,b\n", "--column input=HEADING"),
        ("c.csv", "first,second\nhi,text\nho,more\n", "line 1: no column holds the input"),
        ("c.csv", 'input,expected\na,"{""x"": }"\n', 'line 2, column "expected": in this cell'),
        ("c.csv", "input,output\na,b\n", "--column expect=HEADING"),
        ("c.csv", "input\nok\nhé\n".encode("cp1252"), "line 3: this is not UTF-8"),
        ("c.csv", "input\nhi\n".encode("utf-16-le"), "line 1: this is not UTF-8"),
        ("c.csv", "", "empty"),
        pytest.param("c.csv", "input\n" + "a\n" * 200_001, r"c\.csv.*limit of 200,000 cases", id="many"),
        ("c.tsv", 'input\n"Hi" she said\n', "line 2: a quote opens"),
        ("c.jsonl", '{"input": "a"}\n{"input": "a", "input": "b"}', 'line 2, .*"input" is repeated'),
        ("c.jsonl", '{"input": "a"}\n\n{"input": "b", "checks": ["jsno"]}', 'line 3, .*mean "json"'),
        ("c.yaml", "- input: a\n  checks:\n  - regex: '('\n", "line 3, .*pattern"),
        ("c.yaml", "tests: file://tests.csv\n", "Import the file that it names"),
        ("c.yaml", "- vars: {doc: 'file://a.txt'}\n", "does not open the files"),
    ],
)
def test_what_is_broken_is_refused_whole(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        imported(tmp_path, name, content)
    assert not (tmp_path / "project.json").exists()


def test_columns_can_be_mapped_and_the_rest_become_vars(tmp_path):
    text = "Frage,Antwort,tone,notes\nWo?,Hier,dry,private\n"
    [case] = imported(
        tmp_path, "c.csv", text, columns=["input=frage", "expected=Antwort", "ignore=notes"]
    ).cases
    assert (case.input, case.vars, case.checks) == ("Wo?", {"tone": "dry"}, (Check("equals", "Hier"),))
    with pytest.raises(InputError, match=r'unknown column "Fraeg". Did you mean "Frage"'):
        imported(tmp_path, "c.csv", text, columns=["input=Fraeg"])


def test_yaml_checks_and_expected_values(tmp_path):
    text = """
- id: a
  input: hi
  checks: [json, {max-words: 40}, {type: equals, value: 1.10, ignore_case: true}]
  expect: {count: 2, code: 010, ok: no, sure: true}
"""
    assert imported(tmp_path, "c.yaml", text).cases[0].checks == (
        Check("json"),
        Check("max-words", 40),
        Check("equals", "1.10", True),
        Check("json-subset", {"count": 2, "code": "010", "ok": "no", "sure": True}),
    )


@pytest.mark.parametrize(
    ("cell", "passing", "failing"),
    [
        ("Paris", "Paris", "paris"),
        ("Note: 4", "Note: 4", "4"),
        ("contains: Four", "Four!", "four"),
        ("icontains: Four", "four", "five"),
        ("not-icontains: sorry", "yes", "Sorry"),
        ("contains-all: a,b", "b a", "a"),
        ("icontains-any: a.c, d", "A.C", "abc"),
        ("not-contains-any: a,b", "c", "b"),
        ("starts-with: 1+", "1+1", "2 1+"),
        ("regex: ^\\d+$", "12", "x"),
        ("is-json", "{}", "{"),
        ("word-count: 2", "a b", "a b c"),
        ("contains: {{topic}}", "ferries", "buses"),
    ],
)
def test_assertions_with_an_exact_equivalent(tmp_path, cell, passing, failing):
    imported(tmp_path, "c.csv", f'topic,__expected\nferries,"{cell}"\n')
    rows = [{"input": "ferries", "variant": "A", "output": each} for each in (passing, failing)]
    assert states(imported(tmp_path, "r.json", json.dumps(rows), assume_current=True)) == {
        "A": ["pass", "fail"]
    }


@pytest.mark.parametrize(
    ("more", "name"),
    [
        ("assert: [{type: llm-rubric, value: Kind}]", "llm-rubric “Kind”"),
        ("assert: [{type: contains, value: x, transform: output.a}]", "contains “x” #"),
        ("assert: [{type: contains, value: '{{ q | upper }}'}]", "contains “{{ q | upper }}”"),
        ("assert: [{type: is-json, value: {requierd: [a]}}]", "is-json with a schema #"),
        ("assert: [{type: contains, value: x}], threshold: 0.5", "Overall score of at least 0.5"),
    ],
)
def test_an_assertion_without_an_equivalent_keeps_its_case_from_passing(tmp_path, more, name):
    text = f"defaultTest: {{assert: [{{type: contains, value: ok}}]}}\ntests: [{{vars: {{q: hi}}, {more}}}]\n"
    assert imported(tmp_path, "c.yaml", text).cases[0].checks[-1].value.startswith(name)
    project = imported(tmp_path, "r.csv", "prompt,variant,output\nhi,A,ok x\n")
    assert states(project) == {"A": ["undecided"]}


def test_promptfoo_vars_descriptions_and_metadata(tmp_path):
    text = "- description: greet\n  vars: {text: [hi, ho], zip: 010}\n  metadata: {level: easy}\n"
    cases = imported(tmp_path, "c.yaml", text).cases
    assert [(c.name[:5], c.input, c.vars, c.tags) for c in cases] == [
        ("greet", text, {"zip": "010"}, ("level: easy",)) for text in ("hi", "ho")
    ]
    table = 'city,day,__description,__metadata:kind[],__expected\nOslo,Monday,trip,"a,b",fn: true\n'
    case = imported(tmp_path, "c.csv", table).cases[-1]
    assert (case.name, case.vars, case.tags) == (
        "trip",
        {"city": "Oslo", "day": "Monday"},
        ("kind: a", "kind: b"),
    )
    assert case.checks == (Check("graded", "javascript “true”"),)
