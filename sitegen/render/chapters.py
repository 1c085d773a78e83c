"""The chapters of a report, in the order of their tabs. A chapter with no data is absent."""

from msgspec.structs import replace

from sitegen.checks.grades import grade_outcome
from sitegen.errors import plural
from sitegen.evidence.compare import Change
from sitegen.evidence.judges import GradeAt
from sitegen.evidence.reviews import REVIEWED
from sitegen.render.chapter import Chapter
from sitegen.render.excerpts import excerpt
from sitegen.render.headlines import ComparisonLinks
from sitegen.render.history import decision_chapters, departed_chapters
from sitegen.render.overview import (
    baseline_lines,
    case_section,
    judge_lines,
    overview,
    prompt_sections,
    prose,
)
from sitegen.render.parts import BADGES, Block, Column, Line, Phrase, Quiet, Section, Table
from sitegen.render.repeatability import repeatability
from sitegen.render.tables import Tables, number_columns
from sitegen.render.texts import exact
from sitegen.render.wording import LONGEST_REASON, setup_names, variant_title

_CASE_ROWS = 60


def chapters_of(tables: Tables, history: bool, longest: int | None = None) -> list[Chapter]:
    """`history` admits the responses behind earlier decisions. `longest` limits each text, in characters."""
    evidence = tables.evidence
    chapters = [Chapter("index", "Overview", overview(tables, longest))]
    if evidence.cases:
        with_baseline = [each for each in tables.comparisons if each.comparison.with_baseline]
        if baseline := evidence.baseline:
            sections = [Section("", _baseline_facts(tables)), *_comparisons(tables, with_baseline)]
            chapters += [Chapter("baseline", "Baseline", sections), *departed_chapters(tables, baseline)]
        chapters.append(
            Chapter(
                "comparisons", "Comparisons", _comparisons(tables, tables.comparisons[len(with_baseline) :])
            )
        )
        chapters.append(Chapter("tags", "Tags", _tags(tables)))
        failing = tables.failing_checks()
        checks = [Section("", [tables.check_table(failing, long=True)])] if failing else []
        chapters.append(Chapter("checks", "Failures by check", checks, parent="index"))
        chapters += _criteria(tables, longest)
        chapters.append(Chapter("repeats", "Repeatability", repeatability(tables)))
        chapters.append(Chapter("grades", "Grades", _grades(tables)))
    elif evidence.baseline:
        chapters += departed_chapters(tables, evidence.baseline)
    chapters += [
        Chapter("prompts", "Prompts", _prompts(tables, longest)),
        *decision_chapters(tables, history, longest),
    ]
    return [chapter for chapter in chapters if chapter.sections]


def _baseline_facts(tables: Tables) -> list[Block]:
    baseline, lines = tables.evidence.baseline, baseline_lines(tables)
    if baseline and not baseline.same_checks:
        lines.append(
            Line(["The baseline had other checks or another judge. Both sides face today's."], "note")
        )
    unpaired = (
        {"the baseline": baseline.unpaired_old, "this project": baseline.unpaired_new} if baseline else {}
    )
    lines += [
        Line([f"Variants of {where} with no partner: {excerpt(', '.join(names), 400)}."], "note")
        for where, names in unpaired.items()
        if names
    ]
    return list(lines)


