"""Saving a run as it goes: each change to a row is a line beside the worksheet, folded in at the end."""

import asyncio
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from sitegen.errors import InputError
from sitegen.files import read_document, replace_file
from sitegen.formats.jsonfile import dump_json
from sitegen.formats.worksheet import Row, Worksheet

_PRIVATE = 0o600


def is_uncertain(row: Row) -> bool:
    """A receipt with no reply is the in-flight mark: the request may have been paid for."""
    return row.receipt is not None and not row.filled


def journal_path(path: Path) -> Path:
    target = path.resolve()
    return target.with_name(f"{target.name}.journal")


def _heading(worksheet: Worksheet) -> bytes:
    return json.dumps({"format": "sitegen-journal", "worksheet": worksheet.id}).encode()


def with_journal(path: Path, worksheet: Worksheet) -> Worksheet:
    """The worksheet read from `path`, with whatever a killed run left in its journal."""
    journal = journal_path(path)
    if not journal.exists():
        return worksheet
    heading, _, rest = read_document(journal).data.partition(b"\n")
    if heading != _heading(worksheet):
        raise InputError(f"{journal}: this is not the journal of {path}. Move it away.")
    changed: dict[str, Row] = {}
    # A line with no ending was being written at the kill. It is a mark never acted on, or its row is marked.
    for number, line in enumerate(rest.split(b"\n")[:-1], 2):
        try:
            row = msgspec.convert(json.loads(line), Row)
        except (ValueError, msgspec.ValidationError):
            raise InputError(
                f"{journal}, line {number}: this line is damaged. Remove it, and its row may be sent again."
            ) from None
        changed[row.id] = row
    rows = tuple(row if row.filled else changed.get(row.id, row) for row in worksheet.rows)
    return replace(worksheet, rows=rows)


def require_no_journal(path: Path) -> None:
    if os.path.lexists(journal := journal_path(path)):
        raise InputError(
            f"{journal}: may hold paid replies, but {path} is gone. Restore that, or move this away."
        )


def save(path: Path, worksheet: Worksheet) -> None:
    """Write the whole worksheet, which makes its journal needless."""
    replace_file(path, dump_json(worksheet), mode=_PRIVATE)
    path.chmod(_PRIVATE)
    _sync_folder(path)
    journal_path(path).unlink(missing_ok=True)


def _sync_folder(path: Path) -> None:
    """A new file's name survives a power cut only once its folder is synced."""
    if os.name == "posix":
        descriptor = os.open(path.resolve().parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class Journal:
    def __init__(self, worksheet: Worksheet, file: BinaryIO) -> None:
        self._start = worksheet
        self._file = file
        self._changed: dict[str, Row] = {}

    @property
    def worksheet(self) -> Worksheet:
        return replace(self._start, rows=tuple(self._changed.get(row.id, row) for row in self._start.rows))

    def note(self, row: Row) -> None:
        """Save a row's new state. It outlives a kill at once, and a power cut after `sync`."""
        self._changed[row.id] = row
        self._file.write(json.dumps(msgspec.to_builtins(row)).encode() + b"\n")
        self._file.flush()

    async def sync(self) -> None:
        await asyncio.to_thread(os.fsync, self._file.fileno())


@contextmanager
def journaled(path: Path, worksheet: Worksheet) -> Iterator[Journal]:
    """Save `worksheet` at `path`, which the caller has locked, and again with its changes at the end."""
    save(path, worksheet)
    replace_file(journal_path(path), _heading(worksheet) + b"\n", mode=_PRIVATE)
    _sync_folder(path)
    with journal_path(path).open("ab") as file:
        journal = Journal(worksheet, file)
        try:
            yield journal
        finally:
            save(path, journal.worksheet)
