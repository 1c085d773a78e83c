from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sitegen.cli.calling import request_options
from sitegen.cli.editing import (
    dry_run_option,
    finish,
    project_argument,
    refuse_options,
    unused_name,
)
from sitegen.cli.publishing import PATH
from sitegen.cli.terminal import complain, say, suggest
from sitegen.errors import InputError, about, plural

if TYPE_CHECKING:
    from sitegen.formats.worksheet import Worksheet


@click.command("worksheet")
@project_argument
@click.option(
    "-o", "--output", type=PATH, metavar="FILE", required=True, help="The worksheet. It must not exist."
)
@click.option("--variant", "variants", metavar="ID", multiple=True, help="Only this variant. Repeatable.")
@click.option("--repeat", type=click.IntRange(1, 1000), metavar="N", default=1, help="Rows for each prompt.")
@click.option("--missing", is_flag=True, help="Only the rows still needed for that many current responses.")
@click.option("--batch", type=PATH, metavar="FILE", help="Also write the rows as an OpenAI-style batch file.")
@click.option("--model", metavar="NAME", help="The model that the batch asks for.")
@request_options
@dry_run_option
def command(
    path: Path,
    output: Path,
    variants: tuple[str, ...],
    repeat: int,
    missing: bool,
    batch: Path | None,
    dry_run: bool,
    **request: Any,
) -> None:
    """Write the exact prompts, with blanks for the responses.

    Fill the worksheet by hand, with `sitegen run` or through a batch, then `sitegen record` it.
    """
    from sitegen.edit.prompts import slot_warnings
    from sitegen.edit.worksheets import make_worksheet
    from sitegen.formats.jsonfile import dump_json
    from sitegen.formats.store import create_files, load_project

    if batch is None:
        refuse_options("without --batch", param=request.pop("params"), **request)
    elif batch.resolve() == output.resolve():
        raise InputError(f"{output}: named as both the worksheet and the batch file. Use two names.")
    project = load_project(path)
    with about(path):
        if not project.cases:
            raise InputError("there are no cases yet. Add some with `sitegen import`.")
        worksheet = make_worksheet(project, variants, repeat=repeat, missing=missing)
    if not worksheet.rows:
        say("Nothing is missing, so no worksheet was written.")
        suggest("review", path)
        return
    files = {}
    if batch:
        worksheet, files[batch] = _as_batch(worksheet, request)
    create_files({output: dump_json(worksheet), **files}, dry_run=dry_run)

    used = {row.variant for row in worksheet.rows}
    for warning in (
        text for each in project.variants if each.id in used for text in slot_warnings(project, each)
    ):
        complain(f"warning: {warning}")
    wrote = f"{'Would write' if dry_run else 'Wrote'} {plural(len(worksheet.rows), 'row')} to {output}"
    if batch:
        say(f"{wrote}, and their requests to {batch}. Upload that, and download its results.")
        finish(dry_run, "record", path, output, "results.jsonl")
    else:
        say(f'{wrote}. Fill in each "output" and "model" and `sitegen record` it, or have a model do so.')
        say("For a real model, put --base-url and --model in place of --api demo.")
        finish(dry_run, "run", output, "--output", unused_name(path, "filled"), "--api", "demo")


def _as_batch(worksheet: "Worksheet", request: dict[str, Any]) -> "tuple[Worksheet, bytes]":
    from sitegen.collect.target import make_target
    from sitegen.formats.batch import as_batch

    # The same fields as `run` would send to OpenAI, so that both count as repeats of one setup.
    target = make_target(
        api="openai", base_url="https://api.openai.com/v1", anthropic_version=None, **request
    )
    return as_batch(worksheet, target.model, target.settings)
