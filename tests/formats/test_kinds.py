import json

import pytest

from tests.edit_helpers import refused, run
from tests.helpers import case, project, sitegen, write
from tests.outside import export, json_lines, log, row, sample, workbook

PROJECT = project(case("a", "good", "good"))
WORKSHEET = json.dumps({"format": "sitegen-worksheet", "version": 1, "id": "w", "rows": []})
INPUTS = {
    "wide-worksheet.json": WORKSHEET.encode("utf-16"),
    "wide-damaged.json": json.dumps(PROJECT)[:-9].encode("utf-16"),
    "latin.json": json.dumps(PROJECT | {"name": "é"}, ensure_ascii=False).encode("latin-1"),
    "results.jsonl": json_lines([{"custom_id": "1"}, {"custom_id": "2"}]).encode(),
    "one-result.jsonl": b'{"custom_id": "1"}',
    "export.json": json.dumps(export(row({"format": "sitegen-summary"}))).encode(),
    "empty-log.json": json.dumps(log()).encode(),
    "cases.csv": b"case,variant,output\na,A,hi\n",
    "cases.yaml": b"- input: hi\n",
    "cases.json": b'[{"input": "hi"}]',
    "cases.xlsx": workbook([["input"], ["hi"]]),
}


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "p.json", PROJECT)


@pytest.mark.parametrize("name", INPUTS)
def test_a_report_replaces_no_input(path, name):
    victim = path.with_name(name)
    victim.write_bytes(INPUTS[name])
    assert "never replaces" in refused("report", path, "--format=json", "-o", victim)
    assert victim.read_bytes() == INPUTS[name]


@pytest.mark.parametrize("ending", ["json", "csv", "html", "md", "txt", "xml"])
def test_a_report_replaces_an_empty_file_and_an_earlier_report(path, ending):
    output = path.with_name(f"out.{ending}")
    output.touch()
    run("report", path, "-o", output)
    earlier = output.read_bytes()
    run("report", write(path, project(case("b", "poor"))), "-o", output)
    assert earlier and output.read_bytes() != earlier


def test_a_summary_is_passed_over_in_a_folder_and_explained_when_named(path, tmp_path_factory):
    summary, site = path.with_name("summary.json"), tmp_path_factory.mktemp("site")
    run("report", path, "-o", summary)
    run("build", path.parent, "-o", site)
    assert (site / "p").is_dir() and not (site / "summary").exists()
    assert "this is a summary" in refused("report", summary)


@pytest.mark.parametrize("command", ["review", "decide --choice hold --why So"])
@pytest.mark.parametrize("data", [export(row("a")), log(sample(1))])
def test_editing_another_tools_results_points_to_import(tmp_path, command, data):
    write(tmp_path / "r.json", data)
    assert (
        "sitegen import r.json --into PROJECT"
        in sitegen(*command.split(), "r.json", cwd=tmp_path, status=2).stderr
    )
