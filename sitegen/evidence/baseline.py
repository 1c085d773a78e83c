"""Pairing today's project with an earlier one."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from sitegen.errors import InputError, choices, unknown
from sitegen.evidence.cases import CaseEvidence, CaseReader, Cell, Standard
from sitegen.evidence.compare import Comparer, Comparison
from sitegen.evidence.states import DECIDED, State
from sitegen.evidence.tallies import Positions
from sitegen.model import Case, Check, Project, Variant


class Baseline(Struct, frozen=True):
    """An earlier project to compare with. `project` is None for a file that is new since a revision."""

    label: str
    project: Project | None
    pairs: tuple[tuple[str, str], ...] = ()


class Departed(Struct, frozen=True):
    """A baseline case with no partner, under its own checks. `position` is today's case of that name."""

    case: CaseEvidence
    position: int | None
    passed: tuple[bool, ...]  # per variant, under its own checks or today's


class BaselineEvidence(Struct, frozen=True):
    label: str
    standard: Standard
    partners: list[CaseEvidence | None]  # per case of today, under today's checks
    added: Positions
    changed: list[Departed]
    removed: list[Departed]
    comparisons: list[Comparison]
    unpaired_old: list[str]
    unpaired_new: list[str]
    same_checks: bool
    dropped_checks: list[tuple[Check, int]]  # that its cases no longer have, and how many had each
    identical: bool


def pair_variants(
    baseline: Baseline, old: Sequence[Variant], new: Sequence[Variant]
) -> list[tuple[int, int]]:
    """Columns, old and new: those asked for, then those with one id, or else the only two."""
    old_ids, new_ids = [variant.id for variant in old], [variant.id for variant in new]
    for old_id, new_id in baseline.pairs:
        if old_id not in old_ids:
            raise InputError(
                f"{baseline.label}: --pair names an {unknown('baseline variant', old_id, old_ids)}"
            )
        if new_id not in new_ids:
            raise InputError(f"--pair names an {unknown('variant', new_id, new_ids)}")
    asked = {new_id for _, new_id in baseline.pairs}
    named = [
        *dict.fromkeys(baseline.pairs),
        *((id, id) for id in new_ids if id in old_ids and id not in asked),
    ]
    if not named and len(old) == len(new) == 1:
        return [(0, 0)]
    if not named:
        raise InputError(
            f"{baseline.label}: none of its variants ({choices(old_ids)}) pairs with one of the project's "
            f"({choices(new_ids)}). Name a pair with --pair OLD:NEW."
        )
    return sorted(((old_ids.index(o), new_ids.index(n)) for o, n in named), key=lambda pair: pair[::-1])


def _either_passes(one: Cell, other: Cell) -> bool:
    return State.PASS in (one.state, other.state)


def compare_with_baseline(
    project: Project, baseline: Baseline, old: Project, reader: CaseReader, comparer: Comparer
) -> BaselineEvidence:
    columns = pair_variants(baseline, old.variants, project.variants)
    positions = {case.name: at for at, case in enumerate(project.cases)}
    paired: dict[int, Case] = {}
    unpaired = []
    for case in old.cases:
        at = positions.get(case.name)
        if at is not None and (case.input, case.vars) == (project.cases[at].input, project.cases[at].vars):
            paired[at] = case
        else:
            unpaired.append(case)

    own, facing = Standard.of(old), Standard(old.variants, project.checks, old.criteria, project.judge)
    rechecked = [replace(case, checks=project.cases[at].checks) for at, case in paired.items()]
    partner_at = dict(zip(paired, reader.read("baseline", facing, rechecked), strict=True))
    partners = [partner_at.get(at) for at in range(len(project.cases))]
    other_checks = {
        at: case for at, case in paired.items() if own != facing or case.checks != project.cases[at].checks
    }
    as_it_was = reader.read("baseline as it was", own, [*other_checks.values(), *unpaired])
    was = dict(zip(other_checks, as_it_was, strict=False))
    today = {case.name: case.checks for case in project.cases}
    gone = [replace(case, checks=today.get(case.name, case.checks)) for case in unpaired]
    departed = [
        Departed(then, positions.get(then.name), tuple(map(_either_passes, then.cells, now.cells)))
        for then, now in zip(as_it_was[len(other_checks) :], reader.read("gone", facing, gone), strict=True)
    ]
    dropped = Counter(
        check
        for at, case in was.items()
        for check in dict.fromkeys(case.checks)
        if check not in partner_at[at].checks
    )

    comparisons = []
    for before, after in columns:
        sides = (old.variants[before], before), (project.variants[after], after)
        comparison = comparer.compare(partners, *sides, with_baseline=True)
        # Today's checks may be unable to decide an old result, as when a grade was renamed.
        undecidable = {
            at
            for at, case in was.items()
            if case.cells[before].state in DECIDED and partner_at[at].cells[before].state not in DECIDED
        }
        once_passed = {at for at, case in was.items() if case.cells[before].state is State.PASS}
        lost = {*comparison.lost, *undecidable, *once_passed.intersection(comparison.whole.not_comparable)}
        comparisons.append(replace(comparison, lost=sorted(lost)))
    old_names = {case.name for case in old.cases}
    return BaselineEvidence(
        baseline.label,
        own,
        partners,
        added=[at for at, case in enumerate(project.cases) if case.name not in old_names],
        changed=[each for each in departed if each.position is not None],
        removed=[each for each in departed if each.position is None],
        comparisons=comparisons,
        unpaired_old=[
            v.id for at, v in enumerate(old.variants) if at not in {before for before, _ in columns}
        ],
        unpaired_new=[
            v.id for at, v in enumerate(project.variants) if at not in {after for _, after in columns}
        ],
        same_checks=not other_checks,
        dropped_checks=dropped.most_common(),
        identical=own == Standard.of(project) and old.cases == project.cases,
    )
