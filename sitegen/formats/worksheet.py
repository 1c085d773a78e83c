"""A worksheet: prompts waiting for their responses."""

from typing import Any, Final, Literal

from msgspec import Struct

from sitegen.files import Document
from sitegen.formats.jsonfile import faults_located, parse_json
from sitegen.formats.places import Fault, convert
from sitegen.model import Amount, Check, Count, Name, Record, Text

WORKSHEET_FORMAT: Final = "sitegen-worksheet"
WORKSHEET_VERSION: Final = 1


class Receipt(Record, frozen=True):
    """How a response was obtained. `settings` holds only what shapes the reply, such as temperature."""

    api: Text | None = None
    api_version: Text | None = None
    settings: dict[Text, Any] | None = None
    latency_ms: Amount | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cost: Amount | None = None
    finish: Text | None = None
    recorded_at: Text | None = None


class Row(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One call to make. Its blanks are written out, so that they can be filled in by hand."""

    id: Name  # unique in the worksheet
    case: Name
    variant: Name
    input_hash: Text
    system: Text = ""
    prompt: Text
    checks: tuple[Check, ...] = ()
    output: Text | None = ""
    model: Text | None = ""
    error: Text | None = ""
    receipt: Receipt | None = None

    @property
    def failure(self) -> str:
        """The error, where a stray space in the blank does not count as one."""
        return (self.error or "").strip()

    @property
    def filled(self) -> bool:
        return bool((self.output or "").strip() or self.failure)


class Worksheet(Record, frozen=True, kw_only=True):
    """`id` names one run: with a row's id it is the `origin` of the recording made from that row."""

    format: Literal["sitegen-worksheet"]
    version: Literal[1]
    id: Name
    project: Text = ""
    rows: tuple[Row, ...]


def is_worksheet(data: Any) -> bool:
    return isinstance(data, dict) and data.get("format") == WORKSHEET_FORMAT


def read_worksheet(document: Document) -> Worksheet:
    return worksheet_from(document, parse_json(document))


def worksheet_from(document: Document, data: Any) -> Worksheet:
    """The worksheet in `data`, which was parsed from `document`."""
    with faults_located(document, data):
        if not is_worksheet(data):
            raise Fault((), "this is not a worksheet. Make one with `sitegen worksheet`.")
        if type(data.get("version")) is int and data["version"] > WORKSHEET_VERSION:
            raise Fault(("version",), "this is newer than this sitegen reads. Upgrade sitegen.")
        worksheet = convert(data, Worksheet)
        seen = set()
        for number, row in enumerate(worksheet.rows):
            if row.id in seen:
                raise Fault(("rows", number, "id"), f'the id "{row.id}" is used twice. Change one.')
            seen.add(row.id)
        return worksheet
