"""A promptfoo export as a project."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import PurePath
from typing import Any

from msgspec.structs import replace

from sitegen.formats.external import common_template, external_project
from sitegen.formats.naming import case_names, split_input, tags_of
from sitegen.formats.promptfoo.export import (
    Assertion,
    Export,
    Options,
    Response,
    Row,
    Test,
    Tokens,
    summary_of,
)
from sitegen.formats.promptfoo.grading import Grader, error_of, top_level
from sitegen.formats.promptfoo.names import assertion_name, portable
from sitegen.formats.promptfoo.variants import (
    chat_or_text,
    columns_of,
    prompt_of,
    provider_name,
    provider_of,
    variants_of,
)
from sitegen.formats.values import amount, count, plain_text
from sitegen.model import Case, Project, Recording, Usage, Variant, canonical, digest

_NOTES = "Read from a promptfoo export. Its verdicts are shown as promptfoo gave them."
_NO_TEMPLATES = " The file does not hold every template: those shown are inferred from the prompts sent."


class _Names(dict[str, str]):
    """Most assertions recur in every test, and are named once."""

    def of(self, assertion: Assertion) -> str:
        key = repr(assertion)
        return self.get(key) or self.setdefault(key, assertion_name(assertion))


def project_of(export: Export, file_name: str) -> Project:
    summary, rows = summary_of(export)
    columns, column_of_row = columns_of(summary, rows)
    variants = variants_of(columns)
    variant_of = {id(row): variants[at].id for row, at in zip(rows, column_of_row, strict=True)}
    _attach_tests(summary, rows)

    names = _Names()
    tests: dict[tuple[str, str, str], tuple[Test, Case, list[Row]]] = {}
    ordered = sorted(rows, key=lambda row: (row.test_idx or 0, row.repeat_index or 0))
    for (_, test, given), alike in groupby(
        ordered, lambda row: (row.test_idx, row.test_case or Test(), row.vars)
    ):
        variables = _variables(given if test.vars is None else test.vars)
        key = (plain_text(test.description).strip(), repr(sorted(variables.items())), _rules(test, names))
        if key not in tests:
            text, others = split_input(variables)
            tests[key] = test, Case("", text, {} if others is variables else others), []
        tests[key][2].extend(alike)

    titles = case_names([(label, case, rules) for (label, _, rules), (_, case, _) in tests.items()])
    tags = tags_of([test.metadata or {} for test, _, _ in tests.values()])
    cases = []
    for name, case_tags, (test, case, its_rows) in zip(titles, tags, tests.values(), strict=True):
        grader = Grader(test, its_rows, names.of)
        recordings = tuple(
            _recording(row, variant_of[id(row)], grader, summary.timestamp, number)
            for number, row in enumerate(its_rows)
        )
        cases.append(replace(case, name=name, tags=case_tags, checks=grader.checks, recordings=recordings))

    complete = [
        variant if variant.prompt else _with_inferred_template(variant, cases) for variant in variants
    ]
    title = plain_text(export.config.description).strip() if export.config else ""
    notes = _NOTES + ("" if all(variant.prompt for variant in variants) else _NO_TEMPLATES)
    return external_project(file_name, title or PurePath(file_name).stem, notes, complete, cases)


def _variables(given: dict[str, Any] | None) -> dict[str, str]:
    """Without those that promptfoo adds as it runs, which differ from row to row."""
    return {
        name: plain_text(portable(value))
        for name, value in (given or {}).items()
        if name and not name.startswith(("__", "_conversation"))
    }


def _rules(test: Test, names: _Names) -> str:
    """What tells two tests with one input apart."""
    options = test.options or Options()
    shaping = [test.threshold, test.provider_output, options.prefix, options.suffix, options.transform]
    given = [(at, portable(each)) for at, each in enumerate(shaping) if each is not None]
    return repr([sorted(map(names.of, test.assertions or ())), given])


def _attach_tests(summary: Export, rows: Sequence[Row]) -> None:
    """Version 2 rows do not name their test: it is found in the table, or made from the row."""
    bare = [row for row in rows if row.test_case is None]
    if not bare:
        return
    listed: dict[str, list[tuple[int, Test]]] = {}
    made: dict[str, list[tuple[int, Test]]] = {}
    body = summary.table.body if summary.table else []
    for at, entry in enumerate(body):
        if entry.test:
            listed.setdefault(canonical(_variables(entry.test.vars)), []).append((at, entry.test))
    # A failed call ran no assertion, so it joins a test that another row has shown.
    for at, row in sorted(enumerate(bare, len(body)), key=lambda pair: not top_level(pair[1])):
        key = canonical(_variables(row.vars))
        ran = [each.assertion or {} for each in top_level(row)]
        options = listed.get(key) or made.setdefault(key, [])
        fitting = [each for each in options if not ran or each[1].assertions == ran] or listed.get(key)
        if not fitting:
            fitting = [(at, Test(vars=row.vars, assertions=ran))]
            options += fitting
        row.test_idx, row.test_case = fitting[0]


def _recording(row: Row, variant: str, grader: Grader, timestamp: str | None, number: int) -> Recording:
    response, provider, error = row.response or Response(), provider_of(row), error_of(row)
    system, prompt = chat_or_text(response.prompt or prompt_of(row.prompt).raw)
    output = plain_text(response.output)
    grades, reviews = grader.judgments(row, prompt, output)
    return Recording(
        variant=variant,
        system=system,
        prompt=prompt,
        output=(output or None) if error else output,
        error=error,
        model=provider_name(provider.id or provider.label or "") or None,
        recorded_at=timestamp,
        origin=f"promptfoo:{row.id or digest(canonical([timestamp, number, output, error, row.latency_ms]))}",
        usage=_usage(row, response),
        grades=grades,
        reviews=reviews,
    )


def _usage(row: Row, response: Response) -> Usage | None:
    # promptfoo writes 0 for a cost or a token count that it does not know.
    tokens = response.token_usage or Tokens()
    counted = bool(tokens.prompt or tokens.completion)
    usage = Usage(
        latency_ms=amount(row.latency_ms),
        input_tokens=count(tokens.prompt) if counted else None,
        output_tokens=count(tokens.completion) if counted else None,
        cost=amount(row.cost) or amount(response.cost),
        finish=plain_text(response.finish_reason) or None,
        cached=bool(response.cached),
    )
    return None if usage == Usage() else usage


def _with_inferred_template(variant: Variant, cases: Sequence[Case]) -> Variant:
    sent = [(case, each) for case in cases for each in case.recordings if each.variant == variant.id]
    prompt = common_template([(case, each.prompt) for case, each in sent])
    system = common_template([(case, each.system or "") for case, each in sent])
    return replace(variant, system=system or None, prompt=prompt or "")
