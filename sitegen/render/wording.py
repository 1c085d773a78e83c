"""Words that every format shares."""

from functools import lru_cache

from sitegen.checks import RULES, Outcome, Result, describe
from sitegen.errors import plural
from sitegen.evidence.cases import CaseEvidence
from sitegen.evidence.compare import Comparison
from sitegen.evidence.repeats import Setup
from sitegen.evidence.states import State
from sitegen.evidence.tallies import CheckTally
from sitegen.model import Check, Variant
from sitegen.render.excerpts import excerpt
from sitegen.render.numbers import p_value

_FEWEST_TO_TELL = 6  # below this, no split reaches p < 0.05
_DECIDING = {State.FAIL: Result.FAIL, State.UNDECIDED: Result.UNDECIDED}
SHORTENED = "left out, to keep this short"
LONGEST_LABEL = 80
LONGEST_REASON = 160

STATE_MEANINGS = {
    State.PASS: "Every check passes.",
    State.FAIL: "At least one check fails.",
    State.UNDECIDED: "No check fails, and at least one has no verdict.",
    State.UNCHECKED: "The case has no checks.",
    State.ERROR: "The call failed, so no check ran.",
    State.STALE: "The prompt or input changed after the latest response was recorded, so it is not counted.",
    State.MISSING: "No response is recorded.",
}


def variant_name(variant: Variant) -> str:
    return excerpt(variant.id, LONGEST_LABEL)


def variant_title(variant: Variant, longest: int = 120) -> str:
    """Empty when the variant has no name beside its id."""
    return excerpt(variant.name, longest) if variant.name != variant.id else ""


def before_name(comparison: Comparison) -> str:
    name = variant_name(comparison.before.variant)
    if not comparison.with_baseline:
        return name
    same = comparison.before.variant.id == comparison.after.variant.id
    return "the baseline" if same else f"{name} in the baseline"


def comparison_name(comparison: Comparison) -> str:
    return f"{variant_name(comparison.after.variant)} against {before_name(comparison)}"


@lru_cache(maxsize=4096)
def check_name(check: Check) -> str:
    return describe(check)


def check_row_name(tally: CheckTally) -> str:
    if tally.family:
        return f"Each case's own: {RULES[tally.check.type].family}"
    return excerpt(check_name(tally.check), LONGEST_LABEL)


def setup_name(setup: Setup) -> str:
    model = setup.model or "unknown model"
    return f"{model} ({setup.settings})" if setup.settings else model


def setup_names(setups: list[Setup]) -> str:
    names = ", ".join(excerpt(setup_name(setup), LONGEST_LABEL) for setup in setups[:3])
    return names + (f" and {len(setups) - 3:,} more" if len(setups) > 3 else "")


def cause(case: CaseEvidence, column: int) -> str:
    """Why a case does not pass, when there is more to say than its state."""
    cell = case.cells[column]
    if wanted := _DECIDING.get(cell.state):
        return _reasons(case.checks, cell.trials[-1].outcomes, wanted)
    return cell.trials[-1].recording.error or "" if cell.state is State.ERROR else ""


def _reasons(checks: tuple[Check, ...], outcomes: tuple[Outcome, ...], wanted: Result) -> str:
    reasons = {}
    for check, outcome in zip(checks, outcomes, strict=False):
        if outcome.result is wanted:
            computed = RULES[check.type].computed
            reasons[outcome.reason if computed else f"{excerpt(check_name(check), 60)}: {outcome.reason}"] = (
                True
            )
    return "; ".join(reasons)


def chance(comparison: Comparison) -> str:
    """What the exact test allows us to say, and no more."""
    whole, p = comparison.whole, p_value(comparison.p)
    changed = len(whole.helped) + len(whole.hurt)
    if not changed:
        few = 0 < whole.comparable < _FEWEST_TO_TELL
        return f"With {plural(whole.comparable, 'comparable case')}, that is too few to tell." if few else ""
    if changed < _FEWEST_TO_TELL:
        return f"Only {plural(changed, 'case')} changed: too few to tell from chance ({p})."
    if comparison.p < 0.05:
        return f"A split this uneven is unlikely to be chance ({p})."
    return f"A split like this could be chance ({p})."
