from pathlib import Path

import click

from sitegen.cli.editing import (
    FILE,
    about,
    dry_run_option,
    finish,
    project_argument,
    refuse_options,
    unused_name,
)
from sitegen.cli.terminal import say, suggest
from sitegen.errors import InputError, plural


@click.command("worksheet")
@project_argument
@click.option(
    "-o", "--output", type=FILE, metavar="FILE", required=True, help="The worksheet. It must not exist."
)
@click.option("--variant", "variants", metavar="ID", multiple=True, help="Only this variant. Repeatable.")
@click.option("--repeat", type=click.IntRange(1, 1000), metavar="N", default=1, help="Rows for each prompt.")
@click.option("--missing", is_flag=True, help="Only the rows still needed for that many current responses.")
@click.option("--batch", type=FILE, metavar="FILE", help="Also write the rows as an OpenAI-style batch file.")
@click.option("--model", metavar="NAME", help="The model that the batch asks for.")
@dry_run_option
def command(
    path: Path,
    output: Path,
    variants: tuple[str, ...],
    repeat: int,
    missing: bool,
    batch: Path | None,
    model: str | None,
    dry_run: bool,
) -> None:
    """Write the exact prompts, with blanks for the responses.

    Fill the worksheet by hand, with `sitegen run` or through a batch, then `sitegen record` it.
    """
    from sitegen.edit.worksheets import make_worksheet
    from sitegen.files import replace_file
    from sitegen.formats.jsonfile import dump_json
    from sitegen.formats.store import load_project, require_unused

    require_unused(output)
    project = load_project(path)
    with about(path):
        worksheet = make_worksheet(project, variants, repeat=repeat, missing=missing)
    if not dry_run:
        replace_file(output, dump_json(worksheet))
    say(f"Wrote {plural(len(worksheet.rows), 'row')} to {output}.")
    finish(dry_run, "record", path, output)
