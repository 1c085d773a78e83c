"""What people wait for: a page after an edit, and Chromium opening a page."""

import json
import shutil
import statistics
import subprocess
import time

from playwright.sync_api import sync_playwright

from tests.benchmarks import shapes
from tests.benchmarks.timing import SITEGEN, Figure, cold_build, row, table
from tests.helpers import write
from tests.watching import watching


def watch(folder):
    table("One response edited under `watch`", "Cases", "Until its page changes", "Share of a cold build")
    for count in (50, 10_000):
        data = shapes.tickets(count)
        path = write(folder / "projects" / "p.json", data)
        cold, waits = cold_build(folder, "projects"), []
        with watching(cwd=folder) as watcher:
            watcher.until("Built")
            for edit in range(7):
                # Every other edit turns a pass into a failure, which moves the case between lists.
                reply = {
                    "order_id": "ORD-1",
                    "issue": "other" if edit % 2 else "refund",
                    "reply": f"Edit {edit}.",
                }
                data["cases"][count // 2]["recordings"][1]["output"] = json.dumps(reply)
                draft, page = (
                    write(folder / "draft", data),
                    folder / "site" / "p" / "cases" / f"case-{count // 2}.html",
                )
                time.sleep(0.5)
                started = time.perf_counter()
                draft.replace(path)
                while f"Edit {edit}." not in page.read_text():
                    time.sleep(0.002)
                waits.append(time.perf_counter() - started)
                watcher.until("Built")
        wait = statistics.median(waits)
        row(f"{count:,}", Figure(wait), f"{wait / cold.seconds:.0%}")


def browser(folder):
    if not shutil.which("chromium"):
        print("\nChromium is not on PATH.")
        return
    pages = {
        "Overview": "index.html",
        "Index": "lists/all.html",
        "Case": "cases/case-1.html",
        "Single file": "all.html",
    }
    table("Chromium, until the page has loaded and painted", "Cases", *pages)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def opening(path):
            page = chromium.new_page()
            started = time.perf_counter()
            page.goto(path.as_uri())
            page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
            seconds = time.perf_counter() - started
            page.close()
            return seconds

        for count in (50, 1_000, 10_000, 100_000):
            write(folder / "p.json", shapes.tickets(count))
            cold_build(folder, "p.json", runs=1)
            site = folder / "site" / "p"
            subprocess.run(
                [SITEGEN, "report", "p.json", "-o", site / "all.html"],
                cwd=folder,
                capture_output=True,
                check=True,
            )
            figures = [
                Figure(statistics.median(opening(site / name) for _ in range(3))) for name in pages.values()
            ]
            row(
                f"{count:,}",
                *figures[:-1],
                f"{figures[-1]} ({(site / 'all.html').stat().st_size / 1e6:.1f} MB)",
            )
