"""Whatever is done to a file, reading it gives a project or one clear error."""

import copy
import io
import json
import tempfile
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from sitegen.errors import InputError
from sitegen.evidence.evaluate import evaluate
from tests.helpers import case, project
from tests.outside import (
    CONTAINS,
    export,
    imported,
    json_lines,
    log,
    part,
    row,
    sample,
    source,
    workbook,
    write_eval,
)

RATED = row(
    "b", part(CONTAINS, False), part({"type": "human"}, True), test={"threshold": 1, "assert": [CONTAINS]}
)
EDITED = {
    "match": {"value": "C", "history": [{"value": "I"}, {"value": "C", "provenance": {"author": "qa"}}]}
}
CHECKS = [CONTAINS, "json", {"max-words": 3}, {"type": "json-schema", "value": {"type": "object"}}]
ASSERTIONS = [CONTAINS, {"type": "word-count", "value": {"max": 3}}, {"type": "contains-any", "value": ["a"]}]
OLD_ROW = {key: value for key, value in row("a", part(CONTAINS, True)).items() if "test" not in key.lower()}
TREES = {
    "promptfoo": export(row("a", part(CONTAINS, True), cost=1, test={"metadata": {"k": "v"}}), RATED),
    "promptfoo-2": {"results": [OLD_ROW], "table": {"head": {"prompts": ["p"]}, "body": [{"test": {}}]}},
    "inspect": log(sample(1, scores=EDITED), sample("b", {"x": 1}, metadata={"k": [1]}), task_args={"a": 1}),
    "cases": [
        {"id": "a", "input": "hi", "vars": {"v": "w"}, "tags": ["t"], "checks": CHECKS, "expect": {"a": 1}}
    ],
    "tests": {
        "defaultTest": {"options": {"transform": "x"}},
        "tests": [{"vars": {"q": ["a"]}, "assert": ASSERTIONS, "metadata": {"k": "v"}, "threshold": None}],
    },
    "responses": [
        {"input": "hi", "variant": "A", "prompt": "Say hi", "output": "ho", "cost": 1, "tokens": 2}
    ],
    "project": project(case("a", "good", "bad", vars={"v": "w"}, tags=["t"], checks=CHECKS[:1])),
}
FILES = {
    **{f"{name}.json": json.dumps(tree, indent=1).encode() for name, tree in TREES.items()},
    **{f"{name}.yaml": yaml.dump(TREES[name]).encode() for name in ("cases", "tests")},
    "rows.jsonl": json_lines([RATED, RATED]).encode(),
    "cases.csv": b'name,input,expected,checks\na,"hi, you","{""a"": 1}","[""json""]"\nb,ho,no,\n',
    "tests.csv": b'q,__expected,__threshold,__metadata:k\nhi,"contains-all: a,b",,v\nho,is-json,0.5,\n',
    "responses.tsv": b"input\tvariant\tprompt\toutput\tlatency\nhi\tA\tSay hi\tho\t12.5\n",
    "cases.xlsx": workbook([["name", "input"], ["a", 1.5]]),
    "log.eval": write_eval(io.BytesIO(), TREES["inspect"]).getvalue(),
}
ODD_VALUES = [None, True, 0, -1, 1.5, 1e308, 10**30, "", " ", "x", "\ud800", "hold", "{{", "file://", [], {}]
ODD_VALUES += [
    [None],
    [[]],
    ["x"],
    [{}],
    {"": ""},
    {"type": []},
    {"input": 1},
    [{"role": "user"}],
    float("nan"),
]
ODD_BYTES = [b"", b"\0", b"\xff", b"\n", b"\r", b"\t", *(bytes([each]) for each in b"\"',;:{}[]#&*!-\\9 ")]


def paths_in(tree, steps=()):
    for step, child in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield (*steps, step)
        if isinstance(child, dict | list):
            yield from paths_in(child, (*steps, step))


def mutated(tree, steps, value):
    """`...` removes what is at `steps`."""
    tree = parent = json.loads(json.dumps(tree))
    for step in steps[:-1]:
        parent = parent[step]
    if value is ...:
        del parent[steps[-1]]
    else:
        parent[steps[-1]] = copy.deepcopy(value)
    return tree


def require_a_project_or_one_error(name, content):
    with tempfile.TemporaryDirectory() as folder:
        for read in (lambda: imported(Path(folder), name, content), lambda: source(Path(folder, name))):
            try:
                loaded = read()
            except InputError as error:
                assert name in str(error) or "project.json was not changed" in str(error)
            else:
                assert len(evaluate(loaded).cases) == len(loaded.cases)


@pytest.mark.parametrize("name", FILES)
@given(data=st.data())
def test_mutated_bytes(name, data):
    content = FILES[name]
    for _ in range(data.draw(st.integers(1, 3))):
        at, length = data.draw(st.integers(0, len(content))), data.draw(st.sampled_from([0, 1, 9, 9999]))
        content = content[:at] + data.draw(st.sampled_from(ODD_BYTES)) + content[at + length :]
    require_a_project_or_one_error(name, content)


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith((".json", ".yaml"))])
@given(data=st.data())
def test_mutated_values(name, data):
    tree = TREES[Path(name).stem]
    steps, value = (
        data.draw(st.sampled_from(list(paths_in(tree)))),
        data.draw(st.sampled_from([..., *ODD_VALUES])),
    )
    dump = json.dumps if name.endswith(".json") else yaml.dump
    require_a_project_or_one_error(name, dump(mutated(tree, steps, value)))
