"""Projects of awkward shapes. Their responses are authored."""

from tests.decided import decided
from tests.helpers import GOOD, case, project

LONG = "Unbroken" * 25
ARABIC = "أين طلبي؟ لقد مر أسبوع (رقم 42)."
JAPANESE = "注文はどこですか。一週間が経ちました。"


def _many_variants():
    variants = [
        {"id": f"prompt-{n}-on-a-long-model-name", "prompt": f"Take {n}.\n\n{{{{input}}}}"} for n in range(8)
    ]
    cases = [
        {
            "name": f"case-{number}",
            "input": "Hello",
            "tags": [f"tag-{number % 2}"],
            "recordings": [
                {
                    "variant": each["id"],
                    "prompt": f"Take {n}.\n\nHello",
                    "output": "good" if (number + n) % 3 else "bad",
                }
                for n, each in enumerate(variants)
            ],
        }
        for number in range(6)
    ]
    return project(*cases, variants=variants)


def _long_names():
    review = {
        "criteria": [LONG],
        "checks": [GOOD],
        "assessments": [{"result": "fail", "note": LONG}],
        "note": LONG,
    }
    answer = {"output": LONG * 30, "model": LONG, "usage": {"latency_ms": 5}, "reviews": [review]}
    cases = [
        case(LONG + end, "good", [answer | {"output": "good"}, answer], tags=[LONG], input=LONG)
        for end in "ab"
    ]
    data = project(*cases, name=LONG, notes=f"{LONG}\n\n    {LONG}", criteria=[LONG])
    data["variants"].append({"id": LONG, "name": LONG, "prompt": LONG})
    return decided(data, why=LONG) | {"name": LONG + "2"}


SHAPES = {
    "one-variant": project(
        case("a", "good"), case("b", "bad"), variants=[{"id": "A", "prompt": "Answer.\n\n{{input}}"}]
    ),
    "eight-variants": _many_variants(),
    "no-cases": project(),
    "no-checks": project(case("a", "one", "two"), checks=[]),
    "no-recordings": project(case("a"), case("b"), criteria=["Is kind"]),
    "all-errors": project(*(case(name, {"error": "HTTP 500"}, {"error": "Timed out"}) for name in "ab")),
    "long-names": _long_names(),
    "scripts": project(
        case(ARABIC, "good " + ARABIC, ARABIC, input=ARABIC, tags=["عربي"]),
        case(JAPANESE, JAPANESE, "good " + JAPANESE + "\u202e\x1b\ud83d", input=JAPANESE, tags=["日本語"]),
        name="اختبار 試験",
    ),
}
