from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from sitegen.cli.calling import Calling, calling_options
from sitegen.cli.editing import same_command
from sitegen.cli.publishing import PATH
from sitegen.cli.terminal import Exit, say, suggest


@click.command("run")
@click.argument("path", metavar="[FILE]", type=PATH, required=False)
@click.option("--input", "input_path", metavar="FILE", type=PATH, help="Another way to name FILE.")
@click.option("-o", "--output", metavar="FILE", type=PATH, required=True, help="The worksheet to fill.")
@click.option(
    "--api",
    type=click.Choice(["openai", "anthropic", "demo"]),
    default="openai",
    show_default=True,
    help="What the server speaks. demo is a stand-in that needs no server, model or key.",
)
@click.option("--model", metavar="NAME", help="The model, as the server names it.")
@calling_options
@click.option("--resume", is_flag=True, help="Go on with the run in --output.")
@click.option(
    "--repeat",
    metavar="N",
    type=click.IntRange(1, 1000),
    default=1,
    help="With a project: reach N responses per case and variant from this model and settings.",
)
@click.option("--again", is_flag=True, help="With a project: do not count the responses that it already has.")
def command(
    calling: Calling,
    path: Path | None,
    input_path: Path | None,
    output: Path,
    resume: bool,
    repeat: int,
    again: bool,
    **request: Any,
) -> Exit:
    """Collect responses from a model into a worksheet.

    FILE is a project or a worksheet. Nothing is sent or written without --run. No row is paid for twice.
    """
    from sitegen.cli.sending import explain_uncertain, send_plan, show_plan
    from sitegen.collect import outputs
    from sitegen.collect.journal import journal_path, save
    from sitegen.collect.plans import make_plan
    from sitegen.collect.target import make_target
    from sitegen.files import locked
    from sitegen.model import Project

    source_path = path or input_path
    if source_path is None or (path and input_path):
        raise click.UsageError("Name one project or worksheet, as in `sitegen run FILE -o filled.json`.")
    target = make_target(**request)
    access = calling.access(target)
    source = outputs.read_input(source_path)
    with locked(output, wait=False) if calling.send else nullcontext():
        saved = outputs.read_output(output, source_path, resume=resume)
        wanted = outputs.rows_wanted(source, target, saved, repeat=repeat, again=again)
        if saved:
            if calling.send and journal_path(output).exists():
                save(output, saved)  # first, so that paid replies can be recorded even if resuming is refused
            outputs.require_same_run(output, saved, wanted, target)
        worksheet = saved or wanted
        plan = make_plan(outputs.rows_of_sides(worksheet, source, calling.sides), calling.limit)
        go_on = ["--run", "--resume"] if saved else ["--run"]
        if plan.uncertain and not calling.skip_uncertain:
            explain_uncertain(plan.uncertain)
            go_on.append("--skip-uncertain")
            if calling.send:
                suggest(*same_command(*go_on))
                return Exit.STOPPED_EARLY
        show_plan(plan, target, list_rows=not calling.send)
        if not (plan.to_send or saved):
            if isinstance(source, Project) and source.cases:
                say("This model has answered every case with these settings. --again asks for more trials.")
            return Exit.DONE
        if not calling.send:
            say("Nothing was sent or written.")
            suggest(*same_command(*go_on))
            return Exit.DONE
        sent = send_plan(output, worksheet, plan, target, access)
    if sent.stopped or plan.past_limit:
        flags = ["--resume", "--skip-uncertain"] if sent.uncertain else ["--resume"]
        suggest(*same_command(*flags, without="" if sent.stopped else "limit"))
    else:
        suggest("record", source_path if isinstance(source, Project) else "PROJECT", output)
    return Exit.STOPPED_EARLY if sent.stopped else Exit.DONE
