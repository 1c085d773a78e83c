import subprocess
import sys

import pytest

from sitegen.errors import InputError
from sitegen.files import read_document
from sitegen.formats.sources import find_files, read_one, read_sources
from tests.helpers import case, project, write
from tests.outside import export, json_lines, log, row, sample, write_eval

WORKSHEET = {"format": "sitegen-worksheet", "version": 1, "id": "w", "rows": []}


def stems(*paths):
    return [(each.stem, len(each.paths)) for each in read_sources(find_files(paths))]


def test_a_folder_is_read_by_content(tmp_path):
    write(tmp_path / "a.json", project(case("x")))
    write(tmp_path / "b.json", export(row({"format": "sitegen-project"})))
    write(tmp_path / "c.json", log(sample(1), task="suite/quiz"))
    write_eval(tmp_path / "d.eval", log(sample(1), task="suite/quiz"))
    write(tmp_path / "e.json", log(sample(1), task="other"))
    write(tmp_path / "logs.json", {"c.json": {}})
    write(tmp_path / "worksheet.json", WORKSHEET)
    (tmp_path / "batch.jsonl").write_text(json_lines([{"custom_id": "1"}, {"custom_id": "2"}]))
    (tmp_path / "cases.csv").write_text("input\nhi\n")
    assert stems(tmp_path, tmp_path / "a.json") == [("a", 1), ("b", 1), ("quiz", 2), ("e", 1)]


def test_two_sources_with_one_stem_are_refused(tmp_path):
    paths = [write(tmp_path / name, project()) for name in ("one/Fares.json", "two/fares.json")]
    with pytest.raises(InputError, match=r"Fares\.json and .*fares\.json would both"):
        stems(*paths)


@pytest.mark.parametrize(
    ("name", "text", "mend"),
    [
        ("cases.json", '[{"input": "hi"}]', "sitegen import"),
        ("cases.jsonl", '{"input": "hi"}\n{"input": "ho"}\n', "sitegen import"),
        ("cases.csv", "input\nhi\n", "sitegen import"),
        ("w.json", '{"format": "sitegen-worksheet"}', "sitegen record"),
        ("p.json", '{"variants": [], "cases": []}', "which starts with"),
        ("p.json", '{"format": "sitegen-project"}\n{}', "line 2, column 1"),
        ("p.json", "{", "line 1, column 2"),
    ],
)
def test_other_files_say_what_to_do(tmp_path, name, text, mend):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=mend):
        stems(tmp_path / name)


def test_one_project_from_several_files(tmp_path):
    logs = [read_document(write(tmp_path / f"{n}.json", log(sample(1), model=f"m/{n}"))) for n in "ab"]
    assert [variant.id for variant in read_one(logs).variants] == ["m/a", "m/b"]
    with pytest.raises(InputError, match="these make 2 projects"):
        read_one([*logs, read_document(write(tmp_path / "p.json", project()))])


def test_a_project_loads_no_importer(tmp_path):
    script = (
        "import sys, pathlib, sitegen.formats.sources as s;"
        "s.read_sources(s.find_files([pathlib.Path(sys.argv[1])])); print(*sys.modules)"
    )
    path = write(tmp_path / "p.json", project(case("x", "good")))
    modules = subprocess.check_output([sys.executable, "-c", script, path], text=True).split()
    assert "sitegen.formats.project" in modules
    assert not {"sitegen.formats.results", "sitegen.formats.external", "yaml", "openpyxl"} & set(modules)
