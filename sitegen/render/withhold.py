"""Keeping out text that the user removed, which lives on in snapshots, baselines and stale recordings."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from sitegen.evidence.baseline import Departed
from sitegen.evidence.cases import CaseEvidence, Cell, Standard
from sitegen.evidence.decisions import PastCase
from sitegen.evidence.evaluate import Evidence
from sitegen.evidence.states import Trial
from sitegen.model import Case, Recording, Variant, input_hash, slot_values, slots_of, template_parts

Past = TypeVar("Past", Departed, PastCase)
_SLOT = "\0"


def withhold_removed_text(evidence: Evidence) -> Evidence:
    inputs: set[object] = set()

    def past_cases(entries: list[Past], standard: Standard) -> list[Past]:
        if entries and not inputs:
            inputs.update(map(_input_key, evidence.cases))
        cases = _withhold_stale([entry.case for entry in entries], standard)
        return [
            replace(entry, case=case if _input_key(case) in inputs else _name_and_results(case))
            for entry, case in zip(entries, cases, strict=True)
        ]

    if baseline := evidence.baseline:
        partners = iter(_withhold_stale([case for case in baseline.partners if case], baseline.standard))
        baseline = replace(
            baseline,
            partners=[case and next(partners) for case in baseline.partners],
            changed=past_cases(baseline.changed, baseline.standard),
            removed=past_cases(baseline.removed, baseline.standard),
        )
    decisions = [
        replace(each, past=replace(each.past, different=past_cases(each.past.different, each.past.standard)))
        if each.past
        else each
        for each in evidence.decisions
    ]
    cases = _withhold_stale(evidence.cases, evidence.standard)
    return replace(evidence, cases=cases, baseline=baseline, decisions=decisions)


def _input_key(case: CaseEvidence) -> object:
    return case.input, frozenset(case.vars.items())


def _bare(trial: Trial) -> Trial:
    recording = trial.recording
    kept = Recording(
        variant=recording.variant,
        prompt="",
        model=recording.model,
        settings=recording.settings,
        recorded_at=recording.recorded_at,
        usage=recording.usage,
    )
    return Trial(kept, trial.current, trial.state, (), trial.saved_state, cost=trial.cost, withheld=True)


def _name_and_results(case: CaseEvidence) -> CaseEvidence:
    cells = tuple(replace(cell, trials=tuple(map(_bare, cell.trials))) for cell in case.cells)
    return CaseEvidence(case.name, "", {}, (), (), cells, withheld=True)


def _withhold_stale(cases: Sequence[CaseEvidence], standard: Standard) -> list[CaseEvidence]:
    """A stale recording stays only if it was made from today's input, under an earlier prompt."""
    stale = {
        at: Case(case.name, case.input, case.vars)
        for at, case in enumerate(cases)
        for cell in case.cells
        for trial in cell.trials
        if not trial.current
    }
    origins = _Origins()
    for at, source in stale.items():
        for cell, variant in zip(cases[at].cells, standard.variants, strict=True):
            for trial in cell.trials:
                origins.learn(trial, variant, source)
    result = list(cases)
    for at, source in stale.items():
        columns = zip(cases[at].cells, standard.variants, strict=True)
        cells = tuple(origins.filtered(cell, variant, source) for cell, variant in columns)
        if cells != cases[at].cells:
            result[at] = replace(cases[at], cells=cells)
    return result


class _Origins:
    """Tells which input a stale recording came from. When that is in doubt, it is withheld."""

    def __init__(self) -> None:
        self._inputs_by_frame: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._inputs_by_variant: dict[str, set[str]] = defaultdict(set)

    def learn(self, trial: Trial, variant: Variant, case: Case) -> None:
        is_unknown = not trial.current and not trial.recording.input_hash
        if is_unknown and (frame := _earlier_template(trial.recording, variant, case)):
            self._inputs_by_frame[frame].add(input_hash(case))
            self._inputs_by_variant[variant.id].add(input_hash(case))

    def filtered(self, cell: Cell, variant: Variant, case: Case) -> Cell:
        trials = [
            trial if trial.current or self._is_from(trial.recording, variant, case) else _bare(trial)
            for trial in cell.trials
        ]
        return replace(cell, trials=tuple(trials))

    def _is_from(self, recording: Recording, variant: Variant, case: Case) -> bool:
        if recording.input_hash:
            return recording.input_hash == input_hash(case)
        if not (frame := _earlier_template(recording, variant, case)):
            return False
        old, template = frame[0], _SLOT.join(_fixed_pieces(variant.prompt, case))
        # Text around several different inputs is a template. After the input, though, it could be a
        # signature that was cut from them all.
        if len(self._inputs_by_frame[frame]) > 1:
            return old.rpartition(_SLOT)[2][:2] in ("", template.rpartition(_SLOT)[2][:2])
        if len(self._inputs_by_variant[variant.id]) > 1:
            return False  # text that differs from case to case, such as the value of a var since removed
        return _edges(old) == _edges(template) and old.count("\n") <= template.count("\n")


def _earlier_template(recording: Recording, variant: Variant, case: Case) -> tuple[str, str] | None:
    """What may be the templates that it was made from, or None if it had other values than today's."""
    if not (frame := _frame(recording, variant, case)):
        return None
    text, pieces = recording.prompt, _fixed_pieces(variant.prompt, case)
    if frame[0] == _SLOT.join(pieces):  # so it is the system text that differs
        text, pieces = recording.system or "", _fixed_pieces(variant.system or "", case)
    return None if len(pieces) > 1 and _fits(text, pieces) else frame


def _frame(recording: Recording, variant: Variant, case: Case) -> tuple[str, str] | None:
    """The recorded prompt and system text with today's values cut out, or None if one is not there."""
    values = slot_values(case)
    slots = slots_of(variant.system, variant.prompt)
    used = {values[slot] for slot in slots if slot in values} or {case.input}
    prompt, system = recording.prompt, recording.system or ""
    for value in sorted(used, key=lambda each: (-len(each), each)):
        if not value or (value not in prompt and value not in system):
            return None
        prompt, system = prompt.replace(value, _SLOT), system.replace(value, _SLOT)
    return prompt, system


def _fixed_pieces(template: str, case: Case) -> list[str]:
    values, parts = slot_values(case), template_parts(template)
    marked = (p if at % 2 == 0 else _SLOT if p in values else "{{" + p + "}}" for at, p in enumerate(parts))
    return "".join(marked).split(_SLOT)


def _fits(text: str, pieces: list[str]) -> bool:
    """Whether some values would make `text` out of a template with these fixed pieces."""
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        if (found := text.find(piece, position)) < 0:
            return False
        position = found + len(piece)
    return text.startswith(pieces[0]) and text[position:].endswith(pieces[-1])


def _edges(frame: str) -> list[str]:
    return re.findall(f"(?s).{{0,2}}{_SLOT}.{{0,2}}", frame)
