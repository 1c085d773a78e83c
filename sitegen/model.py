"""The records of a project file, and the rules that tie a recording to its prompt."""

import json
import re
from enum import StrEnum
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Annotated, Any, Final, Literal

from msgspec import UNSET, Meta, Struct, field

FORMAT: Final = "sitegen-project"
VERSION: Final = 1
HOLD = "hold"
DEMO_MODEL = "demo (not a model)"

MAX_TEXT = 2_000_000
MAX_CASES = 200_000
MAX_VARIANTS = 50
MAX_RECORDINGS = 1_000
MAX_DECISIONS = 100
MAX_NESTING = 200
MAX_AMOUNT = 10**15

Text = Annotated[str, Meta(max_length=MAX_TEXT)]
Name = Annotated[str, Meta(min_length=1, max_length=MAX_TEXT)]
Count = Annotated[int, Meta(ge=0, le=MAX_AMOUNT)]
Amount = Count | Annotated[float, Meta(ge=0, le=MAX_AMOUNT)]


_CANONICAL = json.JSONEncoder(sort_keys=True, ensure_ascii=False)


def canonical(value: object) -> str:
    """JSON text that is equal for equal values, and tells `true` from `1`."""
    return _CANONICAL.encode(value)


@lru_cache(maxsize=4)  # each grade and review of a response asks in turn
def digest(text: str) -> str:
    """The hash that project files use: the first 16 hex digits of SHA-256 over UTF-8."""
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


class Record(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Check(Record, frozen=True, eq=False, dict=True):
    """One test of a response."""

    type: str
    value: Any = UNSET
    ignore_case: bool | None = None

    @cached_property
    def key(self) -> str:
        value = self.value
        text = repr(value) if value is UNSET or isinstance(value, str | int) else canonical(value)
        return f"{self.type} {self.ignore_case} {text}"

    # Python finds `True == 1`, which are different expectations.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Check) and self.key == other.key

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.key)


class Variant(Record, frozen=True, kw_only=True):
    """One version of the prompt."""

    id: Name
    name: Text = ""
    system: Text | None = None
    prompt: Text
    external: bool = False


class Usage(Record, frozen=True):
    """What one call took. An absent figure is unknown, not zero."""

    latency_ms: Amount | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cost: Amount | None = None
    finish: Text | None = None
    cached: bool = False

    @property
    def cut_off(self) -> bool:
        return self.finish in ("length", "max_tokens", "model_length", "model_context_window_exceeded")


class Audit(StrEnum):
    AGREE = "agree"
    DISAGREE = "disagree"


class Grade(Record, frozen=True):
    """A verdict made elsewhere. A judge's has the rubric as its `name`, with `model` and `basis`."""

    name: Name
    passed: bool | None = None
    score: Annotated[float, Meta(ge=-1e300, le=1e300)] | Text | None = None
    reason: Text = ""
    source: Text = ""
    model: Text | None = None
    basis: Text | None = None
    response: Text | None = None
    audit: Audit | None = None


class Mark(StrEnum):
    PASS = "pass"
    FAIL = "fail"


class Assessment(Record, frozen=True):
    """A reviewer's answer to one criterion."""

    result: Mark | None = None
    note: Text = ""


class Verdict(StrEnum):
    ACCEPT = "accept"
    REVISE = "revise"


class Review(Record, frozen=True):
    """A reading of one response, under the criteria and checks of the time."""

    criteria: tuple[Name, ...] = ()
    checks: tuple[Check, ...] = ()
    assessments: tuple[Assessment, ...] = ()
    decision: Verdict | None = None
    note: Text = ""
    reviewer: Text = ""
    started_at: Text | None = None
    response: Text | None = None

    @property
    def answers(self) -> tuple[Assessment, ...]:
        """One assessment per criterion, also when none has been made."""
        return self.assessments or (Assessment(),) * len(self.criteria)


