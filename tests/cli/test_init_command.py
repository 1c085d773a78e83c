import pytest

from sitegen.edit.prompts import slot_warnings
from sitegen.formats.packs import load_pack, pack_names
from sitegen.formats.store import load_project
from tests.edit_helpers import evidence, refused, run
from tests.helpers import sitegen

PACKS = ["customer-replies", "meeting-actions", "support-tickets"]


def test_list_names_every_pack():
    assert [line.split()[0] for line in run("init", "--list").output.splitlines()] == [*PACKS, "Next:"]


@pytest.mark.parametrize("name", pack_names())
def test_a_pack_is_complete_and_unrun(tmp_path, name):
    path = tmp_path / "new" / "p.json"
    assert "Next: sitegen worksheet" in run("init", path, "--pack", name).output
    project = load_project(path)
    assert project == load_pack(name)
    assert len(project.variants) == 2 and project.checks and project.criteria
    assert {"ordinary", "hard", "missing-evidence"} <= {tag for case in project.cases for tag in case.tags}
    assert not project.decisions and not any(case.recordings for case in project.cases)
    assert not any(slot_warnings(project, variant) for variant in project.variants)


@pytest.mark.parametrize(
    ("pack", "case", "right", "wrong", "places"),
    [
        (
            "support-tickets",
            "leading-zeros",
            '{"order_id": "00731", "issue": "late", "quantity": 1, "wants_refund": false}',
            '{"order_id": 731, "issue": "late", "wants_refund": false, "mood": "calm"}',
            ["order_id", "quantity", "mood"],
        ),
        (
            "meeting-actions",
            "nobody-named",
            '{"actions": [{"task": "Test the backups", "owner": null, "due": null}]}',
            '{"actions": [{"task": "Test the backups", "owner": "Amara", "due": "soon"}]}',
            ["owner", "due"],
        ),
    ],
)
def test_a_packs_checks_expose_the_faults_it_is_about(tmp_path, pack, case, right, wrong, places):
    path = tmp_path / "p.json"
    run("init", path, "--pack", pack)
    run("record", path, "--case", case, "--variant", "A", stdin=wrong)
    run("record", path, "--case", case, "--variant", "B", stdin=right)
    bad, good = next(each for each in evidence(path).cases if each.name == case).cells
    assert (bad.state, good.state) == ("fail", "pass")
    assert all(place in str(bad.outcomes) for place in places)


def test_without_a_pack_the_project_is_blank(tmp_path):
    path = tmp_path / "ferry.json"
    assert "sitegen import" in run("init", path).output
    assert (load_project(path).name, load_project(path).cases) == ("ferry", ())
    assert "no cases yet" in refused("worksheet", path, "-o", tmp_path / "sheet.json")


def test_dry_run_previews_and_writes_nothing(tmp_path):
    shown = run("init", tmp_path / "new" / "p.json", "--pack", "meeting-actions", "--dry-run").output
    assert "Invents no owner" in shown and "{{input}}" in shown and "nobody-named" in shown
    assert list(tmp_path.iterdir()) == []


def test_init_never_overwrites(tmp_path):
    path = tmp_path / "p.json"
    path.write_text("mine")
    assert "already exists" in refused("init", path, "--pack", PACKS[0])


def test_an_unknown_pack_gets_status_2_and_the_choices(tmp_path):
    message = sitegen("init", tmp_path / "p.json", "--pack", "replies", status=2).stderr
    assert all(name in message for name in PACKS)
    assert list(tmp_path.iterdir()) == []
