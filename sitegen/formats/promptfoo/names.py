"""Names for promptfoo's assertions: readable, the same in every run, and different once one is edited."""

from collections.abc import Sequence
from typing import Any

from sitegen.formats.naming import mark_of
from sitegen.formats.promptfoo.export import Assertion
from sitegen.formats.scrub import without_paths
from sitegen.formats.values import plain_text

_CODE_TYPES = ("javascript", "python", "ruby")
_LONGEST_CODE = 120
_SPELLED = ("type", "value", "metric", "threshold")


def short_reference(text: str) -> str:
    return without_paths(text).removeprefix("file://")


def portable(value: Any) -> Any:
    """The value with each `file://` reference cut down to what is the same on every machine."""
    if isinstance(value, str):
        text = plain_text(value)
        return short_reference(text) if text.startswith("file://") else text
    if isinstance(value, dict):
        return {key: portable(each) for key, each in value.items()}
    return [portable(each) for each in value] if isinstance(value, list) else value


def _essence(assertion: Assertion) -> Assertion:
    essence = {key: value for key, value in assertion.items() if value is not None}
    if isinstance(grader := essence.get("provider"), dict):  # a loaded provider also holds keys and counters
        essence["provider"] = grader.get("id") or grader.get("modelName")
    result: Assertion = portable(essence)
    return result


def _spelled(kind: str, value: Any) -> str | None:
    """The value in full, for masks to match, or None when it would not read as a name."""
    if isinstance(value, list) and all(isinstance(each, str | int | float) for each in value):
        return ", ".join(f"“{plain_text(each)}”" for each in value)
    if isinstance(value, dict | list) or kind.endswith("webhook"):
        return None
    text = plain_text(value).strip() if "\n" in plain_text(value) else plain_text(value)
    if kind.endswith(_CODE_TYPES) and (len(text) > _LONGEST_CODE or "\n" in text):
        return None
    return f"“{text}”" if text else ""


def assertion_name(assertion: Assertion) -> str:
    essence = _essence(assertion)
    kind, metric = plain_text(essence.get("type")) or "assertion", plain_text(essence.get("metric"))
    value = _spelled(kind, essence.get("value"))
    words = [f"{metric}: {kind}" if metric else kind, value or ""]
    if value is None and kind.endswith("-json"):
        words.append("with a schema")
    if "threshold" in essence:
        words.append(f"(threshold {plain_text(essence['threshold'])})")
    if value is None or any(key not in _SPELLED for key in essence):
        words.append(mark_of(essence))
    return " ".join(filter(None, words))


def overall_name(assertions: Sequence[Assertion], threshold: float | None) -> str:
    """The one check of a test whose assertions do not each have to pass."""
    rule = "Overall result" if threshold is None else f"Overall score of at least {threshold:g}"
    return f"{rule} {mark_of(sorted(map(assertion_name, assertions)))}" if assertions else rule
