"""A worksheet as an OpenAI-style batch file, and that batch's results back into the worksheet."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats.jsonfile import parse_json
from sitegen.formats.places import value_at
from sitegen.formats.replies import Reply, Settings, error_codes, http_error, openai_reply, openai_request
from sitegen.formats.worksheet import Receipt, Row, Worksheet, read_worksheet

MAX_REQUESTS = 50_000
MAX_BATCH_BYTES = 200_000_000
_LAST_SECOND = 253_402_300_799  # of the year 9999


def _custom_id(worksheet: Worksheet, row: Row) -> str:
    return f"{worksheet.id}-{row.id}"


def as_batch(worksheet: Worksheet, model: str, settings: Settings) -> tuple[Worksheet, bytes]:
    """The request file, and the worksheet with the model and settings, which results do not repeat."""
    requests = (
        {
            "custom_id": _custom_id(worksheet, row),
            "method": "POST",
            "url": "/v1/chat/completions",
            "body": openai_request(row, model, settings),
        }
        for row in worksheet.rows
    )
    lines = "".join(json.dumps(request, ensure_ascii=False) + "\n" for request in requests)
    data = lines.encode("utf-8", "backslashreplace")
    if len(worksheet.rows) > MAX_REQUESTS or len(data) > MAX_BATCH_BYTES:
        raise InputError(
            f"{len(worksheet.rows):,} requests in {len(data) / 1e6:,.0f} MB pass a batch's limit of "
            f"{MAX_REQUESTS:,} requests and {MAX_BATCH_BYTES // 10**6} MB. "
            "Make one batch for each --variant, or lower --repeat."
        )
    receipt = Receipt(api="openai-batch", settings=dict(settings))
    rows = tuple(replace(row, model=model, receipt=receipt) for row in worksheet.rows)
    return replace(worksheet, rows=rows), data


def read_filled_worksheet(documents: Sequence[Document]) -> tuple[str, Worksheet]:
    """The name of the one worksheet among `documents`, and that worksheet with the others' results."""
    results = [document for document in documents if _is_batch_file(document)]
    others = [document for document in documents if document not in results]
    if not others:
        raise InputError(
            f"{results[0].name}: batch results do not hold their prompts. Also name the worksheet that was "
            "written with the batch: `sitegen record PROJECT WORKSHEET RESULTS`."
        )
    worksheet = read_worksheet(others[0])
    for other in others[1:]:
        if other.data.strip():  # a batch with no failures may have an empty error file
            raise InputError(
                f'{other.name}, line 1: this is not a batch result, a line of UTF-8 JSON with a "custom_id". '
                "Give one worksheet at a time, and result files as the provider wrote them."
            )
    return others[0].name, _with_results(worksheet, results) if results else worksheet


def _is_batch_file(document: Document) -> bool:
    first_line = document.data.removeprefix(b"\xef\xbb\xbf").lstrip().partition(b"\n")[0]
    return b'"custom_id"' in first_line and b'"sitegen-worksheet"' not in first_line


def _with_results(worksheet: Worksheet, documents: Sequence[Document]) -> Worksheet:
    rows = {_custom_id(worksheet, row): row for row in worksheet.rows}
    seen: dict[str, str] = {}
    for place, result in (line for document in documents for line in _lines(document)):
        key = value_at(result, ("custom_id",))
        if not isinstance(key, str):
            raise InputError(f'{place}: this result has no "custom_id". Download the result file again.')
        if key not in rows:
            raise InputError(
                f'{place}: the id "{key}" is not in the worksheet, whose ids start with "{worksheet.id}-". '
                "Name the worksheet that was written with this batch."
            )
        if key in seen:
            raise InputError(f'{place}: the id "{key}" is also at {seen[key]}. Keep one.')
        if rows[key].filled:
            raise InputError(f'{place}: the row for "{key}" is already filled in the worksheet. Blank it.')
        seen[key] = place
        rows[key] = _filled(rows[key], result, place)
    return replace(worksheet, rows=tuple(rows.values()))


def _lines(document: Document) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(document.text().split("\n"), 1):
        if line.strip():
            place = f"{document.name}, line {number}"
            try:
                yield place, parse_json(Document(place, line.encode()))
            except InputError as error:
                raise InputError(str(error).replace(f"{place}, line 1", place, 1)) from None


def _filled(row: Row, result: dict[str, Any], place: str) -> Row:
    status, body = value_at(result, ("response", "status_code")), value_at(result, ("response", "body"))
    if result.get("error"):
        reply = Reply(
            error=f"the batch did not complete this request ({', '.join(error_codes(result)) or 'no code'})"
        )
    elif type(status) is int:
        reply = openai_reply(body) if status == 200 else Reply(error=http_error(status, body))
    elif "body" in result:
        raise InputError(f"{place}: this is a request. Name the result file that the provider returned.")
    else:
        raise InputError(
            f'{place}: a result needs a "response" with a whole number as "status_code", or an "error". '
            "Download the result file again."
        )
    receipt = replace(row.receipt or Receipt(), recorded_at=_time(value_at(body, ("created",))))
    served = value_at(body, ("model",))
    return reply.fill(row, row.model or (served if isinstance(served, str) else ""), receipt)


def _time(seconds: object) -> str | None:
    if type(seconds) is not int or not 0 < seconds <= _LAST_SECOND:
        return None
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
