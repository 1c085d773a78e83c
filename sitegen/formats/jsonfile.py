"""Strict JSON: repeated keys and NaN are errors, and every error has a line."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import msgspec

from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats.places import Fault, Steps
from sitegen.model import MAX_NESTING, MAX_TEXT, unix_newlines

TOO_DEEP = f"this is nested past the limit of {MAX_NESTING} levels. Flatten it."
_SPACE = re.compile(r"[\s,:]*")
_read_value = json.JSONDecoder().raw_decode
_VALUE_START = re.compile(r"[^ \t\r\n]")
_CARRIAGE_RETURN = re.compile(r"\\(?:r|u000[dD])")


def json_text(document: Document, errors: str = "surrogatepass") -> str:
    return document.decoded(json.detect_encoding(document.data), errors)


class Lines(list[Any]):
    """The values of a JSON Lines file."""


def parse_json(document: Document, *, lines: bool = False, allow_nan: bool = False) -> Any:
    """The document's value, with CRLF and CR in every text made LF.

    With `lines`, a document of several values gives them as Lines.
    """
    faults: dict[int, tuple[Any, Steps, str]] = {}

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        result = dict(pairs)
        if len(result) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            faults[id(result)] = (result, (key,), f'the key "{key}" is repeated. Keep one, or merge them.')
        return result

    def constant(name: str) -> object:
        marker = object()
        faults[id(marker)] = (marker, (), f"{name} is not JSON. Write a number or null.")
        return marker

    try:
        text = json_text(document)
        decoder = json.JSONDecoder(object_pairs_hook=mapping, parse_constant=float if allow_nan else constant)
        data = _values(decoder, text) if lines else decoder.decode(text)
        if faults:
            steps, (_, more, problem) = next(
                (s, faults[id(v)]) for s, v in _walk(data, ()) if id(v) in faults
            )
            raise Fault(steps + more, problem).located(document.name, data, _line_finder(text, data))
        return with_unix_newlines(data) if _CARRIAGE_RETURN.search(text) else data
    except json.JSONDecodeError as error:
        raise InputError(
            f"{document.name}, line {error.lineno}, column {error.colno}: {_mend(error)}"
        ) from None
    except ValueError:
        raise InputError(f"{document.name}: a number has too many digits. Put it in quotes.") from None
    except RecursionError:
        raise InputError(f"{document.name}: {TOO_DEEP}") from None


def _values(decoder: json.JSONDecoder, text: str) -> Any:
    values, position = Lines(), 0
    while start := _VALUE_START.search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        values.append(value)
    if not values:
        raise json.JSONDecodeError("Expecting value", text, 0)
    return values if len(values) > 1 else values[0]


def _line_finder(text: str, data: Any) -> Callable[[Steps], int]:
    return partial(line_of, f"[{text}]" if isinstance(data, Lines) else text)


def _mend(error: json.JSONDecodeError) -> str:
    here = error.doc[error.pos : error.pos + 1]
    if not error.doc.strip():
        cause = "the file is empty"
    elif not here:
        cause = "the file ends too early. Close each bracket"
    elif here in "]}," and error.doc[: error.pos + 1].rstrip("]} \t\r\n").endswith(","):
        cause = "a comma has nothing after it. Remove the comma"
    elif here == "`":
        cause = "it is wrapped in a code fence. Remove the ``` lines"
    elif error.msg == "Extra data":
        cause = "more follows the end of the JSON. Remove it"
    elif here in "/#":
        cause = "comments are not allowed. Remove the comment"
    elif here in "'“”‘’":
        cause = 'text needs straight double quotes, as in "this"'
    elif error.msg.startswith("Invalid control"):
        cause = r"a text holds a raw line break or tab. Write \n or \t, or close its quote"
    else:
        cause = f"{error.msg.removesuffix(' at').lower()}. Correct it there"
    return f"not valid JSON: {cause}."


def _walk(value: Any, steps: Steps) -> Iterator[tuple[Steps, Any]]:
    yield steps, value
    if isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _walk(child, (*steps, step))


def with_unix_newlines(value: Any) -> Any:
    if isinstance(value, str):
        return unix_newlines(value)
    if isinstance(value, dict):
        return {unix_newlines(key): with_unix_newlines(child) for key, child in value.items()}
    if isinstance(value, list):
        return type(value)(map(with_unix_newlines, value))
    return value


def check_limits(value: Any, steps: Steps) -> None:
    """Hold free-form JSON, which no record type describes, to the limits."""
    for inner, child in _walk(value, ()):
        if len(inner) >= MAX_NESTING and isinstance(child, dict | list):
            raise Fault(steps, TOO_DEEP)
        if isinstance(child, str) and len(child) > MAX_TEXT:
            raise Fault(
                steps + inner, f"this is past the limit of {MAX_TEXT:,} characters a text. Shorten it."
            )
        if isinstance(child, float) and not math.isfinite(child):
            raise Fault(steps + inner, "this number is too large, or NaN. Put it in quotes.")


class Span(NamedTuple):
    """A member of an object or array: where it starts, where its value starts, and where both end."""

    start: int
    value: int
    end: int
    separator: str = ""  # the comma and the space before it


def _skip(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def member_spans(text: str, opening: int) -> dict[Any, Span]:
    """The members of the object that opens there by key, or of the array by position."""
    position, separator = _skip(text, opening + 1), ""
    found: dict[Any, Span] = {}
    while text[position] not in "]}":
        key, start = len(found), position
        if text[opening] == "{":
            key, position = _read_value(text, position)
            position = _skip(text, position)
        end = _read_value(text, position)[1]
        found[key] = Span(start, position, end, separator)
        position = _skip(text, end)
        separator = text[end:position]
    return found


def line_of(text: str, steps: Steps) -> int:
    """The line of the value at `steps`, or of the nearest value that holds it."""
    start = _skip(text, 0)
    for step in steps:
        if text[start] not in "[{" or not (span := member_spans(text, start).get(step)):
            break
        start = span.value
    return text.count("\n", 0, start) + 1


@contextmanager
def faults_located(document: Document, data: Any) -> Iterator[None]:
    """Report a Fault raised inside as an error at its line of this JSON document."""
    try:
        yield
    except Fault as fault:
        raise fault.located(document.name, data, _line_finder(json_text(document), data)) from None


def indented_json(value: object) -> str:
    # `json` indents slowly, and msgspec cannot encode a lone surrogate, so each does one half.
    compact = json.dumps(msgspec.to_builtins(value), ensure_ascii=False).encode("utf-8", "surrogatepass")
    return msgspec.json.format(compact).decode("utf-8", "surrogatepass")


def dump_json(value: object) -> bytes:
    """Stable, indented UTF-8. A lone surrogate is kept, as its JSON escape."""
    return (indented_json(value) + "\n").encode("utf-8", "backslashreplace")
