"""The only code that touches the output folder. It changes and removes only files that it wrote."""

import json
import os
import re
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from sitegen.errors import InputError
from sitegen.files import locked_folder, replace_file
from sitegen.parallel import spread

MANIFEST = "sitegen-manifest.json"
_FORMAT = "sitegen-manifest"
_STAGE = ".sitegen-stage"
_OUR_PATH = re.compile(r"([a-z0-9-]+/){0,2}[a-z0-9][a-z0-9.-]*\.html|style\.css|\.nojekyll")

_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)

Stamp = tuple[int, int, int]


class Written(Struct, frozen=True):
    """What a build did to the folder, in files."""

    total: int
    written: int
    removed: int


def stamp_of(path: str | Path) -> Stamp | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (called for every page)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def refuse_sources_inside(folder: Path, sources: Sequence[Path]) -> None:
    for source in sources:
        if source.exists() and source.resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f"{folder}: the output folder holds {source}, which the site is built from. Choose another."
            )


class OutputFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stage = folder / _STAGE

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with locked_folder(self._folder):
                self._clear_stage()  # a killed build leaves it behind
                try:
                    yield
                finally:
                    self._clear_stage()
        except OSError as error:
            raise InputError(
                f"{self._folder}: cannot be written ({error.strerror}). Mend that, and build again."
            ) from None

    def _clear_stage(self) -> None:
        if self._stage.exists():
            shutil.rmtree(self._stage)

    def update(
        self, paths: Sequence[str], due: Callable[[], Sequence[int]], text_of: Callable[[int], str]
    ) -> Written:
        """Make the folder hold `paths`. Only those that `due` picks, once the folder is ours, are rendered.

        Changed files are staged first, so a failure while rendering or writing leaves the site as it was.
        """
        with self._in_use():
            ours, wanted = self.read_manifest(), set(paths)
            folders = {path.rpartition("/")[0] for path in paths}
            present = self._refuse_foreign(wanted - ours, folders)
            for name in folders:
                (self._stage / name).mkdir(parents=True, exist_ok=True)
            live, stage = f"{self._folder}/", f"{self._stage}/"

            def stage_if_changed(number: int) -> bool:
                path, data = paths[number], text_of(number).encode()
                if path in ours and _holds(live + path, data):
                    return False
                descriptor = os.open(stage + path, _CREATE, 0o666)
                try:
                    while data:
                        data = data[os.write(descriptor, data) :]
                finally:
                    os.close(descriptor)
                return True

            changed = sum(spread("Writing pages", stage_if_changed, due()))
            if not wanted <= ours:  # first, so that a killed build still knows its files
                self._write_manifest(ours | wanted)
            self._move_in("", present)
            removed = self._prune(ours - wanted)
            if not ours <= wanted:
                self._write_manifest(wanted)
            return Written(len(paths), changed, removed)

    def read_manifest(self) -> set[str]:
        path = self._folder / MANIFEST
        if not path.exists():
            return set()
        with suppress(ValueError, TypeError, LookupError, RecursionError):
            manifest = json.loads(path.read_bytes())
            if manifest["format"] == _FORMAT and all(map(_OUR_PATH.fullmatch, manifest["files"])):
                return set(manifest["files"])
        raise InputError(
            f"{path}: this is not a manifest that sitegen wrote. Restore it, or build into an empty folder."
        )

    def _write_manifest(self, paths: Collection[str]) -> None:
        manifest = {"format": _FORMAT, "version": 1, "files": sorted(paths)}
        # Drafted in the stage, so that a killed build leaves no stray file.
        replace_file(self._stage / MANIFEST, json.dumps(manifest, indent=0).encode() + b"\n")
        (self._stage / MANIFEST).replace(self._folder / MANIFEST)

    def _refuse_foreign(self, new: set[str], folders: set[str]) -> set[str]:
        """Returns the folders that exist already."""
        present = {""}
        for name in _with_parents(folders):
            path = self._folder / name
            if path.is_symlink() or path.is_file():
                raise self._foreign(path)
            if path.exists():
                if not os.access(path, os.W_OK):  # found now, and not halfway through the move
                    raise InputError(f"{path}: cannot be written. Make it writable, and build again.")
                present.add(name)
        for name in sorted(new):
            if name.rpartition("/")[0] in present and os.path.lexists(path := self._folder / name):
                # GitHub Pages users often keep an empty .nojekyll of their own.
                is_same = name == ".nojekyll" and not path.is_symlink() and not path.stat().st_size
                if not is_same:
                    raise self._foreign(path)
        return present

    def _foreign(self, path: Path) -> InputError:
        return InputError(
            f"{path}: sitegen did not write this, so it will not replace it. Move it, or choose another -o."
        )

    def _move_in(self, name: str, present: set[str]) -> None:
        """A new folder moves whole. Folders go before files, so that no page links to one not yet there."""
        for entry in sorted(os.scandir(self._stage / name), key=lambda entry: not entry.is_dir()):
            inner = f"{name}/{entry.name}" if name else entry.name
            if inner in present:
                self._move_in(inner, present)
            else:
                os.replace(entry.path, f"{self._folder}/{inner}")  # noqa: PTH105 (called for every page)

    def _prune(self, names: set[str]) -> int:
        removed, root = 0, self._folder.resolve()
        folders = {name.rpartition("/")[0] for name in names}
        # Links are not followed.
        real = {folder for folder in folders if (root / folder).resolve() == root / folder}
        for name in names:
            if name.rpartition("/")[0] in real and not (root / name).is_dir():
                (root / name).unlink(missing_ok=True)
                removed += 1
        for folder in reversed(_with_parents(real)):
            with suppress(OSError):  # it still holds something
                (root / folder).rmdir()
        return removed


def _with_parents(folders: set[str]) -> list[str]:
    """Each folder below the site's own, parents first."""
    return sorted({part for folder in folders for part in (folder, folder.partition("/")[0]) if part})


def _holds(path: str, data: bytes) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (called for every page)
            return file.read(len(data) + 1) == data
    except FileNotFoundError:
        return False
