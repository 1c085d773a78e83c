import pytest

from tests.edit_helpers import CRITERIA, evidence, read, refused, run
from tests.helpers import PROMPTS, case, project, write


@pytest.fixture
def path(tmp_path):
    cases = case("one", "good", ["bad", "good"]), case("two", "good", "good")
    return write(tmp_path / "p.json", project(*cases, criteria=CRITERIA))


def file_with(path, text, name="text.txt"):
    path.with_name(name).write_bytes(text.encode())
    return path.with_name(name)


def test_setting_a_prompt_counts_stale_recordings_and_undoing_restores_the_file(path):
    before = path.read_text()
    printed = run("prompt", path, "B").stdout
    said = run("prompt", path, "B", "--file", file_with(path, "Be curt. {{input}}\n")).output
    assert "3 recordings went stale" in said and "Next: sitegen worksheet" in said
    assert read(path)["variants"][1]["prompt"] == "Be curt. {{input}}"
    assert "3 are current again" in run("prompt", path, "B", "--file", file_with(path, printed)).output
    assert path.read_text() == before + "\n"


def test_a_new_id_adds_a_variant_and_an_empty_file_removes_system_text(path):
    prompt, system = file_with(path, "Q: {{input}}"), file_with(path, "Be kind.\n", "system.txt")
    run("prompt", path, "C", "--file", prompt, "--system-file", system, "--name", "Kind")
    added = {"id": "C", "name": "Kind", "prompt": "Q: {{input}}"}
    assert read(path)["variants"][2] == added | {"system": "Be kind."}
    assert run("prompt", path, "C", "--case", "one", "--system").stdout == "Be kind.\n"
    assert "also has system text" in run("prompt", path, "C", "--case", "one").stderr
    run("prompt", path, "C", "--system-file", file_with(path, "\n"))
    assert read(path)["variants"][2] == added


def test_pitfall_01_a_prompt_saved_on_windows_is_the_same_prompt(path):
    saved = file_with(path, "\ufeff" + PROMPTS["B"].replace("\n", "\r\n") + "\r\n")
    assert "Nothing changed" in run("prompt", path, "B", "--file", saved).output


def test_pitfall_06_the_printed_prompt_is_one_literal_substitution(tmp_path):
    odd = "{# {{input}} {% x $& C:\\new\\1 [bold] \x1b[31m"
    path = write(tmp_path / "p.json", project(case("odd", input=odd)))
    run("prompt", path, "A", "--file", file_with(path, 'Return {"a":{"b":1}} for {{input}}'))
    result = run("prompt", path, "A", "--case", "odd")
    assert result.stdout == 'Return {"a":{"b":1}} for ' + odd + "\n"
    assert result.stderr.startswith("Next: sitegen record")


def test_a_prompt_that_misses_the_input_is_warned_about(path):
    warnings = run("prompt", path, "B", "--file", file_with(path, "Answer {{ input }}")).stderr
    assert "never uses the case's input" in warnings
    assert "{{ input }} is sent as typed in 2 of 2 cases" in warnings
    assert "never uses" in run("worksheet", path, "-o", path.with_name("sheet.json")).stderr


def test_unseen_whitespace_is_kept_and_pointed_out(path):
    padded = file_with(path, PROMPTS["B"] + "\n\n")
    assert "only in spaces or line breaks" in run("prompt", path, "B", "--file", padded).stderr
    assert "blank lines at its end" in run("prompt", path, "C", "--file", padded).stderr
    assert read(path)["variants"][2]["prompt"] == PROMPTS["B"] + "\n"


def test_criteria_and_checks_outdate_reviews_and_leave_recordings_current(path):
    run("review", path, "--case", "one", "--variant", "A", "--pass", 1, "--pass", 2, "--accept")
    checks = file_with(path, "- type: max-words\n  value: 3\n", "checks.yaml")
    said = run(
        "prompt", path, "--criteria-file", file_with(path, "- Is short\n"), "--checks-file", checks
    ).output
    assert "Set 1 criterion and 1 shared check. 1 review went out of date." in said
    assert (read(path)["criteria"], read(path)["checks"]) == (
        ["Is short"],
        [{"type": "max-words", "value": 3}],
    )
    cell = evidence(path).cases[0].cells[0]
    assert (cell.state, cell.review) == ("pass", "outdated review")


def test_dry_run_counts_and_writes_nothing(path):
    before = path.read_bytes()
    said = run("prompt", path, "A", "--file", file_with(path, "{{input}}"), "--dry-run").output
    assert "2 recordings would go stale" in said and path.read_bytes() == before


def test_bad_input_names_the_choices(path):
    text = file_with(path, "{{input}}")
    assert '"A", "B"' in refused("prompt", path)
    assert '"A", "B"' in refused("prompt", path, "Z", "--case", "one")
    assert '"one", "two"' in refused("prompt", path, "A", "--case", "three")
    assert "needs a prompt" in refused("prompt", path, "C", "--system-file", text)
    assert "Use another id" in refused("prompt", path, "hold", "--file", text)
    assert "name the variant" in refused("prompt", path, "--file", text)
    assert "every variant" in refused("prompt", path, "A", "--criteria-file", text)
    assert "--case does not apply" in refused("prompt", path, "A", "--file", text, "--case", "one")
    assert "is empty" in refused("prompt", path, "A", "--file", file_with(path, " \n"))


def test_another_tools_variant_can_be_renamed_but_not_rewritten(tmp_path):
    path = write(tmp_path / "p.json", project(variants=[{"id": "X", "prompt": "{% x %}", "external": True}]))
    assert "another tool" in refused("prompt", path, "X", "--file", file_with(path, "{{input}}"))
    run("prompt", path, "X", "--name", "Old")
    assert read(path)["variants"][0]["name"] == "Old"
