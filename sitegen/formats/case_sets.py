"""The rows of a sheet as cases."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec.structs import replace

from sitegen.errors import InputError, choices, first, plural, unknown
from sitegen.formats.case_checks import expected, json_in_cell, phrases, written_checks
from sitegen.formats.chats import is_chat, transcript
from sitegen.formats.columns import CASE_ROLES, Columns
from sitegen.formats.external import limit_cases
from sitegen.formats.naming import case_names, plain_name, split_input, tags_of
from sitegen.formats.places import Fault, Steps
from sitegen.formats.promptfoo.cases import is_test_list, listed_cases, special_cells
from sitegen.formats.sheets import Sheet, as_typed, is_blank, typed
from sitegen.model import Case, canonical

_YAML_KEYS = ("id", "input", "vars", "tags", "checks", "expect")
_CHECK_ROLES = ("checks", "expect", "contains", "not-contains")
_SEPARATOR = re.compile(r"\S ?([;|]|,(?!\d)) ?\S")
_MOST_WARNED = 5


class CaseSet(NamedTuple):
    """`fields` are those that the file speaks of: an update leaves the others alone."""

    cases: list[Case]
    fields: frozenset[str] = frozenset({"input", "vars", "tags", "checks"})
    has_expected: bool = False
    notes: tuple[str, ...] = ()
    var_columns: tuple[str, ...] = ()
    ignored: frozenset[str] = frozenset()


class RowReader:
    """Reads the case in each row, once the columns have their roles."""

    def __init__(self, sheet: Sheet, columns: Columns) -> None:
        self._sheet, self.ignored = sheet, columns.ignored
        self.roles, left = columns.assign(sheet.headings, sheet.place)
        self.special = [heading for heading in left if heading.startswith("__")]
        self._metadata = "metadata" if sheet.kind != "table" and "metadata" in left else None
        self.vars = [heading for heading in left if heading not in (*self.special, self._metadata)]
        for heading in self.vars:
            problem = columns.misspelt(heading)
            if sheet.kind == "yaml" and not columns.is_heading(heading) and not self.special:
                problem = unknown("key", heading, _YAML_KEYS)
            if problem and sheet.kind == "table":
                raise InputError(f"{sheet.place}: {problem}")
            if problem:
                raise Fault(
                    (next(at for at, row in enumerate(sheet.rows) if heading in row), heading), problem
                )
        if "input" not in self.roles and self.special:  # to promptfoo, every other column is a var
            if not self.vars:
                self.vars, self.roles = list(self.roles.values()), {}
            if len(self.vars) == 1:
                self.roles["input"] = self.vars.pop()

    def cell(self, at: int, role: str) -> Any:
        return self._sheet.rows[at].get(self.roles[role]) if role in self.roles else None

    def steps(self, at: int, role: str) -> Steps:
        return (at, self.roles[role]) if role in self.roles else (at,)

    def notes(self, cases: Iterable[Case]) -> tuple[str, ...]:
        """How the file was understood, so that a wrong guess is seen. `cases` are those read from it."""
        parts = [f'{role} from "{heading}"' for role, heading in self.roles.items()]
        parts += [f"vars from {choices(self.vars)}"] if self.vars else []
        notes = [*self._sheet.notes, f"Columns: {', '.join(parts)}."]
        heading = self.roles.get("expect")
        if heading and any(check.type == "equals" for case in cases for check in case.checks):
            notes.append(
                f'A response must equal the text under "{heading}" exactly. If it need only contain it, use '
                f'--column "contains={heading}".'
            )
        return (*notes, *self._joined_phrases())

    def _joined_phrases(self) -> list[str]:
        """Two phrases on one line are looked for as one, so a forbidden one would go unnoticed."""
        found = [
            (self.steps(at, role), line.strip())
            for at in range(len(self._sheet.rows))
            for role in ("not-contains", "contains")
            if isinstance(cell := self.cell(at, role), str)
            for line in cell.split("\n")
            if _SEPARATOR.search(line)
        ]
        if not found:
            return []
        places = [self._sheet.describe(Fault(steps, f'"{line}"')) for steps, line in found[:_MOST_WARNED]]
        mend = "on a line of its own (Alt+Enter in Excel)" if self._sheet.kind == "table" else "in a list"
        return [
            f"warning: each of these is checked as one phrase. If it is several, put each {mend}.",
            *first(places, _MOST_WARNED, of=len(found)),
        ]

    def case(self, at: int) -> Case:
        """The name is blank when the row has none."""
        row, given = self._sheet.rows[at], self.cell(at, "input")
        text = transcript(typed(given)) if is_chat(given) else as_typed(given)
        variables = {name: as_typed(row[name]) for name in self.vars if name in row} | self._vars(at)
        if "input" not in self.roles and self.special and variables:
            text, variables = split_input(variables)
        description, tags, checks = special_cells(
            {key: row.get(key) for key in self.special}, at, variables | {self.roles.get("input", ""): text}
        )
        in_table = self._sheet.kind == "table"
        options = plain_name(self.roles.get("expect", "")) in ("target", "ideal")
        checks += written_checks(self.cell(at, "checks"), self.steps(at, "checks"), in_table=in_table)
        checks += phrases("contains", self.cell(at, "contains"))
        checks += phrases("not-contains", self.cell(at, "not-contains"))
        checks += expected(
            self.cell(at, "expect"), self.steps(at, "expect"), in_table=in_table, lists_options=options
        )
        if self._metadata and isinstance(metadata := typed(row.get(self._metadata)), dict):
            tags += tags_of([metadata])[0]
        name = as_typed(self.cell(at, "name")).strip() or description
        return Case(name, text, variables, tuple(dict.fromkeys(self._tags(at) + tags)), tuple(checks))

    def _structured(self, at: int, role: str) -> Any:
        value = self.cell(at, role)
        is_json = self._sheet.kind == "table" and value and re.match(r'\s*(\{|\[\s*["\]])', value)
        return json_in_cell(value, self.steps(at, role)) if is_json else value

    def _vars(self, at: int) -> dict[str, str]:
        given, steps = self._structured(at, "vars"), self.steps(at, "vars")
        if is_blank(given):
            return {}
        if not isinstance(given, dict):
            raise Fault(steps, "vars are names with their texts. Write keys with values.")
        for name in ("input", "checks", "assert", "expect"):
            if name in given:
                raise Fault(
                    (*steps, name), f'"{name}" is inside "vars". Move it out one level, or rename it.'
                )
        return {str(name): as_typed(value) for name, value in given.items()}

    def _tags(self, at: int) -> list[str]:
        given = self._structured(at, "tags")
        items = given if isinstance(given, list) else re.split(r"[,;|\n]", as_typed(given))
        return [text for each in items if (text := as_typed(each).strip())]

    def fields(self) -> frozenset[str]:
        """A table without a column for checks says nothing about them. A list of cases is complete."""
        special = " ".join(self.special)
        spoken = {
            "input": True,
            "vars": bool(self.vars) or "vars" in self.roles,
            "tags": "tags" in self.roles or "__metadata" in special,
            "checks": any(role in self.roles for role in _CHECK_ROLES) or "__expected" in special,
        }
        return frozenset(field for field, given in spoken.items() if given or self._sheet.kind != "table")


def listed_case_set(sheet: Sheet) -> CaseSet | None:
    """The cases of a promptfoo test list, or None for any other sheet."""
    if sheet.kind == "table" or not is_test_list(sheet):
        return None
    limit_cases(sheet.place, len(sheet.rows))
    with sheet.located():
        return _named(CaseSet([]), listed_cases(sheet), names_are_unique=False)


def case_set(sheet: Sheet, reader: RowReader) -> CaseSet:
    if "input" not in reader.roles and not (reader.special and reader.vars):
        raise InputError(
            f"{sheet.place}: no column holds the input. Found: {choices(sheet.headings)}. "
            f'Head one "{CASE_ROLES["input"][0]}", or name it with --column input=HEADING.'
        )
    limit_cases(sheet.place, len(sheet.rows))
    with sheet.located():
        rows = [(at, reader.case(at)) for at in range(len(sheet.rows))]
        for at, case in rows:
            if not case.input.strip() and not any(case.vars.values()):
                raise Fault(reader.steps(at, "input"), "the input is blank. Fill it in, or remove the case.")
        notes = reader.notes(case for _, case in rows)
        described = CaseSet(
            [], reader.fields(), "expect" in reader.roles, notes, tuple(reader.vars), reader.ignored
        )
        return _named(described, rows, names_are_unique="name" in reader.roles)


def _named(described: CaseSet, rows: Iterable[tuple[int, Case]], *, names_are_unique: bool) -> CaseSet:
    distinct: dict[str, tuple[str, Case, str]] = {}
    names, repeats = set(), 0
    for at, case in rows:
        if names_are_unique and case.name and case.name in names:
            raise Fault((at,), f'the name "{case.name}" is used twice. Change one.')
        names.add(case.name)
        rest = canonical([[check.key for check in case.checks], case.tags])
        key = canonical([case.name, case.input, case.vars, rest])
        repeats += key in distinct
        distinct[key] = case.name, case, rest
    entries = list(distinct.values())
    cases = [
        replace(case, name=name) for name, (_, case, _) in zip(case_names(entries), entries, strict=True)
    ]
    note = (f"Left out {plural(repeats, 'exact repeat')} of an earlier case.",) if repeats else ()
    return described._replace(cases=cases, notes=described.notes + note)
