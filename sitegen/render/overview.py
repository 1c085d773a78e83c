"""The overview: the decision, what each change helped and hurt, and then the causes."""

from collections.abc import Iterator
from itertools import islice

from sitegen.errors import plural
from sitegen.evidence.compare import Change
from sitegen.evidence.decisions import DecisionEvidence
from sitegen.evidence.evaluate import Evidence
from sitegen.evidence.reviews import ReviewStatus
from sitegen.evidence.states import State
from sitegen.evidence.tallies import Positions
from sitegen.model import DEMO_MODEL, HOLD
from sitegen.render.answers import when
from sitegen.render.excerpts import excerpt
from sitegen.render.headlines import ComparisonLinks
from sitegen.render.parts import (
    BADGES,
    Block,
    Line,
    Link,
    Part,
    Phrase,
    Prose,
    Quiet,
    Section,
    Strong,
    Table,
    joined,
)
from sitegen.render.repeatability import mixed_table
from sitegen.render.rows import layout_of, short_table
from sitegen.render.selections import Focus, chapter_link
from sitegen.render.tables import Tables
from sitegen.render.texts import prompt_diffs
from sitegen.render.wording import LONGEST_LABEL, SHORTENED, before_name, check_name, variant_name

_ROWS = 8
_DETAILED_COMPARISONS = 3
_LONGEST_PROMPT = 6_000


def subtitle(evidence: Evidence) -> str:
    models = sorted({setup.model for tally in evidence.variants for setup in tally.setups if setup.model})
    named = [excerpt(model, 60) for model in models] if len(models) <= 2 else [plural(len(models), "model")]
    return " · ".join(
        [plural(len(evidence.cases), "case"), plural(len(evidence.variants), "variant"), *named]
    )


def prose(text: str, longest: int | None, label: str = "") -> Prose:
    cut = longest is not None and len(text) > longest
    return Prose(f"{text[:longest]}… (the rest is {SHORTENED})" if cut else text, label)


def decision_line(weighed: DecisionEvidence) -> list[Part]:
    decision = weighed.decision
    choice = "hold" if decision.choice == HOLD else f"use {excerpt(decision.choice, LONGEST_LABEL)}"
    phrase: list[Part] = [Strong(f"Decided: {choice}."), " "]
    if weighed.matches:
        phrase += ["It ", BADGES["matches"], " today's evidence."]
    else:
        why = "the evidence has changed since." if weighed.past else "it has no snapshot of the evidence."
        phrase += ["It is ", BADGES["historical"], f": {why}"]
    byline = excerpt(", ".join(filter(None, (decision.by, when(decision.decided_at)))), 200)
    return [*phrase, " ", Quiet(f"({byline})")] if byline else phrase


def decision_texts(weighed: DecisionEvidence, longest: int | None) -> list[Block]:
    decision = weighed.decision
    texts = {"Use": decision.use, "Why": decision.why, "Unproven": decision.unproven}
    return [prose(text, longest, label) for label, text in texts.items() if text]


def decision_style(weighed: DecisionEvidence) -> str:
    return "callout decided" if weighed.matches else "callout historical"


def newest_decision_line(evidence: Evidence) -> list[Part]:
    return decision_line(evidence.decisions[-1]) if evidence.decisions else [Strong("No decision yet.")]


def decision_section(tables: Tables, longest: int | None) -> Section:
    evidence = tables.evidence
    line = newest_decision_line(evidence)
    if not evidence.decisions:
        if evidence.criteria and evidence.cases and not tables.reviewed:
            line.append(" No response has a current review.")
        return Section("", [Line(line)], "callout")
    newest = evidence.decisions[-1]
    if newest.past:
        line += [" ", chapter_link("What changed", f"decision-{len(evidence.decisions)}")]
    blocks = [Line(line), *decision_texts(newest, min(longest or 1_000, 1_000))]
    return Section("", blocks, decision_style(newest))


