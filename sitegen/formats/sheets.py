"""Any file of rows (a table, a workbook, JSON, JSON Lines or YAML) as records that know their place."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, NamedTuple

from sitegen.errors import InputError, plural
from sitegen.files import Document
from sitegen.formats import jsonfile, yamlfile
from sitegen.formats.archives import Archive, is_archive
from sitegen.formats.columns import Columns
from sitegen.formats.kinds import LIST_KEYS
from sitegen.formats.places import Fault, Steps
from sitegen.formats.tables import Table, read_delimited
from sitegen.formats.values import plain_text
from sitegen.formats.workbooks import read_workbook

Locator = Callable[[], AbstractContextManager[None]]

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


class Sheet(NamedTuple):
    """Inside `located()`, a Fault at (row, heading, ...) becomes an error at its place in the file."""

    place: str  # where the headings are
    kind: str  # "table", "json" or "yaml"
    headings: list[str]
    rows: list[dict[str, Any]]
    located: Locator
    notes: tuple[str, ...] = ()
    default_test: Any = None  # of a promptfoo configuration

    def describe(self, fault: Fault) -> str:
        """The place and the problem, for a fault that stops nothing."""
        try:
            with self.located():
                raise fault
        except InputError as error:
            return str(error)


def table_sheet(document: Document, columns: Columns, sheet_name: str | None) -> Sheet:
    if document.data.startswith(_OLD_WORKBOOK):
        raise InputError(f"{document.name}: this workbook is old or encrypted. Save it as .xlsx or CSV.")
    if not is_archive(document):
        table = read_delimited(document, columns.is_heading)
    elif "xl/workbook.xml" in Archive(document).names:
        table = read_workbook(document, columns.is_heading, sheet_name)
    else:
        raise InputError(
            f"{document.name}: this is no Excel workbook or Inspect log. Save it as .xlsx or CSV."
        )
    place = f"{table.name}, {table.unit} {table.header_at}"
    if not table.rows:
        raise InputError(f"{place}: no rows follow the header. Add a header and at least one row.")
    headings = [heading for heading in table.headings if heading]
    blank = dict.fromkeys(headings, "")
    rows = [
        blank | {heading: cell for heading, cell in zip(table.headings, cells, strict=False) if heading}
        for _, cells in table.rows
    ]
    notes = (f"Passed over {plural(table.titles, table.unit)} above the header.",) if table.titles else ()
    return Sheet(place, "table", headings, rows, partial(_located_in_table, table), table.notes + notes)


@contextmanager
def _located_in_table(table: Table) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        row, *rest = fault.steps
        column = f', column "{rest[0]}"' if rest else ""
        number = table.rows[int(row)][0]
        raise InputError(f"{table.name}, {table.unit} {number}{column}: {fault.problem}") from None


def json_sheet(document: Document, data: Any) -> Sheet:
    """`data` was parsed from `document`."""
    return _records(document.name, "json", data, partial(jsonfile.faults_located, document, data))


def yaml_sheet(document: Document) -> Sheet:
    root = yamlfile.parse_yaml(document)
    return _records(document.name, "yaml", root, partial(yamlfile.faults_located, document, root))


def _records(name: str, kind: str, root: Any, in_file: Locator) -> Sheet:
    key = next((key for key in LIST_KEYS if key in root), None) if isinstance(root, dict) else None
    rows = root[key] if key else [root] if isinstance(root, dict) else root

    @contextmanager
    def located() -> Iterator[None]:
        with in_file():
            try:
                yield
            except Fault as fault:
                steps: Steps = fault.steps
                if key and steps[:1] != ("defaultTest",):
                    steps = (key, *steps)
                elif isinstance(root, dict) and not key:
                    steps = steps[1:]
                raise Fault(steps, fault.problem) from None

    with located():
        if not isinstance(rows, list) or not rows:
            mend = "Import the file that it names." if key and isinstance(rows, str) else ""
            raise Fault((), f"this is not a list of cases. {mend or 'Write a list, each with an input.'}")
        for at, row in enumerate(rows):
            if not isinstance(row, dict):
                raise Fault((at,), 'a case is keys with values, such as "input". Write it so.')
            jsonfile.check_limits(row, (at,))
        if key and "checks" in root:
            raise Fault((), 'the "checks" beside this list would not be read. Move them into the cases.')
    headings = list(dict.fromkeys(str(heading) for row in rows for heading in row))
    return Sheet(name, kind, headings, rows, located, default_test=root.get("defaultTest") if key else None)


def typed(value: Any) -> Any:
    """The JSON value of a cell. Only YAML leaves that open."""
    return yamlfile.as_json(value) if hasattr(value, "line") else value


def as_typed(value: Any) -> str:
    """The text of a cell: a YAML `010` is "010", and a list or a mapping is its JSON."""
    return str(plain_text(value if isinstance(value, str) else typed(value)))


def is_blank(value: Any) -> bool:
    """0 and false are values."""
    return value is None or (isinstance(value, str) and not value.strip())
