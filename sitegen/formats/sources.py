"""Finding the files that a SOURCE means, and reading each by its content."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sitegen.errors import InputError
from sitegen.files import Document, read_document
from sitegen.formats.jsonfile import parse_json
from sitegen.formats.project import project_from
from sitegen.formats.worksheet import is_worksheet
from sitegen.model import Project

SOURCE_ENDINGS = (".json",)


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
    sources = []
    for path, from_folder in files:
        document = read_document(path)
        data = parse_json(document)
        if not (from_folder and is_worksheet(data)):
            sources.append(Source(path.stem, project_from(document, data), (path,)))
    return sources


def read_one(documents: Sequence[Document], pass_score: float = 1.0) -> Project:
    """The one project that these files make, such as a baseline."""
    [document] = documents
    return project_from(document, parse_json(document))