def _comparisons(tables: Tables, comparisons: list[ComparisonLinks]) -> list[Section]:
    sections = []
    rows = max(3, _CASE_ROWS // max(1, 3 * len(comparisons)))
    for links in comparisons:
        columns = number_columns(*(change.capitalize() for change in Change), "Regressions", "Fixes")
        counts: list[Phrase] = [[links.change(change)] for change in Change]
        of: Phrase = [plural(links.comparison.whole.paired, "case")]
        table = Table(
            [Column("Paired"), *columns], [[of, *counts, links.regressions(), links.fixes()]], "stacked"
        )
        meaning = (
            "Regressions and fixes count single checks, so a case that fails on both sides can have them."
        )
        sections.append(Section(links.name, [*links.lines(), table, Line([meaning], "note")]))
        for change in (Change.HURT, Change.HELPED, Change.NOT_COMPARABLE):
            if positions := links.comparison.whole.cases[change]:
                section = case_section(
                    tables, change.capitalize(), positions, links.focus, links.change(change), rows
                )
                sections.append(replace(section, level=3))
    return sections


def _tags(tables: Tables) -> list[Section]:
    if not (count := len(tables.evidence.tags)):
        return []
    sections = [
        Section(links.name, [tables.tag_table(links, tables.moved_tags(links.comparison), long=True)])
        for links in tables.comparisons
    ]
    return [*sections, Section("Not passing, by tag", [tables.tag_shortfall_table(range(count), long=True)])]


def _criteria(tables: Tables, longest: int | None) -> list[Chapter]:
    evidence = tables.evidence
    if not evidence.criteria:
        return []
    about = Line(["From the live review of each latest response, even if that review is unfinished."], "note")
    exclusions: list[Block] = [
        Line([f"Excluded for {links.name}: ", *reasons, "."], "note")
        for links in tables.variants
        if (reasons := tables.exclusions(links))
    ]
    whole = tables.criteria_table(range(len(evidence.criteria)), long=True)
    chapters = [Chapter("criteria", "Criteria", [Section("", [about, whole, *exclusions])])]
    reviewed = [
        (at, column, cell.answers)
        for at, case in enumerate(evidence.cases)
        for column, cell in enumerate(case.cells)
        if cell.review in REVIEWED
    ]
    order = {"fail": 0, None: 1, "pass": 2}
    columns = [Column("Case", "name"), Column("Variant", "name"), Column("Result"), Column("Note", "why")]
    for number, tally in enumerate(evidence.criteria):
        rows: list[list[Phrase]] = [
            [
                [tables.picks.case(at)],
                [tables.variants[column].name],
                [BADGES[answers[number].result or "awaiting"]],
                [excerpt(answers[number].note, 4 * LONGEST_REASON)],
            ]
            for at, column, answers in sorted(reviewed, key=lambda each: order[each[2][number].result])
        ]
        counts = tables.criteria_table([number], named=False)
        sections = [Section("", [prose(tally.text, longest), counts, *exclusions])]
        sections += [Section("Reviewed responses", [Table(columns, rows, long=True)])] if rows else []
        chapters.append(
            Chapter(f"criterion-{number + 1}", f"Criterion {number + 1}", sections, parent="criteria")
        )
    return chapters


def _grades(tables: Tables) -> list[Section]:
    evidence = tables.evidence

    def where(place: GradeAt) -> list[Phrase]:
        name = excerpt(place.find(evidence.cases).name, LONGEST_REASON)
        return [[tables.picks.case(place.position)], [tables.variants[place.column].name], [name]]

    def verdict(place: GradeAt) -> Phrase:
        grade = place.find(evidence.cases)
        outcome, by = grade_outcome(grade), excerpt(grade.model or grade.source, 60)
        return [BADGES[outcome.result], f" {excerpt(outcome.reason, LONGEST_REASON)} ", Quiet(by)]

    start = [Column("Case", "name"), Column("Variant", "name"), Column("Rubric")]
    judges, lines = evidence.judges, judge_lines(evidence)
    sections = [Section("", list(lines))] if lines else []
    for title, places in (("The audit disagreed", judges.disagreed), ("The audit agreed", judges.agreed)):
        rows = [[*where(place), verdict(place)] for place in places]
        sections += (
            [Section(title, [Table([*start, Column("Grade", "why")], rows, long=True)])] if rows else []
        )
    if rows := [[*where(new), verdict(old), verdict(new)] for old, new in judges.flips]:
        columns = [*start, Column("Earlier judge", "why"), Column("Later judge", "why")]
        sections.append(Section("Flipped between judges", [Table(columns, rows, long=True)]))
    return sections


def _prompts(tables: Tables, longest: int | None) -> list[Section]:
    sections = []
    for links in tables.variants:
        variant, setups = links.tally.variant, links.tally.setups
        facts = [f"Ran on {setup_names(setups)}."] if setups else []
        facts += ["Another tool rendered this template."] if variant.external else []
        blocks: list[Block] = [Line([" ".join(facts)], "note")] if facts else []
        blocks += [exact("System text", variant.system, longest)] if variant.system else []
        title = f"{links.name}: {name}" if (name := variant_title(variant)) else links.name
        sections.append(Section(title, [*blocks, exact("Prompt", variant.prompt, longest)]))
    return [*sections, *prompt_sections(tables.comparisons, longest)]
