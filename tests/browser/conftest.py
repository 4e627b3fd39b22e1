from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.browser.desk import IS_FIREFOX
from tests.browser.filled import Filled
from tests.support.server import CLASSROOM_HOST, Zhuanming
from tests.support.services import HOST, find_chromium, require

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    launch = _firefox if IS_FIREFOX else _chromium
    with sync_playwright() as playwright, launch(playwright) as launched:
        yield launched


def _chromium(playwright):
    return playwright.chromium.launch(
        executable_path=find_chromium(),
        args=[f"--host-resolver-rules=MAP {CLASSROOM_HOST} {HOST}", "--no-proxy-server"],
    )


def _firefox(playwright):
    """The system's own, through WebDriver BiDi."""
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=require("firefox"),
        firefox_user_prefs={"network.dns.localDomains": CLASSROOM_HOST, "network.proxy.type": 0},
    )


@pytest.fixture
def new_context(browser):
    """Makes separate browser profiles, in which a script error or a policy violation fails."""
    contexts, faults = [], []

    def note_violation(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def make(**options):
        defaults = {"locale": "en", "viewport": {"width": 1280, "height": 800}}
        context = browser.new_context(**defaults | options)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", note_violation)
        contexts.append(context)
        return context

    yield make
    for context in contexts:
        for page in context.pages:
            # Closing a page that is on its way to another can hang for good.
            with suppress(Error):
                page.goto("about:blank", timeout=5_000)
        context.close()
    assert not faults


@pytest.fixture
def page(new_context):
    return new_context().new_page()


@pytest.fixture(scope="package")
def filled(tmp_path_factory):
    """For tests that look at every page, and change nothing."""
    with Zhuanming(tmp_path_factory.mktemp("filled"), "--demo", "--workers", "1") as server:
        yield Filled(server)
