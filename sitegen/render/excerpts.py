"""Shortening users' text for a table or a sentence."""


def excerpt(text: str, longest: int) -> str:
    """The start of a text, on one line."""
    start = text[: longest + 1]
    if "  " in start or not start.isprintable():
        text = " ".join(text[: 4 * longest].split()) + (" …" if len(text) > 4 * longest else "")
    return text.strip() if len(text) <= longest else text[:longest].strip() + "…"
