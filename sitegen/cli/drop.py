from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitegen.cli.editing import confirm, dry_run_option, edit, finish, project_argument, refuse_options
from sitegen.cli.terminal import say
from sitegen.errors import InputError

if TYPE_CHECKING:
    from sitegen.edit.drops import Loss
    from sitegen.model import Project


@click.command("drop")
@project_argument
@click.option("--case", metavar="NAME", help="Drop this case, with all its recordings.")
@click.option("--variant", metavar="ID", help="Drop this variant, with all its recordings.")
@click.option(
    "--recording", type=int, metavar="N", help="With --case and --variant: only this earlier recording."
)
@click.option("--review", type=int, metavar="N", help="With --case and --variant: only this earlier review.")
@click.option("--decision", type=int, metavar="N", help="Drop this decision, with its snapshot.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@dry_run_option
def command(
    path: Path,
    case: str | None,
    variant: str | None,
    recording: int | None,
    review: int | None,
    decision: int | None,
    yes: bool,
    dry_run: bool,
) -> None:
    """Delete a case, variant, decision, or earlier recording or review.

    This says what will be lost, and asks. Numbers count from 1, oldest first.
    """
    drop = _chosen_drop(case, variant, recording, review, decision)
    loss = edit(path, drop, dry_run=dry_run or not yes)
    say("\n".join([f"{'Dropped' if yes and not dry_run else 'This would drop'} {loss.what}.", *loss.remarks]))
    if not (yes or dry_run):
        confirm("Drop it for good?")

        # The project is not locked while the user thinks, so it may have changed.
        def drop_as_shown(project: "Project") -> "tuple[Project, Loss]":
            smaller, lost = drop(project)
            if lost != loss:
                raise InputError("this changed meanwhile, so nothing was dropped. Run the command again.")
            return smaller, lost

        edit(path, drop_as_shown, dry_run=False)
        say("Dropped.")
    finish(dry_run, "build", path)


def _chosen_drop(
    case: str | None, variant: str | None, recording: int | None, review: int | None, decision: int | None
) -> "Callable[[Project], tuple[Project, Loss]]":
    from sitegen.edit import drops

    if decision is not None:
        refuse_options("to a decision", case=case, variant=variant, recording=recording, review=review)
        return lambda project: drops.drop_decision(project, decision)
    if case is not None and variant is not None:
        if review is not None:
            return lambda project: drops.drop_review(project, case, variant, recording, review)
        return lambda project: drops.drop_recording(project, case, variant, recording)
    if recording is not None or review is not None:
        raise InputError("--recording and --review need both --case and --variant. Add them.")
    if case is not None:
        return lambda project: drops.drop_case(project, case)
    if variant is not None:
        return lambda project: drops.drop_variant(project, variant)
    raise InputError(
        "say what to drop: --case, --variant, --decision, or both of the first with --recording or --review."
    )
