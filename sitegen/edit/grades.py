"""Asking a project's judge about its responses, and adding the verdicts as grades."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from sitegen.checks.grades import DEFAULT_JUDGE_PROMPT, judge_basis, judge_grade
from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats.jsonfile import parse_json
from sitegen.formats.worksheet import Row
from sitegen.model import Case, Grade, Judge, Project, canonical, digest, fill, input_hash, is_current

_SOURCE = "sitegen judge"
_QUOTED = 300


class Question(NamedTuple):
    """One rubric about one recording. Equal questions have rows with one id, and share a verdict."""

    position: int
    rubric: str
    row: Row
    grade: Grade | None

    def is_open(self, *, retry: bool) -> bool:
        return self.grade is None or (retry and self.grade.passed is None)


def questions(project: Project, judge: Judge) -> Iterator[Question]:
    """Every `judge` check of every current response, repeats included, graded or not."""
    for case in project.cases:
        yield from _questions(project, case, judge)


def _questions(project: Project, case: Case, judge: Judge) -> Iterator[Question]:
    rubrics = dict.fromkeys(check.value for check in project.checks + case.checks if check.type == "judge")
    variants = {variant.id: variant for variant in project.variants}
    for position, recording in enumerate(case.recordings if rubrics else ()):
        if recording.error or not is_current(recording, variants[recording.variant], case):
            continue
        for rubric in rubrics:
            slots = {"rubric": rubric, "input": case.input, "response": recording.output or ""}
            prompt = fill(judge.prompt or DEFAULT_JUDGE_PROMPT, slots)
            row = Row(
                id=digest(canonical([judge.model, prompt])),
                case=case.name,
                variant=recording.variant,
                input_hash=input_hash(case),
                prompt=prompt,
            )
            yield Question(position, rubric, row, judge_grade(recording, judge, rubric))


def add_grades(
    project: Project, judge: Judge, answers: Mapping[str, Row], *, retry: bool
) -> tuple[Project, list[Grade]]:
    """Grade each open question that has an answer, and make `judge` the project's. Older grades stay."""
    added: list[Grade] = []
    cases = []
    for case in project.cases:
        recordings, before = list(case.recordings), len(added)
        for question in _questions(project, case, judge):
            if question.is_open(retry=retry) and (answer := answers.get(question.row.id)):
                recording = recordings[question.position]
                passed, reason = read_verdict(answer)
                grade = Grade(
                    name=question.rubric,
                    passed=passed,
                    reason=reason,
                    source=_SOURCE,
                    model=judge.model,
                    basis=judge_basis(judge, question.rubric),
                    response=digest(recording.output or ""),
                )
                recordings[question.position] = replace(recording, grades=(*recording.grades, grade))
                added.append(grade)
        cases.append(replace(case, recordings=tuple(recordings)) if len(added) > before else case)
    return (replace(project, judge=judge, cases=tuple(cases)) if added else project), added


def read_verdict(answer: Row) -> tuple[bool | None, str]:
    """The verdict and its reason. Only one JSON object counts, bare or as the whole of a code fence."""
    if answer.failure:
        return None, f"The judge gave no verdict: {answer.failure[:_QUOTED]}"
    text = (answer.output or "").strip()
    lines = text.split("\n")
    if lines[0].rstrip() in ("```", "```json") and lines[-1] == "```":
        lines = lines[1:-1]
    try:
        verdict = parse_json(Document("reply", "\n".join(lines).encode("utf-8", "surrogatepass")))
    except InputError:
        verdict = None
    if isinstance(verdict, dict) and isinstance(verdict.get("pass"), bool):
        reason = verdict.get("reason")
        return verdict["pass"], reason if isinstance(reason, str) else ""
    return None, f"The judge's reply cannot be read: “{text[:_QUOTED]}{'…' if len(text) > _QUOTED else ''}”"
