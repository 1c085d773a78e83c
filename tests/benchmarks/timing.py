"""Timing whole processes, and printing the figures."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

SITEGEN = str(Path(sys.executable).with_name("sitegen"))


class Figure(NamedTuple):
    seconds: float
    megabytes: float = 0

    def __str__(self):
        return f"{self.seconds:.2f} s" + (f", {self.megabytes:,.0f} MB" if self.megabytes else "")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(title, *headings):
    print(f"\n## {title}\n")
    row(*headings)
    row(*["---"] * len(headings))


def _memory_of_tree(process):
    """Proportional set size, so that pages which forked workers share count once."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            info = each.memory_full_info()
            total += getattr(info, "pss", info.rss)
    return total / 1e6


def timed(command, cwd, *, runs=3, clear=(), before=None, memory=False, statuses=(0,), env=None):
    """The median of `runs`. Memory is sampled in one further run, since sampling slows a process."""
    seconds, peak = [], 0
    for run in range(runs + memory):
        for name in clear:
            shutil.rmtree(cwd / name, ignore_errors=True)
            (cwd / name).unlink(missing_ok=True)
        if before:
            before()
        os.sync()
        started = time.perf_counter()
        process = psutil.Popen(
            list(map(str, command)), cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=env
        )
        while run == runs and process.poll() is None:
            peak = max(peak, _memory_of_tree(process))
            time.sleep(0.005)
        _, errors = process.communicate()
        seconds.append(time.perf_counter() - started)
        assert process.returncode in statuses, errors.decode()
    return Figure(statistics.median(seconds[:runs]), peak)


def cold_build(folder, *arguments, **options):
    return timed([SITEGEN, "build", *arguments, "-o", "site"], folder, clear=["site"], **options)
