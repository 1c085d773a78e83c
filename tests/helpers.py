"""Small project files for tests, as plain dicts, and ways to run sitegen on them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sitegen.files import Document
from sitegen.formats.project import read_project

ROOT = Path(__file__).resolve().parent.parent
SITEGEN = [sys.executable, "-m", "sitegen"]
PROMPTS = {"A": "Answer.\n\n{{input}}", "B": "Answer briefly.\n\n{{input}}"}
GOOD = {"type": "contains", "value": "good"}


def recording(variant, case_input, output, **more):
    prompt = PROMPTS[variant].replace("{{input}}", case_input)
    return {"variant": variant, "prompt": prompt, "output": output} | more


def case(name, a=(), b=(), **more):
    """`a` and `b` are an output or a list of them, oldest first. A dict gives a recording's own fields."""
    case_input = more.pop("input", f"Question about {name}")
    recordings = [
        recording(variant, case_input, None) | each
        if isinstance(each, dict)
        else recording(variant, case_input, each)
        for variant, outputs in (("A", a), ("B", b))
        for each in (outputs if isinstance(outputs, list | tuple) else [outputs])
    ]
    return {"name": name, "input": case_input, "recordings": recordings} | more


def project(*cases, **more):
    """Variants A and B, and one check: the response contains "good"."""
    return {
        "format": "sitegen-project",
        "version": 1,
        "name": "Test project",
        "variants": [{"id": name, "prompt": prompt} for name, prompt in PROMPTS.items()],
        "checks": [GOOD],
        "cases": list(cases),
    } | more


def loaded(data):
    return read_project(Document("project.json", json.dumps(data).encode()))


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(data, indent=2))
    return path


def sitegen(*arguments, cwd=None, status=0, stdin=None, env=None):
    """Run the real command, and require its exit status and the absence of a traceback."""
    result = subprocess.run(
        [*SITEGEN, *map(str, arguments)],
        cwd=cwd,
        input=stdin or "",
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert result.returncode == status, result.stdout + result.stderr
    return result


def corpus(*parts):
    """A path in the folder of outside data. Skips the test when there is none."""
    if not os.environ.get("SITEGEN_CORPUS"):
        pytest.skip("SITEGEN_CORPUS does not name the folder of outside data")
    return Path(os.environ["SITEGEN_CORPUS"], *parts)


def as_ordinary_user():
    """Root writes anywhere, unless it gives up that power."""
    if os.geteuid() != 0:
        return []
    prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    if not shutil.which("setpriv") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("permissions do not bind root, and setpriv is not available")
    return prefix
