"""The vocabulary of a report. Views are built from these, and each format prints them its own way."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct

from sitegen.evidence.diff import Sentence, Span
from sitegen.evidence.states import State
from sitegen.render.addresses import Target


class View(Struct, frozen=True):
    kind: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.kind = cls.__name__.lower()


class Strong(View, frozen=True):
    text: str


class Quiet(View, frozen=True):
    text: str


class Link(View, frozen=True):
    """Plain text when there is no target, or the output does not hold it."""

    text: str
    target: Target | None
    tone: str = ""


class Badge(View, frozen=True):
    """A state as a word and a shape."""

    word: str
    shape: str
    tone: str


class Inline(View, frozen=True):
    """A line of the user's Markdown."""

    text: str


class Aside(View, frozen=True):
    """A qualification, on a line of its own where there is room."""

    parts: "Phrase"


class Bar(View, frozen=True):
    """A share with its interval, in percent of the chart's width."""

    share: float
    low: float
    high: float


class Tug(View, frozen=True):
    """Hurt to the left and helped to the right, each in percent of the chart's width."""

    hurt: float
    helped: float


class Whisker(View, frozen=True):
    """Latency from the fastest to the slowest, in percent of the chart's width."""

    fastest: float
    p50: float
    p95: float
    slowest: float


class Strip(View, frozen=True):
    """Repeats, oldest first. Of very many, only the newest are drawn."""

    states: tuple[State, ...]


Part = str | Strong | Quiet | Link | Badge | Inline | Aside | Bar | Tug | Whisker | Strip
Phrase = Sequence[Part]


class Line(View, frozen=True):
    parts: Phrase
    style: str = ""  # "lead", "note" or "warning"


class Prose(View, frozen=True):
    """The user's Markdown."""

    text: str
    label: str = ""


class Exact(View, frozen=True, gc=False):
    """Text shown exactly. A `tall` one scrolls in a box of its own."""

    label: str
    text: str
    blank: bool
    tall: bool
    marks: Sequence[tuple[int, int]]
    left_out: int


class Diff(View, frozen=True):
    """`spans` is empty when the texts are too long to diff, and `sides` then holds them."""

    label: str
    spans: list[Span]
    note: str = ""
    sentences: tuple[Sentence, ...] = ()
    sides: tuple[Exact, ...] = ()
    marks_whitespace: bool = False
    tall: bool = False


class Column(Struct, frozen=True):
    title: str
    style: str = ""  # "number", "chart", "name", "excerpt" or "why"


class Table(View, frozen=True):
    """The first cell heads its row. A `long` table is paged in the site, and cut in a single file."""

    columns: list[Column]
    rows: Sequence[Sequence[Phrase]]
    style: str = ""
    long: bool = False


Block = Line | Prose | Exact | Diff | Table


class Section(Struct, frozen=True):
    title: str
    blocks: list[Block]
    style: str = ""  # "half", or a kind of callout
    more: Link | None = None
    left_out: int = 0  # rows that only `more` has
    level: int = 2


_SHAPES = {
    "pass": ("✓", "good"),
    "fail": ("✕", "bad"),
    "error": ("!", "warn"),
    "undecided": ("?", "warn"),
    "stale": ("↻", "warn"),
    "unchecked": ("○", "plain"),
    "missing": ("–", "plain"),
    "mixed": ("◐", "warn"),
    "cut off": ("✂", "warn"),
    "helped": ("▲", "good"),
    "hurt": ("▼", "bad"),
    "fixed": ("△", "good"),
    "regressed": ("▽", "bad"),
    "accepted": ("✓", "verdict"),
    "to revise": ("✎", "verdict"),
    "awaiting": ("…", "plain"),
    "matches": ("✓", "good"),
    "historical": ("↻", "warn"),
}
BADGES = {word: Badge(word, shape, tone) for word, (shape, tone) in _SHAPES.items()}


def joined(phrases: Sequence[Phrase], between: str = ", ") -> Phrase:
    return [part for at, phrase in enumerate(phrases) for part in [*([between] if at else []), *phrase]]


def plain(phrase: Phrase) -> str:
    """The words of a phrase, without its pictures."""
    return "".join(map(_words, phrase))


def _words(part: Part) -> str:
    if isinstance(part, Aside):
        return f"; {plain(part.parts)}"
    if isinstance(part, Badge):
        return part.word
    return part if isinstance(part, str) else getattr(part, "text", "")
