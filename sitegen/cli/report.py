from pathlib import Path
from typing import Any

import click

from sitegen.cli.publishing import PATH, content_options, source_options
from sitegen.cli.terminal import complain
from sitegen.errors import InputError

_FORMATS = ("html", "md", "slack", "json", "junit", "csv")
_ENDINGS = {".htm": "html", ".markdown": "md", ".txt": "slack", ".xml": "junit"} | {
    f".{f}": f for f in _FORMATS
}


@click.command("report")
@click.option("-o", "--output", type=PATH, metavar="FILE", help="Write here, instead of to standard output.")
@click.option("--format", type=click.Choice(_FORMATS), help="By default from FILE's ending, or else html.")
@click.option("--brief", is_flag=True, help="Markdown that fits a pull request comment.")
@click.option("--url", metavar="BASE", help="Link to the case pages of the site hosted here.")
@source_options
@content_options
def command(
    output: Path | None,
    format: str | None,
    brief: bool,
    url: str | None,
    max_size: int | None,
    **options: Any,
) -> None:
    """Write one project as one file."""
    from sitegen.site.evaluator import Evaluator
    from sitegen.site.reading import Options, Reading, only_source
    from sitegen.site.report import report_text, save_report

    output = None if str(output) == "-" else output
    format = format or (_ENDINGS.get(output.suffix.lower()) if output else "md" if brief else "html")
    if format is None:
        raise InputError(
            f"{output}: its ending names no format. Add --format with one of: {', '.join(_FORMATS)}."
        )
    if brief and format != "md":
        raise InputError(
            f"--brief is for Markdown, and this is {format}. Add --format md, or leave out --brief."
        )
    reading = Reading(Options(**options)).read()
    publication = Evaluator().publish(reading, only_source(reading.sources))
    text = report_text(reading, publication, format, brief=brief, url=url, max_size=max_size)
    if output is None:
        click.echo(text.encode(), nl=False)
        return
    # Without the byte-order mark, Excel misreads all that is not ASCII.
    save_report(reading, output, text.encode("utf-8-sig" if format == "csv" else "utf-8"))
    complain(f"Wrote {output}.")
