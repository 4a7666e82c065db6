"""Home, settings and history."""

import re
from collections import defaultdict

from playwright.sync_api import expect

from tests.support.browser import button, fill_in
from tests.support.environment import ROOT
from tests.support.processes import Moot
from tests.support.provider import KEY


def test_no_two_stylesheets_define_one_class():
    """Sheets meet on a page or in a report, where one's rules would reach the other's parts."""
    sheets = defaultdict(set)
    for sheet in (ROOT / "static/css").glob("*.css"):
        for name in re.findall(r"^\.([\w-]+)(?: \{|,)", sheet.read_text("utf-8"), re.MULTILINE):
            sheets[name].add(sheet.stem)
    sheets["votes"].discard("forum")  # A forum's page has no instruments.
    assert {name: found for name, found in sheets.items() if len(found) > 1} == {}


def test_a_question_and_enter_start_a_debate(page, provider):
    page.keyboard.type("Tram or bus?")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_have_text("Running")
    assert "Tram or bus?" in provider.call("Ben").text


def test_the_options_reach_the_models_and_the_estimate(page, provider):
    estimate = page.locator("#estimate")
    expect(estimate).to_contain_text("2 seats")
    page.get_by_label("What should they debate?").fill("Tram or bus?")
    page.locator("#options > summary").click()
    button(page, "Add a seat").click()
    page.get_by_label("Expertise").last.fill("accounting")
    page.get_by_label("Reply length").select_option("short")
    page.get_by_label("Reasoning effort").select_option("low")
    expect(estimate).to_contain_text("3 seats")
    button(page, "Start the debate").click()

    call = provider.call("Cy")
    assert all(words in call.text for words in ("accounting", "at most 70 words"))
    assert call.body["reasoning_effort"] == "low"


def test_an_example_keeps_to_the_budget_that_was_typed(page, server, provider):
    page.goto(f"{server.url}/?format=council")
    page.locator("#options > summary").click()
    page.get_by_label("Budget in tokens").fill("10")
    button(page, "Try the example").click()

    expect(page.locator("#budget")).to_contain_text("0 of 10 tokens")
    assert not provider.calls


def test_a_session_is_renamed_exported_deleted_and_imported(concluded):
    page = concluded

    def choose(item):
        page.get_by_label("More").click()
        page.locator(".menu").get_by_text(item).click()

    choose("Rename")
    fill_in(page, "Rename", title="The tram vote")
    with page.expect_download() as download:
        choose("Export as JSON")
    page.on("dialog", lambda confirmation: confirmation.accept())
    choose("Delete")
    expect(page.get_by_text("No sessions yet")).to_be_visible()

    page.get_by_label("Import", exact=True).set_input_files(download.value.path())
    expect(page.locator("h1")).to_have_text("The tram vote")
    expect(page.locator("#d1 .answer")).to_have_text("Build it.")


def test_a_first_run_with_no_model_offers_a_download_a_recording_and_settings(
    blank_page, provider, tmp_path
):
    page = blank_page
    with Moot(tmp_path) as moot:
        page.goto(moot.serve().url)
        expect(page.locator("h1")).to_have_text("Sign in")
        page.goto(moot.link)
        button(page, "Download 730 MB").click()
        expect(page.locator("#built-in")).to_contain_text("Could not download")

        button(page, "Open the recording").click()
        expect(page.get_by_text("This is a recording")).to_be_visible()

        page.get_by_role("link", name="Settings").click()
        form = page.locator("#add-endpoint")
        for label, value in [("Name", "studio"), ("Address", f"{provider.url}/v1"), ("Key", KEY)]:
            form.get_by_label(label).fill(value)
        button(form, "Save and test").click()
        expect(page.locator("#provider-studio")).to_contain_text(re.compile("Connected · 1 model"))

        page.get_by_role("link", name="New").click()
        expect(page.locator("#estimate")).to_contain_text(f"2 seats on {provider.model_id}")


def test_a_long_session_opens_whole_and_a_link_reaches_its_middle(page, server, provider):
    provider.answer_all()
    session = server.start(seats=[{}] * 12, rounds=18, models={provider.model: {"context": 10**6}})
    turns = session.until("waiting", 90)["turns"]

    page.goto(f"{session.url}#t185")

    expect(page.locator("#t185")).to_be_in_viewport()
    expect(page.locator("#gap")).to_have_count(0)
    shown = page.locator(".turn").evaluate_all("turns => turns.map(turn => turn.id)")
    assert shown == [turn["id"] for turn in turns]
