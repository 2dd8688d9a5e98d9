"""Headless Chromium for tests of pages."""

import pytest


@pytest.fixture(scope="module")
def browser(need):
    """Module scope: while Playwright is open, nothing else in the thread can start it."""
    need.module("playwright")
    from cospeech_host.preview.browser import find_browser, open_browser

    if not find_browser():
        need.missing("needs Chromium or Chrome")
    with open_browser() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A Playwright page of 1280 x 800. An uncaught script error fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(60_000)
    errors = []
    context.on("weberror", lambda error: errors.append(str(error.error)))
    yield context.new_page()
    context.close()
    assert not errors
