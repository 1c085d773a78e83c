"""The checks that the cells of a case set ask for."""

import re
from typing import Any

from msgspec import UNSET

from sitegen.checks import RULES, BadCheckError, rule_for
from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats.jsonfile import check_limits, parse_json
from sitegen.formats.places import Fault, Steps, convert
from sitegen.formats.sheets import as_typed, is_blank, typed
from sitegen.model import Check, Name, Text

VALUE_CHECKS = ("equals", "json-equals", "json-subset")


def json_in_cell(cell: str, steps: Steps) -> Any:
    try:
        value = parse_json(Document("in this cell", cell.encode("utf-8", "surrogatepass")))
    except InputError as error:
        raise Fault(steps, str(error)) from None
    check_limits(value, steps)
    return value


def expected(value: Any, steps: Steps, *, in_table: bool, lists_options: bool) -> list[Check]:
    """`lists_options` is for columns such as `target`, where a list holds the answers that are allowed."""
    if is_blank(value) or typed(value) is None:
        return []
    if in_table and re.match(r'\s*(\{\s*["“\']|\[\s*[{"])', value):
        value = json_in_cell(value, steps)
    if lists_options and isinstance(value, list) and value and all(isinstance(each, str) for each in value):
        if len(value) > 1:
            return [Check("regex", rf"^\s*(?:{'|'.join(re.escape(each.strip()) for each in value)})\s*$")]
        value = value[0]
    if isinstance(value, dict | list):
        return [Check("json-subset", typed(value))]
    if not isinstance(value, str) or (value in ("true", "false") and isinstance(typed(value), bool)):
        return [Check("json-equals", typed(value))]
    return [Check("equals", str(value))]


def phrases(kind: str, value: Any) -> list[Check]:
    """A list of phrases, or a cell with one on each line."""
    items = value if isinstance(value, list) else [line.strip() for line in as_typed(value).split("\n")]
    return [Check(kind, as_typed(each)) for each in items if not is_blank(each)]


def written_checks(value: Any, steps: Steps, *, in_table: bool) -> list[Check]:
    """Checks as a project writes them, or shortened to `json` or `contains: refund`."""
    if is_blank(value) or typed(value) is None:
        return []
    value = json_in_cell(value, steps) if in_table else value
    if isinstance(value, dict) and "type" not in value:
        return [
            check for key in value for check in _checks({"type": key, "value": value[key]}, (*steps, key))
        ]
    if not isinstance(value, list):
        return _checks(value, steps)
    return [check for at, each in enumerate(value) for check in _checks(each, (*steps, at))]


def _checks(entry: Any, steps: Steps) -> list[Check]:
    if isinstance(entry, str):
        entry = {"type": entry}
    elif isinstance(entry, dict) and entry and "type" not in entry:
        kind = next((key for key in entry if key in RULES), next(iter(entry)))
        entry = {"type": kind, "value": entry[kind]} | {key: entry[key] for key in entry if key != kind}
    if not isinstance(entry, dict):
        raise Fault(steps, 'a check is keys with values, such as "type" and "value". Write it so.')
    fields = {str(key): as_typed(each) if key == "type" else typed(each) for key, each in entry.items()}
    rule, value = RULES.get(fields.get("type", "")), entry.get("value")
    variants = [fields]
    if rule and rule.value_type in (Name, Text) and value is not None:
        # A phrase is text whatever it looks like, and a list of them is a check for each.
        items = value if isinstance(value, list) and value and fields["type"] != "equals" else [value]
        variants = [
            fields | {"value": each if isinstance(each, dict | list) else as_typed(each)} for each in items
        ]
    elif rule and rule.value_type is UNSET and fields.get("value") in (True, None):
        fields.pop("value", None)
    try:
        checks = [convert(each, Check) for each in variants]
        for check in checks:
            rule_for(check)
    except Fault as fault:
        raise fault.under(steps) from None
    except BadCheckError as error:
        raise Fault(steps, str(error)) from None
    return checks
