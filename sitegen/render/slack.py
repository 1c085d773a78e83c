"""A summary to paste into a Slack thread, or to post as a message's text."""

import re

from sitegen.errors import plural
from sitegen.render.addresses import SiteAddresses
from sitegen.render.excerpts import excerpt
from sitegen.render.overview import lead_section, newest_decision_line, subtitle, trouble_sections
from sitegen.render.parts import Line, Link, Table, plain
from sitegen.render.prose import without_marks
from sitegen.render.publish import Publication
from sitegen.render.tables import Tables

_LONGEST = 2_900
_HURT_ROWS = 10
# Look-alikes, because an entity such as &lt; would show as typed when the text is pasted.
_DEFUSED = str.maketrans({"<": "‹", ">": "›", "@": "@\u200b", "*": "∗", "`": "ˋ", "~": "∼", "\n": " "})
_OPENS_MARKUP = re.compile(r"(?<![^\W_])_|&(?=\w+;)|#(?=\w)|:(?=[\w+-]+:)")


def _text(text: str, longest: int = 400) -> str:
    return _OPENS_MARKUP.sub("\\g<0>\u200b", excerpt(text, longest).translate(_DEFUSED))


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2 + 1


def slack_text(publication: Publication, url: str | None) -> str:
    tables = Tables(publication)
    evidence = tables.evidence
    decided = plain(newest_decision_line(evidence))
    lines = [f"*{_text(evidence.name, 150)}* ({_text(subtitle(evidence))})", _text(decided)]
    if evidence.decisions and (why := evidence.decisions[-1].decision.why):
        lines.append(f"Why: {_text(without_marks(why), 300)}")
    leads = [block for block in lead_section(tables).blocks if isinstance(block, Line)]
    if tables.comparisons:
        leads += [Line(links.sentence(), "variant") for links in tables.variants]
    # Each line has a rank, and the last ranks are the first to go when the text is too long.
    ranked = [(0, line) for line in lines]
    for line in leads:
        rank = {"lead": 1, "lead small": 1, "variant": 2}.get(line.style, 3)
        ranked.append((rank, ("• " if line.style == "variant" else "") + _text(plain(line.parts))))
    for section in trouble_sections(tables, _HURT_ROWS):
        rows = [row for block in section.blocks if isinstance(block, Table) for row in block.rows]
        ranked.append((4, f"*{_text(section.title)}* ({plural(len(rows) + section.left_out, 'case')})"))
        for rank, ([name], _, why_parts) in enumerate(rows, 4):
            link = (
                f" {SiteAddresses(url)(name.target)}"
                if url and isinstance(name, Link) and name.target
                else ""
            )
            ranked.append((rank, f"• {_text(plain([name]), 60)}: {_text(plain(why_parts[2:]), 100)}{link}"))
        if section.left_out:
            ranked.append((3 + len(rows), f"• and {section.left_out:,} more"))

    last = [f"Full report: {url}index.html"] if url else []
    room = _LONGEST - sum(map(_length, last)) - 60
    kept: set[int] = set()
    for at in sorted(range(len(ranked)), key=lambda at: ranked[at][0]):
        if (room := room - _length(ranked[at][1])) < 0:
            last.insert(0, f"{plural(len(ranked) - len(kept), 'more line')} left out, to fit a message.")
            break
        kept.add(at)
    return "\n".join([*(ranked[at][1] for at in sorted(kept)), *last]) + "\n"
