"""Loosely typed values of other people's files, as text and numbers that a project can store."""

import json
import math
from typing import Any

from sitegen.model import MAX_AMOUNT, unix_newlines


def plain_text(value: Any) -> str:
    """Text stays as it is, null is blank, and any other value becomes its JSON."""
    if isinstance(value, str):
        return unix_newlines(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def amount(value: Any) -> int | float | None:
    """A figure that a project can store, or None for any other value."""
    return value if type(value) in (int, float) and 0 <= value <= MAX_AMOUNT else None


def count(value: Any) -> int | None:
    return None if amount(value) is None else int(value)


def finite(value: Any) -> float | None:
    return (
        float(value)
        if type(value) in (int, float) and abs(value) <= 1e300 and not math.isnan(value)
        else None
    )
