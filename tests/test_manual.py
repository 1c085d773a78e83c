"""The manual's commands and examples are run as shown, and its links resolve."""

import json
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from sitegen.checks import RULES
from sitegen.files import Document
from sitegen.formats.settings import read_settings
from tests import outside
from tests.command_help import PAGE, fresh_page
from tests.helpers import ROOT, write
from tests.manual import blocks, in_shell
from tests.reports import evidence_of


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """The examples in a repository, with files from other tools beside them."""
    shutil.copytree(ROOT / "projects", tmp_path / "projects")
    write(tmp_path / "results.json", outside.export(outside.row("Hi", outside.part(outside.CONTAINS, True))))
    for name in "ab":
        outside.write_eval(tmp_path / f"{name}.eval", outside.log(outside.sample(1), model=f"mock/{name}"))
    monkeypatch.chdir(tmp_path)
    in_shell("git init -qb main && git add . && git -c user.name=t -c user.email=t@t commit -qm t")
    return tmp_path


@pytest.mark.parametrize(
    ("page", "written"), [("README.md", "report.html"), ("docs/publishing.md", "handoff.html")]
)
def test_the_commands_shown_succeed(clone, page, written):
    for commands in blocks(page, "sh"):
        if commands != "pip install .":  # test_install.py does that
            in_shell(commands)
    assert (clone / written).is_file() and (clone / "site" / "index.html").is_file()


def test_the_ci_jobs_own_commands_succeed(clone):
    [job] = blocks("docs/publishing.md", "yaml")
    steps = [step.get("run", "") for step in yaml.safe_load(job)["jobs"]["prompts"]["steps"]]
    in_shell(
        "\n".join(
            ["BASE=HEAD GITHUB_STEP_SUMMARY=summary.md", *(s for s in steps if s.startswith("sitegen"))]
        )
    )
    assert "Against **the baseline**" in (clone / "summary.md").read_text()


def test_the_python_example_runs(clone):
    subprocess.run([sys.executable, "-c", *blocks("docs/commands.md", "python")], check=True)
    assert (clone / "site" / "index.html").is_file()


def test_the_example_files_load():
    [project] = blocks("docs/project-format.md", "json")
    assert evidence_of(json.loads(project)).variants[0].passes == 1
    [settings] = blocks("docs/commands.md", "yaml")
    assert read_settings(Document("site.yaml", settings.encode())).gates.require_decision


def test_the_options_are_those_of_the_commands():
    assert PAGE.read_text(encoding="utf-8") == fresh_page(), "run `python -m tests.command_help`"


def test_every_check_type_is_described():
    page = (ROOT / "docs" / "checks.md").read_text(encoding="utf-8")
    assert [name for name in RULES if f"`{name}`" not in page] == []


def test_links_resolve_and_the_readme_lists_every_page():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    for page in pages:
        for name, fragment in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            text = (page.parent / name if name else page).read_text(encoding="utf-8")
            headings = [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in re.findall("#+ (.*)", text)
            ]
            assert not fragment or fragment in headings, (page, fragment)
    assert [
        page for page in pages[1:] if f"(docs/{page.name})" not in pages[0].read_text(encoding="utf-8")
    ] == []
