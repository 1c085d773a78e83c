"""The `sitegen` command. Each subcommand is the `command` of the module with its name."""

import gc
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from sitegen import parallel
from sitegen.cli.terminal import Exit, ProgressLine, complain
from sitegen.errors import InputError

_COMMANDS = {
    "Publish": ("build", "watch", "report", "check"),
    "Edit a project": ("init", "import", "prompt", "worksheet", "record", "review", "decide", "drop"),
    "Call a model": ("run", "judge"),
    "Reference": ("schema",),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _COMMANDS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"sitegen.cli.{cmd_name.replace('import', 'import_')}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click would exit with 1, which means a failed gate here
            _discard_output()
            return Exit.PIPE_CLOSED

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in _COMMANDS.items():
            commands = [(name, self.get_command(ctx, name)) for name in names]
            with formatter.section(heading):
                formatter.write_dl([(name, each.get_short_help_str(70)) for name, each in commands if each])


@click.group(
    cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="prompt-sitegen")
def cli() -> None:
    """Turn prompt tests into static reports that show what a change helped, hurt and decided."""


def main() -> NoReturn:
    gc.set_threshold(1_000_000)  # a project is many small objects with no cycles to collect
    if sys.stderr.isatty():
        parallel.report_progress = ProgressLine()
    sys.exit(_run())


def _run() -> int:
    try:
        status = cli.main(prog_name="sitegen", standalone_mode=False)
        sys.stdout.flush()
    except InputError as error:
        complain(f"error: {error}")
        return Exit.BAD_INPUT
    except click.ClickException as error:
        error.show()
        return Exit.BAD_INPUT
    except click.Abort:
        complain("Stopped.")
        return Exit.INTERRUPTED
    except OSError as error:
        _discard_output()
        complain(f"error: {error.filename or 'the output'}: {error.strerror}. Mend that, and run this again.")
        return Exit.BAD_INPUT
    return status if isinstance(status, int) else Exit.DONE


def _discard_output() -> None:
    """Python would otherwise try to flush standard output again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
