"""The repeatability tables: every current recording, by case, variant and setup."""

from itertools import islice

from sitegen.errors import plural
from sitegen.evidence.repeats import RepeatGroup
from sitegen.render.excerpts import excerpt
from sitegen.render.numbers import percent
from sitegen.render.parts import BADGES, Column, Line, Phrase, Quiet, Section, Strip, Table
from sitegen.render.tables import Tables, number_columns
from sitegen.render.wording import LONGEST_LABEL, setup_name

_COLUMNS = [
    Column("Case", "name"),
    Column("Variant", "name"),
    Column("Model and settings"),
    Column("Repeats, oldest first"),
    *number_columns("Pass", "Fail", "Error", "Distinct texts", "Reviewed"),
]


def _row(tables: Tables, position: int, column: int, group: RepeatGroup) -> list[Phrase]:
    return [
        [tables.picks.case(position)],
        [tables.variants[column].name],
        [Quiet(excerpt(setup_name(group.setup), LONGEST_LABEL))],
        [Strip(group.states), " ", BADGES["mixed"] if group.mixed else ""],
        [f"{group.passes} of {len(group.states)}"],
        *([str(count)] for count in (group.fails, group.errors, group.distinct, group.reviewed)),
    ]


def mixed_table(tables: Tables, most: int) -> Table:
    cells = sorted(
        (at, column) for column, tally in enumerate(tables.evidence.variants) for at in tally.mixed
    )
    rows = (
        _row(tables, at, column, group)
        for at, column in cells
        for group in tables.evidence.cases[at].cells[column].groups
        if group.mixed
    )
    return Table(_COLUMNS, list(islice(rows, most)))


def _summary(tables: Tables) -> Table:
    rows: list[list[Phrase]] = [
        [
            [links.name],
            [links.count("repeated", "repeated", links.tally.repeated), f" of {links.tally.total:,}"],
            [links.mixed()],
            [links.shaky()],
        ]
        for links in tables.variants
    ]
    titles = number_columns("Cases repeated", "Mixed", "With a failure or error")
    return Table([Column("Variant", "name"), *titles], rows)


def _powers(tables: Tables) -> list[Section]:
    rows: list[list[Phrase]] = [
        [
            [] if at else [links.name],
            [] if at else [Quiet(excerpt(setup_name(setup), LONGEST_LABEL))],
            [f"pass^{power.k}"],
            [percent(power.chance)],
            [f"{power.cases:,}"],
        ]
        for links in tables.variants
        for setup, powers in links.tally.powers
        for at, power in enumerate(powers)
    ]
    columns = [Column("Variant", "name"), Column("Model and settings"), Column("Tries")]
    meaning = (
        "pass^k is the chance that a case passes k tries in a row, averaged over the cases with "
        "at least k repeats. An error is not a pass."
    )
    table = Table(columns + number_columns("All pass", "Over cases"), rows, long=True)
    return [Section("Passing every time", [Line([meaning], "note"), table])] if rows else []


def repeatability(tables: Tables) -> list[Section]:
    """Empty when no case was recorded twice and no recording is stale."""
    cases, variants = tables.evidence.cases, tables.evidence.variants
    repeated = sorted({at for tally in variants for at in tally.repeated})
    mixed = {at for tally in variants for at in tally.mixed}
    sections = []
    if repeated:
        rows = [
            _row(tables, at, column, group)
            for at in sorted(repeated, key=lambda at: at not in mixed)
            for column, cell in enumerate(cases[at].cells)
            for group in cell.groups
        ]
        about = "Every current recording of each repeated case, under today's checks. Mixed cases come first."
        sections = [Section("By variant", [_summary(tables)]), *_powers(tables)]
        sections.append(Section("By case", [Line([about], "note"), Table(_COLUMNS, rows, long=True)]))
    stale: list[list[Phrase]] = [
        [[tables.picks.case(at)], [tables.variants[column].name], [plural(count, "stale recording")]]
        for at, count, column in sorted(
            (at, n, c) for c, tally in enumerate(variants) for at, n in tally.stale_recordings
        )
    ]
    if stale:
        table = Table(
            [Column("Case", "name"), Column("Variant", "name"), Column("Excluded")], stale, long=True
        )
        sections.append(
            Section("Excluded", [Line(["These came from an earlier prompt or input."], "note"), table])
        )
    return sections
