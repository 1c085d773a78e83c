from pathlib import Path

import click

from sitegen.cli.editing import confirm, dry_run_option
from sitegen.cli.publishing import PATH, pass_score_option
from sitegen.cli.terminal import say, suggest
from sitegen.errors import InputError


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
@click.option("--into", required=True, type=PATH, metavar="PROJECT", help="The project; created if need be.")
@click.option("--update", is_flag=True, help="Change cases of the same name, and keep their recordings.")
@click.option("--replace", is_flag=True, help="Remove the project's cases and recordings first. It asks.")
@click.option("--yes", "-y", is_flag=True, help="With --replace, do not ask.")
@click.option(
    "--column", "columns", multiple=True, metavar="ROLE=HEADING", help="Map a column, as in input=Question."
)
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook to read.")
@click.option("--checks-from", metavar="CASE", help="Give each imported case the checks of this one.")
@click.option("--variant", metavar="ID", help="The variant of responses that name none, or of one log.")
@click.option("--assume-current", is_flag=True, help="Responses without a prompt came from today's.")
@pass_score_option
@dry_run_option
def command(
    files: tuple[Path, ...],
    into: Path,
    update: bool,
    replace: bool,
    yes: bool,
    columns: tuple[str, ...],
    sheet: str | None,
    checks_from: str | None,
    variant: str | None,
    assume_current: bool,
    pass_score: float,
    dry_run: bool,
) -> None:
    """Add cases, responses or another tool's results to a project.

    FILE is a case set or a table of responses (CSV, TSV, xlsx, JSON, JSONL or YAML), a promptfoo export or
    an Inspect log. Either every file is imported or none is.
    """
    from sitegen.edit.importing import Merging, import_contents, losses, prepared, starting_project
    from sitegen.files import read_document
    from sitegen.formats.imports import ImportOptions, read_imports
    from sitegen.formats.store import update_project
    from sitegen.model import Project

    if update and replace:
        raise InputError("--update keeps recordings and --replace removes them. Use one of the two.")
    documents = [read_document(path) for path in {path.resolve(): path for path in files}.values()]
    contents = prepared(read_imports(documents, ImportOptions(columns, sheet, variant, pass_score)), variant)
    merging, is_new = Merging(update, replace, checks_from, assume_current), not into.exists()

    def change(old: Project) -> tuple[Project, tuple[Project, bool, list[str]]]:
        new, lines = import_contents(old, contents, merging)
        if replace and old.cases and not (yes or dry_run):
            confirm(f"--replace removes {losses(old)} from {into}. Go on?")
        return new, (new, new is not old, lines)

    start = starting_project(into.stem, contents) if is_new else None
    project, changed, lines = update_project(into, change, dry_run=dry_run, start=start)
    for line in lines:
        say(line)
    if dry_run:
        say(f"Dry run: {into} was not {'created' if is_new else 'changed'}.")
        return
    say(f"{'Created' if is_new else 'Saved'} {into}." if changed else f"{into} is unchanged.")
    if any(case.recordings for case in project.cases):
        suggest("report", into, "-o", "report.html")
    else:
        suggest("worksheet", into, "-o", "worksheet.json")
