"""Intervals and exact tests, on counts."""

import math
from collections.abc import Sequence

_Z = 1.959964


def wilson(passes: int, total: int) -> tuple[float, float]:
    """The Wilson 95% interval for a share. `total` is at least 1."""
    centre = passes + _Z**2 / 2
    reach = _Z * math.sqrt(passes * (total - passes) / total + _Z**2 / 4)
    low, high = (centre - reach) / (total + _Z**2), (centre + reach) / (total + _Z**2)
    return low if passes else 0.0, high if passes < total else 1.0


def mcnemar(helped: int, hurt: int) -> float:
    """The exact two-sided p: how often fair coin tosses split at least this unevenly."""
    tosses, fewer = helped + hurt, min(helped, hurt)
    if tosses - 2 * fewer <= 1:
        return 1.0
    # Only the largest term needs big integers. The rest are its multiples, and shrink fast.
    term = total = 1.0
    for heads in range(fewer, 0, -1):
        term *= heads / (tosses - heads + 1)
        total += term
    return min(1.0, math.comb(tosses, fewer) / (1 << tosses) * 2 * total)


def pass_power(counts: Sequence[tuple[int, int]], k: int) -> float:
    """pass^k over (passes, trials) per case: the mean chance that k of a case's trials all pass."""
    return math.fsum(math.comb(passes, k) / math.comb(trials, k) for passes, trials in counts) / len(counts)


def nearest_rank(ordered: Sequence[float], percent: int) -> float:
    return ordered[max(0, -(-len(ordered) * percent // 100) - 1)]
