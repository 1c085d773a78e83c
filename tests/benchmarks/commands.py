"""Every other command and format, and the Python API, on a small and a large project."""

import json
import shutil
import subprocess
import sys
from functools import partial

from tests.benchmarks import runner, shapes
from tests.benchmarks.timing import SITEGEN, row, table, timed
from tests.helpers import write

_SIZES = (50, 10_000)
_COMMANDS = [
    *(
        f"report p.json --format {format}"
        for format in ("html", "md", "md --brief", "slack", "json", "junit", "csv")
    ),
    "check p.json --min-pass 0.5",
    "schema",
    "init new.json --pack customer-replies",
    *(f"import {name} --into new.json" for name in ("cases.csv", "cases.xlsx", "cases.jsonl", "cases.yaml")),
    *(f"import {name} --into new.json" for name in ("promptfoo.json", "inspect.eval")),
    "prompt p.json v1 --file prompt.txt",
    "worksheet p.json -o new.json",
    "run --input sheet.json --output new.json --api demo --run",
    "record p.json filled.json",
    "review p.json --case case-1 --variant v1 --accept",
    "decide p.json --choice hold --why Synthetic",
    "drop p.json --case case-1 --yes",
    "judge p.json --set --model synthetic",
]
_CALLS = ["load('p.json')", "summarize('p.json')", "build('p.json', 'site')"]


def _prepare(folder, count):
    data = shapes.tickets(count)
    write(folder / "original.json", data)
    shapes.write_importable(data, folder)
    (folder / "prompt.txt").write_text("Be brief.\n\n{{input}}")
    subprocess.run(
        [SITEGEN, "worksheet", "original.json", "-o", "sheet.json"],
        cwd=folder,
        capture_output=True,
        check=True,
    )
    sheet = json.loads((folder / "sheet.json").read_bytes())
    write(folder / "filled.json", sheet | {"rows": [each | {"output": "refund"} for each in sheet["rows"]]})
    return folder


def commands(folder):
    folders = [_prepare(folder / str(count), count) for count in _SIZES]
    table("Commands", "Command", *(f"{count:,} cases" for count in _SIZES))
    work = {f"`{command}`": [SITEGEN, *command.split()] for command in _COMMANDS}
    work |= {
        f"`sitegen.{call}`": [sys.executable, "-c", f"import sitegen; sitegen.{call}"] for call in _CALLS
    }
    for name, command in work.items():
        restores = [partial(shutil.copy, each / "original.json", each / "p.json") for each in folders]
        pairs = zip(folders, restores, strict=True)
        row(
            name,
            *(timed(command, each, clear=["new.json", "site"], before=restore) for each, restore in pairs),
        )
    run = runner.measure()
    print(
        "\n1,000 rows at concurrency 16, on a 50 ms mock: {seconds:.2f} s; ideal {ideal:.2f} s.".format(**run)
    )
