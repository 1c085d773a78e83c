"""Lists of cases: a row each, with its states and the reason that it is listed."""

from collections.abc import Sequence

from msgspec import Struct

from sitegen.evidence.cases import Cell
from sitegen.evidence.compare import Change
from sitegen.evidence.evaluate import Evidence
from sitegen.evidence.reviews import REVIEWED, ReviewStatus
from sitegen.evidence.states import DECIDED
from sitegen.render.addresses import Place, Target
from sitegen.render.excerpts import excerpt
from sitegen.render.parts import BADGES, Column, Link, Phrase, Quiet, Table
from sitegen.render.publish import Entry
from sitegen.render.selections import Focus
from sitegen.render.wording import LONGEST_REASON, before_name, cause, variant_name

_LONGEST_INPUT = 90
_MOST_COLUMNS = 4
_SHOWN_REVIEWS = {ReviewStatus.ACCEPTED, ReviewStatus.REVISE}
_MOVES = {Change.HURT, Change.HELPED}


class Lane(Struct, frozen=True):
    """A column of states. `move` is the comparison whose result it shows too."""

    title: str
    column: int
    in_baseline: bool
    move: int | None


class Layout(Struct, frozen=True):
    """The columns of a list. Equal layouts give equal rows for equal entries."""

    lanes: tuple[Lane, ...]
    focus: Focus

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(lane.title for lane in self.lanes)


States = tuple[tuple[str, ...], ...]  # per lane, the words of its badges


def layout_of(evidence: Evidence, focus: Focus) -> Layout:
    comparisons = evidence.all_comparisons
    names = [variant_name(tally.variant) for tally in evidence.variants]
    if focus.comparison is not None:
        one = comparisons[focus.comparison]
        before = Lane(before_name(one), one.before.column, one.with_baseline, None)
        return Layout(
            (before, Lane(names[one.after.column], one.after.column, False, focus.comparison)), focus
        )
    columns = range(len(names)) if focus.column is None or len(names) <= _MOST_COLUMNS else [focus.column]
    lanes = []
    for column in columns:
        moves = [at for at, each in enumerate(comparisons) if each.after.column == column]
        lanes.append(Lane(names[column], column, False, moves[0] if moves else None))
    return Layout(tuple(lanes), focus)


def _cell(entry: Entry, lane: Lane) -> Cell:
    return (entry.partner if lane.in_baseline and entry.partner else entry.case).cells[lane.column]


def states_of(entry: Entry, layout: Layout) -> States:
    states = []
    for lane in layout.lanes:
        cell = _cell(entry, lane)
        words: tuple[str, ...] = (cell.state,)
        if lane.move is not None and (pair := entry.pairs[lane.move]) and pair.change in _MOVES:
            words += (pair.change,)
        if len(cell.trials) > 1 and cell.mixed:
            words += ("mixed",)
        if cell.review in _SHOWN_REVIEWS and not lane.in_baseline:
            words += (cell.review,)
        states.append(words)
    return tuple(states)


def _reason(entry: Entry, layout: Layout) -> str:
    case, focus = entry.case, layout.focus
    if focus.column is None:
        for lane in reversed(layout.lanes):
            if reason := cause(case, lane.column):
                return f"{lane.title}: {reason}" if len(layout.lanes) > 1 else reason
        return ""
    cell = case.cells[focus.column]
    if focus.criterion is not None:
        return cell.answers[focus.criterion].note if cell.review in REVIEWED else cell.review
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


def why(entry: Entry, layout: Layout) -> str:
    reason = _reason(entry, layout)
    return reason and excerpt(reason, LONGEST_REASON)


def short_table(entries: Sequence[Entry], layout: Layout) -> Table:
    """A few cases inside a summary, with only the state that put them there."""
    rows: list[list[Phrase]] = []
    for entry in entries:
        case, focus = entry.case, layout.focus
        cell = case.cells[focus.column or 0]
        pair = None if focus.comparison is None else entry.pairs[focus.comparison]
        mixed: Phrase = [BADGES["mixed"], " "] if cell.mixed or (pair and pair.mixed) else []
        name = Link(excerpt(case.name, _LONGEST_INPUT), Target(Place.CASE, entry.slug))
        given = Quiet(excerpt(case.input, _LONGEST_INPUT))
        rows.append([[name], [given], [BADGES[cell.state], " ", *mixed, why(entry, layout)]])
    return Table([Column("Case", "name"), Column("Input", "excerpt"), Column("Why", "why")], rows, "cases")
