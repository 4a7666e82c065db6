"""Chromium, and using a page as a person does."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


@contextmanager
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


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
