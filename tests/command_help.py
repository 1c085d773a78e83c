"""Writes the end of docs/commands.md from the commands' own help: `python -m tests.command_help`."""

import click

from sitegen.cli import cli
from tests.helpers import ROOT

PAGE = ROOT / "docs" / "commands.md"
_HEADING = "## Options\n"


def fresh_page():
    root = click.Context(cli, info_name="sitegen", terminal_width=100, **cli.context_settings)
    parts = [PAGE.read_text(encoding="utf-8").partition(_HEADING)[0] + _HEADING]
    for name in cli.list_commands(root):
        context = click.Context(cli.get_command(root, name), parent=root, info_name=name)
        lines = [
            line for line in context.get_help().split("\n") if not line.lstrip().startswith("-h, --help")
        ]
        text = "\n".join(lines).removesuffix("Options:").rstrip()
        parts.append(f"### {name}\n\n```text\n{text}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(fresh_page(), encoding="utf-8")
