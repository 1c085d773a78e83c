"""Installing as users do, into an empty environment. It needs a package index."""

import shutil
import subprocess
import sys

import pytest

from tests.helpers import ROOT
from tests.reports import files_in

PACKAGED = ("sitegen", "templates", "pyproject.toml", "README.md", ".gitignore")


def run(*command, cwd):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_sitegen_builds_the_examples_outside_the_checkout(tmp_path, way):
    source, home = tmp_path / "source", tmp_path / "home"
    source.mkdir()
    run("cp", "-RP", *(ROOT / name for name in PACKAGED), source, cwd=tmp_path)
    if way == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, source, cwd=tmp_path)
        [requirement] = tmp_path.glob("*.whl")
    else:
        for step in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@t", "commit", "-m", "t"],
        ):
            run("git", *step, cwd=source)
        requirement = f"git+{source.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env", cwd=tmp_path)
    python = tmp_path / "env" / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", requirement, cwd=tmp_path)
    shutil.rmtree(source)
    shutil.copytree(ROOT / "projects", home / "projects")
    run(python.with_name("sitegen"), "build", cwd=home)
    assert files_in(home / "site").keys() == files_in(ROOT / "site").keys()
    run(python.with_name("sitegen"), "init", "new.json", cwd=home)
    assert (home / "new.json").exists()
