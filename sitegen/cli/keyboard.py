"""Single keys and lines from a terminal. `click.getchar` is not used, as it drops keys typed ahead."""

import os
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from select import select

import click

from sitegen.cli.terminal import printable, say
from sitegen.model import unix_newlines

ENTER = "\n"
_CTRL_D = "\x04"
_ESCAPE = "\x1b"


class InterruptedLine(KeyboardInterrupt):
    """Ctrl-C in the middle of a line, with what had been typed."""

    def __init__(self, typed: str) -> None:
        self.typed = typed


class Keyboard:
    """Both readers raise EOFError on Ctrl-D."""

    def __init__(self) -> None:
        self._input = sys.stdin.fileno()
        self._line_mode = termios.tcgetattr(self._input)

    def take_keys(self) -> None:
        tty.setcbreak(self._input, termios.TCSANOW)

    def take_lines(self) -> None:
        termios.tcsetattr(self._input, termios.TCSANOW, self._line_mode)

    def key(self, question: str, answers: dict[str, str]) -> str:
        """Wait for one of the keys in `answers`, and echo its meaning."""
        legend = "  ".join(f"[{'Enter' if key == ENTER else key}] {text}" for key, text in answers.items())
        click.echo(printable(f"{question}\n  {legend}: "), nl=False)
        while (key := unix_newlines(os.read(self._input, 1).decode("latin-1"))) not in answers:
            if key in ("", _CTRL_D):
                raise EOFError
            if key == _ESCAPE:  # the letters of an arrow or function key are no answer
                self._waiting()
        say(answers[key])
        return key

    def line(self, question: str) -> str:
        mode = list(self._line_mode)
        mode[tty.LFLAG] |= termios.NOFLSH  # or the terminal discards the line at Ctrl-C
        termios.tcsetattr(self._input, termios.TCSANOW, mode)
        try:
            click.echo(printable(f"{question}: "), nl=False)
            data = os.read(self._input, 1 << 16)
        except KeyboardInterrupt:
            raise InterruptedLine(self._whole_text(b"")) from None
        text = self._whole_text(data)
        if not data:
            raise EOFError
        return text

    def _whole_text(self, start: bytes) -> str:
        """An unfinished line, or the rest of a paste, belongs to the text and must not act as keys."""
        self.take_keys()
        return unix_newlines((start + self._waiting()).decode("utf-8", "replace")).strip()

    def _waiting(self) -> bytes:
        data = b""
        while select([self._input], [], [], 0)[0] and (more := os.read(self._input, 1 << 16)):
            data += more
        return data


@contextmanager
def open_keyboard() -> Iterator[Keyboard]:
    keyboard = Keyboard()
    keyboard.take_keys()
    try:
        yield keyboard
    finally:
        with suppress(termios.error):  # the window may have been closed
            keyboard.take_lines()
