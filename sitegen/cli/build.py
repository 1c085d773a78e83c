import gc
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sitegen.cli.publishing import (
    content_options,
    site_option,
    source_options,
)
from sitegen.cli.terminal import say
from sitegen.errors import plural

if TYPE_CHECKING:
    from sitegen.site.output import Written


@click.command("build")
@site_option
@source_options
@content_options
def command(output: Path, max_size: int | None, **options: Any) -> None:
    """Write the site.

    A SOURCE is a project file, a folder of them (projects, by default), or a result file of promptfoo or
    Inspect.
    """
    from sitegen.site.build import Site
    from sitegen.site.reading import Options, Reading

    site, reading = Site(output, max_size), Reading(Options(**options))
    written = site.build(reading.read())
    _keep_until_exit(site, reading)
    say(f"Built {output / 'index.html'}: {describe(written)}.")


def _keep_until_exit(*held: object) -> None:
    """Freeing a large project object by object takes longer than ending the process with it."""
    cycle: list[object] = [held]
    cycle.append(cycle)
    gc.freeze()


def describe(written: "Written") -> str:
    removed = f", {written.removed:,} removed" if written.removed else ""
    return f"{plural(written.total, 'file')}, {written.written:,} written{removed}"
