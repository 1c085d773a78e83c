"""How one request can end. What matters is whether it may have been paid for."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from sitegen.formats.replies import Reply
from sitegen.formats.worksheet import Row


class Answered(NamedTuple):
    """The row is finished, with an output or an error."""

    reply: Reply
    latency_ms: int | None = None


class Rejected(NamedTuple):
    """The model certainly did not run, so the row is free. `cause` ends with the mend."""

    cause: str


class Busy(NamedTuple):
    """Rejected for now. `wait` is the seconds that the server asked for, if it did."""

    cause: str
    wait: float | None


class Uncertain(NamedTuple):
    """Sent, with no whole reply: the model may have run."""

    cause: str


Outcome = Answered | Rejected | Busy | Uncertain
Ask = Callable[[Row], Awaitable[Outcome]]
