from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sitegen.cli.editing import (
    dry_run_option,
    edit,
    finish,
    project_argument,
    refuse_options,
    require_terminal,
    same_command,
    say_some,
    unused_name,
)
from sitegen.cli.terminal import say, suggest
from sitegen.errors import InputError, about, plural
from sitegen.formats.times import timestamp

if TYPE_CHECKING:
    from sitegen.edit.review_queue import Filters
    from sitegen.model import Project, Review


@click.command("review")
@project_argument
@click.option("--case", metavar="NAME", help="Only this case.")
@click.option("--variant", metavar="ID", help="Only this variant.")
@click.option("--tag", multiple=True, metavar="TAG", help="Only cases with this tag. Repeatable.")
@click.option("--failing", is_flag=True, help="Only responses that fail a check.")
@click.option("--hurt", is_flag=True, help="Only hurt cases, with both their sides.")
@click.option("--reference", metavar="ID", help="The variant that --hurt compares with. Default: the first.")
@click.option("--all", "all_", is_flag=True, help="Also revisit what is already finished.")
@click.option("--blind", is_flag=True, help="Hide the variants and shuffle them.")
@click.option("--reviewer", metavar="NAME", help="Sign the reviews. Another reviewer's stay as history.")
@click.option(
    "--pass", "pass_", type=int, multiple=True, metavar="N", help="Pass criterion N, counted from 1."
)
@click.option("--fail", type=int, multiple=True, metavar="N", help="Fail criterion N.")
@click.option(
    "--criterion-note", type=(int, str), multiple=True, metavar="N TEXT", help="A note on criterion N."
)
@click.option("--note", metavar="TEXT", help="A note on the response.")
@click.option("--accept", is_flag=True, help="Accept the response. Every criterion must be passed.")
@click.option("--revise", is_flag=True, help="Mark the response as one to revise.")
@click.option("--audit", is_flag=True, help="Confirm a stable 10% sample of grades instead.")
@click.option("--agree", multiple=True, metavar="GRADE", help="With --audit: confirm this sampled grade.")
@click.option("--disagree", multiple=True, metavar="GRADE", help="With --audit: dispute this sampled grade.")
@dry_run_option
def command(path: Path, audit: bool, dry_run: bool, **options: Any) -> None:
    """Review responses against the criteria, or audit grades.

    In a terminal this walks the unreviewed responses and saves after each. A script names one with
    --case and --variant, and gives --pass, --fail, --note, --accept or --revise.
    """
    from sitegen.edit.review_queue import Filters

    def some(*names: str) -> dict[str, Any]:
        return {name: options[name] for name in names}

    marks = some("pass_", "fail", "criterion_note", "note", "accept", "revise")
    filters = Filters(tags=options["tag"], **some("case", "variant", "failing", "hurt", "reference"))
    if audit:
        from sitegen.cli.review_audit import audit_grades

        refuse_options("to --audit", **marks, **some("failing", "hurt", "reference", "reviewer"))
        audit_grades(path, filters, dry_run=dry_run, **some("agree", "disagree", "all_", "blind"))
        return
    refuse_options("without --audit", **some("agree", "disagree"))
    if any(marks.values()) or marks["note"] is not None:
        refuse_options(
            "when marking one response", **some("tag", "failing", "hurt", "reference", "all_", "blind")
        )
        _mark(path, filters, options["reviewer"] or "", marks, dry_run)
    else:
        _walk(path, filters, options["reviewer"] or "", dry_run=dry_run, **some("all_", "blind"))


