"""What the commands that change a project share."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from sitegen.cli.publishing import PATH
from sitegen.cli.terminal import printable, say, suggest
from sitegen.errors import InputError, about, first

if TYPE_CHECKING:
    from sitegen.model import Project

Report = TypeVar("Report")

project_argument = click.argument("path", metavar="PROJECT", type=PATH)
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


def say_some(lines: Sequence[str]) -> None:
    for line in first(lines, 20):
        say(line)


def confirm(question: str) -> None:
    """Anything but a yes ends the command as a failure, so that a script does not go on."""
    click.echo(printable(f"{question} [y/N] "), nl=False, err=True)
    if sys.stdin.buffer.readline().strip().lower() not in (b"y", b"yes"):
        click.echo(err=True)
        raise InputError("not confirmed, so nothing was changed. Answer y, or add --yes.")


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


def same_command(*flags: str, without: str = "") -> list[str]:
    """The words of the running command with `flags` added, to suggest as the next one."""
    context = click.get_current_context()
    words = [context.command.name or ""]
    for param in context.command.params:
        name = param.name or ""
        if (
            name == without
            or context.get_parameter_source(name) is not click.core.ParameterSource.COMMANDLINE
        ):
            continue
        value, option = context.params[name], max(param.opts, key=len)
        for each in value if isinstance(value, tuple) else [value]:
            if isinstance(param, click.Argument):
                words.append(str(each))
            else:
                words += [option] if each is True else [option, str(each)]
    return words + [flag for flag in flags if flag not in words]
