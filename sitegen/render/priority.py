"""Which cases a report of limited size gives in full."""

from collections.abc import Iterable
from itertools import chain
from typing import TypeVar

from sitegen.errors import InputError
from sitegen.evidence.evaluate import Evidence
from sitegen.evidence.states import State
from sitegen.render.numbers import size

Key = TypeVar("Key")

MAX_SIZE = 10_000_000
ORDER = "Hurt, failing, mixed and helped cases come first."


def by_priority(evidence: Evidence) -> list[int]:
    comparisons = evidence.all_comparisons
    # The reference comes last: its own failures are mostly the cases that were helped.
    variants = sorted(evidence.variants, key=lambda tally: tally is evidence.variants[evidence.reference])
    candidates = variants[:-1] or variants
    groups = [
        [each.whole.hurt for each in comparisons],
        [tally.states[state] for tally in candidates for state in (State.FAIL, State.ERROR)],
        [tally.mixed for tally in variants],
        [each.whole.helped for each in comparisons],
        [
            positions
            for tally in variants
            for state, positions in tally.states.items()
            if state is not State.PASS
        ],
        [list(range(len(evidence.cases)))],
    ]
    return list(dict.fromkeys(at for group in groups for at in sorted(chain(*group))))


def take(pieces: Iterable[tuple[Key, str]], room: float) -> tuple[dict[Key, str], int]:
    """Pieces in order until one does not fit, and the bytes that they use."""
    taken, used = {}, 0
    for key, text in pieces:
        needed = byte_size(text) + 1
        if used + needed > room:
            break
        taken[key], used = text, used + needed
    return taken, used


def byte_size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def shrinking(max_size: int | None) -> list[tuple[int | None, int | None]]:
    """Ever tighter limits to try on a report's summaries: rows of a long table, and characters of a text."""
    if max_size is None:
        return [(None, None)]
    return [
        (rows, max(200, max_size // share))
        for rows, share in ((2_000, 20), (200, 200), (20, 2_000), (3, 10**9))
    ]


def too_small(max_size: int, needed: int) -> InputError:
    least = size(-(-needed // 1000) * 1000)
    return InputError(f"--max-size is {size(max_size)}, but the summary alone needs {least}. Raise it.")
