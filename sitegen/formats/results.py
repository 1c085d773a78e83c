"""Recognising another tool's result file by its content."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats.archives import Archive, is_archive
from sitegen.formats.inspect_ai import results as inspect_results
from sitegen.formats.inspect_ai.log import Log, is_log, is_log_archive, log_from, log_in
from sitegen.formats.jsonfile import TOO_DEEP, parse_json
from sitegen.formats.promptfoo import results as promptfoo_results
from sitegen.formats.promptfoo.export import export_from, is_export, skimmed_export
from sitegen.model import Project

# Past this size, parsing all of an export would take many times the memory that its results need.
SKIM_ABOVE_BYTES = 8 << 20


class Other(NamedTuple):
    """A file that holds no results. `data` is its JSON, if it has any."""

    data: Any


class Joined(NamedTuple):
    """A project, with the positions of the files that it came from. `task` names one made of several."""

    project: Project
    positions: list[int]
    task: str | None = None


@contextmanager
def _depth_reported(name: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise InputError(f"{name}: {TOO_DEEP}") from None


def read_results(document: Document) -> Project | Log | Other:
    """A log becomes a project in `join`, together with the other logs of its task."""
    if is_archive(document):
        archive = Archive(document)
        return log_in(archive) if is_log_archive(archive) else Other(None)
    with _depth_reported(document.name):
        export = skimmed_export(document) if len(document.data) > SKIM_ABOVE_BYTES else None
        if export is None:
            data = parse_json(document, lines=True, allow_nan=True)
            if is_log(data):
                return log_from(document, data)
            if not is_export(data):
                return Other(data)
            export = export_from(document, data)
        return promptfoo_results.project_of(export, document.name)


def join(found: Sequence[tuple[str, Project | Log]], pass_score: float) -> list[Joined]:
    """The projects that these named files make, in the order of their first files."""
    tasks: dict[str, dict[int, tuple[str, Log]]] = {}
    joined = []
    for at, (name, each) in enumerate(found):
        if isinstance(each, Log):
            tasks.setdefault(each.eval.task, {})[at] = name, each
        else:
            joined.append(Joined(each, [at]))
    for logs in tasks.values():
        name, first = next(iter(logs.values()))
        with _depth_reported(name):
            project = inspect_results.project_of(list(logs.values()), pass_score)
        joined.append(
            Joined(project, list(logs), inspect_results.task_name(first.eval) if len(logs) > 1 else None)
        )
    return sorted(joined, key=lambda each: each.positions)
