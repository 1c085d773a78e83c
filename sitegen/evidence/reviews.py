"""Which reviews count."""

from enum import StrEnum

from sitegen.evidence.states import Trial
from sitegen.model import Check, Recording, Review, Verdict


class ReviewStatus(StrEnum):
    ACCEPTED = "accepted"
    REVISE = "to revise"
    OPEN = "review unfinished"
    NONE = "no review"
    OUTDATED = "outdated review"
    STALE = "stale"
    NO_RESPONSE = "no response"


REVIEWED = frozenset({ReviewStatus.ACCEPTED, ReviewStatus.REVISE, ReviewStatus.OPEN})


def is_current_review(
    review: Review, recording: Recording, criteria: tuple[str, ...], checks: tuple[Check, ...]
) -> bool:
    return review.criteria == criteria and review.checks == checks and recording.is_subject_of(review)


def review_status(latest: Trial | None) -> ReviewStatus:
    """What the live review of the latest recording amounts to."""
    if latest is None:
        return ReviewStatus.NO_RESPONSE
    if not latest.current:
        return ReviewStatus.STALE
    if latest.recording.error:
        return ReviewStatus.NO_RESPONSE
    if not latest.reviews_current:
        return ReviewStatus.NONE
    if not latest.reviews_current[-1]:
        return ReviewStatus.OUTDATED
    review = latest.recording.reviews[-1]
    if review.decision is None or any(answer.result is None for answer in review.answers):
        return ReviewStatus.OPEN
    return ReviewStatus.ACCEPTED if review.decision is Verdict.ACCEPT else ReviewStatus.REVISE
