"""YAML as typed: every scalar stays text until its field says otherwise, and knows its line."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import yaml

from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats.jsonfile import TOO_DEEP
from sitegen.formats.places import Fault, Steps, value_at
from sitegen.model import MAX_NESTING, unix_newlines

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MOST_ALIASED = 20_000_000  # characters that aliases may add
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_CUT_SHORT = re.compile(r"[ \t]+(#[^\s#]+)")  # as in: Order #12 is late
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


class Scalar(str):
    """Text as typed. `plain` is true when it had no quotes."""

    line: int
    plain: bool


class Mapping(dict[str, Any]):
    line: int


class Sequence(list[Any]):
    line: int


class _Builder:
    """Builds from parser events, so that depth and alias growth are refused before they cost anything."""

    def __init__(self, document: Document) -> None:
        self._name = document.name
        self._text = text = document.text()
        if control := yaml.reader.Reader.NON_PRINTABLE.search(text):
            line = text.count("\n", 0, control.start()) + 1
            raise InputError(
                f"{document.name}, line {line}: YAML forbids the character U+{ord(control[0]):04X}. "
                "Remove it, and save the file as UTF-8."
            )
        self._events = yaml.parse(text, Loader=_Loader)
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # the node, its size and its height
        self._size = self._aliased = self._deepest = 0

    def _error(self, event: Any, problem: str) -> InputError:
        return InputError(f"{self._name}, line {event.start_mark.line + 1}: {problem}")

    def root(self) -> Any:
        root = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                if root is None or root == "":
                    root = self._node(event, 0)
                elif self._node(event, 0) != "":
                    raise self._error(event, 'a second YAML document starts here. Remove the "---" line.')
        return None if root == "" else root

    def _node(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.tag and not event.tag.startswith("tag:yaml.org,"):
            raise self._error(event, f'YAML would drop "{event.tag}" as a tag. Put the value in quotes.')
        size_before, deepest_before, self._deepest = self._size, self._deepest, 0
        self._reach(event, depth)
        node: Scalar | Mapping | Sequence
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Sequence(self._node(child, depth + 1) for child in self._children())
        else:
            node = self._mapping(depth)
        node.line = event.start_mark.line + 1
        self._size += 20
        if event.anchor:
            self._anchors[event.anchor] = (node, self._size - size_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _reach(self, event: Any, depth: int) -> None:
        if depth > MAX_NESTING:
            raise self._error(event, TOO_DEEP)
        self._deepest = max(self._deepest, depth)

    def _scalar(self, event: Any) -> Scalar:
        if not event.style and (cut := _CUT_SHORT.match(self._text, event.end_mark.index)):
            raise self._error(
                event,
                f'YAML would drop "{cut[1]}" and the rest of the line as a comment. '
                'Put the value in quotes, or a space after "#".',
            )
        node = Scalar(unix_newlines(event.value))
        node.plain = not event.style and event.tag is None
        self._size += len(node)
        return node

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._error(
                event, f'"*{event.anchor}" refers to nothing before it. If it is text, quote it.'
            )
        node, size, height = self._anchors[event.anchor]
        self._reach(event, depth + height)
        self._size += size
        self._aliased += size
        if self._aliased > _MOST_ALIASED:
            raise self._error(event, "aliases expand past the limit of 20 MB. Use fewer of them.")
        return node

    def _mapping(self, depth: int) -> Mapping:
        mapping, merged = Mapping(), Mapping()
        for event in self._children():
            key = self._node(event, depth + 1)
            if not isinstance(key, Scalar):
                raise self._error(
                    event, 'a key must be text. Put quotes around a value that starts with "{".'
                )
            if key in mapping:
                raise self._error(event, f'the key "{key}" is repeated. Keep one, or merge them.')
            value = self._node(next(self._events), depth + 1)
            if key == "<<" and key.plain:
                for part in reversed(value) if isinstance(value, list) else [value]:
                    if not isinstance(part, dict):
                        raise self._error(event, '"<<" merges keys with values only.')
                    merged.update(part)
            else:
                mapping[key] = value
        mapping.update({key: value for key, value in merged.items() if key not in mapping})
        return mapping


def parse_yaml(document: Document) -> Any:
    """A tree of Scalar, Mapping and Sequence, or None for an empty file."""
    try:
        return _Builder(document).root()
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{document.name}, {_explained(error, document.text())}") from None


def _explained(error: yaml.MarkedYAMLError, text: str) -> str:
    is_escape = re.search("escape|hexa?decimal", error.problem or "")
    is_open_quote = "quoted scalar" in (error.context or "") and not is_escape
    mark = error.context_mark if is_open_quote else error.problem_mark
    line = mark.line + 1 if mark else 1
    nearby = "\n".join(text.split("\n")[max(line - 2, 0) : line])
    if "nesting" in (error.problem or ""):
        problem = TOO_DEEP
    elif is_escape:
        problem = (
            "not valid YAML: inside double quotes, a backslash starts an escape. "
            r"Put a pattern or a path in single quotes, as in 'ORD-\d+'."
        )
    elif is_open_quote:
        problem = "not valid YAML: a quote opens here and never closes. Close it."
    elif re.search(r"^```", nearby, re.MULTILINE):
        problem = "not valid YAML: it is wrapped in a code fence. Remove the ``` lines."
    elif re.search(r"(^ *|[:-])\xa0", nearby, re.MULTILINE):
        problem = "not valid YAML: a no-break space is in this line or the one above. Retype it as a space."
    else:
        problem = (
            f"not valid YAML: {error.problem}. "
            'Indent with spaces, and put quotes around text that holds ": " or starts with a symbol.'
        )
    return f"line {line}: {problem}"


def as_text(node: Any) -> Any:
    """Plain dicts, lists and strings."""
    if isinstance(node, dict):
        return {str(key): as_text(child) for key, child in node.items()}
    return [as_text(child) for child in node] if isinstance(node, list) else str(node)


def as_json(node: Any) -> Any:
    """A JSON value. Only JSON's own spellings are numbers, booleans and null: `no` and `010` stay text."""
    if isinstance(node, dict):
        return {str(key): as_json(child) for key, child in node.items()}
    if isinstance(node, list):
        return [as_json(child) for child in node]
    if node.plain and _NUMBER.fullmatch(node):
        return json.loads(node)
    return _WORDS.get(node.lower(), str(node)) if node.plain else str(node)


def line_of(root: Any, steps: Steps) -> int:
    nodes = (value_at(root, steps[:end]) for end in range(len(steps), -1, -1))
    return next((node.line for node in nodes if hasattr(node, "line")), 1)


@contextmanager
def faults_located(document: Document, root: Any) -> Iterator[None]:
    """Report a Fault raised inside as an error at its line of this YAML document."""
    try:
        yield
    except Fault as fault:
        raise fault.located(document.name, root, partial(line_of, root)) from None
