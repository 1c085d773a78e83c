"""The readers of worksheets, batch results, and prompt, criteria and checks files."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sitegen.edit.recordings import record_worksheet
from sitegen.edit.worksheets import make_worksheet
from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats.batch import read_filled_worksheet
from sitegen.formats.jsonfile import dump_json
from sitegen.formats.parts import read_checks, read_criteria, read_prompt
from sitegen.formats.worksheet import Receipt
from sitegen.model import Check
from tests.helpers import case, loaded, project

PROJECT = loaded(project(case("one")))
BLANK = replace(make_worksheet(PROJECT, ["A"]), id="run")
FILLED = replace(
    BLANK, rows=(replace(BLANK.rows[0], output="good", receipt=Receipt(settings={"n": 1}, cost=2)),)
)
BODY = {"created": 1, "choices": [{"message": {"content": "good"}}], "usage": {"prompt_tokens": 1}}
RESULT = {"custom_id": "run-1", "response": {"status_code": 200, "body": BODY}, "error": None}
CHECKS = [
    {"type": "regex", "value": "a+", "ignore_case": True},
    {"type": "json-schema", "value": {"type": "array"}},
]


def document(name, text):
    return Document(name, text.encode())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.txt", "\ufeffIs polite \r\n\r\nno: 2 - 1\r\n"),
        ("c.md", "# Criteria\n\n- Is polite\n* no: 2 - 1\n"),
        ("c.txt", "1. Is polite\n2) no: 2 - 1"),
        ("c.JSON", '["Is polite", "no: 2 - 1"]'),
        ("c.yml", 'criteria:\n  - >\n    Is\n    polite\n  - "no: 2 - 1"\n'),
    ],
)
def test_criteria_as_people_write_them(name, text):
    assert read_criteria(document(name, text)) == ("Is polite", "no: 2 - 1")


def test_pitfall_04_yaml_values_are_not_retyped():
    text = "".join(f"- {{type: contains, value: {each}}}\n" for each in ("0", "no", "010", "1.10", "true"))
    checks = read_checks(document("c.yaml", text + "- {type: json-equals, value: false}"))
    assert [each.value for each in checks[:5]] == ["0", "no", "010", "1.10", "true"]
    assert checks[5] == Check("json-equals", False)
    assert read_criteria(document("c.yaml", "[no, 1.10]")) == ("no", "1.10")


@pytest.mark.parametrize(
    ("reader", "name", "text", "message"),
    [
        (
            read_checks,
            "c.yaml",
            "- type: json\n- type: contains\n  vlaue: x",
            r'line 3.*Did you mean "value"',
        ),
        (read_checks, "c.json", '{"checks": [\n{"type": "regex", "value": "("}]}', r"line 2, at checks\[0\]"),
        (read_checks, "c.yaml", "- type: json\n  type: json", "line 2.*repeated"),
        (read_checks, "c.yaml", "# nothing", "not a list of checks"),
        (read_criteria, "c.txt", " \n", "is empty"),
        (read_criteria, "c.json", '["a", " "]', r"at \[1\].*empty"),
        (read_criteria, "c.txt", '["a", "b"]', "list in JSON"),
        (read_criteria, "c.yaml", "- Tone: calm", "line 1.*text in quotes"),
        (read_prompt, "p.txt", "H\0i\0", "NUL"),
        (read_prompt, "p.txt", "x" * 2_000_001, "limit of 2,000,000"),
    ],
    ids=range(10),
)
def test_pitfall_05_a_slip_is_an_error_with_its_place(reader, name, text, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        reader(document(name, text))


def record_files(*documents):
    name, worksheet = read_filled_worksheet(documents)
    try:
        recorded, _ = record_worksheet(PROJECT, worksheet)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return loaded(json.loads(dump_json(recorded))).cases[0].recordings


def record_results(results):
    return record_files(Document("file.sheet", dump_json(BLANK)), results)


SAMPLES = {
    "file.json": (record_files, dump_json(FILLED)),
    "file.jsonl": (record_results, json.dumps(RESULT).encode()),
    "file.prompt": (read_prompt, "Réponds.\n{{input}}\n".encode()),
    "file.md": (read_criteria, b"- Is polite\n- Is true\n"),
    "file.criteria.yaml": (read_criteria, b"criteria:\n  - Is polite\n  - Is true\n"),
    "file.checks.json": (read_checks, json.dumps(CHECKS).encode()),
    "file.checks.yaml": (
        read_checks,
        b"- type: max-words\n  value: 4\n- type: json-subset\n  value: {a: [1]}\n",
    ),
}
DEBRIS = [
    b"",
    *(bytes([each]) for each in b'\0\xff\n\r"{}[],:-&*9'),
    b"\\ud83d",
    b"1e999",
    b"NaN",
    b"[" * 3000,
]
STRAYS = [None, True, -1, 1.5, 10**30, "", "\ud83d", [], [[]], {}, {"\ud83d": None}]


def gives_a_result_or_one_clear_error(name, data):
    try:
        assert isinstance(SAMPLES[name][0](Document(name, data)), tuple | str)
    except InputError as error:
        assert str(error).startswith("file.") and str(error).endswith(".")


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 9), st.sampled_from(DEBRIS)), max_size=3))
def test_mutated_bytes_give_a_result_or_one_clear_error(name, mutations):
    reader, data = SAMPLES[name]
    assert reader(Document(name, data))
    for start, length, debris in mutations:
        start %= len(data) + 1
        data = data[:start] + debris + data[start + length :]
    gives_a_result_or_one_clear_error(name, data)


def with_each_value_swapped(value):
    yield from STRAYS
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for other in with_each_value_swapped(value[key]):
                changed = value.copy()
                changed[key] = other
                yield changed


@pytest.mark.parametrize("name", ["file.json", "file.jsonl", "file.checks.json"])
def test_any_value_of_another_type_gives_a_result_or_one_clear_error(name):
    for data in with_each_value_swapped(json.loads(SAMPLES[name][1])):
        gives_a_result_or_one_clear_error(name, json.dumps(data).encode())
