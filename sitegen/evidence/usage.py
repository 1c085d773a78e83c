"""Tokens, cost and latency. A figure that no recording reported is None, never zero."""

import math
from collections.abc import Mapping

from msgspec import Struct

from sitegen.evidence.states import Trial
from sitegen.evidence.statistics import nearest_rank
from sitegen.model import Amount, Record, Recording


class Price(Record, frozen=True):
    """Money per million tokens."""

    input: Amount
    output: Amount


Prices = Mapping[str, Price]


class Sum(Struct, frozen=True):
    total: float
    reported: int

    @property
    def mean(self) -> float:
        return self.total / self.reported


class Latency(Struct, frozen=True):
    fastest: float
    p50: float
    p95: float
    slowest: float
    reported: int


class UsageTotals(Struct, frozen=True):
    recordings: int
    input_tokens: Sum | None
    output_tokens: Sum | None
    cost: Sum | None
    latency: Latency | None

    @property
    def known(self) -> bool:
        return bool(self.input_tokens or self.output_tokens or self.cost or self.latency)


def cost_of(recording: Recording, prices: Prices) -> float | None:
    usage = recording.usage
    if usage is None or usage.cost is not None:
        return usage.cost if usage else None
    price = prices.get(recording.model or "")
    if price is None or usage.input_tokens is None or usage.output_tokens is None:
        return None
    return (usage.input_tokens * price.input + usage.output_tokens * price.output) / 1_000_000


def total_usage(trials: list[Trial]) -> UsageTotals:
    usages = [usage for trial in trials if (usage := trial.recording.usage)]
    times = sorted([each.latency_ms for each in usages if each.latency_ms is not None and not each.cached])
    return UsageTotals(
        len(trials),
        _sum([each.input_tokens for each in usages]),
        _sum([each.output_tokens for each in usages]),
        _sum([trial.cost for trial in trials]),
        Latency(times[0], nearest_rank(times, 50), nearest_rank(times, 95), times[-1], len(times))
        if times
        else None,
    )


def _sum(figures: list[float | None]) -> Sum | None:
    reported = [figure for figure in figures if figure is not None]
    return Sum(math.fsum(reported), len(reported)) if reported else None


def relative_change(before: float | None, after: float | None) -> float | None:
    """0.25 for a quarter more. None when either is unknown, or nothing became something."""
    if before is None or after is None:
        return None
    return after / before - 1 if before else (None if after else 0.0)
