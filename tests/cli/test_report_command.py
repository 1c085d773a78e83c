import json
import subprocess

import pytest

import sitegen as api
from tests.helpers import ROOT, case, project, sitegen, write
from tests.watching import watching

DATA = project(
    case("c", {"output": "good", "model": "m", "usage": {"input_tokens": 10**6, "output_tokens": 0}})
)


@pytest.mark.parametrize(
    ("name", "start"),
    [("r.HTML", "<!doctype"), ("r.md", "# Test"), ("r.json", "{"), ("r.xml", "<?xml"), ("r.txt", "*Test")],
)
def test_the_format_follows_the_ending_and_a_report_can_be_replaced(tmp_path, name, start):
    for _ in range(2):
        sitegen("report", write(tmp_path / "p.json", DATA), "-o", tmp_path / "out" / name)
    assert (tmp_path / "out" / name).read_text().startswith(start)


@pytest.mark.parametrize(
    "victim", ["p.json", "link.json", "other.json", "broken.json", "sheet.json", "site.yaml"]
)
def test_output_never_replaces_a_source_a_project_or_a_worksheet(tmp_path, victim):
    (tmp_path / "link.json").symlink_to(write(tmp_path / "p.json", DATA))
    (tmp_path / "broken.json").write_text(write(tmp_path / "other.json", DATA).read_text()[:-9])
    (tmp_path / "sheet.json").write_bytes((ROOT / "tests" / "fixtures" / "worksheet-v1.json").read_bytes())
    (tmp_path / "site.yaml").write_text("title: Mine")
    before = (tmp_path / victim).read_bytes()
    refused = sitegen("report", "p.json", "--format=json", "-o", victim, cwd=tmp_path, status=2)
    assert "never replaces" in refused.stderr
    assert (tmp_path / victim).read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("p.json -o r.pdf", "Add --format"),
        ("p.json --max-size 1KB", "the summary alone needs"),
        ("p.json --max-size big", "not a size"),
        ("p.json --url example.org", "--url must be"),
        ("p.json --mask (", "is not valid"),
        ("p.json --pair A:B", "Add --baseline"),
        ("p.json --baseline q.json --pair Z:B", 'unknown baseline variant "Z"'),
        (".", "covers one project"),
        ("absent.json", "no such file"),
    ],
)
def test_bad_usage_gets_status_2_and_the_mend(tmp_path, flags, words):
    write(tmp_path / "p.json", DATA)
    write(tmp_path / "q.json", DATA)
    assert words in sitegen("report", *flags.split(), cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("title: x\ntitel: y", 'line 2, at titel: unknown key "titel"'),
        ("title: x\ntitle: y", 'line 2: the key "title" is repeated'),
        ("prices:\n  n: {input: 1, output: 1}", 'unknown model "n". Choose from: "m"'),
        ("prices:\n  m: {input: free, output: 1}", "line 2"),
        ("baselines: {pp: old.json}", 'unknown project "pp"'),
        ("masks:\n- ok\n- '('", "line 3"),
        ("masks:\n- ", "line 2"),
        ("gates: {min-pass: 90}", "min-pass"),
        ("gates:\nmin-pass: 0.9", 'unknown key "min-pass"'),
        ("gates:\n  min-pass:", "min-pass"),
        ("gates: {max-hurt: few}", "max-hurt"),
        ("- a list", "site.yaml"),
    ],
)
def test_a_fault_in_the_settings_is_named(tmp_path, text, words):
    (tmp_path / "site.yaml").write_text(text)
    with pytest.raises(api.InputError) as caught:
        api.summarize(write(tmp_path / "p.json", DATA))
    assert words in str(caught.value)


