"""Running what the manual shows."""

import os
import re
import shlex
import subprocess

from tests.helpers import ROOT, SITEGEN

BLOCK = re.compile(r"^```(\w+)\n(.*?)\n```$", re.MULTILINE | re.DOTALL)


def blocks(page, language):
    return [
        text for kind, text in BLOCK.findall((ROOT / page).read_text(encoding="utf-8")) if kind == language
    ]


def in_shell(commands):
    script = f'sitegen() {{ {shlex.join(SITEGEN)} "$@"; }}\n{commands}'
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    result = subprocess.run(["sh", "-ec", script], capture_output=True, encoding="utf-8", env=environment)
    assert result.returncode == 0, commands + result.stdout + result.stderr
    assert "warning" not in result.stderr
    return result.stdout
