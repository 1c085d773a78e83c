import os
import subprocess
import sys

from sitegen.cli import terminal


def in_new_process(code):
    """Test runners have threads, and `spread` does not fork beside those."""
    program = f"import os\nfrom sitegen.parallel import spread\n{code}"
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)


def test_results_keep_their_order_and_come_from_every_core():
    code = "r = spread('', lambda n: (n, os.getpid(), sum(range(20_000))), range(5_001))\n"
    printed = in_new_process(
        code + "print([e[0] for e in r] == list(range(5_001)), len({e[1] for e in r}) > 1)"
    )
    assert printed.stdout.split() == ["True", str(len(os.sched_getaffinity(0)) > 1)]


def test_an_error_in_any_worker_reaches_the_caller():
    assert "ZeroDivisionError" in in_new_process("spread('', lambda n: 1 / (n - 4_000), range(5_000))").stderr


def test_progress_shows_only_after_a_while_and_clears_itself(capsys, monkeypatch):
    line = terminal.ProgressLine()
    monkeypatch.setattr(terminal, "_PATIENCE", 3_600)
    line("Writing", 0.1)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(terminal, "_PATIENCE", -1)
    line("Writing", 0.5)
    line("Writing", 1)
    assert capsys.readouterr().err == "\r\rWriting: 50%\r            \r"
