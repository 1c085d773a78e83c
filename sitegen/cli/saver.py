"""Saving in a second process, so that a key never waits while a large project is rewritten."""

import signal
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from types import TracebackType

from sitegen.cli.terminal import complain
from sitegen.errors import InputError, plural
from sitegen.formats.store import update_project
from sitegen.model import Project

Change = Callable[[Project], Project]


class Saver:
    """Changes are saved in order. Once handed over, one is saved even if this process is killed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # A forked process would hold both ends of the pipe, and so never see this one close.
        context = get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(path, theirs))
        # The process inherits these, so that Ctrl-C or a closed window cannot stop a save.
        handlers = {each: signal.signal(each, signal.SIG_IGN) for each in (signal.SIGINT, signal.SIGHUP)}
        self._process.start()
        for each, handler in handlers.items():
            signal.signal(each, handler)
        theirs.close()
        self._unsaved = self._refused = 0

    def save(self, change: Change) -> None:
        """`change` must be picklable, as a `partial` of a module's function is."""
        self._unsaved += 1
        with suppress(OSError):  # the next report says that the process has ended
            self._pipe.send(change)

    def report(self, *, wait: bool = False) -> bool:
        """Print what went wrong since the last call. False means that the file could not be written."""
        written = True
        while self._unsaved and ((wait and written) or self._pipe.poll()):
            try:
                saved, refusals, failure = self._pipe.recv()
            except (EOFError, OSError):
                raise self.loss() from None
            self._unsaved -= saved + len(refusals)
            self._refused += len(refusals)
            for refusal in refusals:
                complain(f"error: {self._path}: {refusal}")
            written = not failure
            if failure:
                complain(f"error: {failure}")
        return written

    def retry(self) -> None:
        self._pipe.send(None)

    def loss(self) -> InputError:
        lost = plural(self._unsaved + self._refused, "answer")
        return InputError(
            f"{self._path}: {lost} could not be saved. The others are. Run this again for the rest."
        )

    def __enter__(self) -> "Saver":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._pipe.close()
        self._process.join()
        if error is None and (self._unsaved or self._refused):
            raise self.loss()


def _serve(path: Path, pipe: Connection) -> None:
    """Save all that is waiting in one write. What cannot be written is kept for the next."""
    waiting: list[Change] = []
    listening = True
    while listening:
        fresh = []
        try:
            fresh.append(pipe.recv())
            while pipe.poll():
                fresh.append(pipe.recv())
        except (EOFError, OSError):
            listening = False
        if fresh:
            waiting += filter(None, fresh)
            try:
                refusals = update_project(path, partial(_apply, changes=waiting))
                answer = len(waiting) - len(refusals), refusals, ""
                waiting.clear()
            except InputError as error:
                answer = 0, [], str(error)
            with suppress(OSError):
                pipe.send(answer)


def _apply(project: Project, changes: list[Change]) -> tuple[Project, list[str]]:
    refusals = []
    for change in changes:
        try:
            project = change(project)
        except InputError as error:
            refusals.append(str(error))
    return project, refusals
