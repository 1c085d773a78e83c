"""Turning parsed data into typed records, with errors that name the place and the mend."""

import json
import re
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from sitegen.errors import InputError, unknown

Steps = tuple[str | int, ...]
Shape = TypeVar("Shape")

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
        message, _, where = str(error).partition(" - at `")
        found = re.findall(r"\.([^.\[`]+)|\[(\d+|\.\.\.)\]", where)
        steps: Steps = tuple(key or (int(index) if index.isdigit() else index) for key, index in found)
        raise _fault(message, steps, data, shape) from None


def _fault(message: str, steps: Steps, data: Any, shape: type) -> Fault:
    kind = _type_at(shape, steps)
    if "..." in steps:  # msgspec does not say which key of a mapping is meant
        before, after = steps[: steps.index("...")], steps[steps.index("...") + 1 :]
        mapping = value_at(data, before)
        steps = before + next(((key, *after) for key in mapping if _refuses(shape, before, mapping[key])), ())
    value = value_at(data, steps)
    if match := re.fullmatch(r"Object contains unknown field `(.*)`", message, re.DOTALL):
        keys = [field.encode_name for field in kind.fields]
        return Fault((*steps, match[1]), unknown("key", match[1], keys))
    if match := re.fullmatch(r"Object missing required field `(.*)`", message):
        return Fault(steps, f'"{match[1]}" is missing. Add it.')
    if match := re.fullmatch(r"Expected `\w+` of length <= (\d+)", message):
        unit = "characters a text" if isinstance(value, str) else steps[-1]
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


def _refuses(shape: Any, steps: Steps, value: Any) -> bool:
    from msgspec.inspect import StrType

    kind = _type_at(shape, (*steps, "..."))
    if isinstance(kind, StrType) and not hasattr(value, "line"):
        return not isinstance(value, str) or len(value) > (kind.max_length or len(value))
    try:
        msgspec.convert(value, getattr(kind, "cls", str), strict=False)
    except msgspec.ValidationError:
        return True
    return False


def _type_at(shape: type, steps: Steps) -> Any:
    from msgspec import inspect

    def definite(kind: Any) -> Any:
        options = getattr(kind, "types", [kind])
        return next((option for option in options if hasattr(option, "cls")), options[0])

    kind = definite(inspect.type_info(shape))
    for step in steps:
        if isinstance(kind, inspect.StructType):
            kind = definite(next(field.type for field in kind.fields if field.encode_name == step))
        else:
            kind = definite(getattr(kind, "item_type", None) or getattr(kind, "value_type", kind))
    return kind
