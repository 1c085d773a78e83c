"""Faults that users of similar tools have reported, through every reader."""

import json

import pytest

from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats.worksheet import read_worksheet
from sitegen.model import Check
from tests.helpers import case, project, write
from tests.outside import (
    CONTAINS,
    export,
    imported,
    json_lines,
    log,
    part,
    row,
    sample,
    source,
    states,
    workbook,
)

BOM = "\ufeff"


def as_every_case_set(pairs):
    rows = [{"name": name, "input": text} for name, text in pairs]
    return [
        ("c.csv", '"name",input\r\n' + "".join(f"{name},{text}\r\n" for name, text in pairs)),
        ("c.tsv", "name\tinput\n" + "".join(f"{name}\t{text}\n" for name, text in pairs)),
        ("c.yaml", "".join(f"- id: {name}\n  input: {text}\n" for name, text in pairs)),
        ("t.yaml", "".join(f"- description: {name}\n  vars: {{q: {text}}}\n" for name, text in pairs)),
        ("c.json", json.dumps(rows)),
        ("c.jsonl", json_lines(rows)),
        ("r.csv", "name,input,variant,prompt,output\n" + "".join(f"{n},{t},A,{t},{t}\n" for n, t in pairs)),
        ("pf.json", json.dumps(export(*(row(text, test={"description": name}) for name, text in pairs)))),
        ("pf.jsonl", json_lines(row(text, test={"description": name}) for name, text in pairs)),
        ("log.json", json.dumps(log(*(sample(name, text=text) for name, text in pairs)))),
    ]


def named(cases):
    return pytest.mark.parametrize(("name", "text"), cases, ids=[name for name, _ in cases])


def pairs_of(loaded):
    return [(each.name, each.input) for each in loaded.cases]


@named(as_every_case_set([("refund", "héllo")]))
def test_pitfall_01_byte_order_mark_in_imports(tmp_path, name, text):
    assert pairs_of(imported(tmp_path, name, BOM + text)) == [("refund", "héllo")]


@named(
    [
        *as_every_case_set([("refund", "héllo")])[-3:],
        ("p.json", json.dumps(project(case("refund", input="héllo")))),
    ]
)
def test_pitfall_01_byte_order_mark_in_sources(tmp_path, name, text):
    (tmp_path / name).write_bytes((BOM + text).encode())
    assert pairs_of(source(tmp_path / name)) == [("refund", "héllo")]


def test_pitfall_01_byte_order_mark_in_a_worksheet():
    text = BOM + '{"format": "sitegen-worksheet", "version": 1, "id": "héllo", "rows": []}'
    assert read_worksheet(Document("w.json", text.encode())).id == "héllo"


TYPED = [("0042", "N/A"), ("1.10", "null")]


@named([*as_every_case_set(TYPED), ("c.xlsx", workbook([("name", "input"), *TYPED]))])
def test_pitfall_02_cells_are_not_retyped(tmp_path, name, text):
    assert pairs_of(imported(tmp_path, name, text)) == TYPED


@pytest.mark.parametrize(
    "text",
    [
        'name,input,expected\na,hi,{"x":1,"y":2}\n',
        'name,input\na,"open\nb,next\n',
        'name;input\na;"open\nb;"next"\n',
        'name\tinput\na\t"open\nb\tnext\n',
        'name,variant,output\na,A,{"x":1,"y":2}\n',
        'question,__expected\nhi,{"x":1,"y":2}\n',
    ],
)
def test_pitfall_03_json_or_an_open_quote_in_a_cell(tmp_path, text):
    with pytest.raises(InputError, match=r"c\.csv, line 2: .*Put the whole cell in double quotes"):
        imported(tmp_path, "c.csv", text)
    assert not (tmp_path / "project.json").exists()


@named([("c.yaml", '- id: a\n  input: "open\n- id: b\n'), ("c.jsonl", '{"input": "a"}\n{"input": "open\n{}')])
def test_pitfall_03_an_open_quote_in_a_list(tmp_path, name, text):
    with pytest.raises(InputError, match=r"line 2\b.*quote"):
        imported(tmp_path, name, text)


@named(
    [
        ("list.yaml", "- {input: hi, checks: [{type: contains, value: [0, no, 010, 12:30]}]}"),
        ("short.yaml", "- {input: hi, contains: [0, no, 010, 12:30]}"),
        ("tests.yaml", "- {vars: {q: hi}, assert: [{type: icontains-all, value: [0, no, 010, 12:30]}]}"),
        ("c.json", '[{"input": "hi", "checks": {"contains": [0, "no", "010", "12:30"]}}]'),
        ("c.csv", 'input,contains\nhi,"0\nno\n010\n12:30"\n'),
        ("t.csv", 'q,__expected\nhi,"icontains-all: 0,no,010,12:30"\n'),
    ]
)
def test_pitfall_04_phrases_stay_as_typed(tmp_path, name, text):
    phrases = tuple(Check("contains", each) for each in ("0", "no", "010", "12:30"))
    assert imported(tmp_path, name, text).cases[0].checks == phrases


@named(
    [
        ("a.yaml", "- {input: hi, expect: false}"),
        ("b.yaml", "- {input: hi, checks: [{type: json-equals, value: false}]}"),
        ("c.jsonl", '{"input": "hi", "expect": false}'),
        ("c.csv", "input,expected\nhi,false\n"),
    ]
)
def test_pitfall_04_false_is_expected_and_zero_is_a_response(tmp_path, name, text):
    imported(tmp_path, name, text)
    rows = [{"prompt": "hi", "variant": "A", "output": each} for each in (0, False)]
    assert states(imported(tmp_path, "r.json", json.dumps(rows))) == {"A": ["fail", "pass"]}


def test_pitfall_04_zero_and_false_in_results(tmp_path):
    data = export(row({"n": 0}, part(CONTAINS | {"value": 0}, False), output=False))
    [found] = source(write(tmp_path / "pf.json", data)).cases
    assert (found.input, found.recordings[0].output, found.checks[0].value) == ("0", "false", "contains “0”")
    logged = source(write(tmp_path / "log.json", log(sample(0, 0), sample(1, False))))
    assert ([each.name for each in logged.cases], states(logged)) == (
        ["0", "1"],
        {"mock/model": ["fail"] * 2},
    )


@named(
    [
        ("misspelt.yaml", "- input: hi\n  expcet: x\n"),
        ("twice.yaml", "- checks: [json]\n  checks: []\n  input: hi\n"),
        ("deep.yaml", "- vars:\n    assert: [{type: is-json}]\n    q: hi\n"),
        ("tests.yaml", "- vars: {q: hi}\n  asserts: []\n"),
        ("c.jsonl", '{"input": "a"}\n{"input": "b", "expcet": "x"}\n'),
        ("c.csv", "\ninput,expcet\nhi,x\n"),
        ("t.csv", "q,__expceted\nhi,x\n"),
    ]
)
def test_pitfall_05_checks_that_would_not_run_are_refused(tmp_path, name, text):
    with pytest.raises(InputError, match=rf"{name}, line 2\b"):
        imported(tmp_path, name, text)
