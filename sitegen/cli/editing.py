"""What the commands that change a project share."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from sitegen.cli.terminal import say, suggest
from sitegen.errors import InputError, about

if TYPE_CHECKING:
    from sitegen.model import Project

Report = TypeVar("Report")

FILE = click.Path(path_type=Path, readable=False)
project_argument = click.argument("path", metavar="PROJECT", type=FILE)
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")


def edit(path: Path, change: "Callable[[Project], tuple[Project, Report]]", *, dry_run: bool) -> Report:
    from sitegen.formats.store import update_project

    return update_project(path, about(path)(change), dry_run=dry_run)


def refuse_options(purpose: str, **given: object) -> None:
    """Refuse options that would otherwise be ignored. Each is named as its flag, with `_` for `-`."""
    for name, value in given.items():
        if value is not None and value is not False and value != ():
            raise InputError(f"--{name.strip('_').replace('_', '-')} does not apply {purpose}. Remove it.")


def finish(dry_run: bool, *next_command: object) -> None:
    if dry_run:
        say("This was a dry run, and nothing was written. Run it again without --dry-run.")
    else:
        suggest(*next_command)


def say_some(lines: Sequence[str], most: int = 20) -> None:
    for line in lines[:most]:
        say(f"  {line}")
    if len(lines) > most:
        say(f"  and {len(lines) - most:,} more")


def unused_name(path: Path, ending: str) -> Path:
    """A file beside `path` to suggest as an output, so that the suggested command works."""
    name, number = path.with_name(f"{path.stem}.{ending}.json"), 1
    while name.exists():
        number += 1
        name = path.with_name(f"{path.stem}.{ending}-{number}.json")
    return name


def require_terminal(instead: str) -> None:
    if sys.platform == "win32" or not sys.stdin.isatty():
        raise InputError(
            f"this needs a Unix terminal to read keys from. {instead}; --dry-run lists what waits."
        )
