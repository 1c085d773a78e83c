import json
import re

import pytest

from sitegen.checks import BadCheckError, Checker, Result, rule_for
from sitegen.model import Check, Recording
from tests.helpers import corpus


def outcome(schema, value):
    recording = Recording(variant="A", prompt="", output=json.dumps(value))
    return Checker().run((Check("json-schema", schema),), recording, None)[0]


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        ({"type": "integer"}, 1.0, True),
        ({"multipleOf": 0.01}, 19.99, 19.991),
        ({"pattern": "^a$"}, "a", "a\n"),
        ({"pattern": r"^\d+$"}, "12", "١٢"),
        ({"pattern": r"^\p{L}+$"}, "été", "1"),
        ({"$defs": {"n": {"type": "number"}}, "items": {"$ref": "#/$defs/n"}}, [1], ["1"]),
        (
            {"properties": {"requierd": {"const": {"$ref": "x"}}}},
            {"requierd": {"$ref": "x"}},
            {"requierd": 1},
        ),
    ],
)
def test_a_schema_tells_valid_from_invalid(schema, valid, invalid):
    assert (outcome(schema, valid).result, outcome(schema, invalid).result) == (Result.PASS, Result.FAIL)


def test_the_reason_names_the_path_and_the_value():
    schema = {"properties": {"items": {"items": {"type": "string"}}}}
    assert outcome(schema, {"items": ["a", 2]}).reason == "$.items[1]: expected string, found 2"


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"requierd": ["a"]}, 'Did you mean "required"'),
        ({"properties": {"a": {"nullable": True}}}, 'unknown schema keyword "nullable"'),
        ({"$ref": "other.json"}, "nothing in this schema"),
        ({"$ref": "#/$defs/absent"}, "nothing in this schema"),
        ({"type": "text"}, r"not valid at \$.type"),
        ({"pattern": "("}, "not valid"),
    ],
)
def test_a_schema_that_would_check_nothing_is_refused(schema, message):
    with pytest.raises(BadCheckError, match=message):
        rule_for(Check("json-schema", schema))


def test_a_schema_that_never_ends_is_undecided():
    assert outcome({"$ref": "#"}, 1).result is Result.UNDECIDED


def test_it_agrees_with_the_public_suite_and_refuses_only_remote_references_and_unknown_keywords():
    agreed = 0
    for path in sorted(corpus("jsonschema").glob("*.json")):
        for group in json.loads(path.read_bytes()):
            try:
                rule_for(Check("json-schema", group["schema"]))
            except BadCheckError as error:
                text = json.dumps(group["schema"])
                remote = "localhost:1234" in text or re.search(r'"\$ref": "https://json-schema', text)
                assert remote or "unknown schema keyword" in str(error), (path.name, group["description"])
                continue
            for test in group["tests"]:
                expected = Result.PASS if test["valid"] else Result.FAIL
                assert outcome(group["schema"], test["data"]).result is expected, (
                    path.name,
                    test["description"],
                )
                agreed += 1
    assert agreed > 1_000
