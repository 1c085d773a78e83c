"""Reading the files given to `sitegen import`, each as what it turns out to hold."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats.archives import is_archive
from sitegen.formats.case_sets import CaseSet, RowReader, case_set, listed_case_set
from sitegen.formats.columns import Columns
from sitegen.formats.inspect_ai.log import Log
from sitegen.formats.kinds import TABLE_ENDINGS, YAML_ENDINGS, Kind, kind_of, refuse_other_kinds
from sitegen.formats.response_tables import ResponseTable, response_table
from sitegen.formats.results import Other, join, read_results
from sitegen.formats.sheets import Sheet, json_sheet, table_sheet, yaml_sheet
from sitegen.model import Project

Content = CaseSet | ResponseTable | Project

_JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*[\[{]")


class ImportOptions(NamedTuple):
    """The options that say how files are read."""

    columns: Sequence[str] = ()
    sheet: str | None = None
    variant: str | None = None
    pass_score: float = 1.0


def read_imports(documents: Sequence[Document], options: ImportOptions) -> list[tuple[str, Content]]:
    """What the files hold, in their order and under their names. The logs of one task are one project."""
    columns = Columns(options.columns)
    contents: dict[int, tuple[str, Content]] = {}
    results: dict[int, tuple[str, Project | Log]] = {}
    for at, document in enumerate(documents):
        found = _read(document, columns, options.sheet)
        if isinstance(found, Sheet):
            contents[at] = document.name, _content(found, columns, options.variant)
        else:
            results[at] = document.name, found
    places = list(results)
    for project, positions, _ in join(list(results.values()), options.pass_score):
        names = ", ".join(documents[places[each]].name for each in positions)
        contents[places[positions[0]]] = names, project
    return [contents[at] for at in sorted(contents)]


def _read(document: Document, columns: Columns, sheet: str | None) -> Sheet | Project | Log:
    ending = PurePath(document.name).suffix.lower()
    if ending in YAML_ENDINGS:
        return yaml_sheet(document)
    is_json = ending in _JSON_ENDINGS or (ending not in TABLE_ENDINGS and _JSON_START.match(document.data))
    if is_json or is_archive(document):
        found = read_results(document)
        if not isinstance(found, Other):
            return found
        if not is_archive(document):
            return _json_sheet(document, found.data)
    return table_sheet(document, columns, sheet)


def _json_sheet(document: Document, data: Any) -> Sheet:
    refuse_other_kinds(document, kind := kind_of(data))
    if kind is Kind.PROJECT:
        raise InputError(
            f"{document.name}: this is a sitegen project already. Build it, or compare with it by --baseline."
        )
    return json_sheet(document, data)


def _content(sheet: Sheet, columns: Columns, variant: str | None) -> CaseSet | ResponseTable:
    if tests := listed_case_set(sheet):
        return tests
    with sheet.located():
        reader = RowReader(sheet, columns)
    return response_table(sheet, reader, variant) if "output" in reader.roles else case_set(sheet, reader)
