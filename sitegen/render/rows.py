"""Lists of cases: a row each, with its states and the reason that it is listed."""

from collections.abc import Sequence

from msgspec import Struct

from sitegen.evidence.cases import Cell
from sitegen.evidence.compare import Change
from sitegen.evidence.evaluate import Evidence
from sitegen.evidence.reviews import REVIEWED, ReviewStatus
from sitegen.evidence.states import DECIDED
from sitegen.render.addresses import Place, Target
from sitegen.render.numbers import excerpt
from sitegen.render.parts import BADGES, Badge, Column, Link, Phrase, Quiet, Table
from sitegen.render.publish import Entry
from sitegen.render.selections import Focus
from sitegen.render.wording import LONGEST_REASON, before_name, cause, variant_name

_LONGEST_INPUT = 90
_MOST_COLUMNS = 4
_SHOWN_REVIEWS = (ReviewStatus.ACCEPTED, ReviewStatus.REVISE)
_MOVES = (Change.HURT, Change.HELPED)


class Lane(Struct, frozen=True):
    """A column of states. `moves` are the comparisons that end in it."""

    title: str
    column: int
    in_baseline: bool
    moves: tuple[int, ...]


class Layout(Struct, frozen=True):
    """The columns of a list. Equal layouts give equal rows for equal entries."""

    lanes: tuple[Lane, ...]
    focus: Focus


class Row(Struct, frozen=True, gc=False):
    name: str
    slug: str
    input: str
    states: list[tuple[Badge, ...]]
    why: str


def layout_of(evidence: Evidence, focus: Focus) -> Layout:
    comparisons = evidence.all_comparisons
    names = [variant_name(tally.variant) for tally in evidence.variants]
    if focus.comparison is not None:
        one = comparisons[focus.comparison]
        before = Lane(before_name(one), one.before.column, one.with_baseline, ())
        return Layout(
            (before, Lane(names[one.after.column], one.after.column, False, (focus.comparison,))), focus
        )
    columns = range(len(names)) if focus.column is None or len(names) <= _MOST_COLUMNS else [focus.column]
    lanes = []
    for column in columns:
        moves = [at for at, each in enumerate(comparisons) if each.after.column == column]
        lanes.append(Lane(names[column], column, False, tuple(moves[:1])))
    return Layout(tuple(lanes), focus)


def _cell(entry: Entry, lane: Lane) -> Cell:
    return (entry.partner if lane.in_baseline and entry.partner else entry.case).cells[lane.column]


def _badges(entry: Entry, lane: Lane) -> tuple[Badge, ...]:
    cell = _cell(entry, lane)
    badges: tuple[Badge, ...] = (BADGES[cell.state],)
    for number in lane.moves:
        if (pair := entry.pairs[number]) and pair.change in _MOVES:
            badges += (BADGES[pair.change],)
    if cell.mixed:
        badges += (BADGES["mixed"],)
    if cell.review in _SHOWN_REVIEWS and not lane.in_baseline:
        badges += (BADGES[cell.review],)
    return badges


def _why(entry: Entry, layout: Layout) -> str:
    case, focus = entry.case, layout.focus
    if focus.column is None:
        for lane in reversed(layout.lanes):
            if reason := cause(case, lane.column):
                return f"{lane.title}: {reason}" if len(layout.lanes) > 1 else reason
        return ""
    cell = case.cells[focus.column]
    if focus.criterion is not None:
        reviewed = cell.review in REVIEWED
        return (
            cell.trials[-1].recording.reviews[-1].answers[focus.criterion].note if reviewed else cell.review
        )
    if focus.comparison is not None and (pair := entry.pairs[focus.comparison]):
        before = layout.lanes[0]
        if pair.change is Change.NOT_COMPARABLE:
            states = [(lane.title, _cell(entry, lane).state) for lane in layout.lanes]
            return "; ".join(f"{title}: {state}" for title, state in states if state not in DECIDED)
        if pair.change is Change.HELPED:
            return "Was: " + cause(
                entry.partner if before.in_baseline and entry.partner else case, before.column
            )
    return cause(case, focus.column)


def row_of(entry: Entry, layout: Layout) -> Row:
    return Row(
        entry.case.name,
        entry.slug,
        excerpt(entry.case.input, _LONGEST_INPUT),
        [_badges(entry, lane) for lane in layout.lanes],
        excerpt(_why(entry, layout), LONGEST_REASON),
    )


def short_table(entries: Sequence[Entry], layout: Layout) -> Table:
    """A few cases inside a summary, with only the state that put them there."""
    lane = next(
        (
            at
            for at, each in enumerate(layout.lanes)
            if each.column == layout.focus.column and not each.in_baseline
        ),
        -1,
    )
    rows: list[list[Phrase]] = []
    for entry in entries:
        row = row_of(entry, layout)
        marks = [row.states[lane][0], *([BADGES["mixed"]] if _is_mixed(entry, layout) else [])]
        why: Phrase = [part for badge in marks for part in (badge, " ")]
        name = Link(excerpt(row.name, _LONGEST_INPUT), Target(Place.CASE, row.slug))
        rows.append([[name], [Quiet(row.input)], [*why, row.why]])
    return Table([Column("Case", "name"), Column("Input", "excerpt"), Column("Why", "why")], rows, "cases")


def _is_mixed(entry: Entry, layout: Layout) -> bool:
    focus = layout.focus
    pair = None if focus.comparison is None else entry.pairs[focus.comparison]
    return bool(pair and pair.mixed) or entry.case.cells[focus.column or 0].mixed
