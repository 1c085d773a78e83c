"""The summary that programs read: `report --format json`, and `sitegen.summarize`."""

from msgspec import Struct, field

from sitegen.evidence.cases import CaseEvidence, Cell
from sitegen.evidence.compare import Comparison
from sitegen.evidence.evaluate import Evidence
from sitegen.evidence.reviews import ReviewStatus
from sitegen.evidence.states import State
from sitegen.evidence.tallies import Positions, VariantTally
from sitegen.render.addresses import Place, SiteAddresses, Target
from sitegen.render.parts import plain
from sitegen.render.publish import Publication
from sitegen.render.tables import Tables
from sitegen.render.wording import check_name


class VariantSummary(Struct, frozen=True, kw_only=True):
    id: str
    headline: str
    passed: int = field(name="pass")
    fail: int
    undecided: int
    unchecked: int
    error: int
    stale: int
    missing: int
    mixed: int
    failed_a_repeat: int
    accepted: int
    interval: tuple[float, float] | None
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    p50_ms: float | None
    p95_ms: float | None
    reported: dict[str, int]


class TagSummary(Struct, frozen=True):
    tag: str
    helped: int
    hurt: int
    fixes: int
    regressions: int


class ComparisonSummary(Struct, frozen=True, kw_only=True):
    before: str = field(name="from")
    after: str = field(name="to")
    helped: list[str]
    hurt: list[str]
    not_comparable: list[str]
    fixes: int
    regressions: int
    p: float
    mixed: list[str]
    lost: list[str]
    added: list[str]
    changed: list[str]
    removed: list[str]
    tags: list[TagSummary]


class CriterionSummary(Struct, frozen=True):
    text: str
    results: dict[str, dict[str, int]]


class DecisionSummary(Struct, frozen=True):
    choice: str
    matches: bool


class CheckResult(Struct, frozen=True, gc=False):
    check: str
    result: str
    reason: str
    details: tuple[str, ...]


class RepeatSummary(Struct, frozen=True, gc=False, kw_only=True):
    model: str
    settings: str
    passed: int = field(name="pass")
    fail: int
    error: int
    distinct: int


class CaseResult(Struct, frozen=True, gc=False):
    state: str
    review: str
    checks: list[CheckResult]
    repeats: list[RepeatSummary]


class CaseSummary(Struct, frozen=True, gc=False):
    name: str
    tags: tuple[str, ...]
    page: str
    results: dict[str, CaseResult]


class Summary(Struct, frozen=True, kw_only=True):
    """The counts of a project. JSON's `pass`, `from` and `to` are `passed`, `before` and `after` here."""

    format: str = "sitegen-summary"
    version: int = 1
    name: str
    variants: list[VariantSummary]
    comparisons: list[ComparisonSummary]
    baseline: list[ComparisonSummary]
    new_since: str | None
    criteria: list[CriterionSummary]
    decisions: list[DecisionSummary]
    cases: list[CaseSummary]


def _variant(tally: VariantTally, headline: str) -> VariantSummary:
    usage = tally.usage
    figures = {
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cost": usage.cost,
        "latency": usage.latency,
    }
    return VariantSummary(
        id=tally.variant.id,
        headline=headline,
        passed=tally.passes,
        fail=len(tally.states[State.FAIL]),
        undecided=len(tally.states[State.UNDECIDED]),
        unchecked=len(tally.states[State.UNCHECKED]),
        error=len(tally.states[State.ERROR]),
        stale=len(tally.states[State.STALE]),
        missing=len(tally.states[State.MISSING]),
        mixed=len(tally.mixed),
        failed_a_repeat=len(tally.shaky),
        accepted=len(tally.reviews[ReviewStatus.ACCEPTED]),
        interval=tally.interval,
        input_tokens=int(usage.input_tokens.total) if usage.input_tokens else None,
        output_tokens=int(usage.output_tokens.total) if usage.output_tokens else None,
        cost=usage.cost.total if usage.cost else None,
        p50_ms=usage.latency.p50 if usage.latency else None,
        p95_ms=usage.latency.p95 if usage.latency else None,
        reported={name: figure.reported if figure else 0 for name, figure in figures.items()},
    )


def _comparison(evidence: Evidence, comparison: Comparison) -> ComparisonSummary:
    def names(positions: Positions) -> list[str]:
        return [evidence.cases[at].name for at in positions]

    whole, baseline = comparison.whole, evidence.baseline if comparison.with_baseline else None
    return ComparisonSummary(
        before=comparison.before.variant.id,
        after=comparison.after.variant.id,
        helped=names(whole.helped),
        hurt=names(whole.hurt),
        not_comparable=names(whole.not_comparable),
        fixes=whole.fixes,
        regressions=whole.regressions,
        p=comparison.p,
        mixed=names(comparison.mixed),
        lost=names(comparison.lost),
        added=names(baseline.added) if baseline else [],
        changed=[each.case.name for each in baseline.changed] if baseline else [],
        removed=[each.case.name for each in baseline.removed] if baseline else [],
        tags=[
            TagSummary(tag.name, len(split.helped), len(split.hurt), split.fixes, split.regressions)
            for tag, split in zip(evidence.tags, comparison.tags, strict=True)
        ],
    )


def _result(case: CaseEvidence, cell: Cell) -> CaseResult:
    checks = zip(case.checks, cell.outcomes, strict=False)  # only a counted response has outcomes
    return CaseResult(
        cell.state.value,
        cell.review.value,
        [
            CheckResult(check_name(check), each.result.value, each.reason, each.details)
            for check, each in checks
        ],
        [
            RepeatSummary(
                model=group.setup.model,
                settings=group.setup.settings,
                passed=group.passes,
                fail=group.fails,
                error=group.errors,
                distinct=group.distinct,
            )
            for group in cell.groups
        ],
    )


def summary_of(publication: Publication, url: str | None = None) -> Summary:
    evidence, href = publication.evidence, SiteAddresses(url or "")
    ids = [tally.variant.id for tally in evidence.variants]
    criteria = [
        CriterionSummary(
            tally.text,
            {
                name: {
                    "pass": len(each.passed),
                    "fail": len(each.failed),
                    "awaiting": len(each.awaiting),
                    "excluded": len(each.excluded),
                }
                for name, each in zip(ids, tally.counts, strict=True)
            },
        )
        for tally in evidence.criteria
    ]
    cases = [
        CaseSummary(
            entry.case.name,
            entry.case.tags,
            href(Target(Place.CASE, entry.slug)),
            {name: _result(entry.case, cell) for name, cell in zip(ids, entry.case.cells, strict=True)},
        )
        for entry in publication.entries
    ]
    return Summary(
        name=evidence.name,
        variants=[_variant(links.tally, plain(links.headline())) for links in Tables(publication).variants],
        comparisons=[_comparison(evidence, each) for each in evidence.comparisons],
        baseline=[_comparison(evidence, each) for each in evidence.all_comparisons if each.with_baseline],
        new_since=evidence.new_since,
        criteria=criteria,
        decisions=[DecisionSummary(each.decision.choice, each.matches) for each in evidence.decisions],
        cases=cases,
    )
