"""Keeping a one-file report under a size: summaries first, then the index, then whole cases by priority."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from itertools import chain
from typing import TypeVar

from sitegen.errors import InputError, plural
from sitegen.evidence.evaluate import Evidence
from sitegen.evidence.states import State
from sitegen.render.about import about_chapter
from sitegen.render.cards import CaseView, CaseViewer
from sitegen.render.chapter import Chapter, cut
from sitegen.render.chapters import chapters_of
from sitegen.render.numbers import size
from sitegen.render.publish import Publication
from sitegen.render.rows import layout_of
from sitegen.render.selections import Focus
from sitegen.render.tables import Tables
from sitegen.render.wording import SHORTENED

Key = TypeVar("Key")
Limits = tuple[int | None, int | None]  # rows of a long table, and characters of a text

_SUMMARY_SHARE, _INDEX_SHARE, _LIST_SHARE = 0.3, 0.3, 0.12
_STATEMENT = 1_500  # bytes for saying what is left out
_SAMPLE = 10  # cases, to estimate the size of them all
_MOST_MISSES = 3


def byte_size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def take(pieces: Iterable[tuple[Key, str]], room: float, misses: int = 0) -> tuple[dict[Key, str], int]:
    """Pieces in order while they fit, passing over a few `misses`, and the bytes that they use."""
    taken, used = {}, 0
    for key, text in pieces:
        if used + (needed := byte_size(text) + 1) <= room:
            taken[key], used = text, used + needed
        elif (misses := misses - 1) < 0:
            break
    return taken, used


def by_priority(evidence: Evidence) -> list[int]:
    comparisons, variants = evidence.all_comparisons, evidence.variants
    # The reference's own failures are mostly the cases that were helped.
    candidates = [tally for at, tally in enumerate(variants) if at != evidence.reference] or variants
    groups = [
        [each.whole.hurt for each in comparisons],
        [tally.states[state] for tally in candidates for state in (State.FAIL, State.ERROR)],
        [tally.mixed for tally in variants],
        [each.whole.helped for each in comparisons],
        [each for tally in variants for state, each in tally.states.items() if state is not State.PASS],
        [list(range(len(evidence.cases)))],
    ]
    return list(dict.fromkeys(at for group in groups for at in sorted(chain(*group))))


class Draft(ABC):
    """A report under some limits. A format says how each piece is written."""

    def __init__(self, publication: Publication, limits: Limits) -> None:
        rows, longest = limits
        self.entries, self.tables = publication.entries, Tables(publication)
        self.viewer = CaseViewer.of(publication, history=False, longest=longest)
        self.chapters = [cut(each, rows) for each in chapters_of(self.tables, self.viewer.history, longest)]
        self.layout = layout_of(publication.evidence, Focus())

    @abstractmethod
    def index_row(self, at: int) -> str: ...

    @abstractmethod
    def case(self, at: int) -> str: ...

    @abstractmethod
    def old_case(self, chapter: Chapter, view: CaseView) -> str: ...

    @abstractmethod
    def assembled(
        self,
        index: dict[int, str],
        cases: dict[int, str],
        old: list[tuple[Chapter, str]],
        omissions: list[str],
    ) -> str: ...

    def choose_lists(self, listed: Iterable[int], room: float) -> tuple[int, int]:
        """For a format that lists the cases behind its counts: the bytes used, and the lists left out."""
        return 0, 0

    def about(self, omissions: list[str]) -> Chapter:
        return about_chapter(self.tables.publication, history=self.viewer.history, omissions=omissions)

    def summary_size(self) -> int:
        return byte_size(self.assembled({}, {}, [], [])) + _STATEMENT

    def _hurt_cases_fit(self, room: float) -> bool:
        hurt = sorted(self.tables.evidence.hurt)
        sample = hurt[:: len(hurt) // _SAMPLE + 1]
        return not hurt or sum(byte_size(self.case(at)) for at in sample) * len(hurt) <= room * len(sample)

    def filled(self, room: float, limit: str) -> tuple[str, list[str]]:
        """The report with `room` spent beyond its summaries, and what it leaves out."""
        order = by_priority(self.tables.evidence)
        spare = room if self._hurt_cases_fit(room * (1 - _INDEX_SHARE - _LIST_SHARE)) else room / 3
        index, in_index = take(((at, self.index_row(at)) for at in order), spare * _INDEX_SHARE)
        in_lists, unlisted = self.choose_lists(index, spare * _LIST_SHARE)
        room -= in_index + in_lists
        cases, in_cases = take(((at, self.case(at)) for at in index), room, _MOST_MISSES)
        past = [(chapter, each) for chapter in self.chapters for each in chapter.old_cases]
        views = (self.old_case(chapter, self.viewer.past_view(*each)) for chapter, each in past)
        old, _ = take(enumerate(views), room - in_cases if len(cases) == len(order) else 0)

        omissions, total = [], plural(len(order), "case")
        if len(cases) < len(order):
            omissions.append(
                f"To keep under {limit}, this file has the full evidence of {len(cases):,} of {total}, and "
                f"leaves out the other {len(order) - len(cases):,}. Hurt, failing, mixed and helped cases "
                "come first. The counts cover every case."
            )
        if len(index) < len(order):
            omissions.append(f"The case index is shortened to {len(index):,} of {total}.")
        if unlisted:
            omissions.append(f"Counts that do not link to their cases: {unlisted:,}.")
        if len(old) < len(past):
            omissions.append(f"The text of {plural(len(past) - len(old), 'case')} as they stood is left out.")
        shown = [(past[at][0], text) for at, text in old.items()]
        return self.assembled(index, cases, shown, omissions), omissions


def fitted(draft_of: Callable[[Limits], Draft], variants: int, max_size: int | None) -> str:
    if max_size is None:
        return draft_of((None, None)).filled(math.inf, "")[0]
    # A case has several texts for each variant, and no case may crowd out the rest.
    for rows, share in ((2_000, 50), (200, 500), (20, 5_000), (3, max_size)):
        draft = draft_of((rows, max(200, max_size // (share * variants))))
        if (needed := draft.summary_size()) <= max_size * _SUMMARY_SHARE:
            break
    if needed > max_size:
        least = size(-(-needed // 1000) * 1000)
        raise InputError(f"--max-size is {size(max_size)}, but the summary alone needs {least}. Raise it.")

    room = (max_size - needed) * 0.995
    text, omissions = draft.filled(room, size(max_size))
    # What wraps the pieces is not counted above.
    while (excess := byte_size(text) - max_size) > 0 and room > 0:
        room -= 2 * excess + _STATEMENT
        text, omissions = draft.filled(room, size(max_size))
    if not omissions and SHORTENED in text:
        whole, omissions = draft_of((None, None)).filled(max_size, "")
        return whole if not omissions and byte_size(whole) <= max_size else text
    return text
