"""How long `sitegen run` takes, start-up included, against a mock that answers in 50 ms."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.mock_models import Desk, answer_after, mock_model

ROWS, CONCURRENCY, DELAY = 1_000, 16, 0.05


def measure() -> dict[str, float]:
    with TemporaryDirectory() as folder, mock_model() as mock:
        mock.usual = answer_after(DELAY)
        desk = Desk(Path(folder), mock)
        desk.set_cases(ROWS // 2)
        started = time.perf_counter()
        desk.run("--concurrency", CONCURRENCY)
        seconds = time.perf_counter() - started
        assert len(mock.requests) == ROWS
    return {"seconds": seconds, "ideal": ROWS * DELAY / CONCURRENCY}


if __name__ == "__main__":
    print(measure())
