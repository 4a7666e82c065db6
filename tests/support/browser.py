"""Chromium, and using a page as a person does."""

import shutil
import threading
from contextlib import contextmanager, suppress
from functools import partial

import psutil
import pytest
from playwright.sync_api import Error, sync_playwright

_OPENING_SECONDS = 20
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


class Browser:
    """Starting Chromium, or a page in it, now and then hangs for good. It is then started again."""

    def __init__(self, playwright, path):
        self._launch = partial(playwright.chromium.launch, executable_path=path, args=_QUIET)
        self._browser = None

    def new_page(self, **options):
        """In a context of its own."""
        for _ in range(2):
            with suppress(Error):
                return self._open(options)
        return self._open(options)

    def _open(self, options):
        with watchdog(_OPENING_SECONDS):
            if not (self._browser and self._browser.is_connected()):
                self._browser = self._launch()
            page = self._browser.new_context(**options).new_page()
            page.evaluate("0")
            return page


@contextmanager
def watchdog(seconds):
    """Ending Chromium makes a call that waits on it raise."""
    timer = threading.Timer(seconds, _end_our_chromium)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _end_our_chromium():
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "chrom" in process.name().lower():
                process.kill()


@contextmanager
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield Browser(playwright, path)


@contextmanager
def lightest_chromium():
    """The headless shell has no window to build, so a page costs a quarter as much."""
    if path := shutil.which("chromium-headless-shell"):
        with sync_playwright() as playwright:
            yield Browser(playwright, path)
    else:
        with chromium() as browser:
            yield browser


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def press(page, within, name):
    button(page.locator(within), name).click()


def fill_in(page, submit, **fields):
    """Fill the open dialog's fields by their names, and send it."""
    dialog = page.locator("#dialog")
    for name, value in fields.items():
        dialog.locator(f"[name$='{name}']").fill(value)
    button(dialog, submit).click()
    dialog.wait_for(state="hidden")
