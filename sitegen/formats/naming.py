"""Names for what is imported: its input, its cases, its variants and its tags."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from sitegen.formats.scrub import is_private_name, without_paths
from sitegen.formats.values import plain_text
from sitegen.model import HOLD, Case, canonical, digest, input_hash

INPUT_NAMES = (
    *("input", "inputs", "user input", "input text", "question", "query", "user query", "user message"),
    *("message", "prompt", "user prompt", "instruction", "text", "body"),
)
_LONGEST_TAG = 60
_MOST_TAG_VALUES = 50
_IDENTIFIER = re.compile(r"[0-9a-fA-F-]{24,}")


def plain_name(heading: str) -> str:
    """A heading without its letter case and separators: `Expected_Output` is `expected output`."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", heading).lower().split())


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


def hashed_name(case: Case) -> str:
    return f"case-{input_hash(case)[:8]}"


def case_names(cases: Sequence[tuple[str, Case, str]]) -> list[str]:
    """Unique names that do not depend on the order of the cases.

    Each entry is a label (blank or shared, maybe), the case, and what tells it from others with its input.
    """
    names = [label or hashed_name(case) for label, case, _ in cases]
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
