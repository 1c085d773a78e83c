"""The parts of a promptfoo export that are read, in every layout that it is written in."""

from typing import Any

import msgspec
from msgspec import Struct, field

from sitegen.files import Document
from sitegen.formats.jsonfile import Lines, faults_located
from sitegen.formats.places import Fault, convert

Assertion = dict[str, Any]


class Part(Struct, rename="camel", gc=False):
    pass


class Grading(Part):
    passed: Any = field(default=None, name="pass")
    score: Any = None
    reason: Any = None
    comment: Any = None
    assertion: Assertion | None = None
    component_results: "list[Grading | None] | None" = None


class Options(Part):
    prefix: Any = None
    suffix: Any = None
    transform: Any = None


class Test(Part):
    description: Any = None
    vars: dict[str, Any] | None = None
    assertions: list[Assertion] | None = field(default=None, name="assert")
    threshold: Any = None
    assert_scoring_function: Any = None
    provider_output: Any = None
    options: Options | None = None
    metadata: dict[str, Any] | None = None


class Prompt(Part):
    raw: Any = None
    label: str | None = None
    display: str | None = None
    provider: str | None = None


class Provider(Part):
    id: str | None = None
    label: str | None = None


class Tokens(Part):
    prompt: Any = None
    completion: Any = None


class Response(Part):
    output: Any = None
    error: Any = None
    cached: Any = None
    cost: Any = None
    finish_reason: Any = None
    token_usage: Tokens | None = None
    prompt: Any = None  # set by a provider that changed the prompt before sending it


class Row(Part):
    success: bool
    prompt: Prompt | str
    id: str | None = None
    provider: Provider | str | None = None
    prompt_idx: int | None = None
    test_idx: int | None = None
    repeat_index: int | None = None
    test_case: Test | None = None
    vars: dict[str, Any] | None = None
    response: Response | None = None
    error: Any = None
    failure_reason: int | None = None
    grading_result: Grading | None = None
    latency_ms: Any = None
    cost: Any = None


class TableHead(Part):
    prompts: list[Prompt | str] = []


class TableRow(Part):
    test: Test | None = None


class Table(Part):
    head: TableHead | None = None
    body: list[TableRow] = []


class Config(Part):
    description: Any = None


class Export(Part):
    """The wrapper and the summary inside it have this one shape."""

    results: "Export | list[Row]"
    timestamp: str | None = None
    prompts: list[Prompt] | None = None
    table: Table | None = None
    config: Config | None = None


def _is_row(data: Any) -> bool:
    return (
        isinstance(data, dict)
        and {"success", "prompt"} <= data.keys()
        and bool({"vars", "testCase"} & data.keys())
    )


def is_export(data: Any) -> bool:
    if isinstance(data, list):
        return bool(data) and _is_row(data[0])
    if not isinstance(data, dict):
        return False
    results = data.get("results")
    if isinstance(results, dict):
        data, results = results, results.get("results")
    if not isinstance(results, list):
        return _is_row(data)
    return _is_row(results[0]) if results else {"version", "stats"} <= data.keys()


def export_from(document: Document, data: Any) -> Export:
    """The export in `data`, which was parsed from `document`."""
    with faults_located(document, data):
        if isinstance(data, Lines | list):
            return Export(convert(data, list[Row]))
        export = Export([convert(data, Row)]) if _is_row(data) else convert(data, Export)
        if not summary_of(export)[1]:
            raise Fault((), "this promptfoo export holds no results. Export a run that finished.")
        return export


def skimmed_export(document: Document) -> Export | None:
    """The export, decoded without building the parts that are not read, or None if that fails."""
    try:
        try:
            export = msgspec.json.decode(document.data, type=Export)
        except msgspec.ValidationError:
            export = Export(msgspec.json.Decoder(Row).decode_lines(document.data))
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
    rows = summary_of(export)[1]
    return export if rows and (rows[0].test_case or rows[0].vars is not None) else None


def summary_of(export: Export) -> tuple[Export, list[Row]]:
    return summary_of(export.results) if isinstance(export.results, Export) else (export, export.results)
