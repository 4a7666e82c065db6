"""Picking a format, and a preset's way through the home page's form."""

from playwright.sync_api import expect

from moot.catalog import ENGINE
from tests.support.browser import button, fill_in


def test_a_question_follows_the_keyboard_to_another_format_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.keyboard.type("Tram or bus?")
    for key in ("Shift+Tab", "Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)

    second = list(ENGINE.formats.values())[1]
    expect(page.locator("#formats [aria-current]")).to_contain_text(second.purpose)
    expect(page.locator("#question")).to_have_value("Tram or bus?")
    expect(page.locator("#question")).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_preset_fills_the_form_and_keeps_what_the_form_cannot_show(page, server, provider):
    seats = [{"name": "Ann", "effort": "low"}, {"name": "Bo", "stance": "thrift"}, {"name": "Cat"}]
    line_up = {"seats": seats, "contentiousness": 0.55, "anonymous": False, "tools": ["calculate"]}
    server.api.post("/presets", json={"name": "Trio", "line_up": line_up})
    page.reload()
    page.get_by_role("link", name="Trio").click()

    expect(page.locator("#estimate")).to_contain_text("3 seats")
    expect(page.locator("#preset-rest")).to_contain_text("anonymous: no")
    page.locator("#options > summary").click()
    page.get_by_label("Rounds").fill("2")
    button(page, "Save as a preset").click()
    page.get_by_label("Replace a preset").check()
    fill_in(page, "Save")
    (saved,) = server.api.get("/presets").json()["items"]
    server.api.delete(f"/presets/{saved['id']}")
    assert saved["line_up"] == {"format": "debate", "rounds": 2, **line_up}

    page.locator("#question").fill("Tram or bus?")
    button(page, "Start the debate").click()
    assert provider.call("Ann").body["reasoning_effort"] == "low"
    assert "thrift" in provider.call("Bo").text
