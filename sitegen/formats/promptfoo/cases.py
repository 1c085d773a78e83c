"""promptfoo's tests, from a list or from a table with `__expected` columns."""

import math
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from sitegen.errors import unknown
from sitegen.formats.naming import INPUT_NAMES, plain_name, split_input, tag, tags_of
from sitegen.formats.places import Fault, Steps, convert
from sitegen.formats.promptfoo.assertions import assertion_in_cell, checks_for
from sitegen.formats.promptfoo.export import Options, Test
from sitegen.formats.sheets import Sheet, as_typed, is_blank, typed
from sitegen.model import Case, Check

_KEYS = (
    *("description", "vars", "assert", "threshold", "metadata", "options", "provider", "providers"),
    *("prompts", "providerOutput", "assertScoringFunction", "id"),
)
_TABLE_KEYS = re.compile(
    r"__(expected\d*|description|metadata:.+|threshold|metric|prefix|suffix|providerOutput|config:.+)"
)
_MOST_COMBINATIONS = 1_000


def is_test_list(sheet: Sheet) -> bool:
    has_input = any(plain_name(heading) in INPUT_NAMES for heading in sheet.headings)
    return "assert" in sheet.headings or ("vars" in sheet.headings and not has_input)


def listed_cases(sheet: Sheet) -> Iterator[tuple[int, Case]]:
    """Each case with its row. Its name is the description, which may be blank or shared."""
    default = _test(sheet.default_test or {}, ("defaultTest",))
    tests = [_test(row, (at,)) for at, row in enumerate(sheet.rows)]
    tags = tags_of([typed(row.get("metadata")) or {} for row in sheet.rows])
    for at, (test, row) in enumerate(zip(tests, sheet.rows, strict=True)):
        assertions = (default.assertions or []) + (test.assertions or [])
        threshold = typed(default.threshold if test.threshold is None else test.threshold)
        reshaped = any(
            (each.options or Options()).transform or each.assert_scoring_function for each in (default, test)
        )
        for variables in _combinations((default.vars or {}) | (test.vars or {}), (at, "vars")):
            text, others = split_input(variables)
            checks = checks_for(assertions, variables, threshold, reshaped)
            name = as_typed(test.description or row.get("id")).strip()
            yield at, Case(name, text, others, tags[at], tuple(checks))


def _test(row: Any, steps: Steps) -> Test:
    for key in row if isinstance(row, dict) else ():
        if key not in _KEYS:
            raise Fault((*steps, key), unknown("key", key, _KEYS))
    try:
        convert(typed(row), Test)
    except Fault as fault:
        raise fault.under(steps) from None
    # The values are taken as typed: the converted ones only proved the shape.
    given = {key: value for key, value in row.items() if typed(value) is not None}
    for at, assertion in enumerate(given.get("assert", ())):
        if not isinstance(assertion.get("type"), str) and "$ref" not in assertion:
            raise Fault((*steps, "assert", at), '"type" is missing. Add it.')
    return Test(
        description=given.get("description"),
        vars=given.get("vars"),
        assertions=given.get("assert"),
        threshold=given.get("threshold"),
        assert_scoring_function=given.get("assertScoringFunction"),
        options=Options(transform=given.get("options", {}).get("transform")),
    )


def _combinations(given: dict[str, Any], steps: Steps) -> Iterator[dict[str, str]]:
    """promptfoo runs a test once for each text of a var that is a list of texts."""
    if not given:
        raise Fault(steps, 'this test has no "vars", so it has no input. Add them.')
    options = {}
    for name, value in given.items():
        if name == "assert":
            raise Fault(
                (*steps, name), '"assert" is inside "vars", where it checks nothing. Move it out one level.'
            )
        expands = isinstance(value, list) and bool(value) and isinstance(typed(value[0]), str)
        options[str(name)] = [as_typed(each) for each in (value if expands else [value])]
        if any(text.startswith("file://") for text in options[name]):
            raise Fault(
                (*steps, name), "sitegen does not open the files that a test names. Put the text here."
            )
    if math.prod(map(len, options.values())) > _MOST_COMBINATIONS:
        raise Fault(steps, f"these lists make more than {_MOST_COMBINATIONS:,} cases. Split the test.")
    for texts in product(*options.values()):
        yield dict(zip(options, texts, strict=True))


def special_cells(
    row: dict[str, Any], at: int, variables: dict[str, str]
) -> tuple[str, list[str], list[Check]]:
    """The description, tags and checks in a row's `__` columns."""
    cells = {
        key: as_typed(value) for key, value in row.items() if key.startswith("__") and not is_blank(value)
    }
    tags, assertions = [], []
    for key, cell in cells.items():
        if not _TABLE_KEYS.fullmatch(key):
            raise Fault((at, key), unknown("column", key, ("__expected", "__description", "__metadata:NAME")))
        if key.startswith("__expected"):
            metric = {"metric": cells["__metric"]} if "__metric" in cells else {}
            assertions.append(assertion_in_cell(cell) | metric)
        elif key.startswith("__metadata:"):
            values = cell.split(",") if key.endswith("[]") else [cell]
            name = key.removeprefix("__metadata:").removesuffix("[]")
            tags += [tag(name, each.strip()) for each in values if each.strip()]
    try:
        threshold = float(cells["__threshold"]) if "__threshold" in cells else None
    except ValueError:
        raise Fault(
            (at, "__threshold"), f'found "{cells["__threshold"]}". Write a number, such as 0.5.'
        ) from None
    return cells.get("__description", "").strip(), tags, checks_for(assertions, variables, threshold, False)
