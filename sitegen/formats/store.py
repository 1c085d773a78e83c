"""The one path by which commands change a project file."""

import os
import shlex
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import TypeVar

from sitegen.errors import InputError
from sitegen.files import MAX_FILE_BYTES, Document, locked, read_document, replace_file
from sitegen.formats.json_patch import patched_json
from sitegen.formats.jsonfile import dump_json, parse_json
from sitegen.formats.kinds import holds_results
from sitegen.formats.places import Fault
from sitegen.formats.project import checked_project, read_project
from sitegen.model import Project

Report = TypeVar("Report")


def load_project(path: Path) -> Project:
    return _project_in(read_document(path))


def _project_in(document: Document) -> Project:
    try:
        return read_project(document)
    except InputError:
        if not holds_results(document):
            raise
    raise InputError(
        f"{document.name}: these are another tool's results, which sitegen never changes. Make a project "
        f"of them with `sitegen import {shlex.quote(document.name)} --into PROJECT`, and use that."
    )


def update_project(
    path: Path,
    change: Callable[[Project], tuple[Project, Report]],
    *,
    dry_run: bool = False,
    start: Project | None = None,
) -> Report:
    """Lock, read, change and save, all or nothing, and return what `change` reports.

    `start` stands in for a file that does not exist yet. A change that gives back the same object
    writes nothing. A file that an editor changed meanwhile is left alone.
    """
    if start is None and not path.is_file():
        raise InputError(f"{path}: no such project. Check the path, or start one with `sitegen init`.")
    with nullcontext() if dry_run else locked(path):
        before = _contents(path)
        old = start if before is None and start else _project_in(before or read_document(path))
        new, report = change(old)
        if new is old and before is not None:
            return report
        data = _loadable(path, dump_json(new) if before is None else patched_json(before.data, old, new))
        if not dry_run:
            if _contents(path) != before:
                raise InputError(f"{path}: changed on disk meanwhile, so nothing was saved. Run this again.")
            if before and not os.access(path, os.W_OK):  # replacing it asks only the folder's permission
                raise InputError(f"{path}: is read-only, so it is unchanged. Make it writable.")
            replace_file(path, data)
        return report


def _require_unused(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path}: already exists, and is never replaced. Choose another name, or remove it.")


def create_project(path: Path, project: Project, *, dry_run: bool = False) -> None:
    def keep(_: Project) -> tuple[Project, None]:
        _require_unused(path)  # again, now that the lock is held
        return project, None

    _require_unused(path)
    update_project(path, keep, dry_run=dry_run, start=project)


def create_files(contents: dict[Path, bytes], *, dry_run: bool = False) -> None:
    """Write new files that belong together: all of them, or none."""
    for path, data in contents.items():
        _require_unused(path)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{path}: it would pass the limit of 1 GiB a file. Ask for fewer rows.")
    with ExitStack() as undo:
        for path in () if dry_run else contents:
            replace_file(path, contents[path])
            undo.callback(path.unlink)
        undo.pop_all()


def _contents(path: Path) -> Document | None:
    return read_document(path) if path.exists() else None


def _loadable(path: Path, data: bytes) -> bytes:
    """The bytes to save, once it is certain that they will open again."""
    name = f"{path} was not changed"
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name}: it would pass the limit of 1 GiB a file. Split the project.")
    parsed = parse_json(Document(name, data))
    try:
        checked_project(parsed)
    except Fault as fault:
        raise fault.located(name, parsed) from None
    return data
