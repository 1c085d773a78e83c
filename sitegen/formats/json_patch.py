"""Saving a changed record into the JSON text that it was read from, so that a diff shows only the change."""

import re
from functools import cache
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from sitegen.files import Document
from sitegen.formats.jsonfile import Span, indented_json, json_text, member_spans
from sitegen.model import Check, unix_newlines

_INDENT = re.compile(r"\n([ \t]+)")


class _Member(NamedTuple):
    text: str
    separator: str = ""


def patched_json(data: bytes, old: Struct, new: Struct) -> bytes:
    """`data`, which holds `old`, changed to hold `new`, as UTF-8. The rest keeps its spelling and order."""
    text = json_text(Document("the project", data))
    newline = "\r\n" if "\r\n" in text else "\n"
    text = unix_newlines(text).strip()
    patched = _Patcher(text).value(Span(0, 0, len(text)), old, new, "") + "\n"
    return patched.replace("\n", newline).encode("utf-8", "backslashreplace")


class _Patcher:
    def __init__(self, text: str) -> None:
        self._text = text
        first = _INDENT.search(text)
        self._indent = first[1] if first else "  "

    def value(self, span: Span, old: Any, new: Any, pad: str) -> str:
        """`pad` is the indentation of the line on which the value starts."""
        if old is new or (isinstance(old, str | Check) and old == new):
            return self._text[span.value : span.end]
        is_record = isinstance(old, Struct) and type(old) is type(new)
        is_array = isinstance(old, tuple) and isinstance(new, tuple)
        spans = member_spans(self._text, span.value) if is_record or is_array else {}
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

    def _patched(self, span: Span, old: object, new: object, pad: str) -> _Member:
        return _Member(self._text[span.start : span.value] + self.value(span, old, new, pad), span.separator)

    def _object(self, spans: dict[str, Span], old: Struct, new: Struct, pad: str) -> list[_Member]:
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
        self, spans: dict[int, Span], old: tuple[Any, ...], new: tuple[Any, ...], pad: str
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
