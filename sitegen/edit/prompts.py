"""Setting a project's prompts, criteria and shared checks, and counting what that outdates."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from sitegen.edit.lookup import spliced
from sitegen.errors import InputError
from sitegen.evidence.reviews import is_current_review
from sitegen.model import Project, Variant, is_current, slots_of


class Shift(NamedTuple):
    """How many stopped being current, and how many became current again."""

    outdated: int
    restored: int


def set_variant(
    project: Project,
    variant_id: str,
    *,
    prompt: str | None = None,
    system: str | None = None,
    name: str | None = None,
) -> Project:
    """Change a variant or add it. None keeps a part, and an empty `system` removes it."""
    ids = [variant.id for variant in project.variants]
    if variant_id not in ids and prompt is None:
        raise InputError(f'variant "{variant_id}" is new, so it needs a prompt. Add --file.')
    position = ids.index(variant_id) if variant_id in ids else len(ids)
    old = project.variants[position] if variant_id in ids else Variant(id=variant_id, prompt="")
    if old.external and (prompt, system) != (None, None):
        raise InputError(
            f'variant "{variant_id}" was rendered by another tool, so its text cannot be set. Use a new id.'
        )
    new = replace(
        old,
        name=old.name if name is None else name,
        system=old.system if system is None else system or None,
        prompt=old.prompt if prompt is None else prompt,
    )
    return project if new == old else replace(project, variants=spliced(project.variants, position, new))


def recordings_shift(old: Project, new: Project) -> Shift:
    return _shift(_current_recordings(old), _current_recordings(new))


def reviews_shift(old: Project, new: Project) -> Shift:
    return _shift(_current_reviews(old), _current_reviews(new))


def _shift(before: list[bool], after: list[bool]) -> Shift:
    pairs = list(zip(before, after, strict=True))
    return Shift(pairs.count((True, False)), pairs.count((False, True)))


def _current_recordings(project: Project) -> list[bool]:
    variants = {variant.id: variant for variant in project.variants}
    return [
        is_current(each, variants[each.variant], case) for case in project.cases for each in case.recordings
    ]


def _current_reviews(project: Project) -> list[bool]:
    return [
        is_current_review(each.reviews[-1], each, project.criteria, project.checks + case.checks)
        for case in project.cases
        for each in case.recordings
        if each.reviews
    ]


def whitespace_warnings(old: Project, variant: Variant) -> list[str]:
    """What an editor may have added unseen. It is kept, since it is part of what a model is sent."""
    before = next((each for each in old.variants if each.id == variant.id), Variant(id="new", prompt=""))
    pairs = {
        "prompt": (before.prompt, variant.prompt),
        "system text": (before.system or "", variant.system or ""),
    }
    warnings = []
    for part, (was, text) in pairs.items():
        if text != was and text.split() == was.split():
            warnings.append(f"the {part} differs from the one before only in spaces or line breaks.")
        elif text != was and re.search(r"[^\S\n]\n|\s\Z", text):
            warnings.append(
                f"the {part} has spaces at a line's end or blank lines at its end, which are sent."
            )
    return warnings


def slot_warnings(project: Project, variant: Variant) -> list[str]:
    """Likely slips in a template: the input left out, or a slot that some case does not fill."""
    if variant.external:
        return []
    slots = slots_of(variant.system, variant.prompt)
    warnings = []
    if "input" not in slots:
        warnings.append(
            f'variant "{variant.id}" never uses the case\'s input. Put {{{{input}}}} where it belongs.'
        )
    for slot in slots:
        if slot != "input" and slot.strip().isidentifier():
            lacking = sum(slot not in case.vars for case in project.cases)
            if lacking:
                warnings.append(
                    f"{{{{{slot}}}}} is sent as typed in {lacking:,} of {len(project.cases):,} cases, "
                    "which have no var of exactly that name."
                )
    return warnings
