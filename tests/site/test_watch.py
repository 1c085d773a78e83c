import queue
import shutil

import httpx
import pytest

from tests.helpers import case, project, write
from tests.reports import files_in
from tests.watching import watching


def saying(words):
    return project(case("c", words))


def shows(path, words):
    return lambda: path.exists() and words in path.read_text()


def test_pitfall_16_it_follows_a_baseline_that_the_settings_name_later(tmp_path):
    write(tmp_path / "projects" / "p.json", saying("today"))
    old, page = (
        write(tmp_path / "far" / "old.json", saying("first")),
        tmp_path / "site" / "p" / "cases" / "c.html",
    )
    with watching(cwd=tmp_path) as watcher:
        watcher.until("Built")
        (tmp_path / "projects" / "site.yaml").write_text("baselines:\n  p: ../far/old.json\n")
        watcher.until("Built", shows(page, "first"))
        write(old, saying("second"))
        watcher.until("Built", shows(page, "second"))
        assert "first" not in page.read_text()


def test_pitfall_17_it_survives_a_bad_save_and_never_triggers_itself(tmp_path):
    path, site = write(tmp_path / "p.json", saying("first")), tmp_path / "site"
    with watching(".", cwd=tmp_path) as watcher:
        watcher.until("Built")
        good = files_in(site)
        path.rename(tmp_path / "p.json~")
        watcher.until("error")
        path.write_text("{")
        watcher.until("error: p.json, line 1, column 2")
        assert files_in(site) == good
        write(tmp_path / ".draft", saying("second")).replace(path)
        watcher.until("Built", shows(site / "p" / "cases" / "c.html", "second"))
        path.touch()
        with pytest.raises(queue.Empty):
            watcher.lines.get(timeout=5)


def test_it_follows_a_recreated_folder_and_projects_that_come_and_go(tmp_path):
    folder, site = tmp_path / "projects", tmp_path / "site"
    with watching(cwd=tmp_path) as watcher:
        watcher.until("error: projects: no such file")
        write(folder / "p.json", saying("first"))
        watcher.until("Built")
        shutil.rmtree(folder)
        watcher.until("error")
        write(folder / "q.json", saying("second"))
        watcher.until("Built", lambda: (site / "q").exists())
        assert not (site / "p").exists()
        write(folder / "r.json", saying("third"))
        watcher.until("Built", shows(site / "r" / "cases" / "c.html", "third"))
        site.rename(tmp_path / "moved")
        watcher.until("Built", shows(site / "r" / "cases" / "c.html", "third"))


def test_it_follows_template_overrides_and_css(tmp_path):
    folder, site = write(tmp_path / "projects" / "p.json", saying("first")).parent, tmp_path / "site"
    (folder / "look").mkdir()
    (folder / "site.yaml").write_text("templates: look\ncss: extra.css\n")
    with watching(cwd=tmp_path) as watcher:
        watcher.until("error: projects/extra.css")
        (folder / "extra.css").write_text("p { order: 7 }")
        watcher.until("Built", shows(site / "style.css", "order: 7"))
        (folder / "look" / "home.html").write_text("{% if %}")
        watcher.until("error: template home.html, line 1")
        (folder / "look" / "home.html").write_text("Ours: {{ title }}")
        watcher.until("Built", shows(site / "index.html", "Ours: Prompt tests"))
        assert "Ours" not in (site / "p" / "index.html").read_text()


def test_the_preview_serves_only_the_site(tmp_path):
    write(tmp_path / "projects" / "p.json", saying("first"))
    with watching("--serve", 0, cwd=tmp_path) as watcher:
        url = watcher.until("Serving").split()[1].removesuffix("index.html")
        assert url.startswith("http://127.0.0.1:")
        watcher.until("Built")
        (tmp_path / "site" / "private.txt").write_text("mine")
        with httpx.Client(base_url=url, trust_env=False) as client:
            assert "<script" in client.get("/p/").text
            assert b"<script" not in b"".join(files_in(tmp_path / "site").values())
            for name in ("private.txt", "%2e%2e/projects/p.json", "p/cases/"):
                assert client.get(name).status_code == 404
            assert client.get("/", headers={"Host": "example.invalid"}).status_code == 403
            (tmp_path / "projects" / "p.json").write_text("{")
            watcher.until("error")
            assert "Not rebuilt: projects/p.json, line 1" in client.get("/p/").text
