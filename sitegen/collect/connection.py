"""One HTTP request for one row. Nothing is retried here, and no free text from a failure leaves."""

import asyncio
import json
import os
import socket
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import Any

import httpx
from msgspec.structs import replace

from sitegen.collect.outcomes import Answered, Ask, Outcome, Rejected, Uncertain
from sitegen.collect.statuses import failure_outcome
from sitegen.collect.target import APIS, Target, reveals
from sitegen.errors import InputError
from sitegen.formats.replies import Reply, error_codes
from sitegen.formats.worksheet import Row

MAX_BODY_BYTES = 16 << 20

# A request on a connection that the server is just closing would be uncertain, so ours expire first.
_LIMITS = httpx.Limits(keepalive_expiry=1)
_certificates = cache(httpx.create_ssl_context)


@asynccontextmanager
async def connect(target: Target, key: str, timeout: float) -> AsyncIterator[Ask]:
    """A way to ask for rows one after another, over a connection of its own."""
    # An uncompressed body cannot grow past the cap after it is counted.
    headers = {"content-type": "application/json", "accept-encoding": "identity"}
    if key:
        name, prefix = APIS[target.api].key_header
        headers[name] = prefix + key
    if target.api_version:
        headers["anthropic-version"] = target.api_version
    try:
        client = httpx.AsyncClient(
            headers=headers,
            verify=_certificates(),
            limits=_LIMITS,
            timeout=None,
            follow_redirects=False,
            trust_env=not target.is_local,  # a proxy would see a local server's key in the clear
        )
    except (ValueError, ImportError, httpx.InvalidURL):
        raise InputError("HTTPS_PROXY or ALL_PROXY names no HTTP proxy. Correct it or unset it.") from None
    async with client:
        yield partial(_ask, client, target, key, timeout)


async def _ask(client: httpx.AsyncClient, target: Target, key: str, timeout: float, row: Row) -> Outcome:
    api = APIS[target.api]
    payload = json.dumps(api.request(row, target.model, target.settings)).encode()
    sent = False

    async def content() -> AsyncIterator[bytes]:
        nonlocal sent
        sent = True  # until the body is asked for, the model cannot have seen the prompt
        yield payload

    length = {"content-length": str(len(payload))}
    started, response, data = time.perf_counter(), None, None
    try:
        async with (
            asyncio.timeout(timeout),
            client.stream("POST", target.url, content=content(), headers=length) as response,
        ):
            data = await _read_capped(response)
    except (httpx.HTTPError, OSError) as error:
        if not sent:
            return Rejected(f"cannot connect to {target.url}: {_why_unreachable(error)}")
        if response is None or response.is_success:
            late = isinstance(error, TimeoutError)
            return Uncertain(f"no whole reply within {timeout:g} s" if late else "the connection dropped")
    latency_ms = round((time.perf_counter() - started) * 1000)
    assert response is not None
    body = _parsed(data)
    if not response.is_success:
        codes_are_safe = not reveals(" ".join(error_codes(body)), key)
        return failure_outcome(response.status_code, response.headers, body if codes_are_safe else None)
    if data is None:
        return Answered(Reply(error=f"the reply is larger than the limit of {MAX_BODY_BYTES >> 20} MiB"))
    reply = api.reply(body)
    if reveals(f"{reply.output} {reply.error} {reply.finish}", key):
        reply = replace(reply, output="", error="the reply holds the API key, so it is not kept", finish=None)
    return Answered(reply, latency_ms)


async def _read_capped(response: httpx.Response) -> bytearray | None:
    data = bytearray()
    async for chunk in response.aiter_raw():
        data += chunk
        if len(data) > MAX_BODY_BYTES:
            return None
    return data


def _parsed(data: bytearray | None) -> Any:
    try:
        return json.loads(data or b"")
    except (ValueError, RecursionError):
        return None


def _why_unreachable(error: BaseException) -> str:
    """In the system's words or ours, because an HTTP library's can quote a header."""
    if isinstance(error, TimeoutError):
        return "it timed out. Check --base-url and the network"
    if isinstance(error, ssl.SSLCertVerificationError):
        return "its certificate is not trusted. Name the issuer's certificate in SSL_CERT_FILE"
    if isinstance(error, ssl.SSLError):
        return "the TLS handshake failed. Check that the server speaks https"
    if isinstance(error, socket.gaierror):
        return "the host's name is unknown. Check --base-url"
    if isinstance(error, OSError) and error.errno:
        return f"{os.strerror(error.errno).lower()}. Check --base-url, and that the server is running"
    inner = error.__cause__ or error.__context__
    return _why_unreachable(inner) if inner else "it does not answer. Check --base-url and any proxy"
