"""Random projects, for property tests."""

from hypothesis import strategies as st

from tests.helpers import GOOD, case, project

CHECKS = [GOOD, {"type": "max-words", "value": 2}, {"type": "graded", "value": "tone"}]
_RECORDINGS = st.sampled_from(
    [
        "good",
        "good enough for now",
        "bad",
        "",
        {"error": "HTTP 500"},
        {"output": "good", "prompt": "An older prompt"},
        {"output": "good", "model": "other", "usage": {"latency_ms": 5, "cost": 0.5}},
        {"output": "good", "grades": [{"name": "tone", "passed": True}]},
    ]
)
_HISTORY = st.lists(_RECORDINGS, max_size=3)
_OWN_CHECKS = st.lists(st.sampled_from(CHECKS), max_size=2)
_TAGS = st.lists(st.sampled_from(["x", "y"]), max_size=2)


@st.composite
def projects(draw):
    cases = [
        case(f"c{number}", draw(_HISTORY), draw(_HISTORY), checks=draw(_OWN_CHECKS), tags=draw(_TAGS))
        for number in range(draw(st.integers(0, 7)))
    ]
    return project(*cases, checks=draw(st.sampled_from([[], [GOOD], [GOOD]])))
