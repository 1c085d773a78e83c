"""Turning a sample's scores into grades, and a person's edits into a review."""

from contextlib import suppress
from typing import Any

from sitegen.formats.inspect_ai.log import UNCHANGED, Provenance, Sample, Score, Task
from sitegen.formats.naming import mark_of, numbered
from sitegen.formats.scrub import scrubbed, without_paths
from sitegen.formats.values import finite, plain_text
from sitegen.model import Grade, Review, Verdict, canonical, digest

_SOURCE = "Inspect"
_LETTERS = {"C": "correct", "I": "incorrect", "P": "partly correct", "N": "no answer"}
_WORDS = {"yes": True, "true": True, "no": False, "false": False}


def passes(value: Any, pass_score: float) -> bool | None:
    """None for a value that is no verdict, such as NaN or a label."""
    if isinstance(value, bool):
        return value
    if isinstance(value, str):
        if value in _LETTERS:
            return value == "C"
        if (known := _WORDS.get(value.lower())) is not None:
            return known
        with suppress(ValueError):
            value = float(value)
    number = finite(value)
    return None if number is None else number >= pass_score


def _spelt_out(value: Any) -> str:
    text = plain_text(value)
    return f"{text} = {_LETTERS[text]}" if text in _LETTERS else text


def _values(name: str, value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, dict | list):
        pairs = value.items() if isinstance(value, dict) else enumerate(value, 1)
        return [(f"{name}: {key}", each) for key, each in pairs] or [(name, None)]
    return [(name, value)]


def _scores(sample: Sample) -> dict[str, Score]:
    scores = sample.scores or {"score": sample.score}
    return {name or "score": score for name, score in scores.items() if score}


def _original_and_edits(score: Score) -> tuple[Score | None, list[Score]]:
    """A score that a person added has no original."""
    if not score.history:
        return score, []
    first, *edits = score.history
    return (None, score.history) if first.provenance else (first, edits)


def scorer_marks(task: Task) -> dict[str, str]:
    """What each scorer's name ends in, so that the name changes with its options."""
    scorers = task.scorers or []
    names = [scorer.name.rpartition("/")[2] for scorer in scorers]
    # Inspect numbers the second use of a scorer: match, match1.
    keys = [name + str(names[:at].count(name) or "") for at, name in enumerate(names)]
    return {
        key: " " + mark_of(without_paths(canonical(scorer.options)))
        for key, scorer in zip(keys, scorers, strict=True)
        if scorer.options
    }


def grades_of(sample: Sample, output: str, marks: dict[str, str], pass_score: float) -> tuple[Grade, ...]:
    entries = [
        (name, marks.get(scorer, ""), value, original)
        for scorer, score in _scores(sample).items()
        if (original := _original_and_edits(score)[0])
        for name, value in _values(scorer, original.value)
    ]
    names, response, grades = (
        numbered(f"Score “{name}”{mark}" for name, mark, _, _ in entries),
        digest(output),
        [],
    )
    for unique, (_, _, value, score) in zip(names, entries, strict=True):
        passed, number = passes(value, pass_score), finite(value)
        shown = (_spelt_out(value) or None) if number is None else number
        reason = _reason(score, output) or (_target_note(sample) if passed is False else "")
        grades.append(Grade(unique, passed, shown, reason, _SOURCE, response=response))
    return tuple(grades)


def _reason(score: Score, output: str) -> str:
    """Many scorers give the response itself as their explanation or answer, which explains nothing."""
    echo = ("", output.strip().casefold())
    explanation, answer = plain_text(score.explanation or score.reason), plain_text(score.answer)
    if explanation.strip().casefold() not in echo:
        return scrubbed(explanation, output)
    return "" if answer.strip().casefold() in echo else f"The answer was read as “{answer}”"


def _target_note(sample: Sample) -> str:
    """The best lead on a failure that its scorer did not explain."""
    targets = [sample.target] if isinstance(sample.target, str) else sample.target or []
    quoted = " or ".join(f"“{each}”" for each in targets if each)
    return quoted and f"No reason given; the sample's target is {quoted}"


def reviews_of(sample: Sample, output: str, pass_score: float) -> tuple[Review, ...]:
    """One review for all edits. It accepts only when every score passes as it now stands."""
    notes: list[str] = []
    people: list[Provenance] = []
    standing: list[bool | None] = []
    edited: list[bool | None] = []
    for name, score in _scores(sample).items():
        verdicts = [passes(value, pass_score) for _, value in _values(name, score.value)]
        standing += verdicts
        for edit in _original_and_edits(score)[1]:
            people.append(edit.provenance or Provenance())
            change = f"{name} edited"
            if edit.value != UNCHANGED:
                change = f"{name} set to {_spelt_out(edit.value)}"
                edited += verdicts
            notes.append(_note(change, edit.explanation, people[-1].reason))
    if sample.invalidation:
        people.append(sample.invalidation)
        notes.append(_note("Marked invalid", sample.invalidation.reason))
    if not notes:
        return ()
    accepted = bool(edited) and all(standing) and not sample.invalidation
    review = Review(
        decision=Verdict.REVISE if False in edited else Verdict.ACCEPT if accepted else None,
        note="\n".join(notes),
        reviewer=", ".join(dict.fromkeys(each.author for each in people if each.author)),
        started_at=people[0].timestamp,
        response=digest(output),
    )
    return (review,)


def _note(change: str, *reasons: Any) -> str:
    given = "; ".join(plain_text(reason) for reason in reasons if reason and reason != UNCHANGED)
    return f"{change}: {given}" if given else change