def test_settings_as_people_save_them(tmp_path):
    text = "# ours\r\nmasks: [007, no]\r\ncss: ~\r\nprices:\r\n  m: {input: 1.50, output: 2}\r\n"
    text += "baselines:\r\n  p: old.json\r\n"
    (tmp_path / "site.yaml").write_bytes(text.encode("utf-8-sig"))
    write(tmp_path / "old.json", project(case("c", "bad")))
    write(tmp_path / "p.json", DATA | {"name": "Agent 007, no 7"})
    summary = api.summarize(tmp_path)
    assert (summary.name, summary.variants[0].cost) == ("Agent ⟦masked⟧, ⟦masked⟧ 7", 1.5)
    assert summary.baseline[0].helped == ["c"]


def test_the_api_summarizes_loaded_projects(tmp_path):
    new, old = (
        api.load(write(tmp_path / "p.json", DATA)),
        api.load(write(tmp_path / "o.json", project(case("c", b="bad")))),
    )
    summary = api.summarize(new, baseline=old, pairs=["B:A"], prices={"m": (2, 2)})
    assert (summary.baseline[0].before, summary.baseline[0].helped, summary.variants[0].cost) == (
        "B",
        ["c"],
        2,
    )


@pytest.fixture
def repository(tmp_path):
    write(tmp_path / "my projects" / "p.json", project(case("c", "bad")))
    for arguments in (
        ["init", "-b", "main"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@t", "commit", "-m", "t"],
    ):
        subprocess.run(["git", *arguments], cwd=tmp_path, check=True, capture_output=True)
    return tmp_path / "my projects"


def test_since_compares_with_the_same_file_at_a_revision(repository):
    summary = json.loads(
        sitegen("report", write(repository / "p.json", DATA), "--since=main", "--format=json").stdout
    )
    assert summary["baseline"][0]["helped"] == ["c"]


def test_since_reports_a_new_file_as_new(repository):
    printed = sitegen("report", write(repository / "new.json", DATA), "--since=HEAD", "--brief").stdout
    assert "This project is new since HEAD" in printed


@pytest.mark.parametrize("revision", ["mian", "--output=x"])
def test_an_unknown_revision_is_named_with_the_choices(repository, revision):
    message = sitegen("report", repository, f"--since={revision}", status=2).stderr
    assert f'unknown revision "{revision}"' in message and '"main"' in message


def test_since_works_inside_a_git_hook(repository):
    hook = {"GIT_DIR": str(repository.parent / ".git")}
    printed = sitegen(
        "report", write(repository / "p.json", DATA), "--since=HEAD", "--format=json", env=hook
    ).stdout
    assert json.loads(printed)["baseline"][0]["helped"] == ["c"]


def test_watch_follows_the_revision(repository):
    page = repository.parent / "site" / "p" / "index.html"
    write(repository / "p.json", DATA)
    with watching(repository, "--since=HEAD", cwd=repository.parent) as watcher:
        watcher.until("Built", lambda: "helped 1 case" in page.read_text())
        commit = ["git", "-c", "user.name=t", "-c", "user.email=t@t", "commit", "-am", "t"]
        subprocess.run(commit, cwd=repository, check=True, capture_output=True)
        watcher.until("Built", lambda: "same as this project" in page.read_text())


def test_settings_in_the_working_folder_are_not_silently_ignored(tmp_path):
    write(tmp_path / "projects" / "p.json", DATA)
    (tmp_path / "site.yaml").write_text("masks: [good]")
    assert "Move it there, or pass --config" in sitegen("report", cwd=tmp_path, status=2).stderr
    (tmp_path / "site.yaml").write_text("- hosts: all")
    assert sitegen("report", cwd=tmp_path).stdout


def test_a_price_may_be_for_another_project_or_its_baseline(tmp_path):
    write(tmp_path / "b.json", DATA)
    write(tmp_path / "old" / "b.json", project(case("c", {"output": "good", "model": "older"})))
    (tmp_path / "site.yaml").write_text("baselines: {b: old/b.json}\nprices: {older: {input: 1, output: 1}}")
    assert api.summarize(write(tmp_path / "a.json", DATA)).variants[0].cost is None