def _mark(path: Path, filters: "Filters", reviewer: str, marks: dict[str, Any], dry_run: bool) -> None:
    from msgspec.structs import replace

    from sitegen.edit import reviews
    from sitegen.edit.lookup import label
    from sitegen.model import Mark, Verdict

    case_name, variant_id = filters.case, filters.variant
    if case_name is None or variant_id is None:
        raise InputError("name the response to mark, with both --case and --variant.")
    if marks["accept"] and marks["revise"]:
        raise InputError("--accept and --revise contradict each other. Keep one.")
    if both := set(marks["pass_"]) & set(marks["fail"]):
        raise InputError(f"criterion {min(both)} is given to both --pass and --fail. Keep one.")
    results = dict.fromkeys(marks["pass_"], Mark.PASS) | dict.fromkeys(marks["fail"], Mark.FAIL)

    def change(project: "Project") -> "tuple[Project, tuple[Review, Review]]":
        case, position = reviews.reviewable(project, case_name, variant_id)
        before = reviews.review_to_mark(project, case, position, reviewer, timestamp())
        review = reviews.assess(before, results, dict(marks["criterion_note"]))
        if marks["note"] is not None:
            review = replace(review, note=marks["note"])
        if marks["accept"] or marks["revise"]:
            review = reviews.conclude(review, Verdict.ACCEPT if marks["accept"] else Verdict.REVISE)
        return reviews.store_review(project, reviews.Subject.at(case, position), review, before), (
            before,
            review,
        )

    before, review = edit(path, change, dry_run=dry_run)
    passed, failed, still_open = (
        len(reviews.numbers_with(review, each)) for each in (Mark.PASS, Mark.FAIL, None)
    )
    decision = f"Decision: {review.decision}" if review.decision else "No decision yet"
    say(f"{'Would save' if dry_run else 'Saved'} the review of {label(case_name, variant_id)}.")
    say(f"Criteria: {passed} passed, {failed} failed, {still_open} open. {decision}.")
    if before.decision and not review.decision:
        say("Changing an assessment clears the decision. Give --accept or --revise again.")
    if review.decision and still_open:
        say("The review counts as unfinished until every criterion is assessed.")
    finish(dry_run, "review", path)


def _walk(path: Path, filters: "Filters", reviewer: str, *, all_: bool, blind: bool, dry_run: bool) -> None:
    from sitegen.edit.lookup import label
    from sitegen.edit.review_queue import candidates, shuffled
    from sitegen.edit.reviews import reviewable
    from sitegen.formats.store import load_project
    from sitegen.model import Verdict

    if blind:
        refuse_options("to a blind review", variant=filters.variant)
    project = load_project(path)
    with about(path):
        found = candidates(project, filters)
        if filters.case is not None and filters.variant is not None:
            reviewable(project, filters.case, filters.variant)
    queue = [each for each in found if all_ or not each.finished]
    if not found and filters == type(filters)():
        say("There is no current response to review.")
        suggest("worksheet", path, "--missing", "-o", unused_name(path, "worksheet"))
    elif not queue:
        say(
            f"Nothing is left: {plural(len(found), 'response')} reviewed. --all revisits them."
            if found
            else "No current response meets these filters."
        )
        _suggest_deciding(path)
    elif dry_run:
        say(f"Would review {plural(len(queue), 'response')}:")
        say_some([label(each.case.name, "hidden" if blind else each.variant.id) for each in queue])
        finish(dry_run)
    else:
        require_terminal("Give --case and --variant with --pass, --fail, --note, --accept or --revise")
        from sitegen.cli.review_walk import ReviewWalk, walk

        queue = shuffled(queue) if blind else queue
        session = ReviewWalk(project, queue, reviewer, blind=blind)
        walk(path, len(queue), session.visit)
        decided = {at: review.decision for at, review in session.reviews.items()}
        left = sum(not decided.get(at, each.finished) for at, each in enumerate(queue))
        accepted, to_revise = (list(decided.values()).count(each) for each in Verdict)
        say(f"\nSaved: {accepted:,} accepted, {to_revise:,} to revise. {left:,} left.")
        if left:
            suggest(*same_command())
        else:
            _suggest_deciding(path)


def _suggest_deciding(path: Path) -> None:
    suggest("decide", path, "--choice", "ID", "--use", "TEXT", "--why", "TEXT", "--unproven", "TEXT")