def baseline_lines(tables: Tables) -> list[Line]:
    evidence, lines = tables.evidence, []
    if evidence.new_since:
        lines.append(
            Line([f"This project is new since {evidence.new_since}, so it has no baseline."], "note")
        )
    if baseline := evidence.baseline:
        moved: list[Phrase] = []
        if baseline.added:
            moved.append([tables.picks.count("added", "Added since the baseline", baseline.added), " added"])
        for word, departed in (("changed", baseline.changed), ("removed", baseline.removed)):
            if departed:
                moved.append([chapter_link(f"{len(departed):,}", f"baseline-{word}"), f" {word}"])
        cases: Phrase = [" Cases with no partner in it: ", *joined(moved), "."] if moved else []
        lines.append(Line([f"The baseline is {excerpt(baseline.label, 200)}.", *cases], "note"))
        if baseline.identical:
            lines.append(
                Line(["The baseline is the same as this project, so it can show no change."], "warning")
            )
        if dropped := baseline.dropped_checks:
            named = [
                f"{excerpt(check_name(check), LONGEST_LABEL)} ({plural(n, 'case')})"
                for check, n in dropped[:3]
            ]
            more = f"; and {len(dropped) - 3:,} more" if dropped[3:] else ""
            lines.append(
                Line([f"Checks removed or edited since the baseline: {'; '.join(named)}{more}."], "warning")
            )
    return lines


def lead_section(tables: Tables) -> Section:
    evidence, lines = tables.evidence, []
    if any(setup.model == DEMO_MODEL for tally in evidence.variants for setup in tally.setups):
        lines.append(Line(["These responses come from the demo stand-in. It is not a model."], "warning"))
    if not evidence.cases:
        lines.append(Line(["This project has no cases yet."], "lead"))
    elif not any(cell.trials for case in evidence.cases for cell in case.cells):
        lines.append(Line(["No response is recorded yet."], "lead"))
    elif tables.comparisons:
        style = "lead" if len(tables.comparisons) <= _DETAILED_COMPARISONS else "lead small"
        ordered = sorted(
            tables.comparisons, key=lambda links: not links.moved and bool(links.comparison.whole.comparable)
        )
        lines += [line for links in ordered for line in links.lines(style)]
    else:
        lines.append(Line(tables.variants[0].sentence(), "lead"))
    if positions := sorted({at for tally in evidence.variants for at in tally.reviewed_earlier}):
        link = tables.picks.count(
            "reviewed-earlier", "An earlier recording was reviewed", positions, noun="case"
        )
        lines.append(
            Line(
                ["In ", link, ", only an earlier recording was reviewed. That review is not counted."], "note"
            )
        )
    return Section("", [*lines, *baseline_lines(tables)], "leads")


def case_section(
    tables: Tables, title: str, positions: Positions, focus: Focus, all_of: Link, rows: int
) -> Section:
    entries = [tables.publication.entries[at] for at in positions[:rows]]
    table = short_table(entries, layout_of(tables.evidence, focus))
    more = Link(f"All {len(positions):,}", all_of.target) if len(positions) > rows else None
    return Section(title, [table], more=more, left_out=len(positions) - len(entries))


def _varied(links: ComparisonLinks) -> Positions:
    """The hurt cases, taking from each cause in turn so that the first few show them all."""
    ranked = sorted((rank, at) for _, cases in links.comparison.causes for rank, at in enumerate(cases))
    return list(dict.fromkeys([*(at for _, at in ranked), *links.comparison.whole.hurt]))


def trouble_sections(tables: Tables, rows: int) -> list[Section]:
    """The hurt cases. Where no comparison speaks for a variant, its failures and errors."""
    sections = []
    for links in tables.comparisons:
        if links.comparison.whole.hurt:
            title = f"Hurt by {variant_name(links.comparison.after.variant)}"
            title += f", against {before_name(links.comparison)}" if tables.evidence.baseline else ""
            sections.append(
                case_section(tables, title, _varied(links), links.focus, links.change(Change.HURT), rows)
            )
    any_hurt = bool(sections)
    for column, variant in enumerate(tables.variants):
        is_candidate = column != tables.evidence.reference or len(tables.variants) == 1
        for state, title in ((State.FAIL, "Failing in"), (State.ERROR, "Errors in")):
            positions = variant.tally.states[state]
            if positions and (state is State.ERROR or (is_candidate and not any_hurt)):
                link = variant.state(state)
                sections.append(
                    case_section(tables, f"{title} {variant.name}", positions, Focus(column), link, rows)
                )
    return sections


def _first_rows(title: str, table: Table, style: str, count: int, chapter: str) -> Section:
    more = chapter_link(f"All {count:,}", chapter) if count > _ROWS else None
    return Section(title, [table], style, more, max(0, count - _ROWS))


