"""What a reviewer sees of one response."""

import shutil
from textwrap import wrap

import click

from sitegen.checks import Outcome, Result, describe
from sitegen.cli.terminal import printable, say
from sitegen.model import Case, Check, Recording

_COLOURS = {Result.FAIL: "red", Result.UNDECIDED: "yellow", Result.PASS: "green"}


def heading(text: str) -> None:
    click.secho(printable(text), bold=True)


def quote(title: str, text: str) -> None:
    """A bar marks every line on the screen, so that quoted text cannot pose as a result or a question."""
    heading(title)
    width = max(20, shutil.get_terminal_size().columns - 2)
    lines = printable(text).expandtabs(4).split("\n")
    rows = (row for line in lines for row in wrap(line, width, break_on_hyphens=False) or [""])
    click.echo("\n".join(f"│ {row}" for row in rows) if text.strip() else "(empty)")


def show_exchange(title: str, case: Case, recording: Recording) -> None:
    say()
    heading(f"── {title}")
    quote("Input", case.input)
    for name, value in case.vars.items():
        quote(f"Var {name}", value)
    cut_off = recording.usage and recording.usage.cut_off
    quote("Response (cut off by the token limit)" if cut_off else "Response", recording.output or "")


def show_checks(checks: tuple[Check, ...], outcomes: tuple[Outcome, ...]) -> None:
    heading("Checks" if checks else "No checks")
    for result, colour in _COLOURS.items():
        for check, outcome in zip(checks, outcomes, strict=True):
            if outcome.result is result:
                reason = "" if result is Result.PASS else f": {outcome.reason}"
                text = "\n".join([describe(check) + reason, *outcome.details]).replace("\n", "\n    ")
                click.echo(f"  {click.style(result.upper(), fg=colour)}  {printable(text)}")
