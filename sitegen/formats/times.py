"""How files spell a moment."""

from datetime import UTC, datetime


def timestamp(moment: datetime | None = None) -> str:
    """In UTC and to the second. Without a `moment`, now."""
    return (moment or datetime.now(UTC)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
