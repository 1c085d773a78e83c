"""Figures in words. Rounding never reaches 0% or 100% unless that is exact."""

from sitegen.evidence.usage import relative_change

UNKNOWN = "unknown"


def percent(share: float, sign: str = "%") -> str:
    if 0 < share < 1:
        return f"{min(max(share * 100, 0.1), 99.9):.1f}{sign}"
    return f"{share * 100:.0f}{sign}"


def p_value(p: float) -> str:
    if p < 0.001:
        return "p < 0.001"
    return f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def duration(milliseconds: float) -> str:
    if 0 < milliseconds < 1:
        return f"{max(milliseconds, 0.01):.2f} ms"
    return f"{milliseconds:,.0f} ms" if milliseconds < 9_999.5 else f"{milliseconds / 1000:,.1f} s"


def money(amount: float, currency: str) -> str:
    """With at least two digits that count, so that a small cost never reads as nothing."""
    places = 2
    while 0 < amount < 10 ** (1 - places) and places < 12:
        places += 1
    figure = f"{amount:,.{places}f}"
    return f"{figure} {currency}" if currency.isalpha() else currency + figure


def change(before: float | None, after: float | None) -> str:
    ratio = relative_change(before, after)
    if ratio is None:
        return UNKNOWN if before is None or after is None else "up from 0"
    if not ratio:
        return "same"
    size = abs(ratio) * 100
    return ("+" if ratio > 0 else "−") + (
        f"{size:,.0f}%" if 1 <= size <= 99 or size >= 100 else percent(abs(ratio))
    )


def size(count: int) -> str:
    return f"{count / 1e6:g} MB" if count >= 1e6 else f"{count / 1e3:g} KB"
