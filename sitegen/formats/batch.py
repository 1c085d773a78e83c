"""A worksheet as an OpenAI-style batch file, and that batch's results back into the worksheet."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats.jsonfile import faults_located, parse_json
from sitegen.formats.kinds import Kind, kind_of
from sitegen.formats.places import Fault, Steps, value_at
from sitegen.formats.replies import Reply, Settings, error_codes, http_error, openai_reply, openai_request
from sitegen.formats.times import timestamp
from sitegen.formats.worksheet import Receipt, Row, Worksheet, worksheet_from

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
    # A batch with no failures may have an empty error file.
    empty = [each for each in documents if not each.data.strip()]
    documents = [each for each in documents if each not in empty] or documents
    parsed = [(each, parse_json(each, lines=True)) for each in documents]
    results = [(each, data) for each, data in parsed if kind_of(data) is Kind.BATCH]
    others = [
        (each.name, worksheet_from(each, data)) for each, data in parsed if kind_of(data) is not Kind.BATCH
    ]
    if not others:
        raise InputError(
            f"{documents[0].name}: batch results do not hold their prompts. Also name the worksheet that was "
            "written with the batch: `sitegen record PROJECT WORKSHEET RESULTS`."
        )
    if len(others) > 1:
        raise InputError(f"{others[1][0]}: this is a second worksheet. Record one at a time.")
    [(name, worksheet)] = others
    if empty and not results:
        raise InputError(f"{empty[0].name}: this is empty. Download the result file again.")
    rows = {_custom_id(worksheet, row): row for row in worksheet.rows}
    for document, data in results:
        with faults_located(document, data):
            for steps, result in _each_result(data):
                key = _matching_id(result, rows, worksheet, steps)
                rows[key] = _filled(rows[key], result, steps)
    return name, replace(worksheet, rows=tuple(rows.values()))


def _each_result(data: Any) -> list[tuple[Steps, Any]]:
    return [((at,), each) for at, each in enumerate(data)] if isinstance(data, list) else [((), data)]


def _matching_id(result: Any, rows: dict[str, Row], worksheet: Worksheet, steps: Steps) -> str:
    key = value_at(result, ("custom_id",))
    if not isinstance(key, str):
        raise Fault(steps, 'this result has no "custom_id" in quotes. Download the result file again.')
    if key not in rows:
        raise Fault(
            steps,
            f'the id "{key}" is not in the worksheet, whose ids start with "{worksheet.id}-". '
            "Name the worksheet that was written with this batch.",
        )
    if rows[key].filled:
        raise Fault(
            steps, f'the id "{key}" already has a response, in the worksheet or an earlier result. Keep one.'
        )
    return key


def _filled(row: Row, result: dict[str, Any], steps: Steps) -> Row:
    status, body = value_at(result, ("response", "status_code")), value_at(result, ("response", "body"))
    if result.get("error"):
        cause = ", ".join(error_codes(result)) or "no cause given"
        reply = Reply(error=f"the batch did not complete this request ({cause})")
    elif type(status) is int:
        reply = openai_reply(body) if status == 200 else Reply(error=http_error(status, body))
    elif "body" in result:
        raise Fault(steps, "this is a request. Name the result file that the provider returned.")
    else:
        raise Fault(
            steps,
            'a result needs a "response" with a whole number as "status_code", or an "error". '
            "Download the result file again.",
        )
    receipt = replace(row.receipt or Receipt(), recorded_at=_time(value_at(body, ("created",))))
    served = value_at(body, ("model",))
    return reply.fill(row, row.model or (served if isinstance(served, str) else ""), receipt)


def _time(seconds: object) -> str | None:
    if type(seconds) is not int or not 0 < seconds <= _LAST_SECOND:
        return None
    return timestamp(datetime.fromtimestamp(seconds, UTC))