def helped_sections(tables: Tables) -> list[Section]:
    lines: list[Block] = []
    for links in tables.comparisons:
        if helped := links.comparison.whole.helped:
            names: list[Phrase] = [[tables.picks.case(at, LONGEST_LABEL)] for at in helped[:_ROWS]]
            names += [[links.change(Change.HELPED, f"All {len(helped):,}")]] if helped[_ROWS:] else []
            lines.append(Line([f"{links.name}: ", *joined(names, " · ")]))
    return [Section("Helped", lines)] if lines else []


def _style_beside_others(tables: Tables) -> str:
    return "half" if sum(len(links.name) + 4 for links in tables.variants) <= 36 else ""


def check_sections(tables: Tables) -> list[Section]:
    failing, style = tables.failing_checks(), _style_beside_others(tables)
    table = tables.check_table(failing[:_ROWS])
    return [_first_rows("Failures by check", table, style, len(failing), "checks")] if failing else []


def tag_sections(tables: Tables) -> list[Section]:
    evidence, sections = tables.evidence, []
    tags = len(evidence.tags)
    moved = [each for each in tables.comparisons if each.moved]
    for links in moved[:_DETAILED_COMPARISONS] if tags else ():
        table = tables.tag_table(links, tables.moved_tags(links.comparison)[:_ROWS])
        sections.append(_first_rows(f"By tag: {links.name}", table, "half", tags, "tags"))
    if tags and not moved and any(tally.checked for tally in evidence.variants):
        table = tables.tag_shortfall_table(range(tags)[:_ROWS])
        sections.append(_first_rows("Not passing, by tag", table, _style_beside_others(tables), tags, "tags"))
    return sections


def judgment_sections(tables: Tables) -> list[Section]:
    evidence, sections = tables.evidence, []
    if evidence.criteria and tables.reviewed:
        table = tables.criteria_table(range(len(evidence.criteria))[:_ROWS])
        sections.append(_first_rows("Criteria", table, "", len(evidence.criteria), "criteria"))
    revise: list[Phrase] = [
        [f"{links.name} ", links.review(ReviewStatus.REVISE)]
        for links in tables.variants
        if links.tally.reviews[ReviewStatus.REVISE]
    ]
    if revise:
        line = Line(["Responses that a review sent back to revise: ", *joined(revise), "."], "note")
        sections = sections or [Section("Reviews", [])]
        sections[-1].blocks.append(line)
    if mixed := sum(len(tally.mixed) for tally in evidence.variants):
        sections.append(_first_rows("Mixed across repeats", mixed_table(tables, _ROWS), "", mixed, "repeats"))
    if lines := judge_lines(evidence):
        sections.append(Section("Grades", list(lines), more=chapter_link("Details", "grades")))
    return sections


def judge_lines(evidence: Evidence) -> list[Line]:
    judges, lines = evidence.judges, []
    if audited := len(judges.agreed) + len(judges.disagreed):
        lines.append(Line([f"The audit agreed with {len(judges.agreed):,} of {plural(audited, 'grade')}."]))
    if judges.flips:
        lines.append(
            Line([f"{plural(len(judges.flips), 'verdict')} flipped between judges, on the same text."])
        )
    return lines


def usage_sections(tables: Tables) -> list[Section]:
    return [Section("Cost and latency", [usage])] if (usage := tables.usage_table()) else []


def prompt_sections(comparisons: list[ComparisonLinks], longest: int | None) -> Iterator[Section]:
    for links in comparisons:
        if diffs := prompt_diffs(links.comparison.before.variant, links.comparison.after.variant, longest):
            yield Section(f"What changed in the prompt: {links.name}", list(diffs))


def headline_sections(tables: Tables, rows: int, longest: int | None) -> list[Section]:
    """The first screen."""
    sections = [decision_section(tables, longest), lead_section(tables)]
    if tables.evidence.cases:
        sections.append(Section("Variants", [tables.variant_table()]))
    return sections + trouble_sections(tables, rows)


def overview(tables: Tables, longest: int | None = None) -> list[Section]:
    evidence = tables.evidence
    rows = max(3, 10 // max(1, sum(bool(each.comparison.whole.hurt) for each in tables.comparisons)))
    sections = [*headline_sections(tables, rows, longest), *helped_sections(tables), *tag_sections(tables)]
    sections += [*check_sections(tables), *judgment_sections(tables), *usage_sections(tables)]
    changed = prompt_sections(tables.comparisons, min(longest or _LONGEST_PROMPT, _LONGEST_PROMPT))
    sections += islice(changed, _DETAILED_COMPARISONS)
    if evidence.notes:
        sections.append(Section("Notes", [prose(evidence.notes, longest)]))
    return sections
