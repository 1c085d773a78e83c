"""Applying the contents of imported files to a project, one after the other."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from sitegen.edit.add_cases import add_cases, with_checks_from
from sitegen.edit.add_responses import add_responses, variants_in, with_case_vars
from sitegen.edit.add_results import add_results, recording_count, with_variant_id
from sitegen.errors import InputError, about, choices, first, plural
from sitegen.formats.case_sets import CaseSet
from sitegen.formats.imports import Content
from sitegen.formats.packs import blank_project
from sitegen.formats.response_tables import ResponseTable
from sitegen.model import Project, Variant, slots_of


class Merging(NamedTuple):
    """The options that say how contents join a project."""

    update: bool = False
    replace: bool = False
    checks_from: str | None = None
    assume_current: bool = False


def prepared(contents: Sequence[tuple[str, Content]], variant: str | None) -> list[tuple[str, Content]]:
    def ready(content: Content) -> Content:
        if isinstance(content, ResponseTable):
            return with_case_vars(content)
        return with_variant_id(content, variant) if isinstance(content, Project) and variant else content

    return [(name, ready(content)) for name, content in contents]


def starting_project(name: str, contents: Sequence[tuple[str, Content]]) -> Project:
    """The empty project that these contents go into, when there is none yet."""
    variants: dict[str, Variant] = {}
    notes = ""
    for _, content in reversed(contents):
        if isinstance(content, Project):
            name, notes = content.name, content.notes
    for _, content in contents:
        if not isinstance(content, CaseSet):
            for variant in content.variants if isinstance(content, Project) else variants_in(content):
                variants.setdefault(variant.id, variant)
    blank = blank_project(name)
    return replace(blank, notes=notes, variants=tuple(variants.values()) or blank.variants)


def losses(project: Project) -> str:
    """What replacing the cases of this project removes."""
    return f"{plural(len(project.cases), 'case')} and {plural(recording_count(project), 'recording')}"


def import_contents(
    project: Project, contents: Sequence[tuple[str, Content]], merging: Merging
) -> tuple[Project, list[str]]:
    """The changed project, and the lines that say what happened."""
    if merging.checks_from and not any(isinstance(content, CaseSet) for _, content in contents):
        raise InputError("--checks-from applies to a case set, and none of these files is one. Leave it out.")
    original, lines = project, []
    if merging.replace and project.cases:
        lines.append(f"Removed {losses(project)}.")
        project = replace(project, cases=())
    for name, content in contents:
        if isinstance(content, ResponseTable):
            project, report = add_responses(
                project, content, assume_current=merging.assume_current, update=merging.update
            )
        else:
            with about(name):
                if isinstance(content, Project):
                    project, report = add_results(project, content, update=merging.update)
                else:
                    if merging.checks_from:
                        content = with_checks_from(original, merging.checks_from, content)
                    project, report = add_cases(project, content, update=merging.update)
        notes = (
            ()
            if isinstance(content, Project)
            else (*content.notes, *_unused_vars(project, content.var_columns))
        )
        lines += [f"{name}: {report[0]}", *(f"  {line}" for line in (*notes, *report[1:]))]
    return project, lines + _alike_tags(project)


def _unused_vars(project: Project, columns: Sequence[str]) -> list[str]:
    used = {slot for variant in project.variants for slot in slots_of(variant.system, variant.prompt)}
    held = {name for case in project.cases for name in case.vars}
    if not (unused := [name for name in columns if name in held - used]):
        return []
    options = shlex.join(word for name in unused for word in ("--column", f"ignore={name}"))
    return [
        f"warning: no prompt uses {choices(unused)}, but vars are published with each case. "
        f"To leave them out, import again with --update {options}"
    ]


def _alike_tags(project: Project) -> list[str]:
    spellings: dict[str, list[str]] = {}
    for tag in dict.fromkeys(tag for case in project.cases for tag in case.tags):
        spellings.setdefault(tag.casefold(), []).append(tag)
    if not (alike := [choices(tags) for tags in spellings.values() if len(tags) > 1]):
        return []
    return [
        "warning: these tags differ only in letter case, and are counted apart. Spell them alike.",
        *first(alike, 5),
    ]
