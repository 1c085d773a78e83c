"""The option types of every command, and the options that `build`, `watch`, `report` and `check` share."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)
_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30}


class Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        return number if math.isfinite(number) else self.fail(f"{value} is not a number.", param, ctx)

    def _describe_range(self) -> str:
        # Without bounds, click's help would say "x<=None".
        return "" if self.min is None and self.max is None else super()._describe_range()


def _size(context: click.Context, option: click.Parameter, text: str) -> int | None:
    if text.lower() == "none":
        return None
    match = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) *([kmg]i?|)b?", text.strip().lower())
    if not match or not (size := int(float(match[1]) * _UNITS[match[2]])):
        raise click.BadParameter(f'"{text}" is not a size. Write it like 10MB or 500KB, or "none".')
    return size


def with_options(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


pass_score_option = click.option(
    "--pass-score",
    type=Number(),
    default=1.0,
    metavar="N",
    help="The Inspect score at which a number passes (1).",
)


def source_options(command: Command) -> Command:
    return with_options(
        click.argument("sources", nargs=-1, type=PATH, metavar="[SOURCE]..."),
        click.option(
            "--baseline", type=PATH, multiple=True, metavar="FILE", help="Compare with this earlier file."
        ),
        click.option("--since", metavar="REV", help="Compare with the same file at this git revision."),
        click.option(
            "--pair", "pairs", multiple=True, metavar="OLD:NEW", help="Pair a baseline variant with ours."
        ),
        click.option(
            "--reference", metavar="ID", help="Compare the others with this variant, not the first."
        ),
        click.option(
            "--config", type=PATH, metavar="FILE", help="Settings, instead of site.yaml beside SOURCE."
        ),
        click.option(
            "--mask", "masks", multiple=True, metavar="REGEX", help="Also mask text that matches this."
        ),
        pass_score_option,
    )(command)


def content_options(command: Command) -> Command:
    return with_options(
        click.option(
            "--history/--no-history",
            default=None,
            help="Include the text of earlier recordings (in the site, but not in single files).",
        ),
        click.option(
            "--removed-text", is_flag=True, help="Include the text of deleted cases and edited inputs."
        ),
        click.option(
            "--max-size",
            default="10MB",
            callback=_size,
            metavar="SIZE",
            help='The most that an HTML or Markdown file may take, or "none" (10MB).',
        ),
    )(command)


def site_option(command: Command) -> Command:
    option = click.option(
        "-o", "--output", type=PATH, default="site", metavar="FOLDER", help="Write here (site)."
    )
    return option(command)
