import json
import os
import random
import resource
import signal
import subprocess
import time

import pytest

from sitegen.site.output import MANIFEST
from tests.helpers import SITEGEN, as_ordinary_user, case, project, sitegen, write
from tests.reports import files_in


def many(count, output="good"):
    return project(*(case(f"c{number}", "good", output) for number in range(count)))


@pytest.fixture
def here(tmp_path):
    write(tmp_path / "projects" / "p.json", many(3))
    sitegen("build", cwd=tmp_path)
    return tmp_path


def cold(folder):
    sitegen("build", "-o", "cold", cwd=folder)
    return files_in(folder / "cold")


def stamps(folder):
    return {
        path: (path.stat().st_mtime_ns, path.stat().st_ino) for path in folder.rglob("*") if path.is_file()
    }


def test_a_build_with_nothing_changed_rewrites_no_file_and_never_the_project(here):
    before = stamps(here)
    assert ", 0 written" in sitegen("build", cwd=here).stdout
    assert stamps(here) == before


def test_one_edited_response_rewrites_few_pages(here):
    before, data = stamps(here / "site"), many(3)
    data["cases"][1]["recordings"][1]["output"] = "good again"
    write(here / "projects" / "p.json", data)
    sitegen("build", cwd=here)
    changed = {path.name for path, stamp in stamps(here / "site").items() if before[path] != stamp}
    assert changed == {"c1.html", "handoff.html"}


def test_the_same_input_gives_the_same_bytes_anywhere(here, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    sitegen("build", here / "projects", "-o", elsewhere, env={"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"})
    assert files_in(elsewhere) == files_in(here / "site")
    assert not [name for name, data in files_in(elsewhere).items() if str(here).encode() in data]


@pytest.mark.parametrize("output", ["..", "."])
def test_pitfall_18_a_folder_that_holds_the_sources_is_refused(here, output):
    before = files_in(here)
    assert (
        "which the site is built from"
        in sitegen("build", ".", "-o", output, cwd=here / "projects", status=2).stderr
    )
    assert files_in(here) == before


def test_pitfall_18_only_our_own_files_are_removed_and_links_are_not_followed(here):
    site, other = here / "site", here / "other"
    other.mkdir()
    (other / "c0.html").write_text("theirs")
    for name in ("CNAME", "notes.txt", "p/lists/mine.html"):
        (site / name).write_text("mine")
    (site / "link").symlink_to(other)
    (site / "p" / "cases").rename(here / "moved")
    (site / "p" / "cases").symlink_to(other)
    assert "did not write this" in sitegen("build", cwd=here, status=2).stderr
    (here / "projects" / "p.json").rename(here / "projects" / "q.json")
    sitegen("build", cwd=here)
    assert files_in(other) == {"c0.html": b"theirs"}
    assert set(files_in(site)) - set(cold(here)) == {"CNAME", "notes.txt", "p/lists/mine.html"}


def test_a_file_that_we_did_not_write_is_never_replaced(here):
    (here / "docs").mkdir()
    (here / "docs" / "index.html").write_text("mine")
    assert (
        "index.html: sitegen did not write this" in sitegen("build", "-o", "docs", cwd=here, status=2).stderr
    )
    assert files_in(here / "docs") == {"index.html": b"mine"}


@pytest.mark.parametrize("entry", ["../victim.html", "p/../../victim.html", ".git/config", 7])
def test_a_manifest_can_name_no_path_outside_the_site(here, entry):
    (here / "victim.html").write_text("mine")
    manifest = json.loads((here / "site" / MANIFEST).read_bytes())
    write(here / "site" / MANIFEST, manifest | {"files": [*manifest["files"], entry]})
    assert "not a manifest that sitegen wrote" in sitegen("build", cwd=here, status=2).stderr
    assert (here / "victim.html").exists()


def test_bad_input_leaves_the_last_good_site_whole(here):
    before = files_in(here / "site")
    write(here / "projects" / "p.json", many(5))
    (here / "projects" / "z.json").write_text('{"format": "sitegen-project",\nname}')
    [message] = sitegen("build", cwd=here, status=2).stderr.splitlines()
    assert message.startswith("error: projects/z.json, line 2")
    assert files_in(here / "site") == before


def test_a_full_disk_leaves_the_last_good_site_whole(here):
    before = files_in(here / "site")
    write(here / "projects" / "p.json", many(500, "long " * 9_000))

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    result = subprocess.run(
        [*SITEGEN, "build"], cwd=here, capture_output=True, text=True, preexec_fn=small_disk
    )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "site: cannot be written" in result.stderr
    assert files_in(here / "site") == before


@pytest.mark.parametrize("name", ["site", "site/p/cases"])
def test_a_read_only_folder_leaves_the_last_good_site_whole(here, name):
    before = files_in(here / "site")
    write(here / "projects" / "p.json", many(5, "bad"))
    (here / name).chmod(0o555)
    result = subprocess.run(
        [*as_ordinary_user(), *SITEGEN, "build"], cwd=here, capture_output=True, text=True
    )
    (here / name).chmod(0o755)
    assert result.returncode == 2 and "cannot be written" in result.stderr
    assert files_in(here / "site") == before


def test_after_a_killed_build_the_next_ends_in_the_right_site(here):
    pauses = random.Random(1)
    for count in (900, 450, 700, 420):
        write(here / "projects" / "p.json", many(count, f"good {count}"))
        process = subprocess.Popen([*SITEGEN, "build"], cwd=here, stdout=subprocess.DEVNULL)
        while process.poll() is None and not (here / "site" / ".sitegen-stage" / "p" / "cases").exists():
            time.sleep(0.002)
        time.sleep(pauses.uniform(0, 0.25))
        process.send_signal(signal.SIGKILL)
        process.wait()
    write(here / "projects" / "p.json", many(4))
    sitegen("build", cwd=here)
    assert files_in(here / "site") == cold(here)


def test_two_builds_at_once_leave_one_whole_site(here):
    sources = [write(here / name / "p.json", many(count)) for name, count in (("one", 300), ("two", 320))]
    builds = [
        subprocess.Popen([*SITEGEN, "build", each], cwd=here, stdout=subprocess.DEVNULL) for each in sources
    ]
    assert [each.wait() for each in builds] == [0, 0]
    for source in sources:
        sitegen("build", source, "-o", source.parent.name + "-site", cwd=here)
    assert files_in(here / "site") in (files_in(here / "one-site"), files_in(here / "two-site"))


def test_a_closed_pipe_ends_quietly(here):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*SITEGEN, "report"], cwd=here, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")
