"""Finding the files that a SOURCE means, and reading each by its content."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, NamedTuple

from sitegen.errors import InputError, choices
from sitegen.files import Document, read_document
from sitegen.formats.jsonfile import parse_json
from sitegen.formats.kinds import Kind, is_table_or_yaml, kind_of, refuse_other_kinds
from sitegen.formats.project import project_from
from sitegen.model import Project

if TYPE_CHECKING:
    from sitegen.formats.inspect_ai.log import Log

SOURCE_ENDINGS = (".json", ".jsonl", ".eval")
_NOT_A_SOURCE = (
    "this is not a sitegen project, a promptfoo JSON export or an Inspect log. If it holds cases or "
    "responses, add them to a project with `sitegen import FILE --into PROJECT`. Otherwise leave it out."
)
_PROJECT_FORMAT = re.compile(rb'"format"\s*:\s*"sitegen-project"')
_INSPECT_LISTINGS = ("logs.json", "listing.json", "eval-set.json")


class SourceFile(NamedTuple):
    path: Path
    from_folder: bool


class Source(NamedTuple):
    """One project, and the files that it came from."""

    stem: str
    project: Project
    paths: tuple[Path, ...]


def find_files(sources: Sequence[Path], baselines: Sequence[Path] = ()) -> list[SourceFile]:
    """Each file once, in the order given. Folders are listed without their subfolders or the baselines."""
    passed_over = {path.resolve() for path in baselines}
    found: dict[Path, SourceFile] = {}
    for source in sources:
        if source.is_dir():
            for path in sorted(source.iterdir()):
                wanted = path.suffix.lower() in SOURCE_ENDINGS and not path.name.startswith(".")
                if wanted and path.is_file() and path.resolve() not in passed_over:
                    found.setdefault(path.resolve(), SourceFile(path, from_folder=True))
        elif source.exists():
            found[source.resolve()] = SourceFile(source, from_folder=False)
        else:
            raise InputError(f"{source}: no such file or folder. Check the path, or run `sitegen init`.")
    return list(found.values())


def read_sources(files: Sequence[SourceFile], pass_score: float = 1.0) -> list[Source]:
    """A source for each file, except that the Inspect logs of one task make one source together."""
    documents = ((read_document(path), from_folder) for path, from_folder in files)
    sources: dict[str, Source] = {}
    for stem, project, names in _projects(documents, pass_score):
        source = Source(stem, project, tuple(map(Path, names)))
        # Each stem is a folder of the site, and some disks ignore letter case.
        other = sources.setdefault(stem.casefold(), source)
        if other is not source:
            raise InputError(
                f'{other.paths[0]} and {source.paths[0]} would both be published as "{stem}". '
                "Rename one, or leave one out."
            )
    return list(sources.values())


def read_one(documents: Sequence[Document], pass_score: float = 1.0) -> Project:
    """The one project that these files make, such as a baseline."""
    projects = _projects(((document, False) for document in documents), pass_score)
    if len(projects) != 1:
        raise InputError(
            f"{choices(document.name for document in documents)}: these make {len(projects)} projects. "
            "Give one file, or the Inspect logs of one task."
        )
    return projects[0][1]


def _projects(
    documents: Iterable[tuple[Document, bool]], pass_score: float
) -> list[tuple[str, Project, list[str]]]:
    """Each project with its stem and the names of its files."""
    found = [(each.name, read) for each, from_folder in documents if (read := _read(each, from_folder))]
    if all(isinstance(each, Project) for _, each in found):
        return [(PurePath(name).stem, each, [name]) for name, each in found if isinstance(each, Project)]

    from sitegen.formats.results import join

    projects = []
    for project, positions, task in join(found, pass_score):
        names = [found[at][0] for at in positions]
        stem = re.sub(r"[^\w-]+", "-", task)[:100] if task else PurePath(names[0]).stem
        projects.append((stem, project, names))
    return projects


def _read(document: Document, from_folder: bool) -> "Project | Log | None":
    """None for a file that is passed over."""
    # A project is parsed here, so that the readers of other tools' results need not be loaded.
    may_be_project = _PROJECT_FORMAT.search(document.data) and not document.name.endswith(".jsonl")
    data = parse_json(document) if may_be_project else None
    if kind_of(data) is None:
        if is_table_or_yaml(document):
            raise InputError(f"{document.name}: {_NOT_A_SOURCE}")

        from sitegen.formats.results import Other, read_results

        results = read_results(document)
        if not isinstance(results, Other):
            return results
        data = results.data
    kind = kind_of(data)
    if kind is Kind.PROJECT:
        return project_from(document, data)
    if from_folder and (kind or PurePath(document.name).name in _INSPECT_LISTINGS):
        return None
    refuse_other_kinds(document, kind)
    raise InputError(f"{document.name}: {_NOT_A_SOURCE}")
