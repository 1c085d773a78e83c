import json
import re
import shlex

import pytest

from tests.helpers import ROOT, case, project, sitegen, write
from tests.outside import CONTAINS, export, log, part, row, sample, write_eval


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "p.json", project(case("a", "good")))
    (tmp_path / "cases.csv").write_text("name,input\nb,hi\n")
    return tmp_path


def names(folder):
    return [each["name"] for each in json.loads((folder / "p.json").read_text())["cases"]]


def test_a_dry_run_writes_nothing(folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for into in ("p.json", "new.json"):
        result = sitegen("import", "cases.csv", "--into", into, "--dry-run", "--replace", cwd=folder)
        assert "1 case added" in result.stdout
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_one_bad_file_stops_them_all(folder):
    (folder / "more.csv").write_text("name,input\na,taken\n")
    result = sitegen("import", "cases.csv", "more.csv", "--into", "p.json", cwd=folder, status=2)
    assert "more.csv" in result.stderr
    assert names(folder) == ["a"]


def test_replace_asks_first(folder):
    arguments = ("import", "cases.csv", "--into", "p.json", "--replace")
    assert "removes 1 case and 1 recording" in sitegen(*arguments, cwd=folder, status=2).stderr
    assert names(folder) == ["a"]
    sitegen(*arguments, cwd=folder, stdin="y\n")
    assert names(folder) == ["b"]


def test_a_file_that_is_no_project_is_not_overwritten(folder):
    sitegen("import", "cases.csv", "--into", "cases.csv", cwd=folder, status=2)
    assert (folder / "cases.csv").read_text() == "name,input\nb,hi\n"


def test_the_commands_in_the_manual_run(tmp_path):
    manual = (ROOT / "docs" / "importing.md").read_text()
    for name, text in re.findall(r"`([\w.]+)`:\n\n```\w+\n(.*?)```", manual, re.DOTALL):
        (tmp_path / name).write_text(text)
    for name, passed in (("before.json", False), ("results.json", True)):
        write(tmp_path / name, export(row("a", part(CONTAINS, passed))))
    for name in "ab":
        write_eval(tmp_path / f"{name}.eval", log(sample(1), model=f"mock/{name}"))
    commands = re.findall(r"^sitegen (.*)$", manual, re.MULTILINE)
    for command in commands:
        sitegen(*shlex.split(command), cwd=tmp_path)
    summary = json.loads(sitegen("report", "desk.json", "--format", "json", cwd=tmp_path).stdout)
    assert [variant["pass"] for variant in summary["variants"]] == [2]


def test_the_help_states_no_range_for_a_number_that_has_none():
    said = sitegen("import", "--help").stdout
    assert "--pass-score N" in said and "None" not in said
