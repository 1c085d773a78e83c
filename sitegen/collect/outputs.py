"""The worksheet that `sitegen run` fills: a new one, or one that is resumed with the same rows."""

import os
from collections.abc import Sequence
from pathlib import Path
from secrets import token_hex

from msgspec.structs import replace

from sitegen.collect.journal import is_uncertain, require_no_journal, with_journal
from sitegen.collect.target import Target
from sitegen.edit.lookup import row_name
from sitegen.edit.worksheets import make_worksheet
from sitegen.errors import InputError, unknown
from sitegen.files import read_document
from sitegen.formats.jsonfile import parse_json
from sitegen.formats.project import project_from
from sitegen.formats.worksheet import Receipt, Row, Worksheet, is_worksheet, worksheet_from
from sitegen.model import FORMAT, Project, Recording, canonical

_START_ANEW = "or start another run with a new --output"


def read_input(path: Path) -> Worksheet | Project:
    document = read_document(path)
    data = parse_json(document)
    if isinstance(data, dict) and data.get("format") == FORMAT:
        return project_from(document, data)
    return with_journal(path, worksheet_from(document, data))


def read_output(path: Path, source: Path, *, resume: bool) -> Worksheet | None:
    """What an earlier run saved at `path`, or None for a new run. Any other file there is refused."""
    if not os.path.lexists(path):
        require_no_journal(path)
        if resume:
            raise InputError(f"{path}: there is no run to resume. Check the path, or leave out --resume.")
        return None
    if path.exists() and path.samefile(source):
        raise InputError(f"{path}: this is the input, which is never replaced. Choose another --output.")
    try:
        document = read_document(path) if path.is_file() else None
        data = parse_json(document) if document else None
    except InputError:
        if resume:
            raise
        document = data = None
    if document is None or not is_worksheet(data):
        raise InputError(
            f"{path}: exists and is no worksheet, so it is never replaced. Choose another --output."
        )
    if not resume:
        raise InputError(f"{path}: already exists. Add --resume to go on with it, {_START_ANEW}.")
    return with_journal(path, worksheet_from(document, data))


def rows_wanted(
    source: Worksheet | Project, target: Target, saved: Worksheet | None, *, repeat: int, again: bool
) -> Worksheet:
    """The input as a worksheet. A project gives the rows that this model has not answered like this."""
    if isinstance(source, Worksheet):
        if repeat > 1 or again:
            raise InputError(
                "--repeat and --again need a project, not a worksheet. Use `sitegen worksheet --repeat`."
            )
        # Two runs of one blank worksheet are separate trials, but rows filled before keep their origin.
        return source if any(row.filled for row in source.rows) else replace(source, id=token_hex(6))

    def counts(recording: Recording) -> bool:
        # Recording part of a run must not change the rows that it resumes with.
        if saved and (recording.origin or "").startswith(f"{saved.id}:"):
            return False
        return (recording.model, recording.settings or {}) == (target.model, target.settings)

    cases = tuple(replace(case, recordings=tuple(filter(counts, case.recordings))) for case in source.cases)
    return make_worksheet(replace(source, cases=cases), repeat=repeat, missing=not again)


def require_same_run(path: Path, saved: Worksheet, wanted: Worksheet, target: Target) -> None:
    if len(saved.rows) != len(wanted.rows):
        raise InputError(
            f"{path}: has {len(saved.rows):,} rows, but the input now gives {len(wanted.rows):,}. "
            f"Resume with the same input, {_START_ANEW}."
        )
    asked = _conditions(target.model, target.receipt)
    for old, new in zip(saved.rows, wanted.rows, strict=True):
        came_used = new.filled or is_uncertain(new)
        if _question(old) != _question(new) or (came_used and not (old.filled or is_uncertain(old))):
            raise InputError(
                f"{path}: {row_name(old)} differs in the input. Undo that change, {_START_ANEW}."
            )
        if old.receipt and not came_used:
            for name, value in _conditions(old.model, old.receipt).items():
                if value != asked[name]:
                    raise InputError(
                        f"{path}: ran with {name} {value}, not {asked[name]}. Use the same, {_START_ANEW}."
                    )


def _question(row: Row) -> Row:
    return replace(row, output="", model="", error="", receipt=None)


def _conditions(model: str | None, receipt: Receipt) -> dict[str, str]:
    named = {"API": receipt.api, "model": model, "version": receipt.api_version, "settings": receipt.settings}
    return {name: canonical(value) for name, value in named.items()}


def rows_of_sides(worksheet: Worksheet, source: Worksheet | Project, sides: Sequence[str]) -> list[Row]:
    if isinstance(source, Project):
        known = [variant.id for variant in source.variants if not variant.external]
    else:
        known = list(dict.fromkeys(row.variant for row in source.rows))
    for side in sides:
        if side not in known:
            raise InputError(f"--variant names an {unknown('variant', side, known)}")
    return [row for row in worksheet.rows if not sides or row.variant in sides]
