"""Choosing the rows to send."""

from collections.abc import Sequence
from typing import NamedTuple

from sitegen.collect.journal import is_uncertain
from sitegen.edit.lookup import row_name
from sitegen.errors import InputError
from sitegen.formats.worksheet import Row
from sitegen.model import MAX_TEXT


class Plan(NamedTuple):
    to_send: list[Row]
    uncertain: list[Row]
    filled: int
    past_limit: int

    @property
    def prompt_characters(self) -> int:
        return sum(len(row.system) + len(row.prompt) for row in self.to_send)


def make_plan(rows: Sequence[Row], limit: int | None) -> Plan:
    for row in rows:
        if max(len(row.system), len(row.prompt)) > MAX_TEXT:
            raise InputError(
                f"{row_name(row)}: its prompt is past the limit of {MAX_TEXT:,} characters. Shorten it."
            )
    free = [row for row in rows if not row.filled and not is_uncertain(row)]
    to_send = free[:limit]
    return Plan(
        to_send,
        uncertain=[row for row in rows if is_uncertain(row)],
        filled=sum(row.filled for row in rows),
        past_limit=len(free) - len(to_send),
    )
