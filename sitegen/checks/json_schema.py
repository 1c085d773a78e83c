"""The `json-schema` check, and its findings in plain words."""

from typing import TYPE_CHECKING, Any

from sitegen.checks.json_values import Json, failure, json_path, quote
from sitegen.checks.rule import Outcome, Response, Result
from sitegen.checks.text import RAN_AWAY
from sitegen.model import Check

if TYPE_CHECKING:
    from jsonschema import ValidationError

_ENDLESS = Outcome(
    Result.UNDECIDED, "The schema refers to itself without end, or the JSON is nested too deeply"
)


class JsonSchema(Json):
    family = "JSON Schema"
    value_type = dict[str, Any] | bool
    value_hint = "a JSON Schema object"
    passed = Outcome(Result.PASS, "Valid under the schema")

    def __init__(self, check: Check) -> None:
        from sitegen.checks.schema_validator import SchemaValidator  # slow to import

        self._validator = SchemaValidator(check.value)

    @classmethod
    def describe(cls, check: Check) -> str:
        schema = check.value if isinstance(check.value, dict) else {}
        about = schema.get("title") or ", ".join(sorted(schema.get("properties", ())))
        return f"Fits the schema ({about})" if about else "Fits the schema"

    def examine(self, value: Any, response: Response) -> Outcome | None:
        try:
            errors = self._validator.errors(value, response.patterns)
        except TimeoutError:
            return RAN_AWAY
        except RecursionError:
            return _ENDLESS
        return failure(sorted({_explain(error) for error in errors})) if errors else None


def _explain(error: "ValidationError") -> str:
    # The library's messages escape and embed whole values, which would slip past a mask.
    keyword: Any = error.validator
    wanted: Any = error.validator_value
    found: Any = error.instance
    if keyword == "required":
        problem = "missing " + ", ".join(quote(key) for key in wanted if key not in found)
    elif keyword in ("type", "enum", "const"):
        options = wanted if isinstance(wanted, list) and keyword != "const" else [wanted]
        expected = " or ".join(options if keyword == "type" else map(quote, options))
        problem = f"expected {expected}, found {quote(found)}"
    elif keyword in ("additionalProperties", "unevaluatedProperties"):
        schema: Any = error.schema
        extra = [key for key in found if key not in schema.get("properties", ())]
        is_plain = keyword == "additionalProperties" and "patternProperties" not in schema
        problem = "unexpected " + (", ".join(map(quote, extra)) if is_plain else "keys")
    elif keyword is None:
        problem = f"{quote(found)} is not allowed here"
    else:
        limit = "" if isinstance(wanted, dict | list | bool) else f" {quote(wanted)}"
        problem = f"{quote(found)} breaks {keyword}{limit}"
    return f"{json_path(error.absolute_path)}: {problem}"
