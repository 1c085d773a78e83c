"""Choosing the judge, and keeping its replies in a worksheet until they are safe in the project."""

from collections.abc import Sequence
from pathlib import Path
from secrets import token_hex

from msgspec.structs import replace

from sitegen.collect.journal import is_uncertain, journal_path, require_no_journal, save, with_journal
from sitegen.edit.grades import add_grades, questions
from sitegen.errors import InputError
from sitegen.files import read_document
from sitegen.formats.store import update_project
from sitegen.formats.worksheet import WORKSHEET_FORMAT, WORKSHEET_VERSION, Row, Worksheet, read_worksheet
from sitegen.model import Grade, Judge, Project, slots_of, unix_newlines


def choose_judge(path: Path, project: Project, model: str | None, prompt_file: Path | None) -> Judge:
    """The project's judge, with the model or the prompt replaced where one is given."""
    if model is None and project.judge:
        model = project.judge.model
    if model is None or not model.strip():
        raise InputError(f"{path}: names no judge. Give its model with --model.")
    prompt = project.judge.prompt if project.judge else None
    if prompt_file:
        prompt = unix_newlines(read_document(prompt_file).text())
    for slot in ("rubric", "response") if prompt or prompt_file else ():
        if slot not in slots_of(prompt):
            raise InputError(f"{prompt_file or path}: the judge's prompt never uses {{{{{slot}}}}}. Add it.")
    return Judge(model, prompt)


def grading_path(project_path: Path) -> Path:
    target = project_path.resolve()
    return target.with_name(f"{target.name}.grading")


def open_questions(project: Project, judge: Judge, sides: Sequence[str], *, retry: bool) -> list[Row]:
    rows: dict[str, Row] = {}
    for question in questions(project, judge):
        if question.is_open(retry=retry) and (not sides or question.row.variant in sides):
            rows.setdefault(question.row.id, question.row)
    return list(rows.values())


def grading_worksheet(path: Path, wanted: Sequence[Row]) -> Worksheet:
    """The `wanted` rows, and every row that an earlier `judge` paid for and did not settle."""
    if path.exists():
        earlier = with_journal(path, read_worksheet(read_document(path)))
    else:
        require_no_journal(path)
        earlier = Worksheet(format=WORKSHEET_FORMAT, version=WORKSHEET_VERSION, id=token_hex(6), rows=())
    rows = {row.id: row for row in wanted} | {row.id: row for row in earlier.rows if row.receipt}
    return replace(earlier, rows=tuple(rows.values()))


def give_up_uncertain(worksheet: Worksheet, given_up: Sequence[Row]) -> Worksheet:
    """They become undecided grades, which only --retry-undecided sends again."""
    ids = {row.id for row in given_up}
    rows = (replace(row, error="no reply arrived") if row.id in ids else row for row in worksheet.rows)
    return replace(worksheet, rows=tuple(rows))


def settle(project_path: Path, judge: Judge, worksheet: Worksheet, *, retry: bool) -> list[Grade]:
    """Move the replies into the project. Uncertain rows, and replies to another judge, stay behind."""
    answers = {row.id: row for row in worksheet.rows if row.filled}

    def change(project: Project) -> tuple[Project, tuple[list[Grade], set[str]]]:
        graded, added = add_grades(project, judge, answers, retry=retry)
        return graded, (added, {question.row.id for question in questions(project, judge)})

    added, asked = update_project(project_path, change)
    left = tuple(row for row in worksheet.rows if is_uncertain(row) or (row.filled and row.id not in asked))
    path = grading_path(project_path)
    if left:
        save(path, replace(worksheet, rows=left))
    else:
        journal_path(path).unlink(missing_ok=True)
        path.unlink(missing_ok=True)
    return added
