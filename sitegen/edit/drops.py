"""Deleting evidence. Each function returns the smaller project, and what is lost."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from sitegen.edit.lookup import find_case, find_variant, label, positions_of, spliced, with_recording
from sitegen.errors import InputError, plural
from sitegen.model import Case, Project, Recording, Review


class Loss(NamedTuple):
    what: str
    evidence: object  # all that goes, to tell whether it changed while the user was being asked
    remarks: tuple[str, ...] = ()


def drop_case(project: Project, name: str) -> tuple[Project, Loss]:
    case = find_case(project, name)
    copies = [each.snapshot for each in project.decisions if each.snapshot]
    kept = sum(any(old.name == name for old in snapshot.cases) for snapshot in copies)
    loss = Loss(f'case "{name}", with {_contents(case.recordings)}', case, _still_in_snapshots(kept))
    return replace(project, cases=tuple(each for each in project.cases if each is not case)), loss


def drop_variant(project: Project, variant_id: str) -> tuple[Project, Loss]:
    variant = find_variant(project, variant_id)
    others = tuple(each for each in project.variants if each is not variant)
    if not others:
        raise InputError(f'variant "{variant_id}" is the only one. Add another first, with `sitegen prompt`.')
    for number, decision in enumerate(project.decisions, 1):
        if decision.choice == variant_id and not decision.snapshot:
            raise InputError(
                f'decision {number} chose "{variant_id}" and has no snapshot. Drop that decision first.'
            )
    lost = [each for case in project.cases for each in case.recordings if each.variant == variant_id]
    copies = [each.snapshot for each in project.decisions if each.snapshot]
    remarks = _still_in_snapshots(sum(any(old.id == variant_id for old in each.variants) for each in copies))
    if variant is project.variants[0]:
        remarks += (f'Variant "{others[0].id}" becomes the reference.',)
    cases = tuple(_without_variant(case, variant_id) for case in project.cases)
    loss = Loss(f'variant "{variant_id}" and its prompt, with {_contents(lost)}', (variant, lost), remarks)
    return replace(project, variants=others, cases=cases), loss


def drop_recording(
    project: Project, case_name: str, variant_id: str, number: int | None
) -> tuple[Project, Loss]:
    """`number` counts the variant's recordings from 1, oldest first. None lists the choices."""
    case, positions = _recordings_of(project, case_name, variant_id)
    earlier = [_describe_recording(case.recordings[at]) for at in positions[:-1]]
    place = label(case_name, variant_id)
    at = _choose(
        "recording", number, earlier, f"{place}: only an earlier recording can be dropped, never the latest"
    )
    recording = case.recordings[positions[at]]
    what = f"recording {number} of {place} ({earlier[at]}), with {_judgments([recording])}"
    return with_recording(project, case, positions[at]), Loss(what, recording)


def drop_review(
    project: Project, case_name: str, variant_id: str, recording_number: int | None, number: int
) -> tuple[Project, Loss]:
    """A review of the latest recording, unless `recording_number` names another."""
    case, positions = _recordings_of(project, case_name, variant_id)
    place, position = label(case_name, variant_id), positions[-1]
    if recording_number is not None:
        recordings = [_describe_recording(case.recordings[at]) for at in positions]
        position = positions[
            _choose("recording", recording_number, recordings, f"{place}: no recording {recording_number}")
        ]
    recording = case.recordings[position]
    reviews = recording.reviews[:-1] if position == positions[-1] else recording.reviews
    earlier = [_describe_review(each) for each in reviews]
    at = _choose(
        "review", number, earlier, f"{place}: only an earlier review can be dropped, never the live one"
    )
    smaller = replace(recording, reviews=spliced(recording.reviews, at))
    return with_recording(project, case, position, smaller), Loss(
        f"review {number} of {place} ({earlier[at]})", reviews[at]
    )


def drop_decision(project: Project, number: int) -> tuple[Project, Loss]:
    described = [_facts(f'chose "{each.choice}"', each.by, each.decided_at) for each in project.decisions]
    at = _choose("decision", number, described, f"there is no decision {number}")
    decision = project.decisions[at]
    snapshot = (
        f", with its snapshot of {plural(len(decision.snapshot.cases), 'case')}" if decision.snapshot else ""
    )
    loss = Loss(f"decision {number} ({described[at]}){snapshot}", decision)
    return replace(project, decisions=spliced(project.decisions, at)), loss


def _recordings_of(project: Project, case_name: str, variant_id: str) -> tuple[Case, list[int]]:
    case = find_case(project, case_name)
    positions = positions_of(case, find_variant(project, variant_id).id)
    if not positions:
        raise InputError(f"{label(case_name, variant_id)} has no recordings, so there is nothing to drop.")
    return case, positions


def _without_variant(case: Case, variant_id: str) -> Case:
    return replace(case, recordings=tuple(each for each in case.recordings if each.variant != variant_id))


def _choose(option: str, number: int | None, described: list[str], problem: str) -> int:
    """The position that `number`, counted from 1, means."""
    if number is not None and 1 <= number <= len(described):
        return number - 1
    listed = "".join(f"\n  --{option} {at}: {text}" for at, text in enumerate(described, 1))
    raise InputError(f"{problem}. Choose from:{listed}" if listed else f"{problem}. There is none to choose.")


def _facts(*facts: str | None) -> str:
    return ", ".join(fact for fact in facts if fact)


def _describe_recording(recording: Recording) -> str:
    size = "a failed call" if recording.error else plural(len((recording.output or "").split()), "word")
    return _facts(size, recording.model, recording.recorded_at)


def _describe_review(review: Review) -> str:
    return _facts(review.decision or "undecided", review.reviewer, review.started_at)


def _contents(recordings: Sequence[Recording]) -> str:
    return f"{plural(len(recordings), 'recording')}, {_judgments(recordings)}"


def _judgments(recordings: Sequence[Recording]) -> str:
    reviews, grades = (
        sum(len(each.reviews) for each in recordings),
        sum(len(each.grades) for each in recordings),
    )
    return f"{plural(reviews, 'review')} and {plural(grades, 'grade')}"


def _still_in_snapshots(count: int) -> tuple[str, ...]:
    return (
        (f"A copy stays in the project file, in the snapshot of {plural(count, 'decision')}.",)
        if count
        else ()
    )
