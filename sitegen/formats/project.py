"""Reading a project file, and the rules that its types cannot state."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from sitegen.checks import BadCheckError, rule_for
from sitegen.errors import unknown
from sitegen.files import Document
from sitegen.formats.jsonfile import check_limits, faults_located, parse_json
from sitegen.formats.places import Fault, Steps, convert
from sitegen.model import (
    FORMAT,
    HOLD,
    MAX_RECORDINGS,
    VERSION,
    Case,
    Check,
    Mark,
    Project,
    Review,
    Suite,
    Verdict,
)


def read_project(document: Document) -> Project:
    return project_from(document, parse_json(document))


def project_from(document: Document, data: Any) -> Project:
    """The project in `data`, which was parsed from `document`."""
    with faults_located(document, data):
        return checked_project(data)


def checked_project(data: Any) -> Project:
    """Raises a Fault at the first thing wrong."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise Fault((), f'this is not a sitegen project, which starts with {{"format": "{FORMAT}".')
    version = data.get("version")
    if type(version) is int and version > VERSION:
        raise Fault(("version",), f"version {version} is newer than this sitegen reads. Upgrade sitegen.")
    project = convert(data, Project)
    rules = _Rules()
    rules.suite(project, ())
    for number, decision in enumerate(project.decisions):
        if decision.snapshot:
            rules.suite(decision.snapshot, ("decisions", number, "snapshot"))
        options = [variant.id for variant in (decision.snapshot or project).variants] + [HOLD]
        if decision.choice not in options:
            raise Fault(("decisions", number, "choice"), unknown("choice", decision.choice, options))
    return project


def _require_unique(names: Iterable[str], steps: Steps, key: str) -> None:
    seen = set()
    for number, name in enumerate(names):
        if name in seen:
            raise Fault((*steps, number, key), f'the {key} "{name}" is used twice. Change one.')
        if name.isspace():
            raise Fault((*steps, number, key), f"the {key} is blank. Fill it in.")
        seen.add(name)


class _Rules:
    def __init__(self) -> None:
        self._sound: set[str] = set()

    def suite(self, suite: Suite, steps: Steps) -> None:
        ids = [variant.id for variant in suite.variants]
        _require_unique(ids, (*steps, "variants"), "id")
        if HOLD in ids:
            place = (*steps, "variants", ids.index(HOLD), "id")
            raise Fault(place, f'"{HOLD}" is the decision to choose no variant. Use another id.')
        _require_unique((case.name for case in suite.cases), (*steps, "cases"), "name")
        self._checks(suite.checks, steps)
        for number, case in enumerate(suite.cases):
            try:
                self._case(case, ids)
            except Fault as fault:
                raise fault.under((*steps, "cases", number)) from None

    def _checks(self, checks: tuple[Check, ...], steps: Steps) -> None:
        for number, check in enumerate(checks):
            try:
                if check.key in self._sound:
                    continue
            except RecursionError:
                pass  # the limits below name the cause
            check_limits(check.value, (*steps, "checks", number, "value"))
            try:
                rule_for(check)
            except BadCheckError as error:
                raise Fault((*steps, "checks", number), str(error)) from None
            self._sound.add(check.key)

    def _case(self, case: Case, variant_ids: list[str]) -> None:
        if "input" in case.vars:
            raise Fault(
                ("vars", "input"), '{{input}} is the case\'s own "input". Give this var another name.'
            )
        self._checks(case.checks, ())
        for number, recording in enumerate(case.recordings):
            steps: Steps = ("recordings", number)
            if recording.variant not in variant_ids:
                raise Fault((*steps, "variant"), unknown("variant", recording.variant, variant_ids))
            if recording.output is None and not recording.error:
                raise Fault(
                    steps, 'a recording needs an "output", or an "error" if the call failed. Add one.'
                )
            if recording.settings:
                check_limits(recording.settings, (*steps, "settings"))
            if recording.checks:
                self._checks(recording.checks, steps)
            for position, review in enumerate(recording.reviews):
                self._review(review, (*steps, "reviews", position))
        if len(case.recordings) > MAX_RECORDINGS:
            [(variant, count)] = Counter(each.variant for each in case.recordings).most_common(1)
            if count > MAX_RECORDINGS:
                raise Fault(
                    ("recordings",),
                    f'variant "{variant}" is past the limit of {MAX_RECORDINGS:,} recordings per case '
                    "and variant. Remove some.",
                )

    def _review(self, review: Review, steps: Steps) -> None:
        self._checks(review.checks, steps)
        if len(review.answers) != len(review.criteria):
            raise Fault(
                (*steps, "assessments"),
                f"{len(review.assessments)} assessments for the review's {len(review.criteria)} criteria. "
                'Give one for each, with "result": null where it is open.',
            )
        if review.decision is Verdict.ACCEPT and any(each.result is not Mark.PASS for each in review.answers):
            raise Fault(
                (*steps, "decision"),
                'a review cannot "accept" with a failed or open assessment. Pass each one, or "revise".',
            )
