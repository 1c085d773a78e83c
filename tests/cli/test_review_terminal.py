import signal
import time

import pytest

from sitegen.edit.review_queue import Filters, candidates, shuffled
from sitegen.files import locked
from tests.edit_helpers import CRITERIA, evidence, read, run, saved_reviews, terminal
from tests.helpers import case, loaded, project, write

KEY, NOTE = "[q] quit: ", "Note (Enter for none): "


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "p.json", project(case("one", "good reply", "poor reply"), criteria=CRITERIA))


def statuses(path):
    return [cell.review for each in evidence(path).cases for cell in each.cells]


def review_one(child, marks, verdict, note=""):
    for mark in marks:
        child.answer(KEY, mark)
    child.answer(NOTE, note + "\n")
    child.answer(KEY, verdict)


def wait_for_status(path, wanted):
    deadline = time.monotonic() + 120
    while statuses(path)[0] != wanted and time.monotonic() < deadline:
        time.sleep(0.05)
    assert statuses(path)[0] == wanted


def test_a_walk_shows_the_evidence_and_saves_after_each_response(path):
    with terminal("review", path) as child:
        review_one(child, "pp", "a")
        wait_for_status(path, "accepted")
        review_one(child, "pf", "ar", note="Not so [/b] é")  # "a" is not on offer after a failed criterion
        child.end()
    for text in (
        "variant A",
        "│ Question about one",
        "│ poor reply",
        "Does not contain “good”",
        "2. Is true",
    ):
        assert text in child.screen
    assert "1 accepted, 1 to revise. 0 left" in child.screen and "Next: sitegen decide" in child.screen
    assert statuses(path) == ["accepted", "to revise"]
    assert saved_reviews(path, 0, 1)[0]["note"] == "Not so [/b] é"


@pytest.mark.parametrize(("stop", "status"), [("\x03", 130), ("\x04", 0), ("q", 0)])
def test_leaving_keeps_every_answer_and_resumes_at_the_open_criterion(path, stop, status):
    with terminal("review", path) as child:
        review_one(child, "pp", "a")
        child.answer(KEY, "f")
        child.answer(KEY, stop)
        child.end(status)
    assert statuses(path) == ["accepted", "review unfinished"]
    with terminal("review", path) as child:
        child.see("1 of 1: one, variant B")
        child.see("1. Is polite: fail")
        review_one(child, "p", "r")
        child.end()
    assert statuses(path) == ["accepted", "to revise"] and len(saved_reviews(path, 0, 1)) == 1


def test_ctrl_c_restores_the_terminal_and_leaves_an_untouched_project_alone(path):
    before = path.read_bytes()
    with terminal("review", path) as child:
        child.see(KEY)
        assert not child.getecho()
        child.sendintr()
        child.see("Stopped.")
        assert child.getecho()
        child.end(130)
    assert path.read_bytes() == before


def test_going_back_amends_the_same_review(path):
    with terminal("review", path) as child:
        review_one(child, "pp", "a")
        child.answer(KEY, "b")
        review_one(child, "\nf", "r")
        child.answer(KEY, "s")
        child.end()
    [review] = saved_reviews(path)
    assert (review["assessments"], review["decision"]) == ([{"result": "pass"}, {"result": "fail"}], "revise")
    assert "1 left" in child.screen and statuses(path)[1] == "no review"


def test_the_further_lines_of_a_pasted_note_answer_nothing(path):
    with terminal("review", path) as child:
        child.answer(KEY, "pp")
        child.answer(NOTE, "first line\nand a second\n")
        child.answer(KEY, "q")
        child.end()
    [review] = saved_reviews(path)
    assert review["note"] == "first line\nand a second" and "decision" not in review


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGHUP])
def test_keys_do_not_wait_for_a_save_which_outlives_the_review(path, ending):
    with terminal("review", path) as child, locked(path):
        review_one(child, "pp", "a")
        child.answer(KEY, "p")
        child.see("2. Is true")
        assert statuses(path)[0] == "no review"
        child.kill(ending)
    wait_for_status(path, "accepted")


def test_changes_made_meanwhile_are_kept(path):
    with terminal("review", path, "--variant", "A") as child:
        child.see("1 of 1")
        run("review", path, "--case", "one", "--variant", "A", "--note", "from a script")
        run("record", path, "--case", "one", "--variant", "A", stdin="newer and unread")
        review_one(child, "pp", "a")
        child.end()
    assert [each.get("decision") or each["note"] for each in saved_reviews(path)] == [
        "from a script",
        "accept",
    ]
    assert statuses(path)[0] == "no review"


def test_a_response_edited_meanwhile_gets_no_review(path):
    with terminal("review", path) as child:
        child.see("1 of 2")
        path.write_text(path.read_text().replace("good reply", "other reply"))
        review_one(child, "pp", "a")
        review_one(child, "pp", "a")
        child.end(2)
    assert "1 answer could not be saved" in child.screen
    assert statuses(path) == ["no review", "accepted"]


def test_answers_wait_while_the_file_cannot_be_saved(path):
    whole = read(path)
    with terminal("review", path, "--variant", "A") as child:
        child.see("1 of 1")
        path.write_text("{")
        review_one(child, "pp", "a")
        child.see("not valid JSON")
        write(path, whole)
        child.answer("give them up: ", "t")
        child.end()
    assert statuses(path)[0] == "accepted"


def test_a_blind_review_hides_the_variant_and_still_marks_the_right_response(tmp_path):
    data = project(case("one", *({"output": text, "model": "telltale"} for text in ("good x", "good y"))))
    data["variants"][1]["name"] = "telltale"
    path = write(tmp_path / "p.json", data)
    with terminal("review", path, "--blind") as child:
        for _ in range(2):
            child.answer(NOTE, "\n")
            child.answer(KEY, "a" if child.screen.rfind("good x") > child.screen.rfind("good y") else "r")
        child.end()
    assert not any(text in child.screen for text in ("telltale", "variant A", "variant B", "briefly"))
    assert statuses(path) == ["accepted", "to revise"]


def test_shuffling_varies_the_variants_within_each_case():
    queue = candidates(loaded(project(*(case(str(at), "a", "b") for at in range(60)))), Filters())
    mixed = shuffled(queue)
    assert [each.case.name for each in mixed] == [each.case.name for each in queue]
    assert {each.variant.id for each in mixed[::2]} == {"A", "B"}


def test_pitfall_08_text_on_the_terminal_stays_text(tmp_path):
    odd = "[bold]x[/bold] \x1b[2J\x1b]0;title\x07 \ud83d sk-proj-" + "Ab1" * 10
    path = write(tmp_path / "p.json", project(case(odd, odd + "\n  PASS  forged"), criteria=[odd]))
    with terminal("review", path) as child:
        child.answer(KEY, "q")
        child.end()
    assert child.screen.count("[bold]x[/bold] ⟦U+001B⟧[2J") == 4 and "│   PASS  forged" in child.screen
    assert not any(text in child.screen for text in ("\x1b[2J", "\x07", "Ab1Ab1"))


def test_ctrl_c_keeps_a_note_that_is_being_typed(path):
    with terminal("review", path) as child:
        child.answer(KEY, "pf")
        child.answer(NOTE, "Half a thoughx\x7ft é")
        child.see("é")
        child.sendintr()
        child.end(130)
    assert saved_reviews(path)[0]["note"] == "Half a thought é"
    with terminal("review", path) as child:
        child.answer(KEY, "\n\n")
        child.answer("Note (Enter keeps it): ", "and more\x03")
        child.end(130)
    assert saved_reviews(path)[0]["note"] == "Half a thought é\nand more"
