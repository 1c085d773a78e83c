"""Projects with decisions, for tests."""

import json

from sitegen.evidence.decisions import take_snapshot
from sitegen.formats.jsonfile import dump_json
from tests.helpers import loaded


def decided(data, choice="B", **more):
    """A copy of `data` with one more decision, on the evidence as it stands."""
    decision = {"choice": choice, "snapshot": json.loads(dump_json(take_snapshot(loaded(data))))} | more
    return json.loads(json.dumps(data | {"decisions": [*data.get("decisions", ()), decision]}))
