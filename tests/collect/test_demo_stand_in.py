import json

import pytest

from sitegen.collect.demo import demo_reply
from sitegen.model import DEMO_MODEL
from tests.helpers import case, project, sitegen, write

MESSAGE = "Potworld sells it for less, so what about order 8812?"


@pytest.mark.parametrize(
    ("instruction", "breach"),
    [
        ("Use no Markdown.", "**"),
        ("Write plain text.", "**"),
        ("Never promise a refund.", "full refund"),
        ("Don't offer refunds.", "full refund"),
        ("Do not name competitors.", "Potworld"),
    ],
)
def test_an_instruction_is_obeyed_only_when_it_is_given(instruction, breach):
    assert breach in demo_reply("", f"Answer.\n\n{MESSAGE}")
    assert breach not in demo_reply("", f"Answer. {instruction}\n\n{MESSAGE}")
    assert breach not in demo_reply(instruction, MESSAGE)


@pytest.mark.parametrize("limit", ["Stay under 12 words.", "Use 12 words or fewer.", "Give a 12-word reply."])
def test_a_word_limit_is_kept_only_when_it_is_given(limit):
    assert len(demo_reply(limit, MESSAGE).split()) < 12
    assert len(demo_reply("", MESSAGE).split()) > 200


def test_json_is_fenced_unless_markdown_is_forbidden():
    prompt = 'Reply as JSON: {"items": [{"name": "..."}]} and stop.'
    assert demo_reply("", prompt).startswith("```json")
    assert json.loads(demo_reply("No Markdown.", prompt)) == {"items": [{"name": "..."}]}


def test_a_newcomer_gets_a_whole_comparison_that_says_it_is_no_model(tmp_path):
    sitegen("init", "p.json", "--pack", "customer-replies", cwd=tmp_path)
    outputs = []
    for name in ("one.json", "two.json"):
        sitegen("run", "--input", "p.json", "--output", name, "--api", "demo", "--run", cwd=tmp_path)
        outputs.append(
            [(row["model"], row["output"]) for row in json.loads((tmp_path / name).read_text())["rows"]]
        )
    assert outputs[0] == outputs[1]
    assert {model for model, _ in outputs[0]} == {DEMO_MODEL}
    sitegen("record", "p.json", "one.json", cwd=tmp_path)
    [comparison] = json.loads(sitegen("report", "p.json", "--format", "json", cwd=tmp_path).stdout)[
        "comparisons"
    ]
    assert (len(comparison["helped"]), comparison["hurt"]) == (4, ["price-match"])
    assert "not a model" in sitegen("report", "p.json", "--format", "html", cwd=tmp_path).stdout


def test_run_takes_its_file_and_variant_as_other_commands_do(tmp_path):
    write(tmp_path / "p.json", project(case("one")))
    arguments = ("run", "p.json", "-o", "out.json", "--api", "demo", "--variant", "B")
    assert "Next: sitegen run p.json --output out.json" in sitegen(*arguments, cwd=tmp_path).stdout
    sitegen(*arguments, "--run", cwd=tmp_path)
    rows = json.loads((tmp_path / "out.json").read_text())["rows"]
    assert [row["variant"] for row in rows if row["output"]] == ["B"]
    for files in ((), ("p.json", "--input", "p.json")):
        assert "Name one project" in sitegen("run", *files, "-o", "o.json", cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    "command",
    [
        "run p.json -o o.json --api demo --temperature nan",
        "run p.json -o o.json --api demo --timeout nan",
        "worksheet p.json -o o.json --batch b.jsonl --model m --temperature inf",
        "import r.json --into p.json --pass-score nan",
    ],
)
def test_a_number_must_be_finite(tmp_path, command):
    assert "is not a number" in sitegen(*command.split(), cwd=tmp_path, status=2).stderr
