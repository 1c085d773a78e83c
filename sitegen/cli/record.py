import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitegen.cli.editing import (
    dry_run_option,
    edit,
    finish,
    project_argument,
    refuse_options,
)
from sitegen.cli.publishing import PATH
from sitegen.cli.terminal import complain, say
from sitegen.errors import InputError, about, plural
from sitegen.formats.times import timestamp

if TYPE_CHECKING:
    from sitegen.edit.recordings import Recorded


@click.command("record")
@project_argument
@click.argument("files", metavar="[WORKSHEET [BATCH_RESULTS]...]", type=PATH, nargs=-1)
@click.option("--case", metavar="NAME", help="Record one response to this case, from standard input.")
@click.option("--variant", metavar="ID", help="The variant whose prompt that response answers.")
@click.option("--model", metavar="LABEL", help="The model, for responses that name none.")
@click.option(
    "--again", is_flag=True, help="Also record rows that were already recorded from this worksheet."
)
@dry_run_option
def command(
    path: Path,
    files: tuple[Path, ...],
    case: str | None,
    variant: str | None,
    model: str | None,
    again: bool,
    dry_run: bool,
) -> None:
    """Record a filled worksheet, or one pasted response.

    For a batch, give the worksheet and then the provider's result and error files. Earlier recordings
    and their reviews stay as history.
    """
    if files:
        refuse_options("to a worksheet", case=case, variant=variant)
        done = _record_files(path, files, model, again, dry_run)
    elif case is not None and variant is not None:
        refuse_options("to a pasted response", again=again)
        done = _record_pasted(path, case, variant, model, dry_run)
    else:
        raise InputError("name a filled worksheet, or give --case and --variant to paste one response.")
    errors = f" and {plural(done.errors, 'error')}" if done.errors else ""
    say(
        f"{'Would record' if dry_run else 'Recorded'} {plural(done.responses, 'response')}{errors} in {path}."
    )
    if done.blank:
        say(f"Skipped {plural(done.blank, 'blank row')}.")
    if done.refused:
        say(f"Refused {plural(done.refused, 'row')} already recorded from this worksheet.")
    finish(dry_run, "review", path)


def _record_files(
    path: Path, files: tuple[Path, ...], model: str | None, again: bool, dry_run: bool
) -> "Recorded":
    from sitegen.collect.journal import with_journal
    from sitegen.edit.recordings import record_worksheet
    from sitegen.files import read_document
    from sitegen.formats.batch import read_filled_worksheet
    from sitegen.formats.store import update_project

    name, worksheet = read_filled_worksheet([read_document(file) for file in files])
    worksheet = with_journal(Path(name), worksheet)  # the replies that a killed run had received
    change = about(Path(name))(lambda project: record_worksheet(project, worksheet, again=again, model=model))
    return update_project(path, change, dry_run=dry_run)


def _record_pasted(path: Path, case: str, variant: str, model: str | None, dry_run: bool) -> "Recorded":
    from msgspec.structs import replace

    from sitegen.edit.recordings import record_pasted, row_to_paste
    from sitegen.files import MAX_FILE_BYTES, Document
    from sitegen.formats.parts import read_text
    from sitegen.formats.store import load_project
    from sitegen.formats.worksheet import Receipt

    project = load_project(path)
    with about(path):
        blank = row_to_paste(project, case, variant)
    if sys.stdin.isatty():
        complain("Paste the response, then press Ctrl-D on a new line.")
    output = read_text(Document("standard input", sys.stdin.buffer.read(MAX_FILE_BYTES)))
    row = replace(blank, output=output, model=model, receipt=Receipt(recorded_at=timestamp()))
    if not row.filled:
        raise InputError("standard input is empty, so nothing was recorded. Paste or pipe in the response.")
    return edit(path, lambda project: record_pasted(project, row), dry_run=dry_run)
