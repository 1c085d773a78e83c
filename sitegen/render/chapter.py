"""A chapter is a page of the site, or a part of the single file."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from sitegen.errors import plural
from sitegen.evidence.cases import CaseEvidence
from sitegen.model import Variant
from sitegen.render.parts import Block, Line, Section, Table
from sitegen.render.wording import SHORTENED


class OldCase(NamedTuple):
    """A case of a baseline or a snapshot, to show whole."""

    case: CaseEvidence
    variants: tuple[Variant, ...]
    remark: str


class Chapter(Struct, frozen=True):
    """One with a `parent` is reached from there, and has no tab of its own."""

    key: str
    title: str
    sections: list[Section]
    parent: str | None = None
    old_cases: list[OldCase] = []


def paged(chapter: Chapter, rows: int, old_cases: int) -> list[Chapter]:
    """The chapter as pages that hold about `rows` rows of long tables, or `old_cases` cases."""
    pages: list[list[Section]] = [[]]
    room = rows
    for section in chapter.sections:
        blocks: list[Block] = []
        for block in section.blocks:
            if isinstance(block, Table) and block.long:
                done = 0
                while len(block.rows) - done > room:
                    blocks += [replace(block, rows=block.rows[done : done + room])] if room else []
                    pages[-1] += [replace(section, blocks=blocks)] if blocks else []
                    pages.append([])
                    blocks, done, room = [], done + room, rows
                block, room = replace(block, rows=block.rows[done:]), room - (len(block.rows) - done)
            blocks.append(block)
        pages[-1].append(replace(section, blocks=blocks))
    result = [replace(chapter, sections=sections, old_cases=[]) for sections in pages]
    batches = [chapter.old_cases[at : at + old_cases] for at in range(0, len(chapter.old_cases), old_cases)]
    if batches:
        result[-1] = replace(result[-1], old_cases=batches[0])
    return result + [replace(chapter, sections=[], old_cases=batch) for batch in batches[1:]]


def cut(chapter: Chapter, rows: int | None) -> Chapter:
    """The chapter with each long table cut to `rows`, saying so."""
    sections = []
    for section in chapter.sections:
        blocks: list[Block] = []
        for block in section.blocks:
            if isinstance(block, Table) and block.long and rows is not None and len(block.rows) > rows:
                note = f"{plural(len(block.rows) - rows, 'more row')} {SHORTENED}."
                blocks += [replace(block, rows=block.rows[:rows]), Line([note], "note")]
            else:
                blocks.append(block)
        sections.append(replace(section, blocks=blocks))
    return replace(chapter, sections=sections)
