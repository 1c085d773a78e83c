"""Saving keeps everything, and undoing an edit restores every state."""

import json

import msgspec
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sitegen.edit import reviews
from sitegen.edit.decisions import add_decision
from sitegen.edit.lookup import spliced
from sitegen.edit.prompts import set_variant
from sitegen.edit.recordings import record_worksheet
from sitegen.edit.worksheets import make_worksheet
from sitegen.evidence.evaluate import evaluate
from sitegen.files import Document
from sitegen.formats.json_patch import patched_json
from sitegen.formats.jsonfile import dump_json
from sitegen.formats.project import read_project
from sitegen.formats.store import load_project, update_project
from sitegen.model import Check, Decision, Mark, Verdict
from tests.helpers import case, loaded, project

texts = st.lists(st.sampled_from([*'a é日"\\\n\t{}[],:\0\u2028😀\ud83d', "{{input}}"]), max_size=6).map(
    "".join
)
names = texts.map("n{}.".format)
values = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 1.0, 1e-7, 2**70]) | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)


def some(items):
    return st.lists(items, max_size=2)


def record(required=None, **optional):
    return st.fixed_dictionaries(required or {}, optional=optional)


checks = some(
    record({"type": st.just("json-equals"), "value": values})
    | record({"type": st.just("contains"), "value": names}, ignore_case=st.booleans())
)
old_reviews = record(
    criteria=some(names), checks=checks, note=texts, reviewer=texts, decision=st.just("revise")
)
recordings = record(
    {"variant": st.sampled_from("AB"), "prompt": texts, "output": texts},
    system=texts,
    error=texts,
    settings=st.dictionaries(texts, values, max_size=2),
    checks=checks,
    usage=record(latency_ms=st.sampled_from([0, 1.5]), cost=st.just(0), cached=st.booleans()),
    grades=some(
        record({"name": names}, passed=st.booleans(), score=texts | st.just(0.5), audit=st.just("agree"))
    ),
    reviews=some(old_reviews),
)
cases = record(
    {"name": names, "input": texts},
    vars=st.dictionaries(names, texts, max_size=2),
    tags=some(names),
    checks=checks,
    recordings=some(recordings),
)
projects = record(
    {"cases": st.lists(cases, min_size=1, max_size=3, unique_by=lambda each: each["name"])},
    notes=texts,
    criteria=some(names),
    checks=checks,
    judge=record({"model": names}, prompt=texts),
    decisions=some(record({"choice": st.just("hold")}, why=texts)),
).map(lambda parts: project() | parts)
layouts = st.fixed_dictionaries(
    {"indent": st.sampled_from([None, 0, 2, 4, "\t"]), "sort_keys": st.booleans()}
)


def reread(data):
    return read_project(Document("p.json", data))


def exactly(value):
    return json.dumps(msgspec.to_builtins(value), sort_keys=True)


def without_defaults(value):
    """The same data, less what the format lets a file leave out."""
    if isinstance(value, list):
        return [without_defaults(each) for each in value]
    if not isinstance(value, dict):
        return value
    free = ("value", "settings", "vars")
    kept = {key: each if key in free else without_defaults(each) for key, each in value.items()}
    return {
        key: each
        for key, each in kept.items()
        if key == "value" or (each not in ("", [], {}) and (key, each) != ("cached", False))
    }


@given(projects)
def test_load_then_save_keeps_everything(data):
    saved = dump_json(loaded(data))
    assert exactly(without_defaults(json.loads(saved))) == exactly(without_defaults(data))
    assert dump_json(reread(saved)) == saved


@given(projects, projects, layouts)
def test_any_file_can_be_changed_into_any_project(old, new, layout):
    data = json.dumps(old, **layout).encode()
    assert exactly(reread(patched_json(data, reread(data), loaded(new)))) == exactly(loaded(new))
    saved = dump_json(loaded(old))
    assert patched_json(saved, reread(saved), loaded(new)) == dump_json(loaded(new))


def test_a_change_touches_only_its_own_lines_of_a_file_written_by_hand():
    lines = [
        "{",
        '    "version": 1, "format": "sitegen-project", "notes": "", "name": "caf\\u00e9",',
        '    "cases": [',
        '        {"input": "a", "name": "one", "tags": []},',
        "",
        '        {"input": "b", "name": "two"}, {"input": "c", "name": "three"}',
        "    ],",
        '    "variants": [',
        '        {"id": "A", "prompt": "old"},',
        '        {"id": "B", "prompt": "{{input}}"}',
        "    ]",
        "}",
        "",
    ]
    data = "\r\n".join(lines).encode()
    old = reread(data)
    assert patched_json(data, old, set_variant(old, "A", prompt="new")) == data.replace(b"old", b"new")


def test_a_file_on_one_line_is_saved_indented():
    data = json.dumps(project(case("one", "good"))).encode()
    new = replace(old := reread(data), name="new")
    assert patched_json(data, old, new) == dump_json(new)


def decided(start):
    """Record, accept and decide on every case."""
    sheet = make_worksheet(start)
    done, _ = record_worksheet(
        start, replace(sheet, rows=tuple(replace(row, output="good") for row in sheet.rows))
    )
    for row in sheet.rows:
        found, position = reviews.reviewable(done, row.case, row.variant)
        blank = reviews.review_to_mark(done, found, position, "", "now")
        passed = reviews.assess(blank, dict.fromkeys(reviews.numbers_with(blank, None), Mark.PASS))
        accepted = reviews.conclude(passed, Verdict.ACCEPT)
        done = reviews.store_review(done, reviews.Subject.at(found, position), accepted, blank)
    return add_decision(done, Decision("B"))


def with_input(old, text):
    return replace(old, cases=spliced(old.cases, 0, replace(old.cases[0], input=text)))


# Each is an edit, its undoing, and what the edit makes of an accepted review.
EDITS = {
    "prompt": (
        lambda old: set_variant(old, "A", prompt="other"),
        lambda new, old: set_variant(new, "A", prompt=old.variants[0].prompt),
        "stale",
    ),
    "system": (
        lambda old: set_variant(old, "A", system="other"),
        lambda new, old: set_variant(new, "A", system=""),
        "stale",
    ),
    "input": (
        lambda old: with_input(old, "other"),
        lambda new, old: with_input(new, old.cases[0].input),
        "stale",
    ),
    "criteria": (
        lambda old: replace(old, criteria=("other", *old.criteria)),
        lambda new, old: replace(new, criteria=new.criteria[1:]),
        "outdated review",
    ),
    "checks": (
        lambda old: replace(old, checks=(Check("json"), *old.checks)),
        lambda new, old: replace(new, checks=new.checks[1:]),
        "outdated review",
    ),
}


@given(projects, layouts, st.sampled_from(list(EDITS)))
def test_undoing_an_edit_restores_recordings_reviews_and_decisions(tmp_path_factory, data, layout, name):
    path = tmp_path_factory.mktemp("undo") / "p.json"
    path.write_text(json.dumps(data, **layout))

    def states_after(change):
        update_project(path, lambda old: (change(old), None))
        found = evaluate(load_project(path))
        cells = [cell for each in found.cases for cell in each.cells]
        return [cell.review for cell in cells], [cell.state for cell in cells], found.decisions[-1].matches

    edit, undo, status = EDITS[name]
    before, original = states_after(decided), load_project(path)
    assert set(before[0]) == {"accepted"} and before[2]
    statuses, states, matches = states_after(edit)
    assert (statuses[0], states[0] == "stale", matches) == (status, status == "stale", False)
    assert states_after(lambda new: undo(new, original)) == before
    assert exactly(load_project(path)) == exactly(original)
