"""Writing a policy, checking a session against it, and breaking a deadlock."""

from playwright.sync_api import expect

from tests.support.browser import button, fill_in, press
from tests.support.policies import at_odds


def test_a_deadlock_is_decided_from_the_inbox_and_becomes_a_precedent(concluded, provider, server):
    page, console = concluded, concluded.url
    page.on("dialog", lambda question: question.accept())
    page.get_by_role("link", name="Policies").click()
    button(page, "Write a policy").click()
    fill_in(page, "Save", name="Candour", rules="Never promise a result.\nInsult nobody.")
    expect(page.locator("#policy-list > li").first).to_contain_text("Insult nobody.")

    provider.answer_all(at_odds)
    page.goto(console)
    button(page, "Check the outcome…").click()
    fill_in(page, "Run the check", context="A planners’ memo.")
    expect(page.locator("#k1 .status")).to_have_text("Disputed")
    expect(page.locator("#k1")).to_contain_text("That is a <b>guarantee</b>.")

    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("link", name="Inbox").click()
    page.get_by_role("link", name="Rule on a policy").click()
    page.wait_for_url(f"{console}*")  # The button may be drawn before its script has run.
    press(page, "#k1", "Rule on it")
    page.get_by_label("1. Never promise a result.").check()
    fill_in(page, "It breaks these rules", reason="Nobody asked the riders.")
    expect(page.locator("#k1 .status")).to_have_text("In breach")

    press(page, "#t1", "Check")
    fill_in(page, "Run the check")
    expect(page.locator("#k2")).to_contain_text("Given 1 precedent")
    expect(page.locator("#k2 .status")).to_have_text("Disputed")
    assert "Nobody asked the riders." in provider.calls[-1].text
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_role("link", name="Lessons").click()
    page.get_by_role("link", name="Policies").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    press(page, "#precedents", "Remove")
    expect(page.get_by_text("No precedents yet")).to_be_visible()
    press(page, "#policy-list", "Delete")
    expect(page.get_by_text("Candour")).to_have_count(0)
