"""Copying evidence with every text masked."""

from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from sitegen.evidence.cases import CaseEvidence
from sitegen.evidence.compare import Pair, Split
from sitegen.evidence.judges import JudgeEvidence
from sitegen.evidence.tallies import CriterionCounts
from sitegen.model import Check, Decision, Recording, Variant
from sitegen.render.masks import Masker

Value = TypeVar("Value")
Cleaned = dict[CaseEvidence, tuple[CaseEvidence, frozenset[str]]]  # with the loose values found in each
_NO_TEXT = (int, Pair, Split, JudgeEvidence, CriterionCounts)
_NONE: frozenset[str] = frozenset()


class Cleaner:
    """`earlier` holds the `cases` of a cleaner that had the same masks."""

    def __init__(self, masker: Masker, earlier: Cleaned) -> None:
        self.masker, self._earlier = masker, earlier
        self.cases: Cleaned = {}
        self._ids: dict[str, str] = {}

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
            is_plain = not value or (kind is list and isinstance(value[0], _NO_TEXT))
            return value if is_plain else kind(map(self._clean, value))
        if kind is dict:
            return self._mapping(value, self._clean)
        if kind is Check:
            return Check(value.type, self._json(value.value), value.ignore_case)
        if isinstance(value, Struct) and not isinstance(value, _NO_TEXT):
            fields = dict(zip(value.__struct_fields__, map(self._clean, astuple(value)), strict=True))
            if isinstance(value, Recording):
                fields["settings"] = self._json(value.settings)
            elif isinstance(value, Variant):
                fields["id"] = self._id(value.id)
            elif isinstance(value, Decision):
                fields["choice"] = self._id(value.choice)
            return kind(**fields)
        return value

    def _id(self, name: str) -> str:
        """Variants whose ids mask alike must still be told apart."""
        if name not in self._ids:
            shown = self.masker.clean(name)
            self._ids[name] = f"{shown} {len(self._ids) + 1}" if shown in self._ids.values() else shown
        return self._ids[name]

    def _mapping(self, mapping: dict[Any, Any], clean: Callable[[Any], Any]) -> dict[Any, Any]:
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
        masker = self.masker
        if not (entry := self.cases.get(case) or self._earlier.get(case)):
            entry = case, _NONE
            if masker.has_own or case.flagged:
                known, masker.loose_values = masker.loose_values, set()
                entry = CaseEvidence(*map(self._clean, astuple(case))), frozenset(masker.loose_values)
                masker.loose_values = known
        self.cases[case] = entry
        masker.loose_values |= entry[1]
        return entry[0]
