"""The chapters about the past: decisions, and the baseline's cases that have no partner."""

from collections.abc import Sequence

from sitegen.errors import plural
from sitegen.evidence.baseline import BaselineEvidence, Departed
from sitegen.evidence.cases import Standard
from sitegen.evidence.decisions import Past, PastCase
from sitegen.evidence.states import State
from sitegen.render.chapter import Chapter, OldCase
from sitegen.render.excerpts import excerpt
from sitegen.render.overview import decision_line, decision_style, decision_texts
from sitegen.render.parts import BADGES, Block, Column, Line, Part, Phrase, Quiet, Section, Table
from sitegen.render.selections import chapter_link
from sitegen.render.tables import Tables, number_columns
from sitegen.render.texts import prompt_diffs
from sitegen.render.wording import LONGEST_REASON, check_name, variant_name

_WITHHELD = "The input is no longer in the project, so its text is withheld."


def _past_cases(
    tables: Tables, standard: Standard, entries: Sequence[tuple[Departed | PastCase, str]]
) -> tuple[Table, list[OldCase]]:
    rows: list[list[Phrase]] = [
        [
            [entry.case.name if entry.position is None else tables.picks.case(entry.position)],
            *([BADGES[cell.state]] for cell in entry.case.cells),
            [what, " ", Quiet("(text withheld)") if entry.case.withheld else ""],
        ]
        for entry, what in entries
    ]
    columns = [Column("Case", "name"), *(Column(f"{variant_name(each)} then") for each in standard.variants)]
    shown = [
        OldCase(e.case, standard.variants, f"As it stood. Since then: {w}.")
        for e, w in entries
        if not e.case.withheld
    ]
    return Table([*columns, Column("Since then")], rows, long=True), shown


def _withheld_note(entries: Sequence[Departed | PastCase]) -> list[Block]:
    count = sum(entry.case.withheld for entry in entries)
    return [Line([f"{plural(count, 'case')} withheld. {_WITHHELD}"], "note")] if count else []


def departed_chapters(tables: Tables, baseline: BaselineEvidence) -> list[Chapter]:
    chapters = []
    for word, departed in (("changed", baseline.changed), ("removed", baseline.removed)):
        if departed:
            what = "input edited" if word == "changed" else word
            table, shown = _past_cases(tables, baseline.standard, [(each, what) for each in departed])
            about = Line(
                ["These are not compared. Their results are under the baseline's own checks."], "note"
            )
            sections = [Section("", [about, table, *_withheld_note(departed)])]
            title = f"Cases {word} since the baseline"
            chapters.append(Chapter(f"baseline-{word}", title, sections, parent="baseline", old_cases=shown))
    return chapters


def _standard_changes(tables: Tables, past: Past, longest: int | None) -> list[Block]:
    then, now = past.standard, tables.evidence.standard
    blocks: list[Block] = []
    if past.name != tables.evidence.name:
        blocks.append(Line([f"The project was named “{excerpt(past.name, 200)}”."]))
    old, new = ({variant.id: variant for variant in each.variants} for each in (then, now))
    changes = {
        "Variant": (list(old), list(new)),
        "Check": ([check_name(check) for check in then.checks], [check_name(check) for check in now.checks]),
        "Criterion": (list(then.criteria), list(now.criteria)),
    }
    for noun, (before, after) in changes.items():
        for word, some, others in (("removed", before, after), ("added", after, before)):
            blocks += [
                Line([f"{noun} {word}: {excerpt(e, LONGEST_REASON)}"]) for e in some if e not in others
            ]
    for name in (name for name in old if name in new):
        if diffs := prompt_diffs(old[name], new[name], longest):
            blocks += [Line([f"The prompt of {variant_name(old[name])} was edited."]), *diffs]
    return blocks


def _past_sections(
    tables: Tables, number: int, past: Past, longest: int | None
) -> tuple[list[Section], list[OldCase]]:
    summary: list[Part] = (
        [f"Edited: the project's {', '.join(past.parts_changed)}. "] if past.parts_changed else []
    )
    added = tables.picks.count(
        f"decision-{number}-added", f"Added since decision {number}", past.added, noun="case"
    )
    summary += [added, f" added. Of the {past.total:,} that it covered, {len(past.different):,} changed."]
    sections = [Section("What has changed since", [Line(summary), *_standard_changes(tables, past, longest)])]

    states = [state for state in State if any(counts[state] for counts in past.states)]
    rows: list[list[Phrase]] = [
        [[variant_name(variant)], *([f"{counts[state]:,} of {past.total:,}"] for state in states)]
        for variant, counts in zip(past.standard.variants, past.states, strict=True)
    ]
    columns = [Column("Variant", "name"), *number_columns(*(state.capitalize() for state in states))]
    sections.append(Section("The results as they stood", [Table(columns, rows)]))
    table, shown = _past_cases(
        tables, past.standard, [(each, ", ".join(each.edits)) for each in past.different]
    )
    if past.different:
        about = Line(["Every other case has the response and result that it has today."], "note")
        sections.append(Section("Cases that differ now", [about, table, *_withheld_note(past.different)]))
    return sections, shown


def decision_chapters(tables: Tables, history: bool, longest: int | None) -> list[Chapter]:
    listed, chapters = [], []
    for number, weighed in reversed(list(enumerate(tables.evidence.decisions, 1))):
        blocks = [Line(decision_line(weighed)), *decision_texts(weighed, longest)]
        style = decision_style(weighed)
        more = None
        if weighed.past:
            sections, shown = _past_sections(tables, number, weighed.past, longest)
            sections.insert(0, Section("", blocks[:1], style))
            if shown and not history:
                sections[-1].blocks.append(
                    Line(["The text of these earlier recordings is left out."], "note")
                )
            key, shown = f"decision-{number}", shown if history else []
            chapters.append(
                Chapter(key, f"Since decision {number}", sections, parent="decisions", old_cases=shown)
            )
            more = chapter_link("What changed since", key)
        listed.append(Section(f"Decision {number}", blocks, style, more))
    return [Chapter("decisions", "Decisions", listed), *chapters] if listed else []
