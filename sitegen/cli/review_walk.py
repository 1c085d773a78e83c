"""The terminal side of `sitegen review`: one response or grade after another, saved as each is done."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click
from msgspec.structs import replace

from sitegen.checks import Checker
from sitegen.cli.keyboard import ENTER, InterruptedLine, Keyboard, open_keyboard
from sitegen.cli.review_screen import heading, quote, show_checks, show_exchange
from sitegen.cli.saver import Saver
from sitegen.cli.terminal import say
from sitegen.edit.audits import Sampled, store_audit
from sitegen.edit.review_queue import Candidate
from sitegen.edit.reviews import Subject, assess, conclude, numbers_with, review_to_mark, store_review
from sitegen.formats.times import timestamp
from sitegen.model import Audit, Mark, Project, Review, Variant, Verdict

_MOVES = {"b": "back", "s": "skip", "q": "quit"}
_STEPS = {"b": -1, "s": 1}
_MARKS = {"p": Mark.PASS, "f": Mark.FAIL}
_VERDICTS = {"a": Verdict.ACCEPT, "r": Verdict.REVISE}
_AUDITS = {"y": Audit.AGREE, "n": Audit.DISAGREE}

# Shows the item at a position, asks about it, and returns the last key pressed.
Visit = Callable[[int, Keyboard, Saver], str]


def walk(path: Path, count: int, visit: Visit) -> None:
    interrupted, position = False, 0
    with Saver(path) as saver, open_keyboard() as keyboard:
        try:
            while position < count:
                _settle(saver, keyboard, wait=False)
                key = visit(position, keyboard, saver)
                position = count if key == "q" else max(0, position + _STEPS.get(key, 1))
        except (KeyboardInterrupt, EOFError) as stop:
            interrupted = isinstance(stop, KeyboardInterrupt)
            say()
        _settle(saver, keyboard, wait=True)
    if interrupted:
        say("Your answers so far are saved. Run the same command to go on.")
        raise click.Abort


def _settle(saver: Saver, keyboard: Keyboard, *, wait: bool) -> None:
    while not saver.report(wait=wait):
        question = "Your latest answers are not saved yet. Mend the cause, then try again."
        if keyboard.key(question, {"t": "try again", "x": "give them up"}) == "x":
            raise saver.loss()
        saver.retry()
        wait = True


def _title(position: int, count: int, case_name: str, variant: Variant, blind: bool) -> str:
    name = f" ({variant.name})" if variant.name else ""
    return f"{position + 1:,} of {count:,}: {case_name}, variant {'hidden' if blind else variant.id + name}"


class ReviewWalk:
    def __init__(self, project: Project, queue: Sequence[Candidate], reviewer: str, *, blind: bool) -> None:
        self._project, self._queue, self._reviewer, self._blind = project, queue, reviewer, blind
        self._checker = Checker()
        self.reviews: dict[int, Review] = {}

    def visit(self, position: int, keyboard: Keyboard, saver: Saver) -> str:
        case, variant, at, _ = self._queue[position]
        project, recording = self._project, case.recordings[at]
        checks = project.checks + case.checks
        show_exchange(_title(position, len(self._queue), case.name, variant, self._blind), case, recording)
        show_checks(checks, self._checker.run(checks, recording, project.judge))
        before = self.reviews.get(position) or review_to_mark(project, case, at, self._reviewer, timestamp())
        form = _Form(before, keyboard)
        try:
            return form.fill()
        finally:  # what was answered before Ctrl-C is kept too, as an unfinished review
            if form.review != before:
                self.reviews[position] = form.review
                saver.save(
                    partial(store_review, subject=Subject.at(case, at), review=form.review, instead_of=before)
                )


class _Form:
    """The questions on one response: each criterion, the note, then the decision."""

    def __init__(self, review: Review, keyboard: Keyboard) -> None:
        self.review, self._keyboard = review, keyboard

    def fill(self) -> str:
        count = len(self.review.criteria)
        number = next(iter(numbers_with(self.review, None)), 1)
        heading("Criteria" if count else "No criteria")
        for earlier, answer in enumerate(self.review.answers[: number - 1], 1):
            say(f"{earlier}. {self.review.criteria[earlier - 1]}: {answer.result}")
        while True:
            key = self._criterion(number) if number <= count else self._note_and_decision()
            if key == "b" and number > 1:
                number -= 1
            elif key in _MOVES or number > count:
                return key
            else:
                number += 1

    def _criterion(self, number: int) -> str:
        result = self.review.answers[number - 1].result
        answers = {"p": "pass", "f": "fail"} | ({ENTER: f"keep {result}"} if result else {}) | _MOVES
        key = self._keyboard.key(f"{number}. {self.review.criteria[number - 1]}", answers)
        if key in _MARKS:
            self.review = assess(self.review, {number: _MARKS[key]})
        return key

    def _note_and_decision(self) -> str:
        if self.review.note:
            quote("Note so far", self.review.note)
        try:
            note = self._keyboard.line(
                "Note (Enter keeps it)" if self.review.note else "Note (Enter for none)"
            )
        except InterruptedLine as stop:
            if stop.typed:  # half a note does not replace a whole one
                self.review = replace(self.review, note=f"{self.review.note}\n{stop.typed}".strip())
            raise
        if note:
            self.review = replace(self.review, note=note)
        failed = numbers_with(self.review, Mark.FAIL, None)
        question = "Decision (accepting needs every criterion passed)" if failed else "Decision"
        key = self._keyboard.key(question, ({} if failed else {"a": "accept"}) | {"r": "revise"} | _MOVES)
        if key in _VERDICTS:
            self.review = conclude(self.review, _VERDICTS[key])
        return key


class AuditWalk:
    def __init__(self, project: Project, queue: Sequence[Sampled], *, blind: bool) -> None:
        self._variants = {variant.id: variant for variant in project.variants}
        self._queue, self._blind = queue, blind
        self.audits: dict[str, Audit] = {}

    def visit(self, position: int, keyboard: Keyboard, saver: Saver) -> str:
        grade_id, case, subject, grade = self._queue[position]
        recording = case.recordings[subject.position]
        title = _title(position, len(self._queue), case.name, self._variants[recording.variant], self._blind)
        show_exchange(title, case, recording)
        quote("Rubric" if grade.basis else "Grade", grade.name)
        verdict = "PASS" if grade.passed else "FAIL"
        quote(f"Graded {verdict}, with this reason", grade.reason)
        key = keyboard.key(f"Is {verdict} the right grade?", {"y": "agree", "n": "disagree"} | _MOVES)
        if key in _AUDITS:
            self.audits[grade_id] = _AUDITS[key]
            saver.save(partial(store_audit, subject=subject, grade=grade, audit=_AUDITS[key]))
        return key
