"""Trips and plans, at the width of a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import button, fill_in, press
from tests.support.trips import OFFERS, REQUEST

CSV = "My offers\n\nKind;Name;Price\nHotel;Casa Azul;1.234,50 €\nHotel;Casa Rosa;90,00 €\n"


@pytest.fixture(autouse=True)
def narrow(blank_page):
    blank_page.set_viewport_size({"width": 360, "height": 740})
    yield
    assert blank_page.evaluate("document.documentElement.scrollWidth") <= 360


def card(page):
    return page.locator("#stage .decision")


def show_plan(page):
    page.get_by_role("link", name="Plan", exact=True).click()
    expect(card(page)).to_be_visible()


def item(page, key):
    return page.locator(f"[data-item='{key}']")


def test_the_lisbon_story(page, provider):
    page.get_by_role("link", name="Trip", exact=True).click()
    button(page, "Try the example").click()
    provider.call("Stays").finish("Choice: 1\nReasons: It is central.")
    provider.answer_all()
    expect(page.locator("#d1")).to_be_visible()
    show_plan(page)
    item(page, "oceanarium").click()
    press(page, "#dialog", "Strike out")
    expect(item(page, "boat")).to_contain_text("Sample, under a day old")
    expect(item(page, "oceanarium")).to_have_count(0)
    expect(card(page)).to_contain_text("€3,840 of €4,000")
    button(card(page), "Approve").click()
    expect(page.locator("#plan-status")).to_have_text("Approved")
    expect(page.locator("#stage .state")).to_have_text(["Approved"] * 11)

    provider.script = None
    button(page, "Raise the fare").click()
    expect(page.locator("#plan-status")).to_have_text("Withdrawn")
    asked = provider.call("Stays").finish("Choice: 1\nReasons: It has a kitchen.")
    assert all(words in asked.text for words in ("€4,320", "asks Stays to save €320"))
    expect(card(page)).to_contain_text("€3,960 of €4,000")
    expect(card(page).locator("tbody tr")).to_have_text([re.compile("€1,720"), re.compile("€900")])
    expect(card(page)).to_contain_text("Settled by the rule, experience first")
    expect(item(page, "flights")).to_contain_text("Reported by hand")
    expect(page).to_have_title(re.compile(r"^\(1\)"))
    button(card(page), "Approve").click()

    button(page, "List what to book").click()
    button(page.locator(".bookings li", has_text="Garden guesthouse"), "I booked it").click()
    expect(page.locator(".item .state.booked")).to_have_count(1)
    item(page, "garden").click()
    expect(page.locator("#dialog")).to_contain_text(
        re.compile(r"Stays.*kitchen.*checker.*You", re.S)
    )
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.locator("#stage").get_by_role("link", name="Export the calendar").click()
    assert "Reserve Pena Palace" in download.value.path().read_text()
    page.emulate_media(media="print")
    expect(item(page, "pena")).to_be_visible()
    expect(page.locator(".bar")).to_be_hidden()


def test_words_are_confirmed_and_a_bad_file_loses_nothing(page, provider):
    page.get_by_role("link", name="Trip", exact=True).click()
    page.get_by_label("Where do you want to go?").fill("Porto in May, two of us")
    button(page, "Plan the trip").click()
    provider.call("Clerk").finish("To: Porto\nStart: 2027-05-03\nEnd: 2027-05-05\nTravellers: 3")
    button(page, "Check the details").click()
    page.get_by_label("Travellers").fill("2")

    def send(text):
        file = {"name": "offers.csv", "mimeType": "text/csv", "buffer": text.encode()}
        page.get_by_label("Your offers").set_input_files(file)
        button(page, "Plan this trip").click()

    send(CSV + "Hotel;Casa Verde;ask\n")
    expect(page.locator("#dialog .error")).to_contain_text("Price (cell C6)")
    send(CSV)
    call = provider.call("Stays")
    assert all(words in call.text for words in ("Travellers: 2", "Casa Azul (hotel): €2,469"))


def test_the_tools_change_the_plan(watch, provider):
    provider.answer_all()
    page = watch(format="trip", trip=REQUEST | {"offers": OFFERS, "cap": 600})
    button(page, "Raise the cap").click()
    expect(page.locator("#d1")).to_be_visible()
    show_plan(page)
    button(page, "Change the cap").click()
    fill_in(page, "Set the cap", cap="2000")
    expect(card(page)).to_contain_text("of €2,000")
    item(page, "inn").click()
    fill_in(page, "Swap")
    expect(item(page, "grand")).to_be_visible()

    button(page, "Offers").click()
    page.get_by_label("A pasted table").fill("kind\tname\tprice\nmeal\tTasca\t12")
    fill_in(page, "Add the table")
    expect(page.locator(".item", has_text="Tasca")).to_contain_text(re.compile("pasted", re.I))
    expect(page.locator("#status")).to_have_text("Waiting")

    provider.script = None
    button(page, "Report a change").click()
    fill_in(page, "Read it", text="Your flight is cancelled.")
    provider.call("Clerk").finish("1: cancelled")
    provider.answer_all()
    expect(page.locator("#transcript").get_by_text("Is this right?")).to_be_visible()
    page.get_by_role("link", name="Plan", exact=True).click()
    button(card(page).filter(has_text="no longer available"), "Approve").click()
    expect(item(page, "late")).to_be_visible()

    button(page, "Offers").click()
    button(page.locator("#dialog form", has_text="no longer available"), "Restore").click()
    expect(page.get_by_text("Early flight is available again")).to_be_attached()

    button(card(page), "Ask").click()
    fill_in(page, "Ask", text="Why so late?")
    expect(page.get_by_text("Answered by Coordinator")).to_be_visible()
    assert "Why so late?" in provider.calls[-1].text


def test_a_sight_that_the_seat_left_out_can_be_added(watch, provider):
    page = watch(format="trip", trip=REQUEST | {"offers": OFFERS[4:]})
    provider.call("Sights").finish("Choice: 1")
    provider.answer_all()
    expect(page.locator("#d1")).to_be_visible()
    show_plan(page)
    button(page, "Add to the plan").click()
    expect(page.locator("#dialog option")).to_have_text(["Fort (rated 4.5): €30"])
    fill_in(page, "Add it")
    expect(item(page, "fort")).to_be_visible()


def test_a_plan_is_repaired_after_a_road_closes(page, provider):
    provider.answer_all()
    page.get_by_role("link", name="Plan", exact=True).click()
    button(page, "A wedding").click()
    expect(page.locator("#d1")).to_be_attached()
    show_plan(page)
    expect(page.get_by_label("Timeline")).to_contain_text("Photos")
    button(card(page), "Approve").click()

    button(page, "Change the facts").click()
    page.get_by_text("Closed roads", exact=True).click()
    button(page, "Add a closure").click()
    page.locator("[name^='plan.closures'][name$=between]").fill("airport, venue")
    fill_in(page, "Schedule it", since="13:00", now="2027-06-05T13:00")

    expect(card(page).locator(".differences")).to_contain_text("Fetch Felix")
    expect(item(page, "Fetch Felix")).to_contain_text("airport → tailor → venue")
