"""Chat messages as the text that a recording stores."""

from collections.abc import Sequence
from typing import Any

from sitegen.formats.values import plain_text

_SYSTEM_ROLES = ("system", "developer")


def is_chat(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(each, dict) and isinstance(each.get("role"), str) for each in value)
    )


def content_text(content: Any) -> str:
    """The text parts of a message. Reasoning is left out, and media are named, not embedded."""
    if not isinstance(content, list):
        return plain_text(content)
    texts = []
    for part in content:
        if not isinstance(part, dict):
            texts.append(plain_text(part))
        elif "text" in part:
            texts.append(plain_text(part["text"]))
        elif part.get("type") not in ("reasoning", "thinking"):
            texts.append(f"[{plain_text(part.get('type', 'attachment'))}]")
    return "\n".join(texts)


def message_text(message: dict[str, Any]) -> str:
    calls = message.get("tool_calls")
    lines = [content_text(message.get("content"))]
    for call in calls if isinstance(calls, list) else ():
        if isinstance(call, dict):
            function = call.get("function")
            named = function if isinstance(function, dict) else {**call, "name": function}
            lines.append(f"[calls {plain_text(named.get('name'))} with {plain_text(named.get('arguments'))}]")
    return "\n".join(filter(None, lines))


def transcript(messages: Sequence[dict[str, Any]]) -> str:
    """One user message is its own text. More turns are each headed by their role."""
    if len(messages) == 1 and messages[0].get("role") == "user":
        return message_text(messages[0])
    return "\n\n".join(f"[{plain_text(each.get('role'))}]\n{message_text(each)}" for each in messages)


def system_and_prompt(messages: Sequence[dict[str, Any]]) -> tuple[str | None, str]:
    if len(messages) > 1 and messages[0].get("role") in _SYSTEM_ROLES:
        return message_text(messages[0]), transcript(messages[1:])
    return None, transcript(messages)
