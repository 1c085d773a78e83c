"""Sending rows, so that none is paid for twice."""

import asyncio
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from sitegen.collect import connection, demo
from sitegen.collect.journal import Journal
from sitegen.collect.outcomes import Answered, Ask, Busy, Outcome, Rejected, Uncertain
from sitegen.collect.target import DEMO, Target
from sitegen.edit.lookup import row_name
from sitegen.formats.times import timestamp
from sitegen.formats.worksheet import Row

MOST_RETRIES = 5
LONGEST_WAIT = 120
MOST_ERRORS_IN_A_ROW = 3


class Access(NamedTuple):
    """How to reach the target. None of it shapes a reply, so it may differ on resume."""

    key: str
    timeout: float
    concurrency: int


class Listener(Protocol):
    def finished(self, row: Row) -> None: ...

    def notice(self, text: str) -> None: ...


def send_rows(
    rows: Sequence[Row], target: Target, access: Access, journal: Journal, listener: Listener
) -> str | None:
    """Send each row once, and give the cause if the run stopped early."""
    return asyncio.run(_Run(rows, target, access, journal, listener).complete())


class _Run:
    def __init__(
        self, rows: Sequence[Row], target: Target, access: Access, journal: Journal, listener: Listener
    ) -> None:
        self._waiting = iter(rows)
        self._target = target
        self._access = access
        self._journal = journal
        self._listener = listener
        self._worker_count = min(access.concurrency, len(rows))
        self._workers: list[asyncio.Task[None]] = []
        self._stopping = asyncio.Event()
        self._cause: str | None = None
        self._interrupted = False
        self._errors_in_a_row = 0
        self._quiet_until = 0.0

    async def complete(self) -> str | None:
        self._workers = [asyncio.create_task(self._work()) for _ in range(self._worker_count)]
        with _on_interrupt(self._interrupt):
            endings = await asyncio.gather(*self._workers, return_exceptions=True)
        for ending in endings:
            if isinstance(ending, Exception):
                raise ending
        return self._cause

    def _stop(self, cause: str) -> None:
        """Start no more requests. Those in flight are paid for, so they are left to finish."""
        self._cause = self._cause or cause
        self._stopping.set()

    def _interrupt(self) -> None:
        if self._interrupted:
            for worker in self._workers:
                worker.cancel()
        else:
            self._interrupted = True
            self._stop("interrupted")
            self._listener.notice("Waiting for the replies in flight. Press Ctrl-C again to give them up.")

    def _connect(self) -> AbstractAsyncContextManager[Ask]:
        if self._target.api == DEMO:
            return demo.connect()
        return connection.connect(self._target, self._access.key, self._access.timeout)

    async def _work(self) -> None:
        try:
            async with self._connect() as ask:
                while not self._stopping.is_set() and (row := next(self._waiting, None)):
                    await self._send(row, ask)
        except Exception:
            self._stopping.set()
            raise

    async def _send(self, row: Row, ask: Ask) -> None:
        for retries in range(MOST_RETRIES + 1):
            await self._keep_quiet()
            match await self._attempt(row, ask):
                case Busy(cause, asked):
                    wait = 2.0**retries if asked is None else asked
                    if retries == MOST_RETRIES:
                        self._stop(f"{row_name(row)}: still {cause} after {retries} retries. Resume later")
                    elif wait > LONGEST_WAIT:
                        self._stop(
                            f"{row_name(row)}: {cause}, with a wait of {wait:,.0f} s. Resume after that"
                        )
                    else:
                        self._listener.notice(f"{cause}: waiting {wait:.3g} s.")
                        self._quiet_until = max(self._quiet_until, time.monotonic() + wait)
                        continue
                case Rejected(cause) | Uncertain(cause):
                    self._stop(f"{row_name(row)}: {cause}")
                case Answered(reply):
                    self._errors_in_a_row = self._errors_in_a_row + 1 if reply.error else 0
                    if self._errors_in_a_row >= MOST_ERRORS_IN_A_ROW:
                        self._stop(f"{MOST_ERRORS_IN_A_ROW} errors in a row, the last being: {reply.error}")
            return

    async def _keep_quiet(self) -> None:
        """A rate limit is the account's, so every worker waits it out."""
        while not self._stopping.is_set() and (left := self._quiet_until - time.monotonic()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), left)

    async def _attempt(self, row: Row, ask: Ask) -> Outcome | None:
        """Mark the row, ask, and save what came of it. None when the run stopped first."""
        model, now = self._target.model, timestamp()
        receipt = replace(self._target.receipt, recorded_at=now)
        self._journal.note(replace(row, model=model, receipt=receipt))
        await self._journal.sync()
        outcome = None if self._stopping.is_set() else await ask(row)
        if isinstance(outcome, Answered):
            filled = outcome.reply.fill(row, model, replace(receipt, latency_ms=outcome.latency_ms))
            self._journal.note(filled)
            self._listener.finished(filled)
        elif not isinstance(outcome, Uncertain):
            self._journal.note(row)
        return outcome


@contextmanager
def _on_interrupt(handle: Callable[[], None]) -> Iterator[None]:
    loop = asyncio.get_running_loop()
    earlier = {
        number: signal.signal(number, lambda *_: loop.call_soon_threadsafe(handle))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
