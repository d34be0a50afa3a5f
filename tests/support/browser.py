"""Headless Chromium for the tests of our offline pages."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_LOCAL = ("file:", "data:", "blob:")


@contextmanager
def chromium():
    """The `chromium` on PATH, else Playwright's own. Starting it is slow: share it within a module."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def offline_context(browser, width=1440, height=900):
    """A fresh profile with no network, whose tabs share their storage.

    The block fails if a tab throws, logs an error (a missing file, say) or asks for anything not local.
    """
    faults = []

    def on_console(message):
        if message.type == "error":
            faults.append(f"console: {message.text}")

    def on_request(request):
        if not request.url.startswith(_LOCAL):
            faults.append(f"request: {request.url}")

    context = browser.new_context(viewport={"width": width, "height": height}, offline=True)
    context.on("console", on_console)
    context.on("request", on_request)
    context.on("weberror", lambda error: faults.append(f"exception: {error.error}"))
    try:
        yield context
    finally:
        context.close()
    assert not faults, faults


def open_tab(context, path):
    page = context.new_page()
    page.goto(path.resolve().as_uri())
    return page


@contextmanager
def offline_page(browser, path, **viewport):
    """One local file, open in a profile of its own."""
    with offline_context(browser, **viewport) as context:
        yield open_tab(context, path)
