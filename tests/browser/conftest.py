import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import Server
from tests.helpers import unavailable

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("CASEWISE_TEST_BROWSER") or next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not program:
        unavailable("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking", "--disable-component-update"]
        )


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def new_page(browser):
    contexts = []

    def opened(**options):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1440, "height": 900}, "locale": "en-US"} | options)
        )
        contexts[-1].set_default_timeout(20_000)
        return contexts[-1].new_page()

    yield opened
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    return new_page()
