"""Delimited text as a table of cells, each exactly as typed."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.model import MAX_TEXT, unix_newlines

Line = tuple[int, list[str]]
IsHeading = Callable[[str], bool]

HEADER_WITHIN = 20  # rows that are not blank
_DELIMITERS = (",", ";", "\t", "|")
_NAMED_DELIMITER = re.compile(r'"?sep=(.)"?\n')  # Excel's first line
_HOW_TO_QUOTE = 'Put the whole cell in double quotes, and double each quote inside it: "{""x"":1,""y"":2}".'


class Table(NamedTuple):
    """`unit` is what the numbers of `rows` count: lines of a text, or rows of a sheet."""

    name: str
    unit: str
    header_at: int
    headings: list[str]
    rows: list[Line]
    titles: int
    notes: tuple[str, ...] = ()


def filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def find_header(lines: Sequence[Line], is_heading: IsHeading) -> tuple[int, int]:
    """The header's position, and how many of its cells are known headings. Only a title may precede it."""
    best, widest = (0, 0), 0
    for at, (_, cells) in enumerate(lines[:HEADER_WITHIN]):
        known = len({cell.strip().lower() for cell in cells if is_heading(cell)})
        if known > best[1] and (filled(cells) > widest or widest == 1):
            best = at, known
            if filled(cells) > 1:
                break
        widest = max(widest, filled(cells))
    if not best[1]:
        widths = [filled(cells) for _, cells in lines[:HEADER_WITHIN]]
        return next((at for at, width in enumerate(widths) if width > 1), 0), 0
    return best


def table_of(name: str, unit: str, lines: list[Line], is_heading: IsHeading) -> Table:
    """`lines` are those that are not blank."""
    if not lines:
        raise InputError(f"{name}: the table is empty. Give it a header and at least one row.")
    at, _ = find_header(lines, is_heading)
    header_at, header = lines[at]
    headings, rows = [cell.strip() for cell in header], lines[at + 1 :]
    seen = set()
    for heading in filter(None, headings):
        if heading.casefold() in seen:
            raise InputError(f'{name}, {unit} {header_at}: the heading "{heading}" is repeated. Rename one.')
        seen.add(heading.casefold())
    # Data frames are saved with their row numbers in a first column that has no heading.
    numbered = not headings[0] and all(cells[0].isdigit() for _, cells in rows)
    unheaded = [column for column, heading in enumerate(headings) if not heading][numbered:]
    width = max(column for column, heading in enumerate(headings, 1) if heading)
    for number, cells in rows:
        place = f"{name}, {unit} {number}"
        if unit == "line" and (len(cells) < width or filled(cells[len(headings) :])):
            mend = _HOW_TO_QUOTE if len(cells) > width else "Add the empty cells, or remove the line."
            cause = "A cell may hold the delimiter. " if len(cells) > width else ""
            raise InputError(
                f"{place}: the header has {width} cells and this row has {len(cells)}. {cause}{mend}"
            )
        for column in (*unheaded, *range(len(headings), len(cells))):
            if column < len(cells) and cells[column].strip():
                raise InputError(
                    f'{place}: "{cells[column]}" is in column {column + 1}, which has no heading. Add one.'
                )
        if cells == header and len(header) > 1:
            raise InputError(f"{place}: the header is repeated here. Remove this {unit}.")
    return Table(name, unit, header_at, headings, rows, at)


def read_delimited(document: Document, is_heading: IsHeading) -> Table:
    text = unix_newlines(document.text('In Excel, save it as "CSV UTF-8", or import the .xlsx itself.'))
    if text.startswith("```"):
        raise InputError(f"{document.name}, line 1: it is wrapped in a code fence. Remove the ``` lines.")
    csv.field_size_limit(MAX_TEXT)
    delimiters: Sequence[str] = _DELIMITERS
    if (named := _NAMED_DELIMITER.match(text)) and named[1] in _DELIMITERS:
        text, delimiters = text[named.end() - 1 :], [named[1]]
    elif document.name.lower().endswith((".tsv", ".tab")):
        delimiters = sorted(delimiters, key=lambda each: each != "\t")

    def fit(delimiter: str) -> tuple[int, int, bool]:
        lines: list[Line] = []
        with suppress(InputError):
            lines.extend(islice(_lines(document.name, text, delimiter, strict=False), HEADER_WITHIN))
        at, known = find_header(lines, is_heading)
        header = lines[at][1] if lines else []
        return known, filled(header), len(header) > 1 and all(cell[:1] == " " for cell in header[1:])

    fits = {delimiter: fit(delimiter) for delimiter in delimiters}
    delimiter = max(fits, key=lambda each: fits[each][:2])
    lines = list(_lines(document.name, text, delimiter, strict=True, spaced=fits[delimiter][2]))
    return table_of(document.name, "line", lines, is_heading)


def _lines(name: str, text: str, delimiter: str, *, strict: bool, spaced: bool = False) -> Iterator[Line]:
    """`spaced` is for a table typed with a space after each delimiter."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=strict, skipinitialspace=spaced)
    start = 1
    try:
        for cells in reader:
            if filled(cells):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        problem = f"a quote opens in this row, and the cell does not end where it closes. {_HOW_TO_QUOTE}"
        if "end of data" in str(error):
            problem = f"a quote opens in this row and never closes. {_HOW_TO_QUOTE}"
        elif "limit" in str(error):
            problem = f"a cell is past the limit of {MAX_TEXT:,} characters. Close its quote, or shorten it."
        raise InputError(f"{name}, line {start}: {problem}") from None
