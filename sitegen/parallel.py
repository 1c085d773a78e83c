"""Sharing a long loop among the cores."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LEAST_PER_WORKER = 200
_MOST_WORKERS = 8
_BATCHES = 128  # each is named by one byte
_ending: list[int] = []


def report_progress(doing: str, share: float) -> None:
    """Does nothing, until the command line puts a display in its place."""


def spread(doing: str, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`[work(item) for item in items]`, in forked processes when that is safe and worth it.

    Workers inherit `work` and `items`, so only results are pickled, and side effects in memory are lost.
    """
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    workers = min(
        len(os.sched_getaffinity(0)) if can_fork else 1, _MOST_WORKERS, len(items) // _LEAST_PER_WORKER
    )
    size, parent = -(-len(items) // _BATCHES), os.getpid()

    def batch(number: int) -> list[Result]:
        if os.getpid() == parent:
            report_progress(doing, number / _BATCHES)
        elif os.getppid() != parent:  # a killed build must not go on writing
            os._exit(0)
        return [work(item) for item in items[number * size : (number + 1) * size]]

    try:
        batches = _shared(batch, workers) if workers > 1 else {n: batch(n) for n in range(_BATCHES) if size}
    finally:
        report_progress(doing, 1)
    return [result for number in sorted(batches) for result in batches[number]]


def _shared(batch: Callable[[int], Result], workers: int) -> dict[int, Result]:
    # Each process draws batches from one pipe, so that none idles while another has the costly ones.
    tickets, writer = os.pipe()
    os.write(writer, bytes(range(_BATCHES)))
    os.close(writer)

    def draw() -> dict[int, Result]:
        return {ticket[0]: batch(ticket[0]) for ticket in iter(lambda: os.read(tickets, 1), b"")}

    children = {}
    try:
        for _ in range(1, workers):
            reader, writer = os.pipe()
            if (child := os.fork()) == 0:
                os.close(reader)
                _serve(draw, writer)
            os.close(writer)
            children[child] = os.fdopen(reader, "rb")
        batches = draw()
        for pipe in children.values():
            if not (data := pipe.read()):
                raise ChildProcessError(None, "a worker process was stopped, perhaps for want of memory")
            if isinstance(answer := pickle.loads(data), BaseException):
                raise answer
            batches |= answer
    except BaseException:
        for child in children:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
        raise
    else:
        # A large process takes a while to end, so it is collected on a later call.
        _ending[:] = [child for child in (*_ending, *children) if _is_running(child)]
    finally:
        os.close(tickets)
        for pipe in children.values():
            pipe.close()
    return batches


def _is_running(child: int) -> bool:
    with suppress(ChildProcessError):
        return os.waitpid(child, os.WNOHANG)[0] == 0
    return False


def _serve(draw: Callable[[], object], writer: int) -> NoReturn:
    try:
        try:
            answer = draw()
        except BaseException as error:
            answer = error
        with os.fdopen(writer, "wb") as pipe:
            pipe.write(pickle.dumps(answer))
    finally:
        os._exit(0)
