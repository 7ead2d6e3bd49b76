import pytest
from playwright.sync_api import sync_playwright

from tests import chromium
from tests.browser.driving import serving, watched
from tests.support import missing


@pytest.fixture(scope="package")
def browser():
    path = chromium.find() or missing("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=chromium.FLAGS)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("home")) as started:
        yield started


@pytest.fixture
def new_page(browser):
    """Pages that fail the test if a script breaks, an error shows or a request leaves home."""
    pages, faults = [], []

    def make(**options):
        page = browser.new_page(**{"viewport": {"width": 1366, "height": 768}} | options)
        pages.append(watched(page, faults))
        return page

    yield make
    for page in pages:
        faults += page.get_by_text("Something went wrong").all_inner_texts()
        page.context.close()
    assert not faults
