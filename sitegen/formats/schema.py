"""The project format as a JSON Schema."""

from typing import Any

import msgspec

from sitegen.checks import RULES
from sitegen.checks.rule import Rule
from sitegen.model import Project


def _check_schema(name: str, rule: type[Rule]) -> dict[str, Any]:
    properties: dict[str, Any] = {"type": {"const": name}}
    if rule.value_type is not msgspec.UNSET:
        properties["value"] = msgspec.json.schema(rule.value_type)
    required = list(properties)
    if rule.ignores_case is not None:
        properties["ignore_case"] = {"type": ["boolean", "null"], "default": rule.ignores_case}
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def project_schema() -> dict[str, Any]:
    schema = msgspec.json.schema(Project)
    parts = schema["$defs"]
    parts["Check"] = {"title": "Check", "oneOf": [_check_schema(name, rule) for name, rule in RULES.items()]}
    parts["Recording"]["anyOf"] = [
        {"required": ["output"], "properties": {"output": {"type": "string"}}},
        {"required": ["error"], "properties": {"error": {"type": "string", "minLength": 1}}},
    ]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
