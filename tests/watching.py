"""A real `sitegen watch` process, for tests."""

import queue
import signal
import subprocess
import threading
from contextlib import contextmanager

from tests.helpers import SITEGEN


class Watcher:
    def __init__(self, process):
        self.lines = queue.Queue()
        threading.Thread(
            target=lambda: [self.lines.put(line) for line in process.stdout], daemon=True
        ).start()

    def next_line(self):
        return self.lines.get(timeout=60)

    def until(self, start, holds=lambda: True):
        """The next line with this start, at which `holds` is true."""
        while not ((line := self.next_line()).startswith(start) and holds()):
            assert "Traceback" not in line
        return line


@contextmanager
def watching(*arguments, cwd):
    command = [*SITEGEN, "watch", *map(str, arguments)]
    with subprocess.Popen(
        command,
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
    ) as process:
        try:
            yield Watcher(process)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
        finally:
            process.kill()
