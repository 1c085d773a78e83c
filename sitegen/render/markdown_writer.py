"""Views as Markdown, in which users' text stays text."""

import re
from collections.abc import Iterator

from sitegen.evidence.diff import Found
from sitegen.render.addresses import Place, SiteAddresses, Target
from sitegen.render.answers import Answer, Finding
from sitegen.render.cards import Card, CaseView
from sitegen.render.chapter import Chapter
from sitegen.render.parts import (
    BADGES,
    Aside,
    Badge,
    Block,
    Diff,
    Exact,
    Inline,
    Line,
    Link,
    Part,
    Phrase,
    Prose,
    Quiet,
    Section,
    Strip,
    Strong,
    Table,
)
from sitegen.render.prose import without_marks
from sitegen.render.wording import SHORTENED

_SPECIAL = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//|[a-z_+-]\w*:)|(?<=www)\.")
_LINE_START = re.compile(r"^\s*(\d*)([-+=.)])")
_NOTIFYING = re.compile(r"(@|#(?=\d)|<(?=[!@#]))")


def escaped(text: str) -> str:
    # An escape does not stop a mention or a reference to an issue, but a zero-width space does.
    return _SPECIAL.sub(r"\\\g<0>", _NOTIFYING.sub("\\1\u200b", text.replace("\n", " ")))


def _paragraph(markdown: str) -> str:
    return _LINE_START.sub(r"\1\\\2", markdown.lstrip())


def _quoted(text: str, label: str) -> str:
    lines = [_paragraph(escaped(line)) for line in text.strip().split("\n")]
    return "> " + (f"**{label}:** " if label else "") + "\n> ".join(lines)


def _fenced(text: str) -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}text\n{text}\n{fence}"


class Writer:
    def __init__(self, url: str | None) -> None:
        self._href = SiteAddresses(url) if url else None

    def phrase(self, parts: Phrase) -> str:
        return "".join(map(self._part, parts))

    def _part(self, part: Part) -> str:
        if isinstance(part, str):
            return escaped(part)
        if isinstance(part, Link) and part.target and self._href:
            return f"[{escaped(part.text)}]({self._href(part.target)})"
        if isinstance(part, Inline):
            return escaped(without_marks(part.text))
        if isinstance(part, Link | Quiet):
            return escaped(part.text)
        if isinstance(part, Strong):
            return f"**{escaped(part.text.strip())}**"
        if isinstance(part, Badge):
            return f"{part.shape} {part.word}"
        if isinstance(part, Aside):
            return f"; {self.phrase(part.parts)}"
        return ", ".join(part.states) if isinstance(part, Strip) else ""

    def block(self, block: Block) -> Iterator[str]:
        if isinstance(block, Line):
            yield _paragraph(self.phrase(block.parts))
        elif isinstance(block, Prose):
            yield _quoted(without_marks(block.text), block.label)
        elif isinstance(block, Table):
            yield self._table(block)
        elif isinstance(block, Exact):
            text = block.text
            yield (
                f"{_paragraph(escaped(block.label))}:\n\n{_fenced(text)}"
                if text
                else f"{escaped(block.label)} is empty."
            )
            if block.left_out:
                yield f"{block.left_out:,} more characters are {SHORTENED}."
        else:
            yield from self._diff(block)

    def _table(self, table: Table) -> str:
        shown = [at for at, column in enumerate(table.columns) if column.title]
        lines = [
            [escaped(table.columns[at].title) for at in shown],
            ["--:" if table.columns[at].style == "number" else "---" for at in shown],
            *([self.phrase(row[at]) for at in shown] for row in table.rows),
        ]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)

    def _diff(self, diff: Diff) -> Iterator[str]:
        yield escaped(diff.label) + (", with \\[-removed-\\] and {+added+} words:" if diff.spans else ":")
        marks = {Found.BOTH: "{}", Found.OLD: "[-{}-]", Found.NEW: "{{+{}+}}"}
        if diff.spans:
            yield _fenced("".join(marks[side].format(text) for side, text in diff.spans))
        if diff.sentences:
            yield "\n".join(f"- {each.side}, {each.kind}: {escaped(each.text)}" for each in diff.sentences)
        if diff.note:
            yield diff.note
        for side in diff.sides:
            yield from self.block(side)

    def sections(self, sections: list[Section], deeper: int = 0) -> Iterator[str]:
        for section in sections:
            if section.title:
                yield f"{'#' * (section.level + deeper)} {escaped(section.title)}"
            for block in section.blocks:
                yield from self.block(block)
            if section.left_out:
                link = f" {self.phrase([section.more])}." if section.more and self._href else ""
                yield f"And {section.left_out:,} more.{link}"

    def chapter(self, chapter: Chapter) -> Iterator[str]:
        if chapter.key != "index":
            yield f"## {chapter.title}"
        yield from self.sections(chapter.sections, chapter.key != "index")

    def case(self, view: CaseView, slug: str | None = None) -> Iterator[str]:
        yield f"### {self.phrase([Link(view.name, Target(Place.CASE, slug) if slug else None)])}"
        yield escaped(view.remark)
        for text in view.given:
            yield from self.block(text)
        for card in view.cards:
            yield from self._card(card)

    def _card(self, card: Card) -> Iterator[str]:
        head = card.head
        title = f"{head.title} ({head.subtitle})" if head.subtitle else head.title
        yield f"#### {self.phrase([title, ': ', BADGES[head.state]])}"
        yield head.remark
        for word, text in head.moves:
            yield _paragraph(self.phrase([BADGES[word], " ", text]))
        for strip, text, mixed in head.repeats:
            yield self.phrase([text, ": ", strip, ". Mixed." if mixed else "."])
        if card.answer:
            yield from self._answer(card.answer)
        for earlier in card.history:
            yield f"##### {self.phrase([earlier.title, ': ', BADGES[earlier.state], ' ', earlier.remark])}"
            yield from self._answer(earlier.answer)
        yield "" if card.history else card.history_note

    def _findings(self, findings: tuple[Finding, ...], remark: str = "") -> str:
        lines = []
        for each in findings:
            name = each.name + (" (not computed here)" if each.elsewhere else remark)
            lines.append(
                f"- {each.result}: {escaped(name)}" + (f": {escaped(each.reason)}" if each.reason else "")
            )
            lines += [f"  - {_paragraph(escaped(detail))}" for detail in each.details]
        return "\n".join(lines)

    def _answer(self, answer: Answer) -> Iterator[str]:
        if answer.response is None:
            yield "The text is withheld: it may come from an input that was since edited."
            return
        yield self._findings(answer.problems + answer.passes)
        yield from self.block(answer.response)
        yield "The reply was cut off by the token limit." if answer.cut_off else ""
        yield self._findings(answer.grades, " (not counted)")
        for review in answer.reviews:
            verdict: Phrase = [" ", BADGES[review.verdict]] if review.verdict else []
            yield self.phrase(
                [Strong(review.title), *verdict, f" ({review.byline})" if review.byline else ""]
            )
            yield self._findings(review.answers)
            yield _quoted(review.note, "") if review.note else ""
        for text in answer.sent:
            yield from self.block(text)
        yield _paragraph(escaped(answer.facts))


def join_blocks(blocks: Iterator[str] | list[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
