"""Applying the gates to each source, and saying what failed and why."""

from sitegen.errors import InputError, plural
from sitegen.evidence.gates import Finding, Gates, apply_gates, gated_columns
from sitegen.render.numbers import excerpt
from sitegen.render.parts import plain
from sitegen.render.tables import Tables
from sitegen.render.wording import LONGEST_REASON, cause
from sitegen.site.reading import Evaluator, Reading


def gate(reading: Reading, gates: Gates, most_listed: int) -> tuple[list[str], bool]:
    """The lines to print, and whether every rule held."""
    lines: list[str] = []
    findings: list[Finding] = []
    for source in reading.sources:
        tables = Tables(Evaluator().publish(reading, source))
        evidence = tables.evidence
        try:
            columns = gated_columns(evidence, gates)
        except InputError as error:
            raise InputError(f"{source.paths[0]}: {error}") from None
        lines.append(f"Project: {excerpt(evidence.name, 200)}")
        lines += [f"  This project is new since {evidence.new_since}."] if evidence.new_since else []
        lines += [f"  Variant {each.name} passes {plain(each.headline())}" for each in tables.variants]
        lines += [f"  {plain(each.sentence())}" for each in tables.comparisons]
        for finding in apply_gates(evidence, gates, columns):
            findings.append(finding)
            variant = "" if finding.column is None else f"{tables.variants[finding.column].name}, "
            mark = "ok  " if finding.held else "FAIL"
            lines.append(f"{mark}  {variant}{finding.rule}: {excerpt(finding.detail, 400)}")
            offenders = [] if finding.held else finding.offenders
            for offender in offenders[:most_listed]:
                known = offender.position is not None and finding.column is not None
                why = cause(evidence.cases[offender.position or 0], finding.column or 0) if known else ""
                reason = f" ({excerpt(why, LONGEST_REASON)})" if why else ""
                lines.append(f"        - {excerpt(offender.name, 100)}: {offender.problem}{reason}")
            lines += (
                [f"        and {len(offenders) - most_listed:,} more"] if len(offenders) > most_listed else []
            )
    failed = sum(not finding.held for finding in findings)
    lines.append(f"{failed:,} of {plural(len(findings), 'gate')} failed." if failed else "Every gate holds.")
    return lines, not failed
