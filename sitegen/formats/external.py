"""What the readers of other tools' files share: names, tags, and the project that they end in."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from sitegen.errors import InputError
from sitegen.formats.places import Fault
from sitegen.formats.project import checked_project
from sitegen.formats.scrub import is_private_name, without_paths
from sitegen.model import (
    FORMAT,
    HOLD,
    MAX_CASES,
    VERSION,
    Case,
    Project,
    Variant,
    canonical,
    digest,
    external_basis,
    fill,
    input_hash,
    slot_values,
    unix_newlines,
)

INPUT_NAMES = (
    *("input", "inputs", "user input", "input text", "question", "query", "user query", "user message"),
    *("message", "prompt", "user prompt", "instruction", "text", "body"),
)
_CHECKED_AT_ONCE = 200  # cases; checking copies them
_LONGEST_TAG = 60
_MOST_TAG_VALUES = 50
_IDENTIFIER = re.compile(r"[0-9a-fA-F-]{24,}")


def plain_text(value: Any) -> str:
    """Text stays as it is, null is blank, and any other value becomes its JSON."""
    if isinstance(value, str):
        return unix_newlines(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def plain_name(heading: str) -> str:
    """A heading without its letter case and separators: `Expected_Output` is `expected output`."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", heading).lower().split())


def amount(value: Any) -> int | float | None:
    """A figure that a project can store, or None for any other value."""
    return value if type(value) in (int, float) and 0 <= value <= 1e15 else None


def count(value: Any) -> int | None:
    return None if amount(value) is None else int(value)


def finite(value: Any) -> float | None:
    return (
        float(value)
        if type(value) in (int, float) and abs(value) <= 1e300 and not math.isnan(value)
        else None
    )


def split_input(variables: dict[str, str]) -> tuple[str, dict[str, str]]:
    """The input and the other vars. When none stands out as the input, it lists them all."""
    if len(variables) == 1:
        return next(iter(variables.values())), {}
    usual = {plain_name(name): name for name in variables} | (
        {"input": "input"} if "input" in variables else {}
    )
    if chosen := next((usual[name] for name in INPUT_NAMES if name in usual), None):
        return variables[chosen], {name: text for name, text in variables.items() if name != chosen}
    return "\n".join(f"{name}: {variables[name]}" for name in sorted(variables)), variables


def case_names(cases: Sequence[tuple[str, Case, str]]) -> list[str]:
    """Unique names that do not depend on the order of the cases.

    Each entry is a label (blank or shared, maybe), the case, and what tells it from others with its input.
    """
    names = [label or f"case-{input_hash(case)[:8]}" for label, case, _ in cases]
    for with_rest in (False, True):
        uses = Counter(names)
        for at, (label, case, rest) in enumerate(cases):
            if uses[names[at]] > 1 and (label or with_rest):
                mark = digest(input_hash(case) + rest) if with_rest else input_hash(case)
                names[at] = f"{label} ({mark[:8]})" if label else f"{names[at]}-{mark[:6]}"
    return numbered(names)


def numbered(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with "(2)" and so on after each one that came before."""
    used, last, result = set(taken), Counter[str](), []
    for name in names:
        unique = name
        while unique in used:
            last[name] += 1
            unique = f"{name} ({last[name] + 1})"
        used.add(unique)
        result.append(unique)
    return result


def variant_ids(labels: Iterable[str]) -> list[str]:
    # A colon separates the two ids of --pair.
    return numbered((re.sub(r":/*", "/", label) for label in labels), taken=[HOLD])


def mark_of(value: Any) -> str:
    """A short hash for a name to end in, when the name cannot spell out all that it stands for."""
    return f"#{digest(canonical(value))[:6]}"


def tags_of(metadata: Sequence[dict[str, Any]]) -> list[tuple[str, ...]]:
    """Each case's tags. Identifiers, prose and measurements group nothing, and are left out."""
    pairs = [
        [
            (key, text)
            for key, value in each.items()
            if not key.startswith("_") and not is_private_name(key)
            for item in (value if isinstance(value, list) else [value])
            if isinstance(item, str | int) and _is_tag(text := plain_text(item).strip())
        ]
        for each in metadata
    ]
    values = Counter(key for key, _ in {pair for each in pairs for pair in each})
    most = max(_MOST_TAG_VALUES, len(metadata) // 2)
    return [
        tuple(dict.fromkeys(tag(key, text) for key, text in each if values[key] <= most)) for each in pairs
    ]


def tag(key: str, text: str) -> str:
    return text if key.lower() in ("tag", "tags") else f"{key}: {text}"


def _is_tag(text: str) -> bool:
    is_short = 0 < len(text) <= _LONGEST_TAG and "\n" not in text
    return is_short and not _IDENTIFIER.fullmatch(text) and without_paths(text) == text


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
