from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from sitegen.cli.calling import Calling, calling_options
from sitegen.cli.editing import project_argument, same_command
from sitegen.cli.publishing import PATH
from sitegen.cli.terminal import Exit, say, suggest


@click.command("judge")
@project_argument
@click.option("--model", metavar="NAME", help="The judge's model, if it is not yet the project's.")
@click.option(
    "--prompt-file",
    metavar="FILE",
    type=PATH,
    help="The judge's prompt, with {{rubric}}, {{response}} and optionally {{input}}.",
)
@click.option("--set", "set_now", is_flag=True, help="Save the judge in the project now, without grading.")
@click.option(
    "--api",
    type=click.Choice(["openai", "anthropic"]),
    default="openai",
    show_default=True,
    help="What the server speaks.",
)
@calling_options
@click.option("--retry-undecided", "retry", is_flag=True, help="Ask again where the judge gave no verdict.")
def command(
    calling: Calling,
    path: Path,
    model: str | None,
    prompt_file: Path | None,
    set_now: bool,
    retry: bool,
    **request: Any,
) -> Exit:
    """Grade a project's judge checks with a model.

    Nothing is sent without --run. Running it again goes on where it stopped. A new --model or
    --prompt-file becomes the project's judge along with its first grades.
    """
    from msgspec.structs import replace

    from sitegen.cli.sending import explain_uncertain, send_plan, show_plan
    from sitegen.collect import grading
    from sitegen.collect.plans import make_plan
    from sitegen.collect.target import make_target
    from sitegen.edit.lookup import find_variant
    from sitegen.errors import plural
    from sitegen.files import locked
    from sitegen.formats.store import load_project, update_project

    if set_now and calling.send:
        raise click.UsageError("--set saves the judge without grading, and --run grades. Give one of them.")
    project = load_project(path)
    judge = grading.choose_judge(path, project, model, prompt_file)
    if project.judge not in (None, judge):
        say("This judge differs from the project's. Earlier grades are kept, but no longer decide checks.")
    if set_now:
        update_project(path, lambda old: (old if old.judge == judge else replace(old, judge=judge), None))
        say(f'The judge of {path} is "{judge.model}".')
        suggest("judge", path, "--base-url", "URL")
        return Exit.DONE

    target = make_target(model=judge.model, **request)
    access = calling.access(target)
    sides = tuple(find_variant(project, side).id for side in calling.sides)
    work_path = grading.grading_path(path)
    with locked(work_path, wait=False) if calling.send else nullcontext():
        # Read again under the lock, or grades saved a moment ago would be paid for twice.
        wanted = grading.open_questions(
            load_project(path) if calling.send else project, judge, sides, retry=retry
        )
        worksheet = grading.grading_worksheet(work_path, wanted)
        plan = make_plan(worksheet.rows[: len(wanted)], calling.limit)
        blocked = bool(plan.uncertain) and not calling.skip_uncertain
        if blocked:
            explain_uncertain(plan.uncertain)
        if calling.send and blocked:
            plan = plan._replace(to_send=[])
        else:
            show_plan(plan, target, list_rows=not calling.send)
        if not wanted:
            say('No current response has a "judge" check that waits for this judge.')
        if not calling.send:
            say("Nothing was sent or written.")
            if wanted:
                suggest(*same_command("--run", *(["--skip-uncertain"] if blocked else [])))
            return Exit.DONE
        if calling.skip_uncertain:
            worksheet = grading.give_up_uncertain(worksheet, plan.uncertain)
        sent = send_plan(work_path, worksheet, plan, target, access)
        verdicts = [grade.passed for grade in grading.settle(path, judge, sent.worksheet, retry=retry)]

    if verdicts:
        counts = "{:,} pass, {:,} fail, {:,} undecided".format(*map(verdicts.count, (True, False, None)))
        say(f"Added {plural(len(verdicts), 'grade')}: {counts}.")
    if blocked or sent.stopped:
        suggest(*same_command(*(["--skip-uncertain"] if blocked or sent.uncertain else [])))
        return Exit.STOPPED_EARLY
    if plan.past_limit:
        suggest(*same_command(without="limit"))
    elif verdicts:
        suggest("review", path, "--audit")
    elif judge != project.judge:
        suggest(*same_command("--set", without="send"))
    return Exit.DONE
