"""Turning parsed data into typed records, with errors that name the place and the mend."""

import json
import re
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from sitegen.errors import InputError, unknown

Steps = tuple[str | int, ...]
Shape = TypeVar("Shape")

_PLACE = re.compile(r" - at (`key` in )?`\$([^`]*)`\Z")
_KINDS = {
    "str": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "keys with values",
    "null": "null",
}


class Fault(Exception):
    """Something wrong at a path in a document, before the file and the line are known."""

    def __init__(self, steps: Steps, problem: str) -> None:
        super().__init__(problem)
        self.steps = steps
        self.problem = problem

    def under(self, steps: Steps) -> "Fault":
        """The same fault, for a document that holds this one's at `steps`."""
        return Fault(steps + self.steps, self.problem)

    def located(self, name: str, data: Any, line_of: Callable[[Steps], int] | None = None) -> InputError:
        place = [name]
        if line_of:
            place.append(f"line {line_of(self.steps)}")
        if self.steps:
            path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.steps[:12])
            place.append(f"at {path.lstrip('.')}{_case_named(data, self.steps)}")
        return InputError(f"{', '.join(place)}: {self.problem}")


def value_at(data: Any, steps: Steps) -> Any:
    for step in steps:
        try:
            data = data[step]
        except (LookupError, TypeError):
            return None
    return data


def _case_named(data: Any, steps: Steps) -> str:
    for end in range(len(steps), 1, -1):
        if key := {"cases": "name", "rows": "case"}.get(str(steps[end - 2])):
            name = value_at(data, (*steps[:end], key))
            return f' (case "{name}")' if isinstance(name, str) else ""
    return ""


def convert(data: Any, shape: type[Shape], *, strict: bool = True) -> Shape:
    """`msgspec.convert`, raising a Fault in the user's terms."""
    try:
        return msgspec.convert(data, shape, strict=strict)
    except UnicodeEncodeError:
        raise Fault((), "a key or a fixed word holds a broken Unicode character. Retype it.") from None
    except msgspec.ValidationError as error:
        raise _fault(str(error), data, shape, strict) from None


def _fault(report: str, data: Any, shape: type, strict: bool) -> Fault:
    place = _PLACE.search(report)
    message = report[: place.start()] if place else report
    found = re.findall(r"\.([^.\[]+)|\[(\d+|\.\.\.)\]", place[2] if place else "")
    steps: Steps = ()
    for name, index in found:
        if index == "...":
            steps += (_refused_key(message, steps, data, shape, strict),)
        else:
            steps += (name or int(index),)
    if place and place[1]:
        return Fault(steps, "a key here is empty, too long or not text. Correct it.")
    kind = _type_at(shape, steps)
    value = value_at(data, steps)
    if match := re.fullmatch(r"Object contains unknown field `(.*)`", message, re.DOTALL):
        keys = [field.encode_name for field in kind.fields]
        return Fault((*steps, match[1]), unknown("key", match[1], keys))
    if match := re.fullmatch(r"Object missing required field `(.*)`", message):
        return Fault(steps, f'"{match[1]}" is missing. Add it.')
    if match := re.fullmatch(r"Expected `\w+` of length <= (\d+)", message):
        unit = "characters a text" if isinstance(value, str) or not steps else steps[-1]
        return Fault(steps, f"this is past the limit of {int(match[1]):,} {unit}. Split or shorten it.")
    if message.endswith("of length >= 1"):
        return Fault(steps, "this is empty. Fill it in.")
    if message.startswith("Invalid enum value"):
        options = getattr(kind, "values", None) or list(kind.cls)
        return Fault(steps, unknown("value", str(value), map(str, options)))
    wanted = re.sub(r"`([\w| ]+)`", _in_words, message.partition(", got ")[0])
    shown = _KINDS["object" if isinstance(value, dict) else "array"]
    if not isinstance(value, dict | list):
        shown = json.dumps(value, ensure_ascii=False)
    return Fault(steps, f"found {shown}. {wanted.replace('Expected', 'Write')}.")


def _in_words(match: re.Match[str]) -> str:
    return " or ".join(_KINDS.get(kind, kind) for kind in match[1].split(" | "))


def _refused_key(message: str, steps: Steps, data: Any, shape: type, strict: bool) -> str:
    """msgspec does not say which key of a mapping it refused, so each is converted alone."""
    for key, value in value_at(data, steps).items():
        alone: Any = {key: value}
        for step in reversed(steps):
            alone = [alone] if isinstance(step, int) else {step: alone}
        try:
            msgspec.convert(alone, shape, strict=strict)
        except msgspec.ValidationError as error:
            if str(error).startswith(message) and "[...]" in str(error):
                break
    return str(key)


def _type_at(shape: type, steps: Steps) -> Any:
    from msgspec import inspect

    def options(kind: Any) -> Any:
        kind = kind.type if isinstance(kind, inspect.Metadata) else kind
        return getattr(kind, "types", [kind])

    def inside(kind: Any, step: str | int) -> Any:
        if isinstance(kind, inspect.StructType):
            return next((field.type for field in kind.fields if field.encode_name == step), None)
        return getattr(kind, "item_type" if isinstance(step, int) else "value_type", None)

    kind = inspect.type_info(shape)
    for step in steps:
        kind = next(inner for option in options(kind) if (inner := inside(option, step)))
    return next((option for option in options(kind) if hasattr(option, "cls")), options(kind)[0])
