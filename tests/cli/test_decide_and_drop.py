import pytest

from tests.edit_helpers import evidence, read, refused, run, saved_reviews, terminal
from tests.helpers import case, project, sitegen, write

ONE_A = ("--case", "one", "--variant", "A")


@pytest.fixture
def path(tmp_path):
    latest = {"output": "good", "reviews": [{"note": "older"}, {"note": "live"}]}
    earlier = {"output": "first try", "model": "m0", "reviews": [{"note": "on the first"}]}
    return write(
        tmp_path / "p.json", project(case("one", [earlier, latest], "bad"), case("two", "good", "good"))
    )


def decide(path, choice="B", *more):
    return run(
        "decide", path, "--choice", choice, "--use", "Chat", "--why", "Shorter", "--unproven", "Tone", *more
    )


def matches(path):
    return [each.matches for each in evidence(path).decisions]


def test_a_decision_holds_a_snapshot_of_the_latest_recordings(path):
    said = decide(path, "B", "--by", "a script").output
    assert "B: 1 pass, 1 fail; 0 of 2 accepted" in said and "Next: sitegen report" in said
    [decision] = read(path)["decisions"]
    assert decision.items() >= {"choice": "B", "use": "Chat", "why": "Shorter", "unproven": "Tone"}.items()
    assert decision["decided_at"] and decision["by"] == "a script"
    assert [each["output"] for each in decision["snapshot"]["cases"][0]["recordings"]] == ["good", "bad"]
    decide(path, "hold")
    assert read(path)["decisions"][0] == decision and matches(path) == [True, True]


def test_a_bad_decision_is_refused(path):
    assert '"A", "B", "hold"' in refused("decide", path, "--choice", "C", "--why", "x")
    assert "--why is blank" in refused("decide", path, "--choice", "A", "--why", " ")
    write(path, read(path) | {"decisions": [{"choice": "hold"}] * 100})
    assert "limit of 100 decisions" in refused("decide", path, "--choice", "A", "--why", "x")


def test_dry_runs_write_nothing(path):
    before = path.read_bytes()
    assert "Would save decision 1" in decide(path, "A", "--dry-run").output
    assert "would drop" in run("drop", path, "--case", "one", "--yes", "--dry-run").output
    assert "Would save" in run("review", path, *ONE_A, "--accept", "--dry-run").output
    assert path.read_bytes() == before


def test_drop_says_what_is_lost_and_asks(path):
    before = path.read_bytes()
    declined = sitegen("drop", path, "--case", "one", stdin="\n", status=2)
    assert 'case "one", with 3 recordings, 3 reviews and 0 grades' in declined.stdout
    assert "nothing was changed" in declined.stderr
    assert "--yes" in refused("drop", path, "--case", "one", stdin="")
    assert path.read_bytes() == before
    run("drop", path, "--case", "one", stdin="y\n")
    assert [each["name"] for each in read(path)["cases"]] == ["two"]


def test_what_arrives_while_drop_asks_is_not_dropped(path):
    with terminal("drop", path, "--case", "two") as child:
        child.see("[y/N] ")
        run("record", path, "--case", "two", "--variant", "A", stdin="newer")
        child.sendline("y")
        child.end(2)
    assert "changed meanwhile" in child.screen and len(read(path)["cases"][1]["recordings"]) == 3


def test_dropping_a_variant_takes_its_recordings_and_spares_snapshots(path):
    decide(path, "A")
    said = run("drop", path, "--variant", "A", "--yes").output
    assert '"B" becomes the reference' in said and "snapshot of 1 decision" in said
    assert [each["variant"] for case in read(path)["cases"] for each in case["recordings"]] == ["B", "B"]
    assert matches(path) == [False]
    assert "only one" in refused("drop", path, "--variant", "B", "--yes")


def test_dropping_an_earlier_recording_leaves_the_decision_matching(path):
    decide(path)
    assert "2 words, m0), with 1 review" in run("drop", path, *ONE_A, "--recording", 1, "--yes").output
    assert "first try" not in path.read_text() and matches(path) == [True]


def test_dropping_earlier_reviews(path):
    run("drop", path, *ONE_A, "--review", 1, "--yes")
    run("drop", path, *ONE_A, "--recording", 1, "--review", 1, "--yes")
    assert (saved_reviews(path, 0, 0), saved_reviews(path, 0, 1)) == ([], [{"note": "live"}])


def test_dropping_a_decision(path):
    decide(path, "A")
    decide(path, "hold")
    assert '--decision 2: chose "hold"' in refused("drop", path, "--decision", 0, "--yes")
    run("drop", path, "--decision", 1, "--yes")
    assert [each["choice"] for each in read(path)["decisions"]] == ["hold"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "say what to drop"),
        (ONE_A, "--recording 1: 2 words, m0"),
        ((*ONE_A, "--recording", 2), "never the latest"),
        ((*ONE_A, "--review", 2), "never the live one"),
        (("--case", "one", "--recording", 1), "need both --case and --variant"),
        (("--case", "one", "--decision", 1), "--case does not apply"),
        (("--case", "three"), '"one", "two"'),
    ],
)
def test_an_unclear_drop_is_refused(path, arguments, message):
    assert message in refused("drop", path, *arguments, "--yes")
