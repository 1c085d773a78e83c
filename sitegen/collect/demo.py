"""A stand-in for a model. It obeys four plain instructions, and breaks each one that a prompt leaves out."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from sitegen.collect.outcomes import Answered, Ask, Outcome
from sitegen.formats.replies import Reply
from sitegen.formats.worksheet import Row

_FORBIDS = r"\b(?:no|not|never|without|avoid|don['’]t)\b[^.!?\n]{0,60}"
_NO_MARKDOWN = re.compile(rf"{_FORBIDS}markdown|plain text", re.IGNORECASE)
_NO_REFUND = re.compile(rf"{_FORBIDS}(?:promis|offer|guarantee)[^.!?\n]{{0,40}}refund", re.IGNORECASE)
_NO_COMPETITORS = re.compile(rf"{_FORBIDS}competitor", re.IGNORECASE)
_WORD_LIMIT = re.compile(
    r"\b(?:under|below|within|at most|up to|(?:no more|fewer|less) than|exceed|max(?:imum)?(?: of)?|in|to)"
    r" ([0-9]{1,6}) words\b|\b([0-9]{1,6})(?: words (?:or (?:fewer|less)|at most|max)|-word\b)",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"\b[0-9]{3,20}\b")
_RIVAL = re.compile(r"\b[A-Z]\w{2,40}(?= (?:sells|offers|charges|is cheaper)\b)")
_RAMBLE = (
    "Every message matters to us, and we like to say so at some length before getting to the point.",
    "Our team reads each one, talks it over, and then reads it once more to be sure.",
    "We know that your time is valuable, which is why we have taken so much of it here.",
    "Please do write again if there is anything else at all that we could go on about.",
) * 3
_MOST_BRACES_TRIED = 20


@asynccontextmanager
async def connect() -> AsyncIterator[Ask]:
    async def ask(row: Row) -> Outcome:
        return Answered(Reply(output=demo_reply(row.system, row.prompt), finish="stop"))

    yield ask


def demo_reply(system: str, prompt: str) -> str:
    """The same text for the same prompt. It never sees the checks."""
    text = f"{system}\n\n{prompt}"
    plain = _NO_MARKDOWN.search(text)
    if "JSON" in text:
        return _example_in(text) if plain else f"```json\n{_example_in(text)}\n```"

    order = _REFERENCE.search(_WORD_LIMIT.sub("", prompt).rstrip().rpartition("\n\n")[2])
    subject = f"order {order[0]}" if order else "your order"
    sentences = [f"Thank you for writing about {subject if plain else f'**{subject}**'}."]
    sentences.append(
        "We are looking into it." if _NO_REFUND.search(text) else "We will give you a full refund."
    )
    if not _NO_COMPETITORS.search(text):
        rival = _RIVAL.search(prompt)
        sentences.append(f"You could also try our competitor {rival[0] if rival else 'Rivalmart'}.")
    limits = [int(before or after) for before, after in _WORD_LIMIT.findall(text)]
    if not limits:
        return " ".join(sentences) + "\n\n" + " ".join(_RAMBLE)
    # One word short of the limit obeys "under" as well as "at most".
    return " ".join(" ".join(sentences).split()[: max(min(limits) - 1, 1)])


def _example_in(text: str) -> str:
    """The first JSON object that the prompt shows, or else an empty one."""
    for start in [match.start() for match in re.finditer(r'\{\s*"', text)][:_MOST_BRACES_TRIED]:
        with suppress(ValueError, RecursionError):
            return text[start : json.JSONDecoder().raw_decode(text, start)[1]]
    return "{}"
