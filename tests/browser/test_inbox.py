"""The count, the list and notifications."""

import re

from playwright.sync_api import expect

from tests.support.browser import button

BY_HAND = [{"name": "Ada", "model": "manual"}, {"name": "Ben", "model": "manual"}]
NOTIFICATIONS = """
window.Notification = class {
  static permission = "granted";
  static requestPermission = async () => "granted";
  constructor(title, { body }) { (window.shown ??= []).push(body); window.last = this; }
  close() {}
}"""
COME_BACK = "document.dispatchEvent(new Event('visibilitychange'))"


def test_the_count_follows_a_decision_on_its_console(concluded, server):
    page = concluded
    expect(page).to_have_title(re.compile(r"^\(1\) (● )?Should we build the tram\? · Moot$"))
    page.get_by_role("link", name="Inbox 1").click()
    page.locator(".needs a").click()
    expect(page).to_have_url(re.compile("#d1$"))

    page.locator("#d1").get_by_role("button", name="Approve").first.click()

    expect(page).to_have_title("Should we build the tram? · Moot")
    expect(page.locator("#inbox-count")).to_be_hidden()


def test_a_new_entry_is_listed_and_notified_once_across_tabs(blank_page, server):
    blank_page.context.add_init_script(NOTIFICATIONS)
    blank_page.request.get(server.link, max_redirects=0)
    server.start(question="Old news?", seats=BY_HAND)
    tabs = [blank_page, blank_page.context.new_page()]
    for tab in tabs:
        with tab.expect_response(re.compile("/pulse")):
            tab.goto(f"{server.url}/inbox")
    button(tabs[0], "Turn on notifications").click()
    expect(button(tabs[1], "Turn off notifications")).to_be_visible()

    session = server.start(question="Tram or bus?", seats=BY_HAND)
    for tab in tabs:
        tab.evaluate(COME_BACK)

    for tab in tabs:
        expect(tab.locator(".needs li")).to_contain_text(["Old news?", "Tram or bus?"])
        expect(tab).to_have_title("(2) Inbox · Moot")
    tabs[0].evaluate("navigator.locks.request('moot notified', () => true)")
    shown = [tab.evaluate("window.shown ?? []") for tab in tabs]
    assert sorted(shown) == [[], ["Tram or bus?"]]
    told = tabs[shown.index(["Tram or bus?"])]
    told.evaluate("last.onclick()")
    expect(told).to_have_url(session.url)
