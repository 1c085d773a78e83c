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

_MOST_WORKERS = 8
_BATCHES = 128  # each is named by one byte
_ending: list[int] = []


def spread(work: Callable[[Item], Result], items: Sequence[Item], least: int = 200) -> list[Result]:
    """`[work(item) for item in items]`, in forked processes when that is safe and worth it.

    `least` items make a worker worth starting. Workers inherit `work` and `items`, so only results are
    pickled, and side effects in memory are lost.
    """
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    workers = min(len(os.sched_getaffinity(0)) if can_fork else 1, _MOST_WORKERS, len(items) // least)
    if workers < 2:
        return [work(item) for item in items]

    # Each process draws batches from one pipe, so that none idles while another has the costly items.
    tickets, writer = os.pipe()
    os.write(writer, bytes(range(_BATCHES)))
    os.close(writer)
    size, parent = -(-len(items) // _BATCHES), os.getpid()

    def draw() -> dict[int, list[Result]]:
        done = {}
        while (ticket := os.read(tickets, 1)) and parent in (
            os.getpid(),
            os.getppid(),
        ):  # not once it is killed
            done[ticket[0]] = [work(item) for item in items[ticket[0] * size : (ticket[0] + 1) * size]]
        return done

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
    return [result for ticket in range(_BATCHES) for result in batches[ticket]]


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
