"""The project that another tool's results end in, and the template behind its prompts."""

import re
from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from sitegen.errors import InputError
from sitegen.formats.places import Fault
from sitegen.formats.project import checked_project
from sitegen.model import (
    FORMAT,
    MAX_CASES,
    VERSION,
    Case,
    Project,
    Variant,
    external_basis,
    fill,
    input_hash,
    slot_values,
)

_CHECKED_AT_ONCE = 200  # cases; checking copies them


def common_template(sent: Sequence[tuple[Case, str]]) -> str | None:
    """A template that renders exactly the text that was sent for each case, if one is found."""
    for case, text in sent[:5]:
        slots = {value: "{{" + name + "}}" for name, value in slot_values(case).items() if value}
        values = sorted(slots, key=len, reverse=True)
        parts = re.split(f"({'|'.join(map(re.escape, values))})", text) if values else [text]
        parts[1::2] = [slots[value] for value in parts[1::2]]
        template = "".join(parts)
        if all(fill(template, slot_values(other)) == prompt for other, prompt in sent):
            return template
    return None


def limit_cases(place: str, cases: int) -> None:
    if cases > MAX_CASES:
        raise InputError(f"{place}: this is past the limit of {MAX_CASES:,} cases. Split it.")


def external_project(
    file_name: str, name: str, notes: str, variants: Sequence[Variant], cases: Iterable[Case]
) -> Project:
    """Tie each recording to its variant and input, and hold the whole to a project's limits."""
    by_id = {variant.id: variant for variant in variants}
    tied = []
    for case in cases:
        source = input_hash(case)
        bases = {id: external_basis(by_id[id], case) for id in {each.variant for each in case.recordings}}
        recordings = (replace(each, basis=bases[each.variant], input_hash=source) for each in case.recordings)
        tied.append(replace(case, recordings=tuple(recordings)))
    project = Project(
        format=FORMAT, version=VERSION, name=name, notes=notes, variants=tuple(variants), cases=tuple(tied)
    )
    limit_cases(file_name, len(tied))
    for start in range(0, len(tied), _CHECKED_AT_ONCE):
        data = msgspec.to_builtins(replace(project, cases=project.cases[start : start + _CHECKED_AT_ONCE]))
        try:
            checked_project(data)
        except Fault as fault:
            where = f', case "{tied[start + int(fault.steps[1])].name}"' if fault.steps[0] == "cases" else ""
            raise InputError(f"{file_name}{where}, in its {fault.steps[-1]}: {fault.problem}") from None
    return project
