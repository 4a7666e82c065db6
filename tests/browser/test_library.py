"""The Lessons page."""

from playwright.sync_api import expect

from tests.support.browser import button, fill_in


def test_a_lesson_is_added_edited_recalled_switched_off_and_deleted(page, server, provider):
    page.set_viewport_size({"width": 360, "height": 700})
    page.on("dialog", lambda question: question.accept())
    page.get_by_role("link", name="Lessons").click()
    button(page, "Add a lesson").click()
    fill_in(page, "Save", text="A tram runs late.")

    button(page, "Edit").click()
    fill_in(page, "Save", text="A tram needs <b>a depot</b>.")
    expect(page.locator(".wording")).to_have_text("A tram needs <b>a depot</b>.")
    expect(button(page, "Edit")).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    server.start()
    assert "A tram needs" in provider.call("Ada").text

    button(page, "Switch off").click()
    expect(button(page, "Switch on")).to_be_focused()
    button(page, "Delete").click()
    expect(page.get_by_text("No lessons yet")).to_be_visible()
