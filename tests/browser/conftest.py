import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import sitegen
from tests.browser.shapes import SHAPES
from tests.helpers import ROOT, write


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser):
    contexts = []

    def opened(width=1280, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        return contexts[-1].new_page()

    yield opened
    for context in contexts:
        context.close()


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    """The examples, and projects of awkward shapes, in a folder with an awkward name."""
    folder = tmp_path_factory.mktemp("browser")
    sources = shutil.copytree(ROOT / "projects", folder / "projects")
    for name, data in SHAPES.items():
        write(sources / f"{name}.json", data)
    sitegen.build(sources, folder / "My Reports #2" / "é")
    return folder / "My Reports #2" / "é"
