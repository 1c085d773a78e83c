"""JUnit XML: a suite per variant and a test per case. A failed check is not an error, nor a skip."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sitegen.evidence.states import State
from sitegen.render.addresses import Place, SiteAddresses, Target
from sitegen.render.excerpts import excerpt
from sitegen.render.parts import plain
from sitegen.render.publish import Publication
from sitegen.render.tables import Tables
from sitegen.render.wording import STATE_MEANINGS, before_name, cause

_ELEMENTS = {State.FAIL: "failure", State.ERROR: "error"}
_LONGEST_MESSAGE = 500


def _counts(total: int, passes: int, failures: int, errors: int) -> dict[str, str]:
    skipped = total - passes - failures - errors
    return {"tests": str(total), "failures": str(failures), "errors": str(errors), "skipped": str(skipped)}


def junit_xml(publication: Publication, url: str | None) -> str:
    evidence, tables = publication.evidence, Tables(publication)
    figures = [
        (t.total, t.passes, len(t.states[State.FAIL]), len(t.states[State.ERROR])) for t in evidence.variants
    ]
    root = Element("testsuites", {"name": evidence.name, **_counts(*map(sum, zip(*figures, strict=True)))})
    for column, links in enumerate(tables.variants):
        variant = links.tally.variant.id
        suite = SubElement(root, "testsuite", {"name": variant, **_counts(*figures[column])})
        SubElement(
            SubElement(suite, "properties"), "property", name="headline", value=plain(links.headline())
        )
        against = [
            (at, before_name(c)) for at, c in enumerate(evidence.all_comparisons) if c.after.column == column
        ]
        for entry in publication.entries:
            case, cell = entry.case, entry.case.cells[column]
            test = SubElement(suite, "testcase", name=case.name, classname=f"{publication.folder}.{variant}")
            usage = trial.recording.usage if (trial := cell.counted) else None
            if usage and usage.latency_ms is not None:
                test.set("time", f"{usage.latency_ms / 1000:.3f}")
            if cell.state is not State.PASS:
                why = cause(case, column) or STATE_MEANINGS[cell.state]
                message = excerpt(
                    why if cell.state in _ELEMENTS else f"{cell.state}: {why}", _LONGEST_MESSAGE
                )
                SubElement(test, _ELEMENTS.get(cell.state, "skipped"), message=message).text = why
            notes = [f"Against {name}: {pair.change}." for at, name in against if (pair := entry.pairs[at])]
            notes += ["Mixed across repeats."] if cell.mixed else []
            notes += [SiteAddresses(url)(Target(Place.CASE, entry.slug))] if url else []
            if notes:
                SubElement(test, "system-out").text = "\n".join(notes)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
