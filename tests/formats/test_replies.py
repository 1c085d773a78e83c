import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegen.formats.replies import Reply, anthropic_reply, http_error, openai_reply
from tests.mock_models import completion


def test_anthropic_text_blocks_are_joined_and_cached_input_is_added():
    blocks = [
        {"type": "thinking", "thinking": "hmm"},
        *({"type": "text", "text": text} for text in ("a ", "b")),
    ]
    usage = {"input_tokens": 2, "cache_read_input_tokens": 30, "cache_creation_input_tokens": None}
    body = {"content": blocks, "stop_reason": "max_tokens", "usage": usage}
    assert anthropic_reply(body) == Reply(output="a b", input_tokens=32, finish="max_tokens")


def test_usage_that_is_absent_or_odd_stays_unknown():
    body = completion("hi") | {"usage": {"prompt_tokens": True, "completion_tokens": -1}}
    assert openai_reply(body) == Reply(output="hi", finish="stop")


@pytest.mark.parametrize(
    ("read", "body", "error"),
    [
        (openai_reply, completion(" \n"), "the reply is empty"),
        (openai_reply, completion(None, refusal="I cannot."), "refused, saying: I cannot."),
        (openai_reply, completion(None, "content_filter"), "the model refused"),
        (openai_reply, completion("half", "error"), "the server reported an error"),
        (openai_reply, {"error": {"code": "server_error"}}, "reported an error (server_error)"),
        (anthropic_reply, {"content": [], "stop_reason": "refusal"}, "the model refused"),
        (anthropic_reply, {"content": [{"type": "thinking"}]}, "only reasoning"),
        (anthropic_reply, completion("wrong API"), "not in this API's format"),
    ],
)
def test_a_reply_with_no_answer_is_an_error(read, body, error):
    assert read(body).output == ""
    assert error in read(body).error


def test_only_fixed_words_of_an_error_body_are_passed_on():
    body = {"error": {"type": "invalid_request_error", "code": "free text", "message": "secret"}}
    assert http_error(400, body) == "HTTP 400 Bad Request (invalid_request_error)"


WORDS = st.sampled_from(["choices", "message", "content", "usage", "error", "type", "text", "finish_reason"])
BODIES = st.recursive(
    st.none() | st.integers() | WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner)
)


@given(BODIES)
def test_any_body_gives_an_output_or_an_error_and_never_both(body):
    for reply in (openai_reply(body), anthropic_reply(body)):
        assert bool(reply.output) != bool(reply.error)
