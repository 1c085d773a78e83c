"""What the tests of the editing commands share."""

import json
import os
import sys
from contextlib import contextmanager

import pexpect
from click.testing import CliRunner

from sitegen.cli import cli
from sitegen.errors import InputError
from sitegen.evidence.evaluate import evaluate
from sitegen.formats.store import load_project

CRITERIA = ["Is polite", "Is true"]


def _invoke(arguments, stdin):
    return CliRunner().invoke(cli, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def run(*arguments, stdin=None):
    """Run a command in this process, which is many times quicker than starting one."""
    result = _invoke(arguments, stdin)
    assert result.exit_code == 0, result.output
    return result


def refused(command, path, *arguments, stdin=None):
    """The message of a command that must fail and leave the project as it was."""
    before = path.read_bytes()
    try:
        result = _invoke([command, path, *arguments], stdin)
    except InputError as error:
        assert path.read_bytes() == before
        return str(error)
    raise AssertionError(f"not refused: {result.output}")


def read(path):
    return json.loads(path.read_bytes())


def evidence(path):
    return evaluate(load_project(path))


def saved_reviews(path, case=0, recording=0):
    return read(path)["cases"][case]["recordings"][recording].get("reviews", [])


def filled_worksheet(path, *outputs, name="sheet.json", options=()):
    """A new worksheet whose first rows hold `outputs`. A dict gives a row's own fields."""
    sheet = path.with_name(name)
    run("worksheet", path, "-o", sheet, *options)
    fill_rows(sheet, *outputs)
    return sheet


def fill_rows(sheet, *outputs):
    data = read(sheet)
    for row, output in zip(data["rows"], outputs, strict=False):
        row |= output if isinstance(output, dict) else {"output": output}
    sheet.write_text(json.dumps(data, indent=2))


class Terminal(pexpect.spawn):
    """The real command, on a real terminal."""

    screen = ""

    def see(self, text):
        self.expect_exact(text)
        self.screen += self.before + self.after

    def answer(self, question, keys):
        self.see(question)
        self.send(keys)

    def end(self, status=0):
        self.expect(pexpect.EOF)
        self.screen += self.before
        self.wait()
        assert "Traceback" not in self.screen
        assert self.exitstatus == status, self.screen


@contextmanager
def terminal(*arguments):
    command = ["-m", "sitegen", *map(str, arguments)]
    environment = os.environ | {"COLUMNS": "100"}
    with Terminal(sys.executable, command, encoding="utf-8", timeout=120, env=environment) as child:
        child.delaybeforesend = None
        yield child
