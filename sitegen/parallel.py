"""Sharing a long loop among the cores."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

_LEAST_PER_WORKER = 200
_MOST_WORKERS = 8


def spread(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`[work(item) for item in items]`, in forked processes when that is safe and worth it.

    Workers inherit `work` and `items`, so only results are pickled, and side effects in memory are lost.
    """
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    cores = len(os.sched_getaffinity(0)) if can_fork else 1
    workers = min(cores, _MOST_WORKERS, len(items) // _LEAST_PER_WORKER)
    if workers < 2:
        return [work(item) for item in items]

    import multiprocessing

    if multiprocessing.current_process().daemon:
        return [work(item) for item in items]
    context = multiprocessing.get_context("fork")
    children = []
    results: list[Result] = [None] * len(items)  # type: ignore[list-item]
    try:
        for share in range(1, workers):
            receiver, sender = context.Pipe(duplex=False)
            arguments = (work, items[share::workers], sender, receiver, os.getpid())
            child = context.Process(target=_serve, args=arguments, daemon=True)
            child.start()
            sender.close()
            children.append((child, receiver))
        results[::workers] = [work(item) for item in items[::workers]]
        for share, (_, receiver) in enumerate(children, 1):
            answer = receiver.recv()
            if isinstance(answer, BaseException):
                raise answer
            results[share::workers] = answer
    finally:
        for child, receiver in children:
            child.kill()
            child.join()
            receiver.close()
    return results


def _serve(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    sender: "Connection",
    receiver: "Connection",
    parent: int,
) -> None:
    receiver.close()
    results = []
    try:
        for item in items:
            if os.getppid() != parent:  # a killed build must not go on writing
                return
            results.append(work(item))
        sender.send(results)
    except BrokenPipeError:
        return
    except BaseException as error:
        sender.send(error)
