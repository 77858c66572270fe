import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

HOSTILE = '</script><img src=x onerror="document.title=1">\'{{ 7*7 }}&amp;<!--é'


def unavailable(why):
    """Skip, except under .ci/run, where everything must be there."""
    (pytest.fail if os.environ.get("KINEGRADE_TEST_ALL") else pytest.skip)(why)


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings and reference results, which the project may not contain."""
    folder = Path(os.environ.get("KINEGRADE_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        unavailable(f"No reference data at {folder}: set KINEGRADE_TEST_DATA.")
    return folder


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        unavailable("The report's tests need chromium on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens pages. A console error, or a request for anything else, fails the test."""
    faults, pages = [], []

    def open_page(path, **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults
