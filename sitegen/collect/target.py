"""Where requests go and what they ask for, checked before anything is sent."""

import ipaddress
import os
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import httpx
from msgspec import Struct

from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats import replies
from sitegen.formats.jsonfile import check_limits, parse_json
from sitegen.formats.places import Fault
from sitegen.formats.worksheet import Receipt, Row
from sitegen.model import DEMO_MODEL, canonical

DEMO = "demo"
KEY_VARIABLE = "SITEGEN_API_KEY"
ANTHROPIC_VERSION = "2023-06-01"

# Local servers take a word such as "ollama" for a key, and a reply may well hold that word.
_SHORTEST_SECRET = 8
_RESERVED = {
    "model": "Use --model",
    "messages": "Each row gives its own",
    "system": "Each row gives its own",
    "stream": "Replies are read whole",
    "n": "Only one reply a row is kept, so use repeats",
    **dict.fromkeys(("max_tokens", "max_completion_tokens"), "Use --max-output-tokens"),
}


class Api(NamedTuple):
    path: str
    key_header: tuple[str, str]
    request: Callable[[Row, str, replies.Settings], dict[str, Any]]
    reply: Callable[[Any], replies.Reply]


APIS = {
    "openai": Api(
        "/chat/completions", ("authorization", "Bearer "), replies.openai_request, replies.openai_reply
    ),
    "anthropic": Api("/v1/messages", ("x-api-key", ""), replies.anthropic_request, replies.anthropic_reply),
}


class Target(Struct, frozen=True):
    """A model on a server, with the fields that go into each request. It never holds the key."""

    api: str
    model: str
    url: str = ""
    api_version: str | None = None
    settings: dict[str, Any] = {}
    max_output_tokens: int | None = None

    @property
    def receipt(self) -> Receipt:
        api = f"{self.api} at {self.url}" if self.url else self.api
        return Receipt(api=api, api_version=self.api_version, settings=self.settings or None)

    @property
    def is_local(self) -> bool:
        return _is_loopback(httpx.URL(self.url).host)


def make_target(
    *,
    api: str,
    model: str | None,
    base_url: str | None,
    max_output_tokens: int | None,
    temperature: float | None,
    seed: int | None,
    params: Sequence[str],
    token_limit_field: str | None,
    anthropic_version: str | None,
) -> Target:
    if api == DEMO:
        return Target(DEMO, DEMO_MODEL)
    if model is None or not model.strip():
        raise InputError("--model is missing. Give the model's name as the server knows it.")
    url = _endpoint(base_url, APIS[api].path)
    foreign = {"--seed": seed, "--token-limit-field": token_limit_field}
    for option, value in (
        foreign if api == "anthropic" else {"--anthropic-version": anthropic_version}
    ).items():
        if value is not None:
            raise InputError(f"{option} does not apply to --api {api}. Leave it out.")
    if anthropic_version is not None and not re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", anthropic_version):
        raise InputError(f'--anthropic-version "{anthropic_version}" is no date. Write {ANTHROPIC_VERSION}.')

    # OpenAI's reasoning models refuse `max_tokens`, while some other servers silently ignore its successor.
    usual_field = "max_completion_tokens" if url.host == "api.openai.com" else "max_tokens"
    max_output_tokens = max_output_tokens or 1024
    limit_field = token_limit_field or usual_field
    asked = {limit_field: max_output_tokens, "temperature": temperature, "seed": seed}
    settings: dict[str, Any] = {name: value for name, value in asked.items() if value is not None}
    for param in params:
        name, value = _parameter(param)
        if name in settings:
            raise InputError(f'--param: "{name}" is set twice. Keep one.')
        settings[name] = value
    version = (anthropic_version or ANTHROPIC_VERSION) if api == "anthropic" else None
    return Target(api, model, str(url), version, settings, max_output_tokens)


def _endpoint(base_url: str | None, path: str) -> httpx.URL:
    """No message here repeats the address, since a refused one may hold a secret."""
    example = "such as https://api.example.com/v1 or http://127.0.0.1:8080/v1"
    if not base_url:
        raise InputError(f"--base-url is missing. Give the server's address, {example}.")
    try:
        url = httpx.URL(base_url)
    except (httpx.InvalidURL, UnicodeError):
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 1) < 65_536:
        raise InputError(f"--base-url is not a web address. Write one {example}.")
    if url.userinfo:
        raise InputError(f"--base-url holds credentials. Remove them, and put the key in {KEY_VARIABLE}.")
    if "?" in base_url or "#" in base_url:
        raise InputError("--base-url holds a query or a fragment. Remove everything from the ? or # on.")
    if url.scheme == "http" and not _is_loopback(url.host):
        raise InputError(f'--base-url would send the key and prompts to "{url.host}" unencrypted. Use https.')
    stem = url.raw_path.decode().rstrip("/").removesuffix(path)
    if path.startswith("/v1/"):
        stem = stem.removesuffix("/v1")
    return url.copy_with(raw_path=(stem + path).encode())


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _parameter(param: str) -> tuple[str, Any]:
    name, equals, text = param.partition("=")
    if not (name and equals):
        raise InputError(f'--param "{param}" is not KEY=VALUE. Write it like top_p=0.9.')
    if name in _RESERVED:
        raise InputError(f'--param cannot set "{name}". {_RESERVED[name]}.')
    try:
        value = parse_json(Document(f"--param {name}", os.fsencode(text)))
        check_limits(value, ())
    except Fault as fault:
        raise InputError(f"--param {name}: {fault.problem}") from None
    except InputError:
        if text.startswith(("{", "[", '"')):  # meant as JSON, so sending it as text would hide the slip
            raise
        value = text
    return name, value


def read_key(target: Target, variable: str | None) -> str:
    """The key from the environment. It is blank only for the demo, or a local server with none set."""
    if target.api == DEMO:
        return ""
    name = variable or KEY_VARIABLE
    key = os.environ.get(name, "")
    if not key and (variable or not target.is_local):
        # What was given as a name may be the key itself.
        shown = name if re.fullmatch(r"[A-Z_]+", name) else "the variable that --key-env names"
        raise InputError(f"{shown} is not set. Set that environment variable to the API key.")
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError(
            f"{name} holds a space, a line break or a non-ASCII character. Set it to the key alone."
        )
    if reveals(canonical([target.url, target.model, target.settings]), key):
        raise InputError(
            f"an option holds the key from {name}, and options are saved in receipts. Remove it."
        )
    return key


def reveals(text: str, key: str) -> bool:
    return len(key) >= _SHORTEST_SECRET and key in text
