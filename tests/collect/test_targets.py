"""Addresses, settings and statuses. Nothing here opens a connection."""

import pytest

from sitegen.collect.outcomes import Answered, Busy, Rejected, Uncertain
from sitegen.collect.statuses import failure_outcome
from sitegen.collect.target import make_target, read_key
from sitegen.errors import InputError


def target(**changes):
    unset = dict.fromkeys(["temperature", "seed", "token_limit_field", "anthropic_version"])
    usual = {"api": "openai", "model": "m", "base_url": "https://models.invalid/v1", "max_output_tokens": 9}
    return make_target(**unset | usual | {"params": ()} | changes)


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"base_url": None}, "--base-url is missing"),
        ({"base_url": "http://models.invalid/v1"}, "Use https"),
        ({"base_url": "http://localhost.models.invalid"}, "Use https"),
        ({"base_url": "http://127.0.0.1.models.invalid"}, "Use https"),
        ({"base_url": "https://me:secret@models.invalid"}, "credentials"),
        ({"base_url": "https://models.invalid/v1?"}, "query"),
        ({"base_url": "https://models.invalid/v1#top"}, "fragment"),
        ({"base_url": "models.invalid/v1"}, "not a web address"),
        ({"base_url": "https://models.invalid:99999"}, "not a web address"),
        ({"base_url": "https://models.invalid:port"}, "not a web address"),
        ({"model": " "}, "--model is missing"),
        ({"api": "anthropic", "seed": 0}, "--seed does not apply"),
        ({"api": "anthropic", "anthropic_version": "new"}, "is no date"),
        ({"params": ["top_p"]}, "not KEY=VALUE"),
        ({"params": ["messages=[]"]}, 'cannot set "messages"'),
        ({"params": ["n=5"]}, 'cannot set "n"'),
        ({"params": ["seed=1"], "seed": 2}, "set twice"),
        ({"params": ['stop=["a"']}, "not valid JSON"),
        ({"params": ["top_p=1e999"]}, "too large"),
    ],
)
def test_a_bad_target_is_refused(changes, problem):
    with pytest.raises(InputError, match=problem):
        target(**changes)


@pytest.mark.parametrize(
    ("api", "base_url", "url"),
    [
        ("openai", "http://localhost:1/v1/", "http://localhost:1/v1/chat/completions"),
        ("openai", "http://[::1]:1/v1/chat/completions", "http://[::1]:1/v1/chat/completions"),
        ("anthropic", "https://models.invalid", "https://models.invalid/v1/messages"),
        ("anthropic", "https://models.invalid/team/v1", "https://models.invalid/team/v1/messages"),
    ],
)
def test_the_endpoint_follows_from_the_base_url(api, base_url, url):
    assert target(api=api, base_url=base_url).url == url


def test_the_token_limit_field_suits_the_host():
    assert target().settings == {"max_tokens": 9}
    assert target(base_url="https://api.openai.com/v1").settings == {"max_completion_tokens": 9}


def test_a_remote_server_needs_a_key(monkeypatch):
    monkeypatch.delenv("SITEGEN_API_KEY", raising=False)
    with pytest.raises(InputError, match="SITEGEN_API_KEY is not set"):
        read_key(target(), None)


@pytest.mark.parametrize(
    ("status", "headers", "error", "kind"),
    [
        (429, {}, {"code": "rate_limit_exceeded"}, Busy),
        (429, {}, {"code": "credit_balance_exhausted"}, Rejected),
        (429, {}, {"code": "organization_usage_limit_exceeded"}, Rejected),
        (429, {}, {"details": {"error_code": "enforced_spend_limit_reached"}}, Rejected),
        (429, {"x-should-retry": "false"}, {}, Rejected),
        (503, {}, "text", Busy),
        (408, {}, None, Uncertain),
        (404, {}, {"code": 404}, Rejected),
        (504, {}, None, Answered),
    ],
)
def test_what_a_status_means(status, headers, error, kind):
    assert type(failure_outcome(status, headers, {"error": error})) is kind


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "9", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "soon"}, None),
    ],
)
def test_the_wait_that_a_server_asks_for(headers, wait):
    assert failure_outcome(429, headers, None).wait == wait
