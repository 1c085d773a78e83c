"""The chapter that says what a report holds and leaves out. Caveats are said here, once."""

from collections.abc import Sequence

from sitegen.errors import plural
from sitegen.evidence.evaluate import Evidence
from sitegen.render.chapter import Chapter
from sitegen.render.masks import MASK
from sitegen.render.parts import BADGES, Block, Column, Line, Phrase, Section, Strong, Table
from sitegen.render.publish import Publication
from sitegen.render.wording import STATE_MEANINGS

_TERMS = {
    "Helped, hurt": "A case that failed and now passes, or the reverse. Other states are not compared.",
    "Mixed": "The same prompt, model and settings gave both a pass and a fail.",
    "Lost coverage": "A case that passed before and is not comparable now, or whose old result is undecided.",
    "95% interval": "The Wilson interval for the share of checked cases that pass.",
    "p": "The exact McNemar test: how often chance alone would split helped and hurt this unevenly.",
    "Accepted": "A complete review under today's criteria and checks accepted the latest response.",
}
_CAVEATS = (
    "Model labels, names and dates are as written in the project. Nothing verifies them.",
    "Passing the checks is not the same as being right.",
    "Repeats may not be independent, and the cases may not stand for real use.",
)


def _withheld(evidence: Evidence) -> tuple[int, int]:
    past = [entry.case for each in evidence.decisions if each.past for entry in each.past.different]
    if baseline := evidence.baseline:
        past += [entry.case for entry in baseline.changed + baseline.removed]
    recordings = sum(
        trial.withheld
        for column, tally in enumerate(evidence.variants)
        for at, _ in tally.stale_recordings
        for trial in evidence.cases[at].cells[column].trials
    )
    return len({case.name for case in past if case.withheld}), recordings


def about_chapter(publication: Publication, *, history: bool, omissions: Sequence[str] = ()) -> Chapter:
    evidence = publication.evidence
    holds = [
        f"It covers {plural(len(evidence.cases), 'case')}: their inputs, exact prompts, latest responses, "
        "check results and reviews. Results are computed from the responses, never stored.",
        *omissions,
        f"The text of earlier recordings is {'included' if history else 'left out'}.",
    ]
    cases, recordings = _withheld(evidence)
    if publication.policy.removed_text:
        holds.append("Text from deleted cases and edited inputs is included.")
    elif cases or recordings:
        holds.append(
            f"Withheld, because their input was since deleted or edited: the text of "
            f"{plural(cases, 'past case')} and {plural(recordings, 'stale recording')}."
        )
    masks = publication.policy.masks
    own = f", or matching {plural(len(masks), 'further pattern')}," if masks else ""
    holds.append(
        f"Text shaped like a credential{own} reads {MASK}. "
        "The checks saw the original. An invisible character reads as its code, such as ⟦U+202E⟧."
    )
    terms: list[list[Phrase]] = [[[BADGES[state]], [meaning]] for state, meaning in STATE_MEANINGS.items()]
    terms += [[[Strong(term)], [meaning]] for term, meaning in _TERMS.items()]
    caveats: list[Block] = [Line([caveat]) for caveat in _CAVEATS]
    sections = [
        Section("", [Line([text]) for text in holds]),
        Section("What it cannot tell you", caveats),
        Section("Terms", [Table([Column("Term", "name"), Column("Meaning")], terms)]),
    ]
    return Chapter("about", "What this report holds", sections, parent="about")
