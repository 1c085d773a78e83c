"""What commands print. Users' text reaches a terminal masked, and with no control character."""

import shlex
import time
from enum import IntEnum

import click

_LONGEST_MESSAGE = 1_200
_PATIENCE = 0.3  # seconds


class Exit(IntEnum):
    DONE = 0
    GATE_FAILED = 1
    BAD_INPUT = 2
    STOPPED_EARLY = 3
    INTERRUPTED = 130
    PIPE_CLOSED = 141


class ProgressLine:
    """One line on standard error, once work has taken a while. A thread would keep workers from forking."""

    def __init__(self) -> None:
        self._started: float | None = None
        self._shown = ""

    def __call__(self, doing: str, share: float) -> None:
        self._started = self._started or time.monotonic()
        text = f"{doing}: {share:.0%}" if share < 1 and time.monotonic() - self._started > _PATIENCE else ""
        if text != self._shown:
            click.echo(f"\r{' ' * len(self._shown)}\r{text}", err=True, nl=False)
        self._shown, self._started = text, self._started if share < 1 else None


def printable(text: str) -> str:
    from sitegen.render.masks import Masker

    return Masker().clean(text)


def say(text: str = "") -> None:
    click.echo(printable(text))


def complain(text: str) -> None:
    """Write to standard error. A message that quotes a huge value keeps its place and its mend."""
    text, half = printable(text), _LONGEST_MESSAGE // 2
    click.echo(f"{text[:half]} … {text[-half:]}" if len(text) > _LONGEST_MESSAGE else text, err=True)


def suggest(*words: object) -> None:
    """Name the likely next command, quoted so that it can be pasted."""
    say(f"Next: {shlex.join(['sitegen', *map(str, words)])}")
