"""Which column of a case set or a response table holds what."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from sitegen.errors import InputError, unknown
from sitegen.formats.naming import INPUT_NAMES, plain_name

_VERBS = ("contain", "include", "mention", "say")
_NEGATIONS = ("must not", "should not", "mustn't", "shouldn't", "must never", "should never", "does not")

# Each role with its usual headings. Where a table has two of them, the earlier one here takes the role.
CASE_ROLES = {
    "name": (
        *("name", "case", "case name", "id", "case id", "test name", "test id", "sample id", "test case id"),
        *(f"{noun} {number}" for noun in ("test", "case") for number in ("#", "no", "no.", "number")),
    ),
    "input": (
        *INPUT_NAMES,
        "customer message",
        "customer question",
        "customer query",
        "user question",
        "test input",
    ),
    "expect": (
        *("expect", "expected", "expected output", "expected answer", "expected response", "expected result"),
        *("expected json", "target", "ideal", "reference", "reference answer", "ground truth", "answer"),
    ),
    "contains": (
        *("contains", *(f"{modal} {verb}" for modal in ("must", "should") for verb in _VERBS)),
        *("required", "required phrases", "required words"),
    ),
    "not-contains": (
        *("not contains", *(f"{negation} {verb}" for negation in _NEGATIONS for verb in _VERBS)),
        *("forbidden", "forbidden phrases", "forbidden words", "banned phrases", "banned words"),
    ),
    "tags": ("tags", "tag", "category", "categories"),
    "checks": ("checks",),
    "vars": ("vars",),
}
RESPONSE_ROLES = {
    "output": ("output", "response", "completion", "actual output", "model output"),
    "variant": ("variant", "variant id"),
    "prompt": ("prompt", "prompt sent"),
    "system": ("system", "system prompt"),
    "error": ("error",),
    "model": ("model", "model name"),
    "latency_ms": ("latency ms", "latency", "latency (ms)", "duration ms"),
    "latency_s": ("latency s", "latency (s)", "latency seconds", "seconds"),
    "input_tokens": ("input tokens", "prompt tokens", "tokens in"),
    "output_tokens": ("output tokens", "completion tokens", "tokens out", "tokens"),
    "cost": ("cost", "cost usd", "cost (usd)"),
    "finish": ("finish", "finish reason", "stop reason"),
    "recorded_at": ("recorded at", "timestamp"),
}
VAR, IGNORE = "var", "ignore"
_ROLES = RESPONSE_ROLES | CASE_ROLES
_KNOWN = (*_ROLES, VAR, IGNORE)
_USUAL = {name for names in _ROLES.values() for name in names}
_DECIDING = ("expect", "expected", "expected output", "checks", "assert", "contains", "required", "forbidden")
_CHECK_LIKE = re.compile(
    r"^(expect|assert|(must|should)(n.?t)?\b|(never|do not|don.?t|avoid|(in|ex)cludes?|contains?)\b)"
    r"|\b(must|forbidden|banned|prohibited|regex|word limit|(max|min)(imum)? words"
    r"|required (phrase|word|keyword)s?)\b"
)


def _role_named(word: str) -> str | None:
    usual = (role for role, names in _ROLES.items() if plain_name(word) in names)
    return word.lower() if word.lower() in _KNOWN else next(usual, None)


def _reversed(heading: str, role: str) -> InputError:
    return InputError(f'--column takes the role first. Swap the sides: --column "{role}={heading}".')


class Columns:
    """Gives headings their roles: first those asked for with `--column`, then by their usual names."""

    def __init__(self, options: Sequence[str] = ()) -> None:
        self._asked: dict[str, str] = {}
        self._typed_roles: dict[str, str] = {}
        for option in options:
            typed, _, heading = (part.strip() for part in option.partition("="))
            if not heading:
                raise InputError(f'--column "{option}" needs a role and a heading, as in input=Question.')
            if not (role := _role_named(typed)):
                if heading.lower() in _KNOWN:
                    raise _reversed(typed, heading)
                raise InputError(f"--column names an {unknown('role', typed, _KNOWN)}")
            if role in _ROLES and role in self._asked.values():
                raise InputError(f'--column gives "{role}" two columns. Keep one.')
            self._asked[heading], self._typed_roles[heading] = role, typed

    def _asked_role(self, heading: str) -> str | None:
        wanted = heading.strip().casefold()
        return next((role for name, role in self._asked.items() if name.casefold() == wanted), None)

    @property
    def ignored(self) -> frozenset[str]:
        """The headings to leave out, casefolded."""
        return frozenset(heading.casefold() for heading, role in self._asked.items() if role == IGNORE)

    def is_heading(self, cell: str) -> bool:
        if len(cell) > 200:
            return False
        return (
            bool(self._asked_role(cell))
            or plain_name(cell) in _USUAL
            or cell.strip().startswith("__expected")
        )

    def assign(self, headings: Sequence[str], place: str) -> tuple[dict[str, str], list[str]]:
        """The heading of each role, and the headings that are left. Those to ignore are in neither."""
        present = {heading.strip().casefold() for heading in headings}
        for heading in self._asked:
            if heading.casefold() not in present:
                if (typed := self._typed_roles[heading]).casefold() in present and _role_named(heading):
                    raise _reversed(typed, heading)
                raise InputError(f"{place}: --column names an {unknown('column', heading, headings)}")
        asked = {heading: role for heading in headings if (role := self._asked_role(heading))}
        roles = {role: heading for heading, role in asked.items() if role in _ROLES}
        free = {plain_name(h): h for h in reversed(headings) if h not in asked and not h.startswith("__")}
        has_output = "output" in roles or any(name in free for name in RESPONSE_ROLES["output"])
        for role, names in (_ROLES if has_output else CASE_ROLES).items():
            if role not in roles and (name := next((name for name in names if name in free), None)):
                roles[role] = free.pop(name)
        left = [h for h in headings if h not in roles.values() and asked.get(h) != IGNORE]
        return roles, left

    def misspelt(self, heading: str) -> str | None:
        """Why a heading without a role should not just become a var: it may be meant to check something."""
        name = plain_name(heading)
        if self._asked_role(heading) or heading.startswith("__"):
            return None
        if not _CHECK_LIKE.search(name) and not get_close_matches(name[:200], _DECIDING, cutoff=0.8):
            return None
        return (
            f'"{heading}" looks like a check, but would check nothing. Give it a role, as in '
            f'--column "contains={heading}": contains, not-contains, expect, checks, var or ignore. '
            "A role takes one column."
        )
