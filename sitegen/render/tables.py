"""The tables of counts, shared by the overview and the chapters."""

from collections.abc import Callable, Sequence

from sitegen.errors import plural
from sitegen.evidence.compare import Change, Comparison
from sitegen.evidence.reviews import REVIEWED, ReviewStatus
from sitegen.evidence.states import State
from sitegen.evidence.usage import Sum, UsageTotals
from sitegen.render import numbers
from sitegen.render.addresses import Place, Target
from sitegen.render.excerpts import excerpt
from sitegen.render.headlines import ComparisonLinks, VariantLinks
from sitegen.render.numbers import UNKNOWN, percent
from sitegen.render.parts import (
    Aside,
    Bar,
    Column,
    Inline,
    Link,
    Part,
    Phrase,
    Quiet,
    Table,
    Tug,
    Whisker,
    joined,
)
from sitegen.render.publish import Publication
from sitegen.render.selections import Selections
from sitegen.render.wording import check_row_name, variant_title

_NONE: Phrase = [Quiet("–")]


def number_columns(*titles: str) -> list[Column]:
    return [Column(title, "number") for title in titles]


def _width(part: float, whole: float, span: float = 100) -> float:
    return round(span * part / whole, 1) if whole else 0.0


class Tables:
    def __init__(self, publication: Publication) -> None:
        self.publication = publication
        self.evidence = evidence = publication.evidence
        self.picks = picks = Selections(publication)
        self.variants = [VariantLinks(evidence, picks, at) for at in range(len(evidence.variants))]
        self.comparisons = [
            ComparisonLinks(evidence, picks, at) for at in range(len(evidence.all_comparisons))
        ]
        self.reviewed = any(tally.reviews[status] for tally in evidence.variants for status in REVIEWED)

    def variant_table(self) -> Table:
        compared = {e.comparison.after.column: e for e in self.comparisons if not e.comparison.with_baseline}
        columns = [
            Column("Variant", "name"),
            Column("Pass all checks"),
            Column("Share, with 95% interval", "chart"),
        ]
        # Beside a baseline, it must be plain that these two are against the reference.
        against = f" vs {self.variants[self.evidence.reference].name}" if self.evidence.baseline else ""
        columns += number_columns("Fail", *([f"Helped{against}", f"Hurt{against}"] if compared else []))
        columns += number_columns(*(["Accepted"] if self.reviewed else []))
        rows = []
        for column, links in enumerate(self.variants):
            tally = links.tally
            name: list[Part] = [Link(links.name, Target(Place.CHAPTER, "prompts"))]
            about = [title] if (title := variant_title(tally.variant, 60)) else []
            about += ["reference"] if compared and column == self.evidence.reference else []
            name += [Aside([", ".join(about)])] if about else []
            share = _NONE
            if interval := tally.interval:
                low, high = interval
                words = f"{percent(tally.passes / tally.checked)} ({percent(low, '')} to {percent(high, '')})"
                share = [
                    Bar(_width(tally.passes, tally.checked), _width(low, 1), _width(high, 1)),
                    Quiet(words),
                ]
            row = [name, links.headline(), share, [links.state(State.FAIL)]]
            if (versus := compared.get(column)) and versus.comparison.whole.comparable:
                whole = versus.comparison.whole
                row.append(
                    [versus.change(Change.HELPED, f"▲ {len(whole.helped):,}" if whole.helped else "0")]
                )
                row.append([versus.change(Change.HURT, f"▼ {len(whole.hurt):,}" if whole.hurt else "0")])
            elif compared:
                row += [_NONE, _NONE]
            if self.reviewed:
                row.append([links.review(ReviewStatus.ACCEPTED), f" of {tally.total:,}"])
            rows.append(row)
        return Table(columns, rows, "stacked")

    def failing_checks(self) -> list[int]:
        """The rows of the check tallies that have a failure, most failures first."""
        failures = [sum(map(len, tally.failed)) for tally in self.evidence.checks]
        return sorted((row for row, count in enumerate(failures) if count), key=lambda row: -failures[row])

    def check_table(self, shown: Sequence[int], *, long: bool = False) -> Table:
        rows: list[list[Phrase]] = []
        for row in shown:
            tally = self.evidence.checks[row]
            name = check_row_name(tally)
            counts: list[Phrase] = [
                [links.count(f"check {row + 1}", f"fails {name}", failed)] if links.tally.checked else _NONE
                for links, failed in zip(self.variants, tally.failed, strict=True)
            ]
            rows.append([[name], *counts, [Quiet(f"{tally.cases:,}")]])
        names = [links.name for links in self.variants]
        return Table([Column("Check"), *number_columns(*names, "Of cases")], rows, long=long)

    def moved_tags(self, comparison: Comparison) -> list[int]:
        """Every tag: those that got worse first, then by how many of their cases moved."""
        splits = comparison.tags
        return sorted(
            range(len(splits)),
            key=lambda at: (min(splits[at].gain, 0), -len(splits[at].hurt) - len(splits[at].helped)),
        )

    def tag_table(self, links: ComparisonLinks, shown: Sequence[int], *, long: bool = False) -> Table:
        splits = links.comparison.tags
        widest = max((max(len(split.hurt), len(split.helped)) for split in splits), default=0)
        columns = [Column("Tag", "name"), *number_columns("Cases", "Hurt"), Column("", "chart")]
        columns += number_columns("Helped", *(["Regressions", "Fixes", "Not comparable"] if long else []))
        rows = []
        for tag in shown:
            split = splits[tag]
            row: list[Phrase] = [
                [self.picks.tag(tag), " ", Quiet("(worse)") if split.gain < 0 else ""],
                [Quiet(f"{len(self.evidence.tags[tag].cases):,}")],
                [links.change(Change.HURT, tag=tag)],
                [Tug(_width(len(split.hurt), widest, 50), _width(len(split.helped), widest, 50))],
                [links.change(Change.HELPED, tag=tag)],
            ]
            if long:
                row += [
                    links.regressions(tag),
                    links.fixes(tag),
                    [links.change(Change.NOT_COMPARABLE, tag=tag)],
                ]
            rows.append(row)
        return Table(columns, rows, long=long)

    def tag_shortfall_table(self, shown: Sequence[int], *, long: bool = False) -> Table:
        rows: list[list[Phrase]] = []
        for number in shown:
            tag, key = self.evidence.tags[number], self.picks.tag_keys[number]
            counts: list[Phrase] = [
                [
                    links.count(f"short {key}", f"not passing, tagged {tag.name}", short),
                    f" of {len(tag.cases):,}",
                ]
                for links, short in zip(self.variants, tag.not_passing, strict=True)
            ]
            rows.append([[self.picks.tag(number)], *counts])
        return Table(
            [Column("Tag", "name"), *number_columns(*(e.name for e in self.variants))], rows, long=long
        )

    def criteria_table(self, shown: Sequence[int], *, long: bool = False, named: bool = True) -> Table:
        rows = []
        for number in shown:
            tally = self.evidence.criteria[number]
            title = Link(f"Criterion {number + 1}", Target(Place.CHAPTER, f"criterion-{number + 1}"))
            for column, (links, counts) in enumerate(zip(self.variants, tally.counts, strict=True)):
                lists = {"pass": counts.passed, "fail": counts.failed, "awaiting": counts.awaiting}
                row: list[Phrase] = [
                    [] if column else [title, ": ", Inline(excerpt(tally.text, 300))],
                    [links.name],
                ]
                for word, positions in lists.items():
                    key, what = f"criterion {number + 1} {word}", f"{word} on “{excerpt(tally.text, 120)}”"
                    tone = "bad" if word == "fail" else ""
                    row.append([links.count(key, what, positions, tone=tone, criterion=number)])
                row.append(
                    [links.count("excluded", "excluded from the criteria", counts.excluded, criterion=0)]
                )
                rows.append(row)
        columns = [Column("Variant", "name"), *number_columns("Pass", "Fail", "Awaiting", "Excluded")]
        if not named:
            return Table(columns, [row[1:] for row in rows])
        return Table([Column("Criterion"), *columns], rows, long=long)

    def exclusions(self, links: VariantLinks) -> Phrase:
        reviews = links.tally.reviews
        statuses = [status for status, each in reviews.items() if each and status not in REVIEWED]
        return joined([[links.review(status), f" {status}"] for status in statuses])

    def usage_table(self) -> Table | None:
        """Each variant's figures, then each comparison's change over the cases that both sides answered."""
        totals = [links.tally.usage for links in self.variants]
        if not any(each.known for each in totals):
            return None
        slowest = max((each.latency.slowest for each in totals if each.latency), default=0)
        rows = [[[links.name], *self._usage_cells(links.tally.usage, slowest)] for links in self.variants]
        for links in self.comparisons:
            before, after = links.comparison.before.usage, links.comparison.after.usage
            if before.known and after.known:
                about = f"per response, over {plural(after.recordings, 'case')}"
                title: Phrase = [links.name, Aside([about])]
                pairs = zip(_figures(before), _figures(after), strict=True)
                rows.append([title, *([numbers.change(old, new)] for old, new in pairs), []])
        columns = number_columns("Input tokens", "Output tokens", "Cost", "p50", "p95")
        return Table([Column("Variant"), *columns, Column("Latency, fastest to slowest", "chart")], rows)

    def _usage_cells(self, usage: UsageTotals, slowest: float) -> list[Phrase]:
        def reported(count: int) -> Aside:
            return Aside([f"{count:,} of {usage.recordings:,} reported"])

        def total(figure: Sum | None, spell: Callable[[float], str]) -> Phrase:
            return [spell(figure.total), reported(figure.reported)] if figure else [Quiet(UNKNOWN)]

        currency = self.publication.policy.currency
        cells = [total(usage.input_tokens, "{:,.0f}".format), total(usage.output_tokens, "{:,.0f}".format)]
        cells.append(total(usage.cost, lambda amount: numbers.money(amount, currency)))
        if not (times := usage.latency):
            return [*cells, [Quiet(UNKNOWN)], [Quiet(UNKNOWN)], []]
        whisker = Whisker(
            *(_width(each, slowest) for each in (times.fastest, times.p50, times.p95, times.slowest))
        )
        return [
            *cells,
            [numbers.duration(times.p50), reported(times.reported)],
            [numbers.duration(times.p95)],
            [whisker, Quiet(f"{numbers.duration(times.fastest)} to {numbers.duration(times.slowest)}")],
        ]


def _figures(usage: UsageTotals) -> list[float | None]:
    means = [each.mean if each else None for each in (usage.input_tokens, usage.output_tokens, usage.cost)]
    return means + ([usage.latency.p50, usage.latency.p95] if usage.latency else [None, None])
