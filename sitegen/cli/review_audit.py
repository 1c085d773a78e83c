"""`sitegen review --audit`."""

from pathlib import Path

from sitegen.cli.editing import edit, finish, require_terminal
from sitegen.cli.terminal import say
from sitegen.edit.audits import Sampled, auditable, sample, store_audit
from sitegen.edit.lookup import label
from sitegen.edit.review_queue import Filters, chosen_cases, chosen_variants
from sitegen.errors import InputError, about, plural, unknown
from sitegen.formats.store import load_project
from sitegen.model import Audit, Project


def audit_grades(
    path: Path,
    filters: Filters,
    *,
    agree: tuple[str, ...],
    disagree: tuple[str, ...],
    all_: bool,
    blind: bool,
    dry_run: bool,
) -> None:
    project = load_project(path)
    with about(path):
        grades = auditable(project)
        if not grades:
            raise InputError("no current response has a grade that a check reads. Run `sitegen judge` first.")
        sampled = sample(grades)
        queue = [each for each in _filtered(project, sampled, filters) if all_ or not each.grade.audit]
    say(f"The sample is {len(sampled):,} of {plural(len(grades), 'grade')}.")
    audits = {}
    if agree or disagree:
        audits = _store(path, sampled, agree, disagree, dry_run)
    elif dry_run:
        for each in queue:
            place = label(each.case.name, "hidden" if blind else _variant_of(each))
            verdict = "pass" if each.grade.passed else "fail"
            say(f"  {each.id}  {place}: graded {verdict} on “{each.grade.name}”")
    elif queue:
        require_terminal("Give --agree or --disagree with a grade's id")
        from sitegen.cli.review_walk import AuditWalk, walk

        session = AuditWalk(project, queue, blind=blind)
        walk(path, len(queue), session.visit)
        audits = session.audits
    results = [audits.get(each.id, each.grade.audit) for each in sampled]
    agreed, disagreed, left = (results.count(each) for each in (Audit.AGREE, Audit.DISAGREE, None))
    say(f"Audit: {agreed:,} agreed, {disagreed:,} disagreed, {left:,} left.")
    finish(dry_run, *(("review", path, "--audit") if left else ("build", path)))


def _variant_of(sampled: Sampled) -> str:
    return sampled.case.recordings[sampled.subject.position].variant


def _filtered(project: Project, sampled: list[Sampled], filters: Filters) -> list[Sampled]:
    """Filters narrow the sample once it is drawn, so that they cannot change it."""
    cases = {case.name for case in chosen_cases(project, filters)}
    variants = {variant.id for variant in chosen_variants(project, filters)}
    return [each for each in sampled if each.case.name in cases and _variant_of(each) in variants]


def _store(
    path: Path, sampled: list[Sampled], agree: tuple[str, ...], disagree: tuple[str, ...], dry_run: bool
) -> dict[str, Audit]:
    if both := set(agree) & set(disagree):
        raise InputError(f'grade "{min(both)}" is given to both --agree and --disagree. Keep one.')
    by_id = {each.id: each for each in sampled}
    audits = dict.fromkeys(agree, Audit.AGREE) | dict.fromkeys(disagree, Audit.DISAGREE)

    def change(project: Project) -> tuple[Project, dict[str, Audit]]:
        for grade_id, audit in audits.items():
            if grade_id not in by_id:
                raise InputError(unknown("sampled grade", grade_id, by_id))
            project = store_audit(project, by_id[grade_id].subject, by_id[grade_id].grade, audit)
        return project, audits

    return edit(path, change, dry_run=dry_run)
