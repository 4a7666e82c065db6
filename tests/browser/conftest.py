import pytest
from playwright.sync_api import expect

from tests.support.browser import lightest_chromium, watchdog

expect.set_options(timeout=20_000)


# Playwright keeps an event loop running, beside which Django refuses to query.
@pytest.fixture(scope="module")
def browser():
    with lightest_chromium() as browser:
        yield browser


@pytest.fixture
def blank_page(browser):
    """A script error, or anything that the content security policy blocks, fails the test."""
    problems = []
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    with watchdog(120), page.context:
        page.set_default_timeout(20_000)
        page.on("pageerror", problems.append)
        page.on("console", lambda line: "Security Policy" in line.text and problems.append(line))
        yield page
    assert not problems


@pytest.fixture
def page(blank_page, server):
    """Signed in, on the home page."""
    blank_page.goto(server.link)
    return blank_page


@pytest.fixture
def watch(blank_page, server):
    """Start a session, and open its console."""

    def watch(**spec):
        session = server.start(**spec)
        blank_page.request.get(server.link, max_redirects=0)
        blank_page.goto(session.url)
        return blank_page

    return watch


@pytest.fixture
def console(watch, provider):
    """In round 2, with Ada's rebuttal, turn t3, waiting at the provider."""
    page = watch()
    provider.call("Ada").finish("Build it. Riders want it.")
    provider.call("Ben").finish("No, since **the cost doubles** within a year.")
    expect(page.locator("#t3")).to_be_visible()
    return page


@pytest.fixture
def concluded(watch, provider):
    """With decision d1 pending."""
    provider.answer_all()
    page = watch(rounds=1)
    expect(page.locator("#d1")).to_be_visible()
    provider.script = None
    return page
