import random
import resource
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from sitegen.errors import InputError
from sitegen.files import locked
from sitegen.formats.store import load_project, update_project
from tests.edit_helpers import filled_worksheet, read, saved_reviews
from tests.helpers import SITEGEN, as_ordinary_user, case, project, write

ONE_A = ["--case", "one", "--variant", "A"]
ENDLESS_WRITER = """
import sys
from itertools import cycle
from pathlib import Path
from msgspec.structs import replace
from sitegen.formats.store import update_project

for letter in cycle("ab"):
    update_project(Path(sys.argv[1]), lambda old: (replace(old, name=letter, notes=letter * 10**6), None))
    print(flush=True)
"""


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "p.json", project(case("one", "good", "good"), criteria=["a", "b", "c"]))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_killed_writer_leaves_the_old_file_or_the_new_one(path):
    moments = random.Random(5)
    for _ in range(10):
        with subprocess.Popen([sys.executable, "-c", ENDLESS_WRITER, path], stdout=subprocess.PIPE) as writer:
            assert writer.stdout.readline()  # so the lock of the writer before did not outlive it
            time.sleep(moments.uniform(0, 0.05))
            writer.kill()
        saved = load_project(path)
        assert saved.notes == saved.name * 10**6 and len(saved.cases[0].recordings) == 2


def test_writers_at_once_lose_nothing(path):
    sheets = [filled_worksheet(path, "", f"reply {at}", name=f"sheet-{at}.json") for at in range(3)]
    commands = [["record", path, sheet] for sheet in sheets]
    commands += [["review", path, *ONE_A, "--pass", number] for number in "123"]
    writers = [subprocess.Popen([*SITEGEN, *each], stdout=subprocess.DEVNULL) for each in commands]
    assert [writer.wait() for writer in writers] == [0] * 6
    outputs = sorted(each["output"] for each in read(path)["cases"][0]["recordings"])
    assert outputs == ["good", "good", "reply 0", "reply 1", "reply 2"]
    assert [each["assessments"] for each in saved_reviews(path)] == [[{"result": "pass"}] * 3]


def test_an_editors_save_during_a_change_is_not_overwritten(path):
    def change(old):
        write(path, read(path) | {"notes": "typed meanwhile"})
        return replace(old, name="new"), None

    with pytest.raises(InputError, match="changed on disk"):
        update_project(path, change)
    assert read(path)["notes"] == "typed meanwhile"


def _fill_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))


@pytest.mark.parametrize("fault", ["full disk", "read-only folder"])
@pytest.mark.parametrize(
    "command",
    [
        ["record", "p.json", "sheet.json"],
        ["worksheet", "p.json", "-o", "new.json", "--batch", "new.jsonl", "--model", "m"],
        ["init", "new.json", "--pack", "support-tickets"],
    ],
    ids=lambda command: command[0],
)
def test_a_failed_write_loses_nothing_and_leaves_nothing(path, fault, command):
    filled_worksheet(path, "good")
    before = contents(path.parent)
    prefix, limit = ([], _fill_disk) if fault == "full disk" else (as_ordinary_user(), None)
    path.parent.chmod(0o755 if limit else 0o555)
    result = subprocess.run(
        [*prefix, *SITEGEN, *command], cwd=path.parent, preexec_fn=limit, capture_output=True, text=True
    )
    path.parent.chmod(0o755)
    assert result.returncode == 2 and "cannot be written" in result.stderr
    assert contents(path.parent) == before


def test_a_read_only_project_is_not_replaced(path):
    path.chmod(0o444)
    command = [*as_ordinary_user(), *SITEGEN, "drop", path, "--case", "one", "--yes"]
    assert "is read-only" in subprocess.run(command, capture_output=True, text=True).stderr
    assert read(path)["cases"]


def test_a_lock_admits_one_holder_at_a_time_and_leaves_no_file(tmp_path):
    counter = tmp_path / "count"
    counter.write_text("0")
    (tmp_path / ".count.lock").touch()  # of a killed command

    def add_one(_):
        with locked(counter):
            counter.write_text(str(int(counter.read_text()) + 1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add_one, range(800)))
    assert (counter.read_text(), list(tmp_path.iterdir())) == ("800", [counter])
