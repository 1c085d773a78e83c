"""A stable sample of grades, and a person's verdict on each."""

from typing import NamedTuple

from msgspec.structs import replace

from sitegen.checks import grade_read_by
from sitegen.edit.lookup import spliced, with_recording
from sitegen.edit.reviews import Subject
from sitegen.errors import InputError
from sitegen.model import Audit, Case, Grade, Project, canonical, digest, is_current

_ONE_IN = 10


class Sampled(NamedTuple):
    id: str
    case: Case
    subject: Subject
    grade: Grade


def auditable(project: Project) -> list[Sampled]:
    """Each grade with a verdict that decides a check of a current recording."""
    variants = {variant.id: variant for variant in project.variants}
    found = []
    for case in project.cases:
        for position, recording in enumerate(case.recordings):
            if (
                not recording.grades
                or recording.error
                or not is_current(recording, variants[recording.variant], case)
            ):
                continue
            subject = Subject.at(case, position)
            read = (grade_read_by(check, recording, project.judge) for check in project.checks + case.checks)
            for grade in dict.fromkeys(each for each in read if each and each.passed is not None):
                key = digest(canonical([*subject, grade.name, grade.model, grade.basis]))
                found.append(Sampled(key[:10], case, subject, grade))
    return found


def sample(grades: list[Sampled]) -> list[Sampled]:
    """A tenth, rounded up. Taken by hash, it depends neither on verdicts nor on the order of cases."""
    return sorted(grades, key=lambda each: each.id)[: -(-len(grades) // _ONE_IN)]


def store_audit(project: Project, subject: Subject, grade: Grade, audit: Audit) -> Project:
    case, position = subject.find(project)
    recording, audited = case.recordings[position], replace(grade, audit=audit)
    for at in reversed(range(len(recording.grades))):
        if replace(recording.grades[at], audit=audit) == audited:
            return with_recording(
                project, case, position, replace(recording, grades=spliced(recording.grades, at, audited))
            )
    raise InputError(f'the grade "{grade.name}" of case "{case.name}" was changed meanwhile. Audit it again.')
