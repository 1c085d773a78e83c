"""Adding a decision."""

from msgspec.structs import replace

from sitegen.errors import InputError, unknown
from sitegen.evidence.decisions import take_snapshot
from sitegen.model import HOLD, MAX_DECISIONS, Decision, Project


def add_decision(project: Project, decision: Decision) -> Project:
    """Append `decision`, with a snapshot of the evidence as it stands."""
    options = [variant.id for variant in project.variants] + [HOLD]
    if decision.choice not in options:
        raise InputError(unknown("choice", decision.choice, options))
    if len(project.decisions) >= MAX_DECISIONS:
        raise InputError(
            f"at the limit of {MAX_DECISIONS} decisions. Remove an old one with `sitegen drop --decision N`."
        )
    return replace(
        project, decisions=(*project.decisions, replace(decision, snapshot=take_snapshot(project)))
    )
