"""A variant for each prompt and provider, with an id that survives edits to the prompt."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from sitegen.formats.chats import is_chat, system_and_prompt
from sitegen.formats.naming import numbered, variant_ids
from sitegen.formats.promptfoo.export import Export, Prompt, Provider, Row
from sitegen.formats.promptfoo.names import short_reference
from sitegen.formats.values import plain_text
from sitegen.model import Variant

# promptfoo labels a prompt file "path: text", or "label: path: text".
_FILE_LABEL = re.compile(r"(?:([^\n{]{1,200}?): )??([^\n{]{1,500}?\.(?:txt|md|jsonl?|ya?ml|j2|njk|csv)): ")
_ADDRESS = re.compile(r"(\w+://)(?:[^/@\s]*@)?([^/?#\s]*)\S*")
_LONGEST_LABEL = 100


class Column(NamedTuple):
    label: str
    provider: str
    template: str | None  # a JSON Lines export has none


def prompt_of(prompt: Prompt | str) -> Prompt:
    return Prompt(raw=prompt) if isinstance(prompt, str) else prompt


def provider_of(row: Row) -> Provider:
    return row.provider if isinstance(row.provider, Provider) else Provider(row.provider)


def provider_name(name: str) -> str:
    """Without folders, and an address without its credentials, path and query."""
    return _ADDRESS.sub(r"\1\2", short_reference(name))


def chat_or_text(raw: object) -> tuple[str | None, str]:
    """The system text and the prompt. promptfoo writes a chat as JSON inside the prompt's text."""
    messages = raw
    if isinstance(raw, str) and raw.lstrip().startswith("["):
        try:
            messages = json.loads(raw)
        except (ValueError, RecursionError):
            return None, plain_text(raw)
    if isinstance(messages, list) and is_chat(messages):
        return system_and_prompt(messages)
    return None, plain_text(raw)


def _label(prompt: Prompt) -> str:
    return plain_text(prompt.label or prompt.display)


def columns_of(summary: Export, rows: Sequence[Row]) -> tuple[list[Column], list[int]]:
    """The columns in promptfoo's order, and the column of each row."""
    head = summary.table.head if summary.table else None
    listed = [prompt_of(each) for each in summary.prompts or (head.prompts if head else ())]
    keys: list[tuple[int, str, str]] = []
    columns: dict[tuple[int, str, str], Column] = {}
    for row in rows:
        prompt, provider = prompt_of(row.prompt), provider_of(row)
        label, name = _label(prompt), provider.label or provider.id or ""
        at = row.prompt_idx
        if at is None:
            alike = [n for n, each in enumerate(listed) if _label(each) == label]
            exact = (n for n in alike if listed[n].provider in (name, provider.id))
            key = (next(exact, alike[0] if alike else len(listed)), label, name)
        else:
            key = (at, "", "")
        if key not in columns:
            template = plain_text(listed[key[0]].raw) if 0 <= key[0] < len(listed) else None
            label = label.removeprefix(f"[{provider.id}] ")
            columns[key] = Column(
                label, name, label if template is None and label == prompt.raw else template
            )
        keys.append(key)
    used = {key[0] for key in columns}
    for at, prompt in enumerate(summary.prompts or ()):
        if at not in used:
            columns[at, "", ""] = Column(_label(prompt), prompt.provider or "", plain_text(prompt.raw))
    position = {key: at for at, key in enumerate(sorted(columns))}
    return [columns[key] for key in position], [position[key] for key in keys]


def _title_and_template(column: Column) -> tuple[str, str | None]:
    """The part of a label that is not the template's text, which may be nothing, and the template."""
    label, template = column.label, column.template
    if label.strip() != (template or "").strip() and (file := _FILE_LABEL.match(label)):
        return file[1] or short_reference(file[2]), template or label[file.end() :]
    is_text = "{{" in label or "\n" in label or len(label) > _LONGEST_LABEL
    if is_text or label.strip() == (template or "").strip():
        return "", template or label or None
    return short_reference(label).strip(), template


def variants_of(columns: Sequence[Column]) -> list[Variant]:
    """A variant whose template is not in the file has a blank prompt."""
    prompts = {(each.label, each.template): _title_and_template(each) for each in columns}
    titles = numbered(title or f"prompt-{n}" for n, (title, _) in enumerate(prompts.values(), 1))
    title_of = dict(zip(prompts, titles, strict=True))
    providers = [provider_name(each.provider) for each in columns]
    labels = [title_of[each.label, each.template] for each in columns]
    if len(set(providers)) > 1:
        pairs = zip(labels, providers, strict=True)
        labels = [
            f"{label} on {name}" if len(prompts) > 1 or not name.strip() else name for label, name in pairs
        ]
    variants = []
    for id, column in zip(variant_ids(labels), columns, strict=True):
        system, prompt = chat_or_text(prompts[column.label, column.template][1])
        variants.append(Variant(id=id, system=system, prompt=prompt, external=True))
    return variants
