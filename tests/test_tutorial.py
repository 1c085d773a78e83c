"""The tutorial's commands are run as shown, and print what it says that they print."""

import shlex

from tests.edit_helpers import evidence, terminal
from tests.helpers import ROOT
from tests.manual import BLOCK, in_shell


def in_terminal(command):
    with terminal(*shlex.split(command)[1:]) as child:
        child.answer("quit: ", "ppp")
        child.answer("Note", "\n")
        child.answer("quit: ", "aq")
        child.end()
    return child.screen


def test_the_tutorial_ends_in_a_decided_handoff(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = ""
    for kind, text in BLOCK.findall((ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")):
        if kind == "text":
            assert text in printed
        else:
            is_interactive = text.startswith("sitegen review") and "--pass" not in text
            printed = in_terminal(text) if is_interactive else in_shell(text)

    found = evidence(tmp_path / "projects" / "replies.json")
    assert [(each.decision.choice, each.matches) for each in found.decisions] == [("B", True)]
    assert {"accepted", "to revise"} <= {case.cells[1].review for case in found.cases}
    assert {case.cells[1].state for case in found.cases} == {"pass"}
    handoff = (tmp_path / "handoff.html").read_text(encoding="utf-8")
    assert "promises no refunds" in handoff and "Does not ask for the order number." in handoff
    assert (tmp_path / "site" / "index.html").is_file()
