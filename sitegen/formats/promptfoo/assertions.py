"""promptfoo's assertions as checks. One with no exact equivalent stays, as a grade that nobody has given."""

import csv
import re
from collections.abc import Sequence
from typing import Any

from sitegen.checks import BadCheckError, rule_for
from sitegen.formats.naming import numbered
from sitegen.formats.promptfoo.export import Assertion
from sitegen.formats.promptfoo.names import assertion_name, overall_name
from sitegen.formats.sheets import typed
from sitegen.formats.values import finite, plain_text
from sitegen.model import Check

_TYPES = (
    "i?contains(?:-all|-any)?|contains-(?:html|json|sql|xml)|equals|regex|starts-with|word-count"
    "|is-(?:html|json|refusal|sql|xml|valid-[a-z-]+)|javascript|python|ruby|webhook"
    "|(?:agent|llm|search)-rubric|g-eval|factuality|model-graded-[a-z]+|(?:answer|conversation)-relevance"
    "|context-(?:faithfulness|recall|relevance)|classifier|moderation|guardrails|pi|similar(?::(?:cosine|dot|euclidean))?"
    "|bleu|gleu|meteor|rouge-[lns]|levenshtein|perplexity(?:-score)?|cost|latency|finish-reason"
    "|tool-call-f1|skill-used|trajectory:[a-z-]+|trace-[a-z-]+"
)
_CELL = re.compile(rf"((?:not-)?(?:{_TYPES}))(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?", re.DOTALL)
_OLD_PREFIXES = {"fn": "javascript", "eval": "javascript", "grade": "llm-rubric"}
_PHRASES = re.compile(r"(i?)contains(-all|-any)?")
_HARMLESS = {"type", "value", "metric", "weight", "threshold"}


def assertion_in_cell(cell: str) -> Assertion:
    """An `__expected` cell holds `type: value`, a bare type, or the text to equal."""
    text = cell.strip()
    prefix, colon, rest = text.partition(":")
    if colon and prefix in _OLD_PREFIXES:
        return {"type": _OLD_PREFIXES[prefix], "value": rest.strip()}
    if not (match := _CELL.fullmatch(text)):
        return {"type": "equals", "value": text}
    assertion: Assertion = {"type": match[1]}
    if match[2]:
        assertion["threshold"] = float(match[2])
    return assertion | ({"value": match[3].strip()} if match[3] else {})


def checks_for(
    assertions: Sequence[Assertion], variables: dict[str, str], threshold: Any, transformed: bool
) -> list[Check]:
    """`transformed` says that promptfoo changes the response before it checks it."""
    plain = [typed(each) for each in assertions]
    if assertions and (limit := finite(threshold)) is not None:
        return [Check("graded", overall_name(plain, limit))]
    checks = []
    for assertion, name in zip(assertions, numbered(map(assertion_name, plain)), strict=True):
        checks += (not transformed and _exact(assertion, variables)) or [Check("graded", name)]
    return checks


def _exact(assertion: Assertion, variables: dict[str, str]) -> list[Check]:
    if assertion.keys() - _HARMLESS or typed(assertion.get("weight")) == 0:
        return []
    value = _filled(assertion.get("value"), variables)
    if re.search(r"\{\{|\{%|file://|package:", plain_text(value)):
        return []
    try:
        checks = _equivalent(plain_text(assertion.get("type")), value)
        for check in checks:
            rule_for(check)
    except (BadCheckError, csv.Error):
        return []
    return checks


def _filled(value: Any, variables: dict[str, str]) -> Any:
    if not isinstance(value, str) or "{{" not in value:
        return value
    return re.sub(r"\{\{\s*(\w+)\s*\}\}", lambda slot: variables.get(slot[1], slot[0]), value)


def _equivalent(kind: str, value: Any) -> list[Check]:
    negation, base = ("not-", kind[4:]) if kind.startswith("not-") else ("", kind)
    is_text = value is not None and not isinstance(value, dict | list)
    if match := _PHRASES.fullmatch(base):
        return _phrase_checks(negation, bool(match[1]), match[2], value)
    if base == "regex" and is_text:
        return [Check(f"{negation}regex", str(value))]
    if base == "starts-with" and is_text:
        return [Check(f"{negation}regex", "^" + re.escape(plain_text(value)))]
    if kind == "equals" and value is not None:
        return [Check("equals", str(plain_text(value))) if is_text else Check("json-equals", typed(value))]
    if kind == "is-json":
        return [Check("json-schema", typed(value)) if value else Check("json")]
    if kind == "word-count":
        bounds = typed(value)
        if isinstance(bounds, str) and bounds.isdecimal() and len(bounds) < 10:
            bounds = int(bounds)
        bounds = bounds if isinstance(bounds, dict) else {"min": bounds, "max": bounds}
        return [Check(f"{end}-words", bounds[end]) for end in ("min", "max") if end in bounds]
    return []


def _phrase_checks(negation: str, ignore_case: bool, mode: str | None, value: Any) -> list[Check]:
    if mode and isinstance(value, str):
        value = [each.strip() for row in csv.reader([value], skipinitialspace=True) for each in row]
    items = value if mode else [value]
    if not isinstance(items, list) or any(
        each in (None, "") or isinstance(each, dict | list) for each in items
    ):
        return []
    phrases = [str(plain_text(each)) for each in items]
    if len(phrases) < 2 or (mode, negation) in (("-all", ""), ("-any", "not-")):
        return [Check(f"{negation}contains", phrase, None if ignore_case else False) for phrase in phrases]
    if mode == "-any":
        return [Check("regex", "|".join(map(re.escape, phrases)), ignore_case or None)]
    return []
