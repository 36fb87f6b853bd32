"""The dashboard in Chromium. Load it through `pytest_plugins`. PYTEST_DONT_REWRITE"""

import contextlib
import os
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

# Chromium is to reach nothing but the page under test.
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("KITH_CHROMIUM") or shutil.which("chromium")
    assert path, "install chromium, or name it in KITH_CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


class Tab:
    def __init__(self, page, url):
        self.page = page
        self.url = url
        self.phase = page.locator(".phase")
        self.banner = page.locator(".banner")
        self.heading = page.get_by_role("heading", level=1)
        self.view = page.locator(".view")
        self.tooltip = page.locator("#tooltip")

    def go(self, view, **params):
        self.page.goto(f"{self.url}/#/{view}?{urlencode(params)}")

    def card(self, title):
        return self.page.get_by_role("region", name=title)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def tile(self, label):
        named = self.page.get_by_text(label, exact=True)
        return self.page.locator(".tile", has=named).locator(".value")

    def column(self, card, number):
        return self.card(card).locator(f"td:nth-child({number})")


@contextlib.contextmanager
def open_tab(browser, url, **settings):
    """Fails if a script throws, breaks the security policy, or asks for another origin."""
    faults = []
    with browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **settings}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        try:
            yield Tab(page, url)
        finally:
            assert not faults
