"""A sheet of an Excel workbook as a table of the text that its cells show."""

import io
import re
import warnings
from datetime import date, datetime, time, timedelta
from typing import Any

from sitegen.errors import InputError, choices, unknown
from sitegen.files import Document
from sitegen.formats.archives import damage_reported
from sitegen.formats.tables import IsHeading, Line, Table, filled, find_header, table_of
from sitegen.model import unix_newlines

_DIGITS = re.compile(r"(0+)(?:\.(0+))?(%?)")


def read_workbook(document: Document, is_heading: IsHeading, sheet: str | None = None) -> Table:
    with damage_reported(document.name), warnings.catch_warnings():
        from openpyxl import load_workbook
        from openpyxl.utils.escape import unescape

        warnings.simplefilter("ignore")  # about styles and extensions, which are not read
        values, formulas = (
            load_workbook(io.BytesIO(document.data), read_only=True, data_only=saved)
            for saved in (True, False)
        )
        titles = [each.title for each in values.worksheets if sheet or each.sheet_state == "visible"]
        if sheet and sheet not in titles:
            raise InputError(f"{document.name}: --sheet names an {unknown('sheet', sheet, titles)}")
        sheets: dict[str, list[Line]] = {}
        unsaved: dict[str, str] = {}
        for title in [sheet] if sheet else titles:
            lines = sheets[title] = []
            for book in (values, formulas):
                book[title].reset_dimensions()  # some writers state a wrong size
            for number, (row, typed) in enumerate(
                zip(values[title].rows, formulas[title].rows, strict=True), 1
            ):
                for cell, source in zip(row, typed, strict=True):
                    if source.data_type == "f" and cell.value is None and cell.data_type == "n":
                        unsaved.setdefault(title, source.coordinate)
                if filled(cells := [unix_newlines(unescape(_shown(cell))) for cell in row]):
                    lines.append((number, cells))

    used = [title for title, lines in sheets.items() if lines]
    tables = [title for title in used if find_header(sheets[title], is_heading)[1]] or used
    if len(tables) > 1:
        raise InputError(
            f"{document.name}: several sheets hold a table: {choices(tables)}. Pick one with --sheet."
        )
    title = tables[0] if tables else ""
    name = f'{document.name}, sheet "{title}"' if title else document.name
    if title in unsaved:
        raise InputError(
            f"{name}, cell {unsaved[title]}: this formula has no saved value. "
            "Open the workbook in a spreadsheet program, and save it."
        )
    return table_of(name, "row", sheets.get(title, []), is_heading)


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime | date | time | timedelta):
        return _moment(value, "s" in cell.number_format.lower())
    if digits := _DIGITS.fullmatch(cell.number_format):  # as in 0042, 1.10 and 15%
        decimals = len(digits[2] or "")
        width = len(digits[0]) - len(digits[3]) + (value < 0)
        return f"{value * 100 if digits[3] else value:0{width}.{decimals}f}{digits[3]}"
    return str(value) if isinstance(value, int) else f"{value:.15g}"


def _moment(value: datetime | date | time | timedelta, with_seconds: bool) -> str:
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if with_seconds else "")
    if isinstance(value, time):
        return value.isoformat("seconds" if with_seconds else "minutes")
    if isinstance(value, datetime) and value.time() != time():
        return f"{value.date()} {_moment(value.time(), with_seconds)}"
    return value.isoformat()[:10]
