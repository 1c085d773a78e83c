"""JSON Schema 2020-12 from `jsonschema`, made strict, offline and safe from slow patterns."""

import copy
import math
import re
from collections.abc import Iterator
from contextvars import ContextVar
from fractions import Fraction
from functools import lru_cache
from importlib import import_module
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from jsonschema_specifications import REGISTRY  # type: ignore[import-untyped]
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from sitegen.checks.json_values import json_path
from sitegen.checks.patterns import BadPatternError, PatternRunner, compile_pattern
from sitegen.checks.rule import BadCheckError
from sitegen.errors import unknown

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_KEYWORDS = sorted(
    keyword
    for uri in REGISTRY
    if uri.startswith("https://json-schema.org/draft/2020-12/meta/")
    for keyword in REGISTRY.contents(uri)["properties"]
)
_runner: ContextVar[PatternRunner | None] = ContextVar("runner", default=None)


@lru_cache(maxsize=4096)
def _ecma_pattern(source: str) -> Any:
    r"""Schemas mean ECMAScript: `$` is the very end, and `\d` and `\w` are ASCII."""
    inside = {r"\d": "0-9", r"\w": "A-Za-z0-9_"}
    outside = {"$": r"\Z", r"\d": "[0-9]", r"\D": "[^0-9]", r"\w": "[A-Za-z0-9_]", r"\W": "[^A-Za-z0-9_]"}

    def translate(match: re.Match[str]) -> str:
        if match[0].startswith("["):
            return re.sub(r"\\.", lambda escape: inside.get(escape[0], escape[0]), match[0])
        return outside.get(match[0], match[0])

    return compile_pattern(re.sub(r"\\.|\[(?:\\.|[^\]\\])*\]|\$", translate, source))


class _TimedRe:
    """Stands in for `re` inside jsonschema, which has no hook for the four keywords that search.

    Outside our own validation it is plain `re`, so other users of the library see no change.
    """

    def search(self, pattern: str, text: str) -> object:
        runner = _runner.get()
        return runner.finds(_ecma_pattern(pattern), text) if runner else re.search(pattern, text)

    def __getattr__(self, name: str) -> Any:
        return getattr(re, name)


for _module in ("jsonschema._keywords", "jsonschema._utils"):
    vars(import_module(_module))["re"] = _TimedRe()


def _multiple_of(validator: Any, step: float, value: Any, schema: Any) -> Iterator[ValidationError]:
    # Decimal arithmetic: in binary, 19.99 is no multiple of 0.01.
    if validator.is_type(value, "number") and (
        abs(value) == math.inf or Fraction(str(value)) % Fraction(str(step))
    ):
        yield ValidationError("not a multiple")


_Validator = validators.extend(Draft202012Validator, {"multipleOf": _multiple_of})  # type: ignore[no-untyped-call]
_META_VALIDATOR = Draft202012Validator(Draft202012Validator.META_SCHEMA)


def _subschemas(schema: Any, resolver: Any) -> Iterator[tuple[dict[str, Any], Any]]:
    if isinstance(schema, dict):
        resolver = resolver.in_subresource(DRAFT202012.create_resource(schema))
        yield schema, resolver
        for child in DRAFT202012.subresources_of(schema):
            yield from _subschemas(child, resolver)


def _vet(schema: Any) -> None:
    """Refuse what would otherwise check nothing, or fail only when a response reaches it."""
    if problem := best_match(_META_VALIDATOR.iter_errors(schema)):
        raise BadCheckError(
            f"the schema is not valid at {json_path(problem.absolute_path)}: {problem.message}."
        )
    parts = list(_subschemas(schema, Registry().resolver_with_root(DRAFT202012.create_resource(schema))))
    for part, _ in parts:
        # Left in, `$schema` would make the library switch to its stock validator.
        if (dialect := part.pop("$schema", _DIALECT)).rstrip("#") != _DIALECT:
            raise BadCheckError(
                f'"$schema" is "{dialect}", but only 2020-12 is known here. Remove "$schema".'
            )
        for keyword in part:
            if keyword not in _KEYWORDS:
                raise BadCheckError(unknown("schema keyword", keyword, _KEYWORDS))
        for pattern in (part.get("pattern", ""), *part.get("patternProperties", ())):
            _ecma_pattern(pattern)
    known = {id(part) for part, _ in parts}
    for part, resolver in parts:
        for reference in (part[key] for key in ("$ref", "$dynamicRef") if key in part):
            try:
                target = resolver.lookup(reference).contents
            except (Unresolvable, ValueError, TypeError):
                target = None
            if not isinstance(target, bool) and id(target) not in known:
                raise BadCheckError(
                    f'the reference "{reference}" is to nothing in this schema. Copy its target into "$defs".'
                )


class SchemaValidator:
    def __init__(self, schema: Any) -> None:
        try:
            schema = copy.deepcopy(schema)
            _vet(schema)
        except BadCheckError:
            raise
        except BadPatternError as error:
            raise BadCheckError(str(error)) from None
        except ValueError as error:
            raise BadCheckError(f'an "$id" of the schema is not a valid address ({error}).') from None
        except RecursionError:
            raise BadCheckError('the schema is nested too deeply. Flatten it with "$defs".') from None
        self._validator = _Validator(schema, registry=Registry())

    def errors(self, value: Any, runner: PatternRunner) -> list[ValidationError]:
        token = _runner.set(runner)
        try:
            return list(self._validator.iter_errors(value))
        finally:
            _runner.reset(token)