class Recording(Record, frozen=True, kw_only=True):
    """One call: the exact text sent, and the response or the error."""

    variant: Name
    system: Text | None = None
    prompt: Text
    output: Text | None = None
    error: Text | None = None
    model: Text | None = None
    settings: dict[Text, Any] | None = None
    recorded_at: Text | None = None
    origin: Text | None = None
    basis: Text | None = None
    input_hash: Text | None = None
    checks: tuple[Check, ...] | None = None
    usage: Usage | None = None
    grades: tuple[Grade, ...] = ()
    reviews: tuple[Review, ...] = ()

    def is_subject_of(self, judgment: Grade | Review) -> bool:
        """Whether a grade or review was made on this output, as far as it says."""
        return not judgment.response or judgment.response == digest(self.output or "")


class Case(Record, frozen=True):
    """One input, with its own checks and its recordings, oldest first."""

    name: Name
    input: Text
    vars: dict[Name, Text] = {}
    tags: tuple[Name, ...] = ()
    checks: tuple[Check, ...] = ()
    recordings: tuple[Recording, ...] = ()

    def latest(self, variant_id: str) -> Recording | None:
        return next((each for each in reversed(self.recordings) if each.variant == variant_id), None)


class Judge(Record, frozen=True):
    """The model that grades `judge` checks."""

    model: Name
    prompt: Text | None = None


Variants = Annotated[tuple[Variant, ...], Meta(min_length=1, max_length=MAX_VARIANTS)]
Cases = Annotated[tuple[Case, ...], Meta(max_length=MAX_CASES)]


class Snapshot(Record, frozen=True, kw_only=True):
    """The evidence as it stood at a decision: each case with only its latest recordings."""

    name: Name
    variants: Variants
    criteria: tuple[Name, ...] = ()
    checks: tuple[Check, ...] = ()
    judge: Judge | None = None
    cases: Cases


class Decision(Record, frozen=True):
    """A choice of one variant, or `hold`."""

    choice: Name
    use: Text = ""
    why: Text = ""
    unproven: Text = ""
    by: Text = ""
    decided_at: Text | None = None
    snapshot: Snapshot | None = None


class Project(Record, frozen=True, kw_only=True):
    """A prompt test: variants, cases, recordings, checks, reviews and decisions."""

    schema: Text | None = field(default=None, name="$schema")
    format: Literal["sitegen-project"]
    version: Literal[1]
    name: Name
    notes: Text = ""
    variants: Variants
    criteria: tuple[Name, ...] = ()
    checks: tuple[Check, ...] = ()
    judge: Judge | None = None
    cases: Cases
    decisions: Annotated[tuple[Decision, ...], Meta(max_length=MAX_DECISIONS)] = ()


Suite = Project | Snapshot


@lru_cache(maxsize=1024)
def template_parts(template: str) -> list[str]:
    """Text and `{{slot}}` names in turn: the names are at the odd positions."""
    return re.split(r"\{\{([^{}]+)\}\}", template)


def slots_of(*templates: str | None) -> list[str]:
    """The names of the slots that these templates use, each once and in order."""
    return list(dict.fromkeys(slot for text in templates for slot in template_parts(text or "")[1::2]))


def fill(template: str, values: dict[str, str]) -> str:
    """Replace each known `{{name}}` in one literal pass. Other braces are text."""
    parts = template_parts(template).copy()
    for position in range(1, len(parts), 2):
        name = parts[position]
        parts[position] = values[name] if name in values else "{{" + name + "}}"
    return "".join(parts)


def slot_values(case: Case) -> dict[str, str]:
    return {**case.vars, "input": case.input}


def render(variant: Variant, case: Case) -> tuple[str, str]:
    """The system text and the prompt that `variant` sends for `case`."""
    values = slot_values(case)
    return fill(variant.system, values) if variant.system else "", fill(variant.prompt, values)


def input_hash(case: Case) -> str:
    """Stored on a recording, it shows whether the input was edited since."""
    return digest(canonical([case.input, case.vars]))


def external_basis(variant: Variant, case: Case) -> str:
    return digest(canonical([variant.system or "", variant.prompt, case.input, case.vars]))


def is_current(recording: Recording, variant: Variant, case: Case) -> bool:
    if variant.external:
        return recording.basis == external_basis(variant, case)
    return (recording.system or "", recording.prompt) == render(variant, case)
