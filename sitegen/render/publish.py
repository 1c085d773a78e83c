"""The one gate between evidence and every output: withholding, then masking, then addresses."""

from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from sitegen.evidence.cases import CaseEvidence
from sitegen.evidence.compare import Pair, Split
from sitegen.evidence.evaluate import Evidence
from sitegen.evidence.judges import JudgeEvidence
from sitegen.evidence.tallies import CriterionCounts
from sitegen.evidence.usage import Price
from sitegen.model import Check, Recording
from sitegen.parallel import spread
from sitegen.render.addresses import slug
from sitegen.render.masks import Masker
from sitegen.render.withhold import withhold_removed_text

Value = TypeVar("Value")
_NO_TEXT = (int, Pair, Split, JudgeEvidence, CriterionCounts)


class Policy(Struct, frozen=True):
    """What a publication holds and how it reads."""

    masks: tuple[str, ...] = ()
    removed_text: bool = False
    history: bool | None = None  # None: in the site, and not in single files
    currency: str = "$"
    prices: dict[str, Price] = {}


class Entry(Struct, frozen=True, gc=False):
    """All that is published about one case. Equal entries give equal pages."""

    case: CaseEvidence
    slug: str
    partner: CaseEvidence | None  # the same case in the baseline
    pairs: tuple[Pair | None, ...]  # parallel to `Evidence.all_comparisons`


class Publication(Struct, frozen=True):
    """Evidence whose every text is fit to show."""

    evidence: Evidence
    entries: list[Entry]
    folder: str
    policy: Policy


class _Cleaner:
    """Copies a tree of records with each text cleaned."""

    def __init__(self, masker: Masker) -> None:
        self.masker = masker
        self.harmless: set[CaseEvidence] = set()
        self.earlier: dict[CaseEvidence, tuple[CaseEvidence, set[str]]] = {}
        self.cases: dict[CaseEvidence, tuple[CaseEvidence, set[str]]] = {}

    def clean(self, value: Value) -> Value:
        cleaned: Value = self._clean(value)
        return cleaned

    def _clean(self, value: Any) -> Any:
        kind = type(value)
        if kind is str:  # exactly: the members of an enum are our own words
            return self.masker.clean(value)
        if kind is CaseEvidence:
            return self._case(value)
        if kind is tuple or kind is list:
            return (
                value
                if not value or (kind is list and isinstance(value[0], _NO_TEXT))
                else kind(map(self._clean, value))
            )
        if kind is dict:
            return self._mapping(value, self._clean)
        if kind is Check:
            return Check(value.type, self._json(value.value), value.ignore_case)
        if isinstance(value, Struct) and not isinstance(value, _NO_TEXT):
            fields = dict(zip(value.__struct_fields__, map(self._clean, astuple(value)), strict=True))
            if isinstance(value, Recording):
                fields["settings"] = self._json(value.settings)
            return kind(**fields)
        return value

    def _mapping(self, mapping: dict[Any, Any], clean: Any) -> dict[Any, Any]:
        cleaned: dict[Any, Any] = {}
        for key, child in mapping.items():
            shown = self._clean(key)
            cleaned[f"{shown} {len(cleaned) + 1}" if shown in cleaned else shown] = clean(child)
        return cleaned

    def _json(self, value: Any) -> Any:
        """In users' JSON, a number can be a secret too."""
        if isinstance(value, dict):
            return self._mapping(value, self._json)
        if isinstance(value, list):
            return [self._json(child) for child in value]
        if type(value) in (int, float) and (shown := self.masker.clean(str(value))) != str(value):
            return shown
        return self._clean(value)

    def _case(self, case: CaseEvidence) -> CaseEvidence:
        if not (entry := self.cases.get(case) or self.earlier.get(case)):
            entry = case, _NOTHING
            if case not in self.harmless and self._may_change(case):
                known, self.masker.values_in_context = self.masker.values_in_context, set()
                entry = CaseEvidence(*map(self._clean, astuple(case))), self.masker.values_in_context
                self.masker.values_in_context = known
        self.cases[case] = entry
        self.masker.values_in_context |= entry[1]
        return entry[0]

    def screen(self, cases: list[CaseEvidence]) -> None:
        """Find, on every core, the cases that need no cleaning."""
        new = [case for case in cases if case not in self.earlier]
        self.harmless = {
            case
            for case, risky in zip(
                new, spread("Looking for credentials", self._may_change, new, 2_000), strict=True
            )
            if not risky
        }

    def _may_change(self, case: CaseEvidence) -> bool:
        try:
            return self.masker.may_change(msgspec.json.encode(case))
        except UnicodeEncodeError:
            return True


_NOTHING: set[str] = set()


class Publisher:
    """Kept between builds, it cleans only the cases that changed."""

    def __init__(self) -> None:
        self._earlier: dict[object, dict[CaseEvidence, tuple[CaseEvidence, set[str]]]] = {}

    def publish(self, evidence: Evidence, stem: str, policy: Policy) -> Publication:
        kept = evidence if policy.removed_text else withhold_removed_text(evidence)
        earlier, self._earlier = self._earlier, {}
        values: frozenset[str] = frozenset()
        for _ in range(2):
            cleaner = _Cleaner(Masker(policy.masks, values))
            cleaner.earlier = earlier.get((policy.masks, values), {})
            cleaner.screen(kept.cases)
            shown, shown_stem = cleaner.clean(kept), cleaner.clean(stem)
            self._earlier[policy.masks, values] = cleaner.cases
            if not (values := frozenset(cleaner.masker.values_in_context)):
                break
        return Publication(shown, _entries(evidence.cases, shown), slug(stem, shown_stem, "project"), policy)


def _entries(originals: Sequence[CaseEvidence], evidence: Evidence) -> list[Entry]:
    count = len(originals)
    partners = evidence.baseline.partners if evidence.baseline else [None] * count
    columns = [comparison.pairs for comparison in evidence.all_comparisons]
    pairs = zip(*columns, strict=True) if columns else [()] * count
    return [
        Entry(case, slug(original.name, case.name), partner, each)
        for original, case, partner, each in zip(originals, evidence.cases, partners, pairs, strict=True)
    ]
