"""Files that hold one part of a project: a prompt, a response, the criteria or the shared checks."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats import jsonfile
from sitegen.formats.kinds import YAML_ENDINGS
from sitegen.formats.places import Fault, convert, value_at
from sitegen.model import MAX_TEXT, Check, Name, unix_newlines

_LIST_MARKER = re.compile(r"^(?:[-*•]|\d+[.)])(?:\s+|$)")


def read_text(document: Document) -> str:
    text = unix_newlines(document.text())
    if len(text) > MAX_TEXT:
        raise InputError(f"{document.name}: past the limit of {MAX_TEXT:,} characters a text. Shorten it.")
    return text


def read_system(document: Document) -> str:
    """The text without the one line break that ends a file, and nothing at all if it is blank."""
    text = read_text(document)
    return text.removesuffix("\n") if text.strip() else ""


def read_prompt(document: Document) -> str:
    if prompt := read_system(document):
        return prompt
    raise InputError(
        f"{document.name}: this is empty. Write the prompt, with {{{{input}}}} for the case's input."
    )


def read_criteria(document: Document) -> tuple[str, ...]:
    """A JSON or YAML list, or in any other file one a line, with or without list markers."""
    if not document.name.lower().endswith((".json", *YAML_ENDINGS)):
        return _criteria_lines(document)
    with _listed(document, "criteria") as items:
        texts = [each.strip() if isinstance(each, str) else each for each in items]
        return convert(texts, tuple[Name, ...])


def _criteria_lines(document: Document) -> tuple[str, ...]:
    text = read_text(document).strip()
    if text.startswith("[") and text.endswith("]"):
        raise InputError(f"{document.name}: this looks like a list in JSON. End the file's name in .json.")
    lines = (_LIST_MARKER.sub("", line.strip()) for line in text.split("\n") if not re.match("#+ ", line))
    if criteria := tuple(filter(None, lines)):
        return criteria
    raise InputError(
        f"{document.name}: this is empty. Write one criterion a line, or [] in a .json file for none."
    )


def read_checks(document: Document) -> tuple[Check, ...]:
    """Checks as a project or a case set writes them."""
    from sitegen.formats.case_checks import written_checks  # slow to import

    with _listed(document, "checks") as items:
        jsonfile.check_limits(items, ())
        return tuple(written_checks(items, (), in_table=False))


@contextmanager
def _listed(document: Document, key: str) -> Iterator[Any]:
    """The list that a file holds, alone or under `key`. A Fault raised inside is reported at its line."""
    if document.name.lower().endswith(YAML_ENDINGS):
        from sitegen.formats import yamlfile  # slow to import

        data = yamlfile.parse_yaml(document)
        located = yamlfile.faults_located(document, data)
    else:
        data = jsonfile.parse_json(document)
        located = jsonfile.faults_located(document, data)
    steps = (key,) if isinstance(data, dict) and list(data) == [key] else ()
    items = value_at(data, steps)
    with located:
        if not isinstance(items, list):
            raise Fault(steps, f"this is not a list of {key}. Write a list, or [] for none.")
        try:
            yield items
        except Fault as fault:
            raise fault.under(steps) from None
