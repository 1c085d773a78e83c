"""How far grades can be trusted: what people's audits found, and where judges disagreed."""

from collections.abc import Sequence

from msgspec import Struct

from sitegen.evidence.cases import CaseEvidence
from sitegen.evidence.states import Trial
from sitegen.model import Audit, Grade


class GradeAt(Struct, frozen=True):
    """A grade by its place, since its text is published with its case."""

    position: int
    column: int
    trial: int
    grade: int

    def find(self, cases: Sequence[CaseEvidence]) -> Grade:
        return cases[self.position].cells[self.column].trials[self.trial].recording.grades[self.grade]


class JudgeEvidence(Struct, frozen=True):
    agreed: list[GradeAt]
    disagreed: list[GradeAt]
    flips: list[tuple[GradeAt, GradeAt]]  # an earlier judge's verdict, and the next judge's opposite one


def weigh_judges(cases: Sequence[CaseEvidence]) -> JudgeEvidence:
    """Over every current recording. An audit counts only while a check still reads its grade."""
    found = JudgeEvidence([], [], [])
    for position, case in enumerate(cases):
        for column, cell in enumerate(case.cells):
            for number, trial in enumerate(cell.trials):
                if trial.recording.grades and trial.current:
                    _weigh_grades(found, trial, (position, column, number))
    return found


def _weigh_grades(found: JudgeEvidence, trial: Trial, where: tuple[int, int, int]) -> None:
    previous: dict[str, tuple[GradeAt, Grade]] = {}
    for index, grade in enumerate(trial.recording.grades):
        if not (grade.audit or grade.basis) or not trial.recording.is_subject_of(grade):
            continue
        place = GradeAt(*where, index)
        if grade.audit and index not in trial.other_grades:
            (found.agreed if grade.audit is Audit.AGREE else found.disagreed).append(place)
        if grade.basis and grade.passed is not None:
            old_place, old = previous.get(grade.name, (place, grade))
            if old.passed != grade.passed and (old.model, old.basis) != (grade.model, grade.basis):
                found.flips.append((old_place, place))
            previous[grade.name] = place, grade
