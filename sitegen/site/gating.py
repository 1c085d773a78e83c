"""Applying the gates to each source, and saying what failed and why."""

from sitegen.errors import about, first, plural
from sitegen.evidence.gates import Finding, Gates, apply_gates, gated_columns
from sitegen.render.excerpts import excerpt
from sitegen.render.masks import Masker
from sitegen.render.overview import baseline_lines
from sitegen.render.parts import plain
from sitegen.render.tables import Tables
from sitegen.render.wording import LONGEST_REASON, cause
from sitegen.site.evaluator import Evaluator
from sitegen.site.reading import Reading

_MOST_LISTED = 10


def gate(reading: Reading, gates: Gates) -> tuple[list[str], bool]:
    """The lines to print, and whether every rule held. The rules see the evidence unmasked."""
    lines: list[str] = []
    findings: list[Finding] = []
    for source in reading.sources:
        evaluator = Evaluator()
        evidence = evaluator.evaluate(reading, source)
        with reading.masking_errors(), about(source.paths[0]):
            columns = gated_columns(evidence, gates)
        tables = Tables(evaluator.publish(reading, source, evidence))
        masker = Masker(reading.masks, tables.publication.masked_values)
        lines.append(f"Project: {excerpt(tables.evidence.name, 200)}")
        lines += [f"  Variant {plain(each.sentence())}" for each in tables.variants]
        lines += [f"  {plain(each.sentence())}" for each in tables.comparisons]
        lines += [f"  {plain(line.parts)}" for line in baseline_lines(tables)]
        for finding in apply_gates(evidence, gates, columns):
            findings.append(finding)
            lines += _lines(finding, tables, masker)
    failed = sum(not finding.held for finding in findings)
    lines.append(f"{failed:,} of {plural(len(findings), 'gate')} failed." if failed else "Every gate holds.")
    return lines, not failed


def _lines(finding: Finding, tables: Tables, masker: Masker) -> list[str]:
    column, offenders = finding.column, [] if finding.held else finding.offenders
    variant = "" if column is None else f"{tables.variants[column].name}, "
    detail = excerpt(masker.clean(finding.detail), 400)
    listed = []
    for offender in offenders[:_MOST_LISTED]:
        at = offender.position
        why = "" if at is None or column is None else cause(tables.evidence.cases[at], column)
        reason = f" ({excerpt(why, LONGEST_REASON)})" if why else ""
        listed.append(f"- {excerpt(masker.clean(offender.name), 100)}: {offender.problem}{reason}")
    heading = f"{'ok  ' if finding.held else 'FAIL'}  {variant}{finding.rule}: {detail}"
    return [heading, *(f"      {line}" for line in first(listed, _MOST_LISTED, len(offenders)))]
