"""Strict JSON, YAML as typed, and errors that name their place."""

import pytest
from msgspec import Struct

from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats import yamlfile
from sitegen.formats.jsonfile import dump_json, parse_json
from sitegen.formats.places import Fault, convert
from tests.helpers import case, loaded, project


def from_json(text, **options):
    return parse_json(Document("f.json", text.encode()), **options)


def from_yaml(text):
    return yamlfile.parse_yaml(Document("f.yaml", text.encode()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ('{"a": [1,\n', "line 2, column 1: .*ends too early"),
        ('{"a": 1,\n}', "a comma has nothing after it"),
        ("{\n// note\n}", "line 2.*comments are not allowed"),
        ("{“a”: 1}", "straight double quotes"),
        ('{"a": "x\ny"}', "raw line break"),
        ("```json\n{}\n```", "code fence"),
        ("{}\n{}", "line 2.*more follows"),
        ('{"a": {"b": 1,\n"b": 2}}', 'line 2, at a.b: the key "b" is repeated'),
        ("[1,\nNaN]", r"line 2, at \[1\]: NaN is not JSON"),
        pytest.param("9" * 5000, "too many digits", id="digits"),
        pytest.param("[" * 100_000, "nested past the limit", id="depth"),
    ],
)
def test_bad_json(text, message):
    with pytest.raises(InputError, match=message):
        from_json(text)


def test_json_lines_split_only_between_values():
    assert from_json('{"a": "x\u2028y\\r\\nz"}\r\n\n{"a": 2}', lines=True) == [{"a": "x\u2028y\nz"}, {"a": 2}]


def test_a_lone_surrogate_survives_saving():
    assert parse_json(Document("f.json", dump_json(["é\ud83d"]))) == ["é\ud83d"]


def test_yaml_scalars_are_typed_only_by_json_spellings():
    root = from_yaml("[no, 010, 12:30, 1_000, 2024-13-45, =, '1', 1, 1.5, true, null] # a comment")
    assert yamlfile.as_json(root) == [
        "no",
        "010",
        "12:30",
        "1_000",
        "2024-13-45",
        "=",
        "1",
        1,
        1.5,
        True,
        None,
    ]
    assert yamlfile.as_text(root)[-4:] == ["1", "1.5", "true", "null"]


def test_yaml_merges_and_empty_documents():
    root = from_yaml("---\nbase: &base {a: 1, b: 2}\nmore: {<<: *base, b: 3}\n---\n")
    assert yamlfile.as_json(root["more"]) == {"a": 1, "b": 3}
    assert from_yaml("---\n# nothing\n") is None


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(400))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\na: 2", 'line 2: the key "a" is repeated'),
        ("é: 😀\r\nb: Order #12 is late", 'line 2: YAML would drop "#12"'),
        ("a: !important news", 'would drop "!important"'),
        ("a: {{input}} first", "line 1: .*quotes"),
        ("a: 1\n---\nb: 2", "line 3: a second YAML document"),
        ("```yaml\na: 1\n```", "code fence"),
        ("- a:\xa01\n  b: 2", "no-break space"),
        ("a: &a [*a]", "refers to nothing"),
        ("a:\n\tb: 1", "line 2: not valid YAML"),
        ("a: 1\nb: \x07", r"line 2: .*U\+0007"),
        pytest.param(BOMB, r"line \d+: aliases expand", id="bomb"),
        pytest.param(CHAIN, "nested past the limit", id="chain"),
        pytest.param("[" * 5000, "nested past the limit", id="depth"),
    ],
)
def test_bad_yaml(text, message):
    with pytest.raises(InputError, match=message):
        from_yaml(text)


class Price(Struct, forbid_unknown_fields=True):
    input: float
    tiers: dict[str, int] = {}


class Prices(Struct):
    prices: dict[str, Price | list[Price]]


@pytest.mark.parametrize(
    ("bad", "steps", "problem"),
    [
        ({"input": "x"}, ("input",), 'found "x". Write a number.'),
        ({"inptu": 1}, ("inptu",), 'Did you mean "input"?'),
        ({}, (), '"input" is missing'),
        ([{"input": 1, "tiers": {"a": 1, "b": []}}], (0, "tiers", "b"), "found a list"),
    ],
)
def test_a_fault_in_a_mapping_names_its_key(bad, steps, problem):
    with pytest.raises(Fault) as caught:
        convert({"prices": {"first": {"input": 1}, "gpt.x": bad, "last": {"input": 2}}}, Prices)
    assert caught.value.steps == ("prices", "gpt.x", *steps)
    assert problem in caught.value.problem


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"a": "x", "b": 2}, r'at cases\[1\].vars.b \(case "second"\): found 2'),
        ({"": "x"}, "a key here is empty"),
    ],
)
def test_a_fault_in_a_project_names_its_case(variables, message):
    with pytest.raises(InputError, match=message):
        loaded(project(case("first"), case("second", vars=variables)))
