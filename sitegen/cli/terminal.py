"""What commands print. Users' text reaches a terminal masked, and with no control character."""

import shlex
from enum import IntEnum

import click

_LONGEST_MESSAGE = 1_200


class Exit(IntEnum):
    DONE = 0
    GATE_FAILED = 1
    BAD_INPUT = 2
    STOPPED_EARLY = 3
    INTERRUPTED = 130
    PIPE_CLOSED = 141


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
