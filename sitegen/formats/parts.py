"""Files that hold one part of a project: a prompt, the criteria or the shared checks."""

from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.model import MAX_TEXT, unix_newlines


def read_text(document: Document) -> str:
    text = unix_newlines(document.text())
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{document.name}, line {line}: this holds a NUL character. Save it as UTF-8 text.")
    if len(text) > MAX_TEXT:
        raise InputError(f"{document.name}: past the limit of {MAX_TEXT:,} characters a text. Shorten it.")
    return text
