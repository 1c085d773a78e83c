"""What `run` and `judge` print: the plan, the progress, and how the run ended."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from sitegen.cli.terminal import complain, say
from sitegen.collect.journal import is_uncertain, journaled
from sitegen.collect.plans import Plan
from sitegen.collect.runner import Access, send_rows
from sitegen.collect.target import Target
from sitegen.edit.lookup import row_name
from sitegen.errors import first, plural
from sitegen.formats.worksheet import Row, Worksheet
from sitegen.model import Usage, canonical


class Sent(NamedTuple):
    worksheet: Worksheet
    stopped: bool = False
    uncertain: bool = False


def show_plan(plan: Plan, target: Target, *, list_rows: bool) -> None:
    count = len(plan.to_send)
    sides = Counter(row.variant for row in plan.to_send)
    left_out = {
        "already filled": plan.filled,
        "uncertain": len(plan.uncertain),
        "past --limit": plan.past_limit,
    }
    parts = [", ".join(f"{number:,} for {side}" for side, number in sides.items())] if sides else []
    parts += [f"{number:,} {why}" for why, number in left_out.items() if number]
    say(f"{plural(count, 'row')} to send" + (f" ({'; '.join(parts)})." if parts else "."))
    if not count:
        return
    for line in _listed(plan.to_send) if list_rows else ():
        say(line)
    say(f"Model: {target.model}" + (f", at {target.url}" if target.url else ", with no network"))
    say(f"Prompt characters: {plan.prompt_characters:,}")
    if limit := target.max_output_tokens:
        say(f"Output tokens: at most {count * limit:,} ({limit:,} a row)")
        say(f"Settings: {canonical(target.settings)}")


def _listed(rows: Sequence[Row]) -> list[str]:
    return first([row_name(row) for row in rows], 10)


def explain_uncertain(rows: Sequence[Row]) -> None:
    complain(
        f"{plural(len(rows), 'row is', 'rows are')} uncertain: sent and perhaps paid for, with no reply."
    )
    for line in _listed(rows):
        complain(line)
    complain("Such a row is never sent again by itself. --skip-uncertain goes on without it.")


class _Display:
    def __init__(self, progress: Progress, total: int) -> None:
        self.rows: list[Row] = []
        self._progress = progress
        self._task = progress.add_task("Sending", total=total)

    def finished(self, row: Row) -> None:
        self.rows.append(row)
        self._progress.advance(self._task)

    def notice(self, text: str) -> None:
        self._progress.console.out(text, highlight=False)


def send_plan(path: Path, worksheet: Worksheet, plan: Plan, target: Target, access: Access) -> Sent:
    """Send the planned rows of the worksheet that is kept at `path`, and say how it went."""
    if not plan.to_send:
        return Sent(worksheet)
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    display = _Display(progress, len(plan.to_send))
    with journaled(path, worksheet) as journal, progress:
        cause = send_rows(plan.to_send, target, access, journal, display)
    _summarize(display.rows, len(plan.to_send), target)
    planned = {row.id for row in plan.to_send}
    uncertain = [row for row in journal.worksheet.rows if row.id in planned and is_uncertain(row)]
    if cause:
        complain(f"Stopped early: {cause}.")
    if uncertain:
        explain_uncertain(uncertain)
    return Sent(journal.worksheet, cause is not None, bool(uncertain))


def _summarize(rows: Sequence[Row], planned: int, target: Target) -> None:
    errors = Counter(row.failure for row in rows if row.failure)
    say(f"Finished {len(rows):,} of {plural(planned, 'row')}, with {plural(errors.total(), 'error')}.")
    for error, count in errors.most_common(3):
        say(f"  {plural(count, 'row')}: {error[:200]}")
    receipts = [row.receipt for row in rows if row.receipt]
    counted = [each for each in receipts if each.input_tokens is not None and each.output_tokens is not None]
    if counted:
        used_in = sum(each.input_tokens or 0 for each in counted)
        used_out = sum(each.output_tokens or 0 for each in counted)
        say(f"Tokens: {used_in:,} in and {used_out:,} out, reported for {plural(len(counted), 'row')}.")
    if cut := sum(Usage(finish=each.finish).cut_off for each in receipts):
        say(f"{plural(cut, 'reply was', 'replies were')} cut off. --max-output-tokens sets the limit.")
    limit = target.max_output_tokens
    if limit and any((each.output_tokens or 0) > limit for each in receipts):
        complain(f"warning: the server went past the limit of {limit:,} tokens. Check --token-limit-field.")
