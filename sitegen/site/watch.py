"""Rebuilding when the inputs change. Events only wake the loop: file contents decide."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from sitegen.errors import InputError
from sitegen.files import MAX_FILE_BYTES
from sitegen.formats.git import commit_of
from sitegen.formats.sources import SOURCE_ENDINGS
from sitegen.site.build import Site
from sitegen.site.output import MANIFEST, Stamp, Written, stamp_of
from sitegen.site.reading import Options, Reading

_POLL_SECONDS = 0.5  # events get lost on some mounts, and after a folder is replaced
_QUIET_SECONDS = 0.02
_RECENT_NANOSECONDS = 2_000_000_000  # a file this new can change again within its stamp's resolution
_ENDINGS = (*SOURCE_ENDINGS, ".html", ".css")
_CHANGES = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
]

Contents = dict[Path, object]


class _Waker(events.FileSystemEventHandler):
    def __init__(self) -> None:
        self.woken = threading.Event()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self.woken.set()


class _Inputs:
    """Tells what some files and folders hold now, reading only those that may have changed."""

    def __init__(self) -> None:
        self._digests: dict[Path, tuple[Stamp, bytes]] = {}

    def contents(self, paths: Iterable[Path]) -> Contents:
        return {path: self._content(path) for path in dict.fromkeys(paths)}

    def _content(self, path: Path) -> object:
        try:
            if path.is_dir():
                names = (name for name in os.listdir(path) if name.lower().endswith(_ENDINGS))  # noqa: PTH208
                return sorted(name for name in names if not name.startswith("."))
            stamp = stamp_of(path)
            if stamp is None or stamp[1] > MAX_FILE_BYTES or not path.is_file():
                return None
            if (known := self._digests.get(path)) and known[0] == stamp:
                return known[1]
            settled = abs(time.time_ns() - stamp[0]) > _RECENT_NANOSECONDS
            digest = sha256(path.read_bytes()).digest()
        except OSError:
            return None
        if settled:
            self._digests[path] = stamp, digest
        return digest


def watch(site: Site, options: Options, report: Callable[[Written | InputError, float], None]) -> None:
    """Build now and on each change, until interrupted. `report` gets each result and its seconds."""
    inputs, waker = _Inputs(), _Waker()
    observer = Observer()
    paths: list[Path] = []
    built_from: Contents | None = None
    manifest, had_site = site.folder / MANIFEST, False
    built_at: list[str] = []
    watched: dict[Path, int] = {}
    try:
        while True:
            now, commits = inputs.contents(paths), _commits(options)
            if (now, commits) == (built_from, built_at) and (manifest.exists() or not had_site):
                if waker.woken.wait(_POLL_SECONDS):
                    _wait_for_quiet(waker.woken)
                continue
            started, started_ns, reading = time.monotonic(), time.time_ns(), Reading(options)
            had_site = manifest.exists()
            try:
                result: Written | InputError = site.build(reading.read())
            except InputError as error:
                result = error
            had_site, paths = had_site or isinstance(result, Written), reading.paths
            # A file first met in this build may have changed since it was read: if so, build again.
            first_met = inputs.contents(
                path for path in paths if path not in now and not _changed_since(path, started_ns)
            )
            built_from = {path: now[path] for path in paths if path in now} | first_met
            built_at = commits
            if not observer.is_alive():  # only now, since a process with threads cannot share the first build
                observer.start()
            watched = _follow(observer, waker, paths, watched)
            report(result, time.monotonic() - started)
    finally:
        if observer.is_alive():
            observer.stop()


def _commits(options: Options) -> list[str]:
    """What `--since` means now in the folder of each source."""
    if options.since:
        folders = {path if path.is_dir() else path.parent for path in Reading(options).given}
        with suppress(InputError):  # the build says what is wrong
            return [commit_of(folder, options.since) for folder in sorted(folders)]
    return []


def _changed_since(path: Path, moment_ns: int) -> bool:
    stamp = stamp_of(path)
    return stamp is not None and moment_ns - 10_000_000 <= stamp[0] <= time.time_ns()


def _wait_for_quiet(woken: threading.Event) -> None:
    for _ in range(10):  # a busy neighbour must not hold up the build
        woken.clear()
        if not woken.wait(_QUIET_SECONDS):
            return


def _follow(
    observer: BaseObserver, waker: _Waker, paths: list[Path], watched: dict[Path, int]
) -> dict[Path, int]:
    folders = {path.resolve() if path.is_dir() else path.resolve().parent for path in paths}
    wanted = {folder: stamp[2] for folder in folders if (stamp := stamp_of(folder))}
    if wanted != watched or not all(emitter.is_alive() for emitter in observer.emitters):
        observer.unschedule_all()
        for folder in wanted:
            with suppress(OSError):  # polling still covers it
                observer.schedule(waker, str(folder), event_filter=_CHANGES)
    return wanted
