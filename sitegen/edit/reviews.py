"""Reviewing a response: starting or resuming a review, marking it, and storing it."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from sitegen.edit.lookup import find_case, find_variant, label, positions_of, with_recording
from sitegen.errors import InputError
from sitegen.evidence.reviews import is_current_review
from sitegen.model import (
    Assessment,
    Case,
    Mark,
    Project,
    Recording,
    Review,
    Verdict,
    canonical,
    digest,
    is_current,
)


def _fingerprint(recording: Recording) -> str:
    call = [recording.variant, recording.system, recording.prompt, recording.origin, recording.recorded_at]
    return digest(canonical([*call, recording.output]))


class Subject(NamedTuple):
    """One recording, named so that it is found again after other commands have changed the project."""

    case: str
    position: int
    fingerprint: str

    @classmethod
    def at(cls, case: Case, position: int) -> "Subject":
        return cls(case.name, position, _fingerprint(case.recordings[position]))

    def find(self, project: Project) -> tuple[Case, int]:
        case = find_case(project, self.case)
        # Recordings are added at the end, so one can only have moved towards the start.
        for position in reversed(range(len(case.recordings[: self.position + 1]))):
            if _fingerprint(case.recordings[position]) == self.fingerprint:
                return case, position
        raise InputError(
            f'the response to case "{self.case}" was edited or dropped meanwhile. Review it again.'
        )


def reviewable(project: Project, case_name: str, variant_id: str) -> tuple[Case, int]:
    """The case, and the position of the variant's latest recording, which must be a current response."""
    case, variant = find_case(project, case_name), find_variant(project, variant_id)
    positions = positions_of(case, variant_id)
    if not positions:
        problem = "has no response"
    elif not is_current(case.recordings[positions[-1]], variant, case):
        problem = "is stale: its prompt or input has changed since it was recorded"
    elif case.recordings[positions[-1]].error:
        problem = "is a failed call, with no response"
    else:
        return case, positions[-1]
    raise InputError(
        f"{label(case_name, variant_id)} {problem}. Record one first, with `sitegen worksheet --missing`."
    )


def review_to_mark(project: Project, case: Case, position: int, reviewer: str, now: str) -> Review:
    """The live review if it is current and nobody else's, otherwise a new one."""
    recording, checks = case.recordings[position], project.checks + case.checks
    response = digest(recording.output or "")
    for live in recording.reviews[-1:]:
        same_reviewer = not reviewer or reviewer == live.reviewer
        if same_reviewer and is_current_review(live, recording, project.criteria, checks):
            return replace(live, response=response)
    blanks = (Assessment(),) * len(project.criteria)
    return Review(project.criteria, checks, blanks, reviewer=reviewer, started_at=now, response=response)


def assess(review: Review, results: Mapping[int, Mark], notes: Mapping[int, str] | None = None) -> Review:
    """Criteria count from 1. Changing a result clears the decision."""
    notes = notes or {}
    for number in (*results, *notes):
        if not 1 <= number <= len(review.criteria):
            listed = "; ".join(f"{at} “{text}”" for at, text in enumerate(review.criteria, 1))
            mend = f"Choose from: {listed}." if listed else "Set some with `sitegen prompt --criteria-file`."
            raise InputError(f"there is no criterion {number}. {mend}")
    answers = tuple(
        Assessment(results.get(number, old.result), notes.get(number, old.note))
        for number, old in enumerate(review.answers, 1)
    )
    if answers == review.answers:
        return review
    same_results = all(old.result is new.result for old, new in zip(review.answers, answers, strict=True))
    return replace(review, assessments=answers, decision=review.decision if same_results else None)


def numbers_with(review: Review, *results: Mark | None) -> list[int]:
    return [number for number, answer in enumerate(review.answers, 1) if answer.result in results]


def conclude(review: Review, verdict: Verdict) -> Review:
    if verdict is Verdict.ACCEPT and (unmet := numbers_with(review, Mark.FAIL, None)):
        listed = ", ".join(f"{at} is {'failed' if review.answers[at - 1].result else 'open'}" for at in unmet)
        raise InputError(
            f"accepting needs every criterion passed, and {listed}. Use --pass for each, or --revise."
        )
    return replace(review, decision=verdict)


def store_review(project: Project, subject: Subject, review: Review, instead_of: Review) -> Project:
    """Replace the live review if it is still `instead_of`. Any other review is kept as history."""
    case, position = subject.find(project)
    recording = case.recordings[position]
    if recording.reviews[-1:] == (review,):
        return project
    # A review written by hand has no `response` until it is stored here.
    live = [replace(each, response=instead_of.response) for each in recording.reviews[-1:]]
    earlier = recording.reviews[:-1] if live == [instead_of] else recording.reviews
    return with_recording(project, case, position, replace(recording, reviews=(*earlier, review)))
