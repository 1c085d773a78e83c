"""A sheet of an Excel workbook as a table of the text that its cells show."""

import io
import re
import warnings
from bisect import bisect_left
from datetime import date, datetime, time, timedelta
from typing import Any

from sitegen.errors import InputError, choices, first, plural, unknown
from sitegen.files import Document
from sitegen.formats.archives import Archive, damage_reported
from sitegen.formats.tables import IsHeading, Line, Table, filled, find_header, table_of
from sitegen.model import unix_newlines

_DIGITS = re.compile(r"(0+)(?:\.(0+))?(%?)")
# openpyxl reports these only for a workbook that is loaded whole, with an object for each merged cell.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell\s[^<>]*?ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row(?=[^<>]*\shidden="(?:1|true)")[^<>]*\sr="(\d{1,7})"')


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
        restyled: dict[str, list[str]] = {}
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
                    if _loses_its_format(cell):
                        restyled.setdefault(title, []).append(
                            f'cell {cell.coordinate}: "{_shown(cell)}", in the format {cell.number_format}'
                        )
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
    table = table_of(name, "row", sheets.get(title, []), is_heading)
    xml = Archive(document).read(values[title]._worksheet_path).data  # type: ignore[attr-defined]
    notes = [f'Read the sheet "{title}".']
    if hidden := {int(number) for number in _HIDDEN_ROW.findall(xml)} & {number for number, _ in table.rows}:
        notes.append(f"Included {plural(len(hidden), 'hidden row')}. Delete a row to leave it out.")
    if copies := sum(_fill_merged(table, area.decode()) for area in _MERGED.findall(xml)):
        notes.append(f"Filled {plural(copies, 'merged cell')} with the value shown there.")
    if title in restyled:
        notes.append(
            "warning: these numbers are read without their format, such as a currency sign. "
            "To keep what a cell shows, type it with ' in front."
        )
        notes += first(restyled[title], 5)
    return table._replace(notes=tuple(notes))


def _fill_merged(table: Table, area: str) -> int:
    """Copy the area's value to its other cells under a heading, and count them."""
    from openpyxl.utils.cell import range_boundaries

    left, top, right, bottom = (bound or 0 for bound in range_boundaries(area))
    start, end = (bisect_left(table.rows, number, key=lambda row: row[0]) for number in (top, bottom + 1))
    if start >= end or table.rows[start][0] != top:
        return 0
    source = table.rows[start][1]
    # A row with nothing else in it is a caption, and must not become a case.
    if not filled(source[left - 1 : left]) or (top == bottom and filled(source) == 1):
        return 0
    copies = 0
    for _, cells in table.rows[start:end]:
        cells += [""] * (len(table.headings) - len(cells))
        for column, heading in enumerate(table.headings[left - 1 : right], left - 1):
            if heading and not cells[column]:
                cells[column] = source[left - 1]
                copies += 1
    return copies


def _loses_its_format(cell: Any) -> bool:
    if type(cell.value) not in (int, float):
        return False
    return cell.number_format.lower() not in ("general", "@") and not _DIGITS.fullmatch(cell.number_format)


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
