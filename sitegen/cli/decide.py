from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitegen.cli.editing import dry_run_option, edit, finish, project_argument
from sitegen.cli.terminal import say
from sitegen.errors import InputError, plural
from sitegen.formats.times import timestamp

if TYPE_CHECKING:
    from sitegen.model import Project


@click.command("decide")
@project_argument
@click.option("--choice", required=True, metavar="ID|hold", help="The variant to use, or hold for none.")
@click.option("--use", default="", metavar="TEXT", help="Where and how it is to be used.")
@click.option("--why", required=True, metavar="TEXT", help="The evidence that the choice rests on.")
@click.option("--unproven", default="", metavar="TEXT", help="What this test does not show.")
@click.option("--by", default="", metavar="NAME", help="Who decided.")
@dry_run_option
def command(path: Path, choice: str, use: str, why: str, unproven: str, by: str, dry_run: bool) -> None:
    """Save a decision, with a snapshot of its evidence.

    Decisions are never edited: add another. The texts are Markdown.
    """
    from sitegen.edit.decisions import add_decision
    from sitegen.model import HOLD, Decision

    if not why.strip():
        raise InputError("--why is blank. Say what the choice rests on.")
    decision = Decision(choice, use, why, unproven, by, decided_at=timestamp())
    project = edit(path, lambda old: (new := add_decision(old, decision), new), dry_run=dry_run)
    chosen = HOLD if choice == HOLD else f'use variant "{choice}"'
    snapshot = f"with a snapshot of {plural(len(project.cases), 'case')}"
    say(f"{'Would save' if dry_run else 'Saved'} decision {len(project.decisions)}: {chosen}, {snapshot}.")
    _say_evidence(project)
    finish(dry_run, "report", path, "-o", path.with_suffix(".html").name)


def _say_evidence(project: "Project") -> None:
    from sitegen.evidence.cases import CaseReader, Standard
    from sitegen.evidence.reviews import ReviewStatus
    from sitegen.evidence.tallies import states_of

    cases = CaseReader().read("decide", Standard.of(project), project.cases)
    for column, variant in enumerate(project.variants if cases else ()):
        states = ", ".join(
            f"{len(each):,} {state}" for state, each in states_of(cases, column).items() if each
        )
        accepted = sum(case.cells[column].review is ReviewStatus.ACCEPTED for case in cases)
        say(f"  {variant.id}: {states}; {accepted:,} of {len(cases):,} accepted in review")
