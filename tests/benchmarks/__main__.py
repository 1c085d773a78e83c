"""`make bench` prints every table. `make bench ARGS="rival watch"` picks some."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks import builds, commands, reader

PARTS = {
    "rival": builds.rival,
    "scale": builds.scale,
    "watch": reader.watch,
    "browser": reader.browser,
    "shapes": builds.other_shapes,
    "commands": commands.commands,
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"unknown part: {', '.join(sorted(unknown))}. Choose from: {', '.join(PARTS)}.")
for name in sys.argv[1:] or PARTS:
    with TemporaryDirectory() as folder:
        PARTS[name](Path(folder))
