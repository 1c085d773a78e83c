"""Synthetic projects of many shapes, and the same work in other tools' files."""

import csv
import json
import random

from tests import outside
from tests.helpers import write

PROMPTS = [
    "Answer this ticket as JSON.\n\n{{input}}",
    "Answer this ticket as raw JSON, with no fence.\n\n{{input}}",
]
FIELDS = ["order_id", "issue", "reply"]
SCHEMA = {"type": "object", "required": FIELDS, "properties": {field: {"type": "string"} for field in FIELDS}}
CHECKS = [
    {"type": "contains", "value": "refund"},
    {"type": "not-contains", "value": "Sorry"},
    {"type": "json-schema", "value": SCHEMA},
    {"type": "regex", "value": r"ORD-\d+"},
]
_PHRASES = [
    "my kettle leaked on the second day and the lid never closed",
    "the courier left a card although we were at home all morning",
    "please send another label because the first would not scan",
    "we will collect the parcel on Monday and write when it arrives",
]
WORDS = sorted({word for phrase in _PHRASES for word in phrase.split()})


def tickets(count, *, variants=2, repeats=1, length=740, seed=7):
    """Tickets of 600 characters, with JSON responses of which about a fifth fail a check."""
    chance = random.Random(seed)
    prompts = [PROMPTS[at % 2] + "\n" * (at // 2) for at in range(variants)]

    def text(size):
        return " ".join(chance.choices(WORDS, k=size // 4))[:size].strip()

    def recording(number, column, ticket):
        wrong, sorry, fenced = (chance.random() < (0.05 if column % 2 else 0.1) for _ in range(3))
        values = [f"ORD-{number}", "other" if wrong else "refund", "Sorry " * sorry + text(length)]
        output = json.dumps(dict(zip(FIELDS, values, strict=True)))
        return {
            "variant": f"v{column}",
            "prompt": prompts[column].replace("{{input}}", ticket),
            "output": f"```json\n{output}\n```" if fenced else output,
            "model": "synthetic",
            "usage": {"latency_ms": chance.randrange(300, 1500), "input_tokens": 160, "output_tokens": 200},
        }

    cases = []
    for number in range(count):
        ticket = f"ORD-{number}: {text(590)}"
        recordings = [recording(number, column, ticket) for _ in range(repeats) for column in range(variants)]
        cases.append(
            {
                "name": f"case-{number}",
                "input": ticket,
                "tags": [f"cat-{number % 8}"],
                "recordings": recordings,
            }
        )
    return {
        "format": "sitegen-project",
        "version": 1,
        "name": f"{count} synthetic tickets",
        "variants": [{"id": f"v{column}", "prompt": prompt} for column, prompt in enumerate(prompts)],
        "checks": CHECKS,
        "cases": cases,
    }


def _each_case(data, change):
    return data | {"cases": [case | change(number, case) for number, case in enumerate(data["cases"])]}


def own_schemas(count):
    def change(number, _):
        return {
            "checks": [
                {"type": "json-schema", "value": {"properties": {"order_id": {"const": f"ORD-{number}"}}}}
            ]
        }

    return _each_case(tickets(count), change)


def many_tags(count):
    return _each_case(tickets(count), lambda n, _: {"tags": [f"a{n % 2_000}", f"b{n % 997}"]})


def full_reviews(count):
    criteria = [f"Meets criterion {number}" for number in range(5)]

    def change(number, case):
        answers = [
            {"result": "pass" if (number + at) % 7 else "fail", "note": f"Note {number}"} for at in range(5)
        ]
        reviews = [{"criteria": criteria, "checks": CHECKS, "assessments": answers, "decision": "revise"}]
        return {"recordings": [each | {"reviews": reviews} for each in case["recordings"]]}

    return _each_case(tickets(count), change) | {"criteria": criteria}


def five_decisions(count):
    """Four are historical: a tenth of the cases differ in each."""
    data, other = tickets(count), tickets(count, seed=8)["cases"]
    decisions = []
    for age in reversed(range(5)):
        cases = [
            case
            | {
                "recordings": [
                    each | {"output": other[n]["recordings"][0]["output"]} for each in case["recordings"]
                ]
            }
            if age and n % 10 == age
            else case
            for n, case in enumerate(data["cases"])
        ]
        snapshot = {key: data[key] for key in ("name", "variants", "checks")} | {"cases": cases}
        decisions.append({"choice": "hold", "why": "Synthetic.", "snapshot": snapshot})
    return data | {"decisions": decisions}


def earlier(data):
    """The same cases with each variant's responses exchanged, as a baseline."""

    def change(_, case):
        pairs = zip(case["recordings"], reversed(case["recordings"]), strict=True)
        return {"recordings": [one | {"output": other["output"]} for one, other in pairs]}

    return _each_case(data, change)


def write_promptfoo_work(data, folder):
    """A configuration under which promptfoo replays the same responses through the same checks."""
    write(
        folder / "replies.json",
        {r["prompt"]: r["output"] for case in data["cases"] for r in case["recordings"]},
    )
    (folder / "replay.cjs").write_text(
        "const outputs = require('./replies.json');\n"
        "module.exports = class { id = () => 'replay';\n"
        "  callApi = async (prompt) => ({ output: outputs[prompt] }); };\n"
    )
    config = {
        "prompts": [
            {"id": each["id"], "label": each["id"], "raw": each["prompt"]} for each in data["variants"]
        ],
        "providers": ["file://replay.cjs"],
        "defaultTest": {
            "assert": [c | {"type": c["type"].replace("json-schema", "is-json")} for c in CHECKS]
        },
        "tests": [
            {"description": c["name"], "vars": {"input": c["input"]}, "metadata": {"category": c["tags"][0]}}
            for c in data["cases"]
        ],
    }
    write(folder / "promptfooconfig.json", config)


def write_importable(data, folder):
    """The cases in each format that sitegen imports."""
    rows = [{"name": case["name"], "input": case["input"], "expected": "refund"} for case in data["cases"]]
    with (folder / "cases.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    (folder / "cases.xlsx").write_bytes(
        outside.workbook([list(rows[0]), *(list(row.values()) for row in rows)])
    )
    (folder / "cases.jsonl").write_text(outside.json_lines(rows))
    (folder / "cases.yaml").write_text("".join(f'- id: {r["name"]}\n  input: "{r["input"]}"\n' for r in rows))
    graded = [
        outside.row(
            case["input"],
            *(outside.part(c, at % 5 > 0) for c in CHECKS),
            column=column,
            at=at,
            output=each["output"],
        )
        for at, case in enumerate(data["cases"])
        for column, each in enumerate(case["recordings"])
    ]
    write(
        folder / "promptfoo.json",
        outside.export(*graded, prompts=(("A", "{{question}}"), ("B", "{{question}}!"))),
    )
    samples = [
        outside.sample(c["name"], text=c["input"], output=c["recordings"][0]["output"]) for c in data["cases"]
    ]
    outside.write_eval(folder / "inspect.eval", outside.log(*samples))
