"""Saving a changed record into the JSON text that it was read from, so that a diff shows only the change."""

import json
import re
from functools import cache
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from sitegen.model import Check, unix_newlines

_SEPARATORS = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"\n([ \t]+)")
_read_value = json.JSONDecoder().raw_decode


class _Span(NamedTuple):
    """A member of an object or array: where it starts, where its value starts, and where both end."""

    start: int
    value: int
    end: int


def patched_json(data: bytes, old: Struct, new: Struct) -> bytes:
    """`data`, which holds `old`, changed to hold `new`, as UTF-8. The rest keeps its spelling and order."""
    text = data.decode(json.detect_encoding(data), "surrogatepass")
    newline = "\r\n" if "\r\n" in text else "\n"
    text = unix_newlines(text).strip()
    patched = _Patcher(text).value(_Span(0, 0, len(text)), old, new, "") + "\n"
    return patched.replace("\n", newline).encode("utf-8", "backslashreplace")


class _Patcher:
    def __init__(self, text: str) -> None:
        self._text = text
        first = _INDENT.search(text)
        self._indent = first[1] if first else "  "

    def value(self, span: _Span, old: Any, new: Any, pad: str) -> str:
        """`pad` is the indentation of the line on which the value starts."""
        if old is new or (isinstance(old, str | Check) and old == new):
            return self._text[span.value : span.end]
        # A value on one line is changed as a whole, as its line would be in any case.
        if self._text.find("\n", span.value, span.end) >= 0:
            if isinstance(old, Struct) and type(old) is type(new):
                return self._wrapped("{}", self._object(span, old, new, pad + self._indent), pad)
            if isinstance(old, tuple) and isinstance(new, tuple):
                return self._wrapped("[]", self._array(span, old, new, pad + self._indent), pad)
        return self._fresh(new, pad)

    def _fresh(self, value: object, pad: str) -> str:
        return json.dumps(msgspec.to_builtins(value), indent=self._indent, ensure_ascii=False).replace(
            "\n", "\n" + pad
        )

    def _wrapped(self, brackets: str, members: list[str], pad: str) -> str:
        start = "\n" + pad + self._indent
        return (
            f"{brackets[0]}{start}{(',' + start).join(members)}\n{pad}{brackets[1]}" if members else brackets
        )

    def _members(self, span: _Span) -> list[tuple[Any, _Span]]:
        text, found = self._text, []
        position = self._skip(span.value + 1)
        while text[position] not in "]}":
            key, start = None, position
            if text[span.value] == "{":
                key, position = _read_value(text, position)
                position = self._skip(position)
            end = _read_value(text, position)[1]
            found.append((key, _Span(start, position, end)))
            position = self._skip(end)
        return found

    def _skip(self, position: int) -> int:
        match = _SEPARATORS.match(self._text, position)
        return match.end() if match else position

    def _object(self, span: _Span, old: Struct, new: Struct, pad: str) -> list[str]:
        spans = dict(self._members(span))
        members = {key: self._text[each.start : each.end] for key, each in spans.items()}
        order, place = list(spans), 0
        for name, key in zip(new.__struct_fields__, new.__struct_encode_fields__, strict=True):
            before, after = getattr(old, name), getattr(new, name)
            if before is after:
                pass
            elif _is_default(new, name):
                if key in spans and not _is_default(old, name):
                    order.remove(key)
            elif key in spans:
                start, value, _ = spans[key]
                members[key] = self._text[start:value] + self.value(spans[key], before, after, pad)
            else:
                members[key] = f'"{key}": {self._fresh(after, pad)}'
                order.insert(place, key)
            place = order.index(key) + 1 if key in order else place
        return [members[key] for key in order]

    def _array(self, span: _Span, old: tuple[Any, ...], new: tuple[Any, ...], pad: str) -> list[str]:
        spans = [each for _, each in self._members(span)]
        positions, kept = {id(item): at for at, item in enumerate(old)}, {id(item) for item in new}
        members, at = [], -1
        for item in new:
            # An edited item is a new object in the place of one that is gone.
            edited = id(item) not in positions and at + 1 < len(old) and id(old[at + 1]) not in kept
            if edited or id(item) in positions:
                at = at + 1 if edited else positions[id(item)]
                members.append(self.value(spans[at], old[at], item, pad))
            else:
                members.append(self._fresh(item, pad))
        return members


def _is_default(record: Struct, name: str) -> bool:
    field = _fields(type(record))[name]
    default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
    value = getattr(record, name)
    return type(value) is type(default) and bool(value == default)


@cache
def _fields(kind: type) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.name: field for field in msgspec.structs.fields(kind)}
