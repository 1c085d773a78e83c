"""The request and response bodies of the OpenAI and Anthropic chat APIs. Nothing here uses the network."""

import re
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from msgspec import Struct, structs

from sitegen.formats.places import Steps, value_at
from sitegen.formats.worksheet import Receipt, Row
from sitegen.model import MAX_AMOUNT, MAX_TEXT, unix_newlines

Settings = Mapping[str, Any]

NO_ANSWER = "no answer"
UNREADABLE = "the reply is not in this API's format"

# Free text from a server can echo a key, so only words like `rate_limit_exceeded` are passed on.
_CODE = re.compile(r"[a-z][a-z_.]{0,59}", re.IGNORECASE)
_STATUS_NAMES = {status.value: status.phrase for status in HTTPStatus} | {529: "Overloaded"}


class Reply(Struct, frozen=True):
    """What one call gave: an `output` or an `error`, and the usage that the server reported."""

    output: str = ""
    error: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    finish: str | None = None

    def fill(self, row: Row, model: str, receipt: Receipt) -> Row:
        """`row` with this reply, and with its usage added to `receipt`."""
        receipt = structs.replace(
            receipt, input_tokens=self.input_tokens, output_tokens=self.output_tokens, finish=self.finish
        )
        return structs.replace(row, output=self.output, error=self.error, model=model, receipt=receipt)


def openai_request(row: Row, model: str, settings: Settings) -> dict[str, Any]:
    """A chat completion for this row alone. `settings` are further fields, such as the token limit."""
    system = [{"role": "system", "content": row.system}] if row.system else []
    return {**settings, "model": model, "messages": [*system, {"role": "user", "content": row.prompt}]}


def anthropic_request(row: Row, model: str, settings: Settings) -> dict[str, Any]:
    system = {"system": row.system} if row.system else {}
    return {**settings, "model": model, **system, "messages": [{"role": "user", "content": row.prompt}]}


def openai_reply(body: Any) -> Reply:
    """Read the parsed body of a successful chat completion. Any JSON value is accepted."""
    usage = Reply(
        input_tokens=_tokens(body, "prompt_tokens"),
        output_tokens=_tokens(body, "completion_tokens"),
        finish=_code(body, ("choices", 0, "finish_reason")),
    )
    message = value_at(body, ("choices", 0, "message"))
    # A gateway reports a failure behind it with status 200, sometimes beside a part of the text.
    if not isinstance(message, dict) or usage.finish == "error":
        return _unreadable(usage, body)
    content, refusal = message.get("content"), message.get("refusal")
    text = content if isinstance(content, str) else _text_blocks(content)
    if not text.strip() and isinstance(refusal, str) and refusal.strip():
        return structs.replace(usage, error=f"{NO_ANSWER}: the model refused, saying: {refusal}"[:MAX_TEXT])
    return _answer(usage, text, reasoned=bool(message.get("reasoning_content") or message.get("reasoning")))


def anthropic_reply(body: Any) -> Reply:
    """Read the parsed body of a successful message. Any JSON value is accepted."""
    fresh = _tokens(body, "input_tokens")
    cached = sum(_tokens(body, f"cache_{kind}_input_tokens") or 0 for kind in ("creation", "read"))
    usage = Reply(
        input_tokens=None if fresh is None else min(fresh + cached, MAX_AMOUNT),
        output_tokens=_tokens(body, "output_tokens"),
        finish=_code(body, ("stop_reason",)),
    )
    blocks = value_at(body, ("content",))
    if not isinstance(blocks, list):
        return _unreadable(usage, body)
    reasoned = any(value_at(block, ("type",)) in ("thinking", "redacted_thinking") for block in blocks)
    return _answer(usage, _text_blocks(blocks), reasoned=reasoned)


def error_codes(body: Any) -> list[str]:
    """The fixed words in the `error` of a body of either API: its type, code and parameter."""
    places = (("type",), ("code",), ("details", "error_code"), ("param",))
    return list(dict.fromkeys(code for place in places if (code := _code(body, ("error", *place)))))


def http_error(status: int, body: Any) -> str:
    """A failed call in a few words, such as `HTTP 429 Too Many Requests (insufficient_quota)`."""
    return _with_codes(f"HTTP {status} {_STATUS_NAMES.get(status, '')}".strip(), body)


def _with_codes(text: str, body: Any) -> str:
    codes = error_codes(body)
    return f"{text} ({', '.join(codes)})" if codes else text


def _unreadable(usage: Reply, body: Any) -> Reply:
    failed = usage.finish == "error" or value_at(body, ("error",))
    cause = "the server reported an error" if failed else UNREADABLE
    return structs.replace(usage, error=_with_codes(cause, body))


def _answer(usage: Reply, text: str, *, reasoned: bool) -> Reply:
    if len(text) > MAX_TEXT:
        return structs.replace(usage, error=f"the reply is past the limit of {MAX_TEXT:,} characters a text")
    if text.strip():
        return structs.replace(usage, output=unix_newlines(text))
    cause = "the reply holds only reasoning" if reasoned else "the reply is empty"
    if usage.finish in ("refusal", "content_filter"):
        cause = "the model refused"
    ending = f" (finish reason: {usage.finish})" if usage.finish else ""
    return structs.replace(usage, error=f"{NO_ANSWER}: {cause}{ending}")


def _text_blocks(blocks: Any) -> str:
    if not isinstance(blocks, list):
        return ""
    texts = (block.get("text") for block in blocks if value_at(block, ("type",)) == "text")
    return "".join(text for text in texts if isinstance(text, str))


def _tokens(body: Any, name: str) -> int | None:
    count = value_at(body, ("usage", name))
    return count if type(count) is int and 0 <= count <= MAX_AMOUNT else None


def _code(body: Any, steps: Steps) -> str | None:
    word = value_at(body, steps)
    return word if isinstance(word, str) and _CODE.fullmatch(word) else None
