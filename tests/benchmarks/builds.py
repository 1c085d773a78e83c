"""`sitegen build` beside promptfoo, at scale, and on projects of other shapes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.benchmarks import shapes
from tests.benchmarks.timing import SITEGEN, cold_build, row, table, timed
from tests.helpers import write

_EVAL = "promptfoo eval --no-cache --no-table --no-progress-bar --no-write -j 32 -o"
_QUIET = {f"PROMPTFOO_DISABLE_{name}": "1" for name in ("TELEMETRY", "UPDATE", "SHARING")}


def _promptfoo(folder, output, **options):
    # It reports usage even with telemetry off, so on Linux it gets a network with only loopback.
    command = f"{_EVAL} {output}".split()
    if sys.platform == "linux":
        command = ["unshare", "-rn", "sh", "-c", f"ip link set lo up && exec {_EVAL} {output}"]
    return timed(command, folder, statuses=(0, 100), env=os.environ | _QUIET, **options)


def rival(folder):
    table("A cold build, beside promptfoo", "Cases", "sitegen", "promptfoo", "Speed", "Memory")
    for count in (50, 1_000, 10_000):
        data = shapes.tickets(count)
        write(folder / "p.json", data)
        ours = cold_build(folder, "p.json", runs=7, memory=True)
        if not shutil.which("promptfoo"):
            row(f"{count:,}", ours, "not on PATH", "", "")
            continue
        shapes.write_promptfoo_work(data, folder)
        theirs = _promptfoo(folder, "report.html", memory=True)
        row(
            f"{count:,}",
            ours,
            theirs,
            f"{theirs.seconds / ours.seconds:.1f}×",
            f"{ours.megabytes / theirs.megabytes:.0%}",
        )
    if shutil.which("promptfoo"):
        _promptfoo(folder, "results.json", runs=1)
        export, size = (
            cold_build(folder, "results.json", memory=True),
            (folder / "results.json").stat().st_size / 1e6,
        )
        print(f"\nFrom promptfoo's {size:.0f} MB export of the 10,000 cases: {export}.")


def scale(folder):
    table("Scale", "Cases", "Cold build", "Nothing changed")
    for count in (10_000, 100_000):
        write(folder / "p.json", shapes.tickets(count))
        cold = cold_build(folder, "p.json", memory=True)
        row(f"{count:,}", cold, timed([SITEGEN, "build", "p.json"], folder, runs=1))


def other_shapes(folder):
    table("Other shapes", "Project", "File", "Cold build", "Single file")
    makers = {
        "1,000 cases, 20 repeats": lambda: shapes.tickets(1_000, repeats=20),
        "1,000 cases, 20 variants": lambda: shapes.tickets(1_000, variants=20),
        "5,000 cases, a schema each": lambda: shapes.own_schemas(5_000),
        "10,000 cases, 3,000 tags": lambda: shapes.many_tags(10_000),
        "5,000 cases, five criteria, all reviewed": lambda: shapes.full_reviews(5_000),
        "5,000 cases, five decisions": lambda: shapes.five_decisions(5_000),
        "200 cases, 200 KB responses": lambda: shapes.tickets(200, length=200_000),
    }

    def measure(name, *more):
        report = timed([SITEGEN, "report", "p.json", *more, "-o", "r.html"], folder, runs=1)
        row(
            name,
            f"{(folder / 'p.json').stat().st_size / 1e6:.0f} MB",
            cold_build(folder, "p.json", *more),
            report,
        )

    if corpus := os.environ.get("SITEGEN_CORPUS"):
        maker = Path(corpus).parent / "tools" / "make_project.py"
        subprocess.run([sys.executable, maker, "alpaca", folder / "p.json"], check=True)
        measure("AlpacaEval: 805 real cases, 3 variants")
    for name, make in makers.items():
        write(folder / "p.json", make())
        measure(name)
    write(folder / "p.json", data := shapes.tickets(5_000))
    write(folder / "old.json", shapes.earlier(data))
    measure("5,000 cases and a baseline", "--baseline", "old.json")
    for number in range(200):
        write(folder / "many" / f"p{number}.json", shapes.tickets(10, seed=number))
    row("200 projects of 10 cases", "", cold_build(folder, "many"), "")
