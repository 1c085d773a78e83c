"""Telling what a file holds from its content."""

import re
from enum import StrEnum
from pathlib import PurePath
from typing import Any

from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats.jsonfile import json_text
from sitegen.formats.places import value_at
from sitegen.formats.worksheet import is_worksheet

TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm")
YAML_ENDINGS = (".yaml", ".yml")
LIST_KEYS = ("cases", "tests", "rows", "data", "samples", "examples", "items", "records", "responses")
_JSON_START = re.compile(r"\s*[\[{]")
_SUMMARY_START = re.compile(r'\s*\{\s*"format"\s*:\s*"sitegen-summary"')
_CSV_REPORT_START = '"case","variant","state",'


class Kind(StrEnum):
    PROJECT = "project"
    WORKSHEET = "worksheet"
    BATCH = "batch file"
    SUMMARY = "summary"


def kind_of(data: Any) -> Kind | None:
    """What parsed JSON is meant as, sound or not. None leaves other tools' results and case sets."""
    if is_worksheet(data):
        return Kind.WORKSHEET
    if isinstance(data, dict):
        if data.get("format") == "sitegen-summary":
            return Kind.SUMMARY
        if str(data.get("format")).startswith("sitegen-") or {"variants", "cases"} <= data.keys():
            return Kind.PROJECT
    entries = data if isinstance(data, list) else [data, value_at(data, ("requests", 0))]
    return Kind.BATCH if any(isinstance(each, dict) and "custom_id" in each for each in entries) else None


def refuse_other_kinds(document: Document, kind: Kind | None) -> None:
    """For the commands that read projects, results and case sets."""
    if kind is Kind.SUMMARY:
        raise InputError(f"{document.name}: this is a summary that `sitegen report` wrote. Name its project.")
    if kind in (Kind.WORKSHEET, Kind.BATCH):
        raise InputError(
            f"{document.name}: this is a {kind}. Add its responses to their project with `sitegen record`."
        )


def is_table_or_yaml(document: Document) -> bool:
    return PurePath(document.name).suffix.lower() in TABLE_ENDINGS + YAML_ENDINGS


def holds_results(document: Document) -> bool:
    """Whether this is a promptfoo export or an Inspect log that can be read."""
    from sitegen.formats.results import Other, read_results  # slow to import

    try:
        return not isinstance(read_results(document), Other)
    except InputError:
        return False


def is_input(document: Document) -> bool:
    """Whether some command reads this file, or would once it is mended. No report is such a file."""
    from sitegen.formats.archives import is_archive
    from sitegen.formats.results import Other, read_results

    text = json_text(document, errors="replace")
    if not text.strip() or text.startswith(_CSV_REPORT_START) or _SUMMARY_START.match(text):
        return False
    if is_archive(document) or is_table_or_yaml(document):
        return True
    if not _JSON_START.match(text):
        return False
    try:
        found = read_results(document)
    except InputError:
        return True  # too damaged to tell
    if not isinstance(found, Other):
        return True
    if kind := kind_of(found.data):
        return kind is not Kind.SUMMARY
    return isinstance(found.data, list) or any(key in found.data for key in ("input", *LIST_KEYS))
