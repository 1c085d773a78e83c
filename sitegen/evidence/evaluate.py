"""All the evidence of a project, computed once for every output to read."""

from msgspec import Struct

from sitegen.errors import InputError, unknown
from sitegen.evidence.baseline import Baseline, BaselineEvidence, compare_with_baseline
from sitegen.evidence.cases import CaseEvidence, CaseReader, Standard
from sitegen.evidence.compare import Comparer, Comparison
from sitegen.evidence.decisions import DecisionEvidence, weigh_decision
from sitegen.evidence.judges import JudgeEvidence, weigh_judges
from sitegen.evidence.tallies import (
    CheckRows,
    CheckTally,
    CriterionTally,
    TagTally,
    VariantTally,
    tally_checks,
    tally_criteria,
    tally_tags,
    tally_variant,
)
from sitegen.evidence.usage import Prices
from sitegen.model import Project


class Evidence(Struct, frozen=True):
    name: str
    notes: str
    standard: Standard
    reference: int
    cases: list[CaseEvidence]
    variants: list[VariantTally]
    checks: list[CheckTally]
    tags: list[TagTally]
    criteria: list[CriterionTally]
    comparisons: list[Comparison]
    baseline: BaselineEvidence | None
    new_since: str | None  # the revision that does not have this file
    decisions: list[DecisionEvidence]
    judges: JudgeEvidence

    @property
    def all_comparisons(self) -> list[Comparison]:
        """Those with the baseline come first: when one is given, it is the change in question."""
        return (self.baseline.comparisons if self.baseline else []) + self.comparisons

    @property
    def hurt(self) -> set[int]:
        """The cases that any comparison found hurt."""
        return {at for each in self.all_comparisons for at in each.whole.hurt}


def evaluate(
    project: Project,
    *,
    reference: str | None = None,
    baseline: Baseline | None = None,
    prices: Prices | None = None,
    reader: CaseReader | None = None,
) -> Evidence:
    """Pass the `reader` of an earlier call to skip the cases that have not changed."""
    variants, reader = project.variants, reader or CaseReader()
    ids = [variant.id for variant in variants]
    if reference is not None and reference not in ids:
        raise InputError(f"--reference names an {unknown('variant', reference, ids)}")
    first = 0 if reference is None else ids.index(reference)

    reader.start_build(prices or {})
    standard = Standard.of(project)
    cases = reader.read("project", standard, project.cases)
    tags, rows = tally_tags(cases, len(variants)), CheckRows(cases, project.checks)
    comparer = Comparer(cases, tags, rows)
    old = baseline.project if baseline else None
    return Evidence(
        project.name,
        project.notes,
        standard,
        first,
        cases,
        variants=[tally_variant(cases, column, variant) for column, variant in enumerate(variants)],
        checks=tally_checks(cases, rows, len(variants)),
        tags=tags,
        criteria=tally_criteria(cases, project.criteria, len(variants)),
        comparisons=[
            comparer.compare(cases, (variants[first], first), (variant, column), with_baseline=False)
            for column, variant in enumerate(variants)
            if column != first
        ],
        baseline=compare_with_baseline(project, baseline, old, reader, comparer)
        if baseline and old
        else None,
        new_since=baseline.label if baseline and not old else None,
        decisions=[
            weigh_decision(project, number, cases, reader) for number in range(len(project.decisions))
        ],
        judges=weigh_judges(cases),
    )
