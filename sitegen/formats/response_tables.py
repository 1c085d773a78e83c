"""The rows of a sheet as responses that were made elsewhere."""

import re
from collections import Counter
from typing import NamedTuple

from sitegen.errors import InputError
from sitegen.formats.case_sets import RowReader
from sitegen.formats.places import Fault, Steps
from sitegen.formats.sheets import Sheet, as_typed
from sitegen.formats.values import amount, count
from sitegen.model import Case, Usage, canonical, digest

_NUMBER = re.compile(r"\$?([0-9]{1,15}(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]{1,2})?|\.[0-9]+)")
_GROUPED = re.compile(r"\$?[0-9]{1,3}((,[0-9]{3})+\.[0-9]+|(,[0-9]{3}){2,})")
_THOUSANDS_OR_DECIMALS = re.compile(r"\$?[1-9][0-9]{0,2},[0-9]{3}")
_UNKNOWN = ("", "n/a", "na", "nan", "null", "none", "-")


class ResponseRow(NamedTuple):
    """`prompt` and `system` are None where the table does not give them."""

    case: Case  # its name and input may be blank
    variant: str
    system: str | None
    prompt: str | None
    output: str
    error: str
    model: str
    recorded_at: str
    usage: Usage | None
    origin: str = ""


class ResponseTable(NamedTuple):
    sheet: Sheet
    rows: list[ResponseRow]
    notes: tuple[str, ...]
    var_columns: tuple[str, ...]
    ignored: frozenset[str]


def response_table(sheet: Sheet, reader: RowReader, variant: str | None) -> ResponseTable:
    """`variant` is for the rows that name none."""
    roles = reader.roles
    if "variant" not in roles and not variant:
        raise InputError(
            f'{sheet.place}: "{roles["output"]}" holds responses, but no column names their variant. Add a '
            '"variant" column, or --variant ID. If they are expected answers, use --column expect=HEADING.'
        )
    if not roles.keys() & {"name", "input", "prompt"}:
        raise InputError(
            f'{sheet.place}: nothing says which case a row is for. Add a "name" or "input" column.'
        )
    rows, seen = [], Counter[str]()
    with sheet.located():
        for at in range(len(sheet.rows)):
            row = _row(reader, at, variant or "")
            # Rows that are alike are repeats, and each is known again by its content in a later import.
            content = digest(canonical([*row[1:8], repr(row.usage)]) + (row.case.name or row.case.input))
            seen[content] += 1
            rows.append(row._replace(origin=f"import:{content}:{seen[content]}"))
    return ResponseTable(
        sheet, rows, reader.notes(row.case for row in rows), tuple(reader.vars), reader.ignored
    )


def _number(cell: str, steps: Steps, *, whole: bool) -> float | None:
    if cell.lower() in _UNKNOWN:
        return None
    match = _NUMBER.fullmatch(cell.replace(",", "") if _GROUPED.fullmatch(cell) else cell)
    value = amount(float(match[1].replace(",", "."))) if match else None
    is_unclear = _THOUSANDS_OR_DECIMALS.fullmatch(cell.replace(".", ",") if whole else cell)
    if value is None or is_unclear or (whole and value % 1):
        raise Fault(steps, f'found "{cell}". Write a plain number, such as {"1234" if whole else "1234.5"}.')
    return value if value % 1 else int(value)


def _row(reader: RowReader, at: int, default_variant: str) -> ResponseRow:
    def text(role: str) -> str:
        return as_typed(reader.cell(at, role))

    def number(role: str) -> float | None:
        return _number(text(role).strip(), reader.steps(at, role), whole=role.endswith("tokens"))

    if not (variant := text("variant").strip() or default_variant):
        raise Fault(reader.steps(at, "variant"), "the variant is blank. Fill it in.")
    seconds = number("latency_s")
    usage = Usage(
        latency_ms=number("latency_ms") if seconds is None else amount(round(seconds * 1000, 3)),
        input_tokens=count(number("input_tokens")),
        output_tokens=count(number("output_tokens")),
        cost=number("cost"),
        finish=text("finish").strip() or None,
    )
    return ResponseRow(
        case=reader.case(at),
        variant=variant,
        system=text("system") if "system" in reader.roles else None,
        prompt=text("prompt") or None,
        output=text("output"),
        error="" if reader.cell(at, "error") is False else text("error").strip(),
        model=text("model").strip(),
        recorded_at=text("recorded_at").strip(),
        usage=None if usage == Usage() else usage,
    )
