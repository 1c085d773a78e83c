import contextlib
import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sitegen
from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats.jsonfile import dump_json
from sitegen.formats.project import read_project
from sitegen.formats.worksheet import read_worksheet
from sitegen.model import Case, Variant, render
from tests import helpers
from tests.helpers import ROOT, case, loaded, project, write
from tests.reports import FORMATS, evidence_of, report

FROZEN = ROOT / "tests" / "fixtures"
EVERY_FIELD = json.loads((FROZEN / "project-v1.json").read_bytes())


def error_of(text):
    with pytest.raises(InputError) as caught:
        read_project(Document("p.json", text.encode()))
    return str(caught.value)


def test_pitfall_05_a_misspelt_or_repeated_key_is_an_error_with_its_line():
    text = json.dumps(project(case("first", "good", chekcs=[])), indent=2)
    line = next(number for number, each in enumerate(text.split("\n"), 1) if "chekcs" in each)
    message = error_of(text)
    assert message.startswith(f'p.json, line {line}, at cases[0].chekcs (case "first")')
    assert 'Did you mean "checks"?' in message
    repeated = error_of(text.replace('"chekcs": []', '"checks": [], "checks": []'))
    assert f"line {line}" in repeated and '"checks" is repeated' in repeated


def test_pitfall_05_a_case_without_checks_is_never_a_pass():
    assert evidence_of(project(case("c", "good"), checks=[])).cases[0].cells[0].state == "unchecked"


def test_pitfall_06_braces_are_replaced_in_one_literal_pass():
    text = r"{# {{input}} {% x $& C:\new\1 {{lang}}"
    variant = Variant(id="A", system="In {{lang}}, {{other}}", prompt='Return {"a":{"b":1}} for {{input}}')
    assert render(variant, Case("c", text, {"lang": "{{input}}"})) == (
        "In {{input}}, {{other}}",
        'Return {"a":{"b":1}} for ' + text,
    )


def test_pitfall_01_a_project_reads_the_same_as_people_save_it():
    data = project(case("refund", "one\ntwo", input="héllo\nthere"))
    text = json.dumps(data, indent=2, ensure_ascii=False)
    saved = [text.encode("utf-8-sig"), text.encode("utf-16"), text.replace("\n", "\r\n").encode()]
    saved += [text.replace("\\n", "\\r\\n").encode(), text.replace("\\n", "\\r").encode()]
    assert [read_project(Document("p.json", each)) for each in saved] == [loaded(data)] * 5


_OPEN_ACCEPT = {"criteria": ["x"], "assessments": [{"result": None}], "decision": "accept"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (project(version=2), "newer than this sitegen"),
        (project(variants=[]), "this is empty"),
        (project(case("a"), case("a")), 'the name "a" is used twice'),
        (project(case("a", {"output": "x", "variant": "Z"})), 'unknown variant "Z"'),
        (project(case("a", {})), 'needs an "output"'),
        (project(case("a", {"output": "x", "reviews": [_OPEN_ACCEPT]})), 'cannot "accept"'),
        (project(checks=[{"type": "regex", "value": "("}]), "is not valid"),
        (project(checks=[{"type": "max-words", "value": "40"}]), "needs a whole number"),
        (project(checks=[{"type": "contain", "value": "x"}]), 'Did you mean "contains"'),
        (project(decisions=[{"choice": "C"}]), 'unknown choice "C"'),
        (project(variants=[{"id": str(n), "prompt": ""} for n in range(51)]), "limit of 50 variants"),
        (project(*[{"name": "a", "input": ""}] * 200_001), "limit of 200,000 cases"),
        (project(case("a", ["x"] * 1_001)), "limit of 1,000 recordings"),
        (project(decisions=[{"choice": "A"}] * 101), "limit of 100 decisions"),
        (project(case("a", "x" * 2_000_001)), "limit of 2,000,000 characters"),
        (project(checks=[{"type": "json-equals", "value": json.loads("[" * 201 + "]" * 201)}]), "200 levels"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_fault_or_a_limit_is_named(data, message):
    assert message in error_of(json.dumps(data))


def test_a_file_past_the_size_limit_is_refused_unread_under_a_memory_cap(tmp_path):
    import resource
    import subprocess

    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(2**30 + 1)
    result = subprocess.run(
        [*helpers.SITEGEN, "build", "huge.json"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29)),
    )
    assert result.returncode == 2
    assert "limit of 1 GiB" in result.stderr


def test_the_printed_schema_accepts_what_loads_and_refuses_a_misspelt_key():
    validator = jsonschema.Draft202012Validator(json.loads(helpers.sitegen("schema").stdout))
    validator.check_schema(validator.schema)
    for path in [FROZEN / "project-v1.json", *(ROOT / "projects").glob("*.json")]:
        validator.validate(json.loads(path.read_bytes()))
    assert not validator.is_valid(project(case("a", chekcs=[])))
    assert not validator.is_valid(project(checks=[{"type": "max-words", "value": "many"}]))


def test_the_frozen_version_1_files_open_whole():
    assert json.loads(dump_json(sitegen.load(FROZEN / "project-v1.json"))) == EVERY_FIELD
    stored = (FROZEN / "worksheet-v1.json").read_bytes()
    assert json.loads(dump_json(read_worksheet(Document("w.json", stored)))) == json.loads(stored)


def test_the_frozen_project_keeps_its_results():
    summary = sitegen.summarize(FROZEN / "project-v1.json")
    results = summary.cases[0].results
    assert [each.result for each in results["own"].checks] == ["pass"] * 13
    assert (results["own"].review, results["imported"].state) == ("accepted", "error")
    assert [each.matches for each in summary.decisions] == [True]


def test_the_frozen_project_uses_every_field():
    def keys(value):
        children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        return {
            *(value if isinstance(value, dict) else ()),
            *(key for each in children for key in keys(each)),
        }

    parts = json.loads(helpers.sitegen("schema").stdout)["$defs"].values()
    assert {key for part in parts for key in part.get("properties", ())} - keys(EVERY_FIELD) == set()


def _places(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from _places(value[key])


_ODD = [
    None,
    True,
    0,
    -1,
    1e300,
    10**30,
    "",
    " ",
    "\ud83d",
    "\0",
    "own",
    "hold",
    "[",
    [],
    [[]],
    {},
    {"\ud83d": 1},
]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 10**6), st.sampled_from([*_ODD, ...])), min_size=1, max_size=2))
def test_a_mutated_project_is_published_or_gets_one_error(tmp_path_factory, edits):
    data = json.loads(json.dumps(EVERY_FIELD))
    for position, value in edits:
        places = list(_places(data))
        holder, key = places[position % len(places)]
        if value is ...:
            del holder[key]
        else:
            holder[key] = json.loads(json.dumps(value))
    path = write(tmp_path_factory.getbasetemp() / "mutated" / "p.json", data)
    try:
        texts = [report(path, format, history=True) for format in FORMATS]
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert all(text.encode() for text in texts)


@given(st.integers(0, 10**6), st.integers(0, 40), st.binary(max_size=6))
def test_a_damaged_file_loads_or_gets_one_error(position, length, noise):
    stored = (FROZEN / "project-v1.json").read_bytes()
    at = position % len(stored)
    with contextlib.suppress(InputError):
        assert read_project(Document("p.json", stored[:at] + noise + stored[at + length :])).variants
