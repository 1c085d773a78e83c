"""Laying out a project's prompts as a worksheet."""

from collections.abc import Sequence
from secrets import token_hex

from sitegen.edit.lookup import find_variant
from sitegen.errors import InputError
from sitegen.files import MAX_FILE_BYTES
from sitegen.formats.worksheet import WORKSHEET_FORMAT, WORKSHEET_VERSION, Row, Worksheet
from sitegen.model import Case, Project, Variant, input_hash, is_current, render

_ROW_BYTES = 250  # about what a row's keys and blanks take


def make_worksheet(
    project: Project, variant_ids: Sequence[str] = (), *, repeat: int = 1, missing: bool = False
) -> Worksheet:
    """`repeat` rows per case and variant; with `missing`, only those still needed to reach that many."""
    variants = _sendable(project, variant_ids)
    _refuse_oversize(project, variants, repeat)
    rows: list[Row] = []
    for case in project.cases:
        source, checks = input_hash(case), project.checks + case.checks
        for variant in variants:
            system, prompt = render(variant, case)
            for _ in range(_still_needed(case, variant, repeat) if missing else repeat):
                rows.append(
                    Row(
                        id=str(len(rows) + 1),
                        case=case.name,
                        variant=variant.id,
                        input_hash=source,
                        system=system,
                        prompt=prompt,
                        checks=checks,
                    )
                )
    return Worksheet(
        format=WORKSHEET_FORMAT,
        version=WORKSHEET_VERSION,
        id=token_hex(6),
        project=project.name,
        rows=tuple(rows),
    )


def _refuse_oversize(project: Project, variants: list[Variant], repeat: int) -> None:
    """Repeats could exhaust the memory long before the size of the file is known."""
    if repeat > 1:
        texts = (render(variant, case) for case in project.cases for variant in variants)
        if repeat * sum(len(system) + len(prompt) + _ROW_BYTES for system, prompt in texts) > MAX_FILE_BYTES:
            raise InputError(f"--repeat {repeat} would pass the limit of 1 GiB a file. Ask for fewer.")


def _sendable(project: Project, variant_ids: Sequence[str]) -> list[Variant]:
    chosen = [find_variant(project, name) for name in dict.fromkeys(variant_ids)] or list(project.variants)
    sendable = [variant for variant in chosen if not variant.external]
    if not sendable or (variant_ids and sendable != chosen):
        name = next(variant.id for variant in chosen if variant.external)
        raise InputError(
            f'variant "{name}" was rendered by another tool, so sitegen cannot write its prompts. '
            "Add a variant with `sitegen prompt`."
        )
    return sendable


def _still_needed(case: Case, variant: Variant, repeat: int) -> int:
    answered = [
        not recording.error and is_current(recording, variant, case)
        for recording in case.recordings
        if recording.variant == variant.id
    ]
    # Only the latest counts in the case index, so a stale or failed one needs a successor.
    return max(repeat - sum(answered), 0 if answered and answered[-1] else 1)
