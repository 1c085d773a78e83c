"""Saving a changed record into the JSON text that it was read from, so that a diff shows only the change."""

import json
import re
from functools import cache
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from sitegen.formats.jsonfile import indented_json
from sitegen.model import Check, unix_newlines

_SEPARATORS = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"\n([ \t]+)")
_read_value = json.JSONDecoder().raw_decode


class _Span(NamedTuple):
    """A member of an object or array: where it starts, where its value starts, and where both end."""

    start: int
    value: int
    end: int
    separator: str = ""  # the comma and the space before it


class _Member(NamedTuple):
    text: str
    separator: str = ""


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
        is_record = isinstance(old, Struct) and type(old) is type(new)
        is_array = isinstance(old, tuple) and isinstance(new, tuple)
        spans = self._spans(span) if is_record or is_array else {}
        is_one_line_file = span.value == 0 and "\n" not in self._text
        if not spans or is_one_line_file:
            return self._fresh(new, pad)
        inner = pad + self._indent
        members = self._object(spans, old, new, inner) if is_record else self._array(spans, old, new, inner)
        if not members:
            return self._fresh(new, pad)
        first, last = next(iter(spans.values())), next(reversed(spans.values()))
        others = ((each.separator or f",\n{inner}") + each.text for each in members[1:])
        opening, closing = self._text[span.value : first.start], self._text[last.end : span.end]
        return "".join([opening, members[0].text, *others, closing])

    def _fresh(self, value: object, pad: str) -> str:
        text = indented_json(value)
        if self._indent != "  ":
            text = re.sub(r"(?m)^ +", lambda spaces: self._indent * (len(spaces[0]) // 2), text)
        return text.replace("\n", "\n" + pad)

    def _spans(self, span: _Span) -> dict[Any, _Span]:
        """The members of an object by key, or of an array by position."""
        text, position, separator = self._text, self._skip(span.value + 1), ""
        found: dict[Any, _Span] = {}
        while text[position] not in "]}":
            key, start = len(found), position
            if text[span.value] == "{":
                key, position = _read_value(text, position)
                position = self._skip(position)
            end = _read_value(text, position)[1]
            found[key] = _Span(start, position, end, separator)
            position = self._skip(end)
            separator = text[end:position]
        return found

    def _skip(self, position: int) -> int:
        match = _SEPARATORS.match(self._text, position)
        return match.end() if match else position

    def _patched(self, span: _Span, old: object, new: object, pad: str) -> _Member:
        return _Member(self._text[span.start : span.value] + self.value(span, old, new, pad), span.separator)

    def _object(self, spans: dict[str, _Span], old: Struct, new: Struct, pad: str) -> list[_Member]:
        members, order, place = {}, list(spans), 0
        for name, key in zip(new.__struct_fields__, new.__struct_encode_fields__, strict=True):
            before, after = getattr(old, name), getattr(new, name)
            if key in spans and _is_default(new, name) and not _is_default(old, name):
                order.remove(key)
            elif key in spans:
                members[key] = self._patched(spans[key], before, after, pad)
                place = order.index(key) + 1
            elif not _is_default(new, name):
                members[key] = _Member(f'"{key}": {self._fresh(after, pad)}')
                order.insert(place, key)
                place += 1
        return [members[key] for key in order]

    def _array(
        self, spans: dict[int, _Span], old: tuple[Any, ...], new: tuple[Any, ...], pad: str
    ) -> list[_Member]:
        positions, kept = {id(item): at for at, item in enumerate(old)}, {id(item) for item in new}
        members, at = [], -1
        for item in new:
            # An edited item is a new object in the place of one that is gone.
            edited = id(item) not in positions and at + 1 < len(old) and id(old[at + 1]) not in kept
            if edited or id(item) in positions:
                at = at + 1 if edited else positions[id(item)]
                members.append(self._patched(spans[at], old[at], item, pad))
            else:
                members.append(_Member(self._fresh(item, pad)))
        return members


def _is_default(record: Struct, name: str) -> bool:
    field = _fields(type(record))[name]
    default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
    value = getattr(record, name)
    return type(value) is type(default) and bool(value == default)


@cache
def _fields(kind: type) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.name: field for field in msgspec.structs.fields(kind)}
