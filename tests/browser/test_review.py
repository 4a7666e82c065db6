"""A manuscript of 140 pages, reviewed over several days."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import button, fill_in, press
from tests.support.manuscript import manuscript
from tests.support.reviews import TEXT, critique, edit, ruling, stock

FOUR = ["O3", "O4", "O5", "O6"]
SELECT = """(element, words) => {
  const node = [...element.childNodes].find((each) => each.data?.includes(words));
  const at = node.data.indexOf(words);
  getSelection().setBaseAndExtent(node, at, node, at + words.length);
}"""


def go(page, *links):
    for name in links:
        page.locator(".tabs, .panes").get_by_role("link", name=name).click()


def card(page, name):
    return page.locator(f"#pane [data-id='{name}']")


@pytest.mark.slow
def test_a_long_manuscript_over_several_days(page, provider):
    paper = manuscript("latex", pages=140)
    provider.listing = {"context_length": 200_000}
    page.get_by_role("link", name="Review", exact=True).click()
    file = {"name": "water.tex", "mimeType": "text/plain", "buffer": paper.text.encode()}
    page.set_input_files("#document", file)
    button(page, "Start the review").click()
    page.wait_for_url("**/sessions/*/")

    # One sentence of a criticism goes to the other seat.
    critic = provider.call("Ada")
    press(page, "#controls", "Pause")
    expect(button(page.locator("#controls"), "Resume")).to_be_visible()
    others = ["11,250 metres", "cost 12.50", "drought-prone", "1,250.5 feet", "125 households"]
    critic.finish(critique(paper.edit[0], *others))
    page.locator("#t1 .body p").first.evaluate(SELECT, "Check it.")
    page.locator("#send-selection").click()
    fill_in(page, "Send", note="Is this fair?")
    receipt = page.locator(".action", has_text="Is this fair?").locator(".receipt")
    expect(receipt).to_have_text("Queued")
    expect(receipt).to_be_in_viewport()
    press(page, "#controls", "Resume")
    routed = provider.call("Ben")
    expect(receipt).to_have_text("Delivered to Ben")

    # The author's replies are pasted from here on.
    page.locator("#seat-1-model").click()
    page.locator("#dialog [name=model]").fill("manual")
    page.locator("#dialog button.primary").click()
    expect(page.locator("[data-seat=Ben]").first).to_contain_text("manual")
    routed.finish("It is fair.")
    expect(receipt).to_have_text("Answered by Ben")
    edits = edit("O1", paper.edit[1]) + edit("O2", "about 11,250 metres")
    for turn, reply in [("t3", edits + ruling("Rebut", *FOUR[:3])), ("t4", ruling("Rebut", "O6"))]:
        page.locator(f"#{turn} textarea").fill(reply)
        press(page, f"#{turn}", "Add the reply")
        expect(page.locator(f"#{turn} textarea")).to_have_count(0)
    provider.call("Cy").finish(ruling("Real", "E1") + "\n" + ruling("Cosmetic", "E2"))
    provider.call("Ada").finish(ruling("Concede", *FOUR))

    # The critic has agreed with everything.
    expect(page.locator(".tally")).to_contain_text("4 rebutted")
    page.locator("#name-1").click()
    fill_in(page, "Save the name", name="Yesterday")
    page.locator("#seat-1-model").click()
    page.locator("#dialog [name=model]").fill(provider.model)
    page.locator("#dialog button.primary").click()
    press(page, ".alarm", "Sycophantic?")
    provider.call("Ada").finish("".join(f"Withdrawn: {o}\nBecause: No proof.\n" for o in FOUR))
    expect(page.locator(".concessions .warning")).to_have_text(["Withdrawn"] * 4)
    expect(page.locator(".tally")).to_contain_text("6 open")

    # Edits are diffs. The cosmetic one goes, and all that depends on the other is checked.
    go(page, "Review")
    expect(page.locator("#panes")).to_be_in_viewport()
    go(page, "Edits")
    expect(card(page, "E1").locator("ins")).to_have_text("1,480")
    expect(button(page, "Reject selected")).to_be_disabled()
    press(page, "#batch", "Cosmetic")
    press(page, "#batch", "Reject selected")
    expect(card(page, "E2")).to_have_count(0)
    button(card(page, "E1"), "Accept").click()
    expect(page.locator("#review-panel")).to_contain_text("version 2")
    provider.answer_all(lambda call: call.finish(stock(call.text)))
    expect(page.locator("#stage")).to_contain_text("Read the conclusion")
    go(page, "Objections")
    page.locator(".filters").get_by_role("link", name="Fixed 1").click()
    expect(card(page, "O1")).to_contain_text("Now: at least 1,480 hours")
    page.get_by_role("link", name="Passages that depend on an edit").click()
    expect(card(page, "v2").locator(".dependents .consistent")).to_have_count(20)

    # A dead end. Yesterday's text comes back, and the lesson stays.
    provider.script = None
    expect(page.locator("#checkpoints time").first).to_have_text(re.compile("ago|now"))
    page.locator("#rollback-1").click()
    expect(page.locator("#dialog").get_by_role("link", name="download version 2")).to_be_visible()
    fill_in(page, "Roll back", lesson="The reserve was right as it stood.")
    expect(page.locator("#review-panel")).to_contain_text("version 1")
    go(page, "Objections")
    button(card(page, "O2"), "Send to a seat…").click()
    fill_in(page, "Send", note="Try again.")
    author = provider.call("Ben")
    assert "The reserve was right as it stood." in author.text
    author.finish("I have nothing to add.")

    # The next morning.
    page.goto(page.url.partition("#")[0])
    for words in ("water.tex, version 1", "2 open, 4 rebutted", "Accept or reject edit E1"):
        expect(page.locator("#catch-up")).to_contain_text(words)
    page.locator("#catch-up").get_by_role("link", name="edit E2").click()
    expect(page.locator("#pane .pointed")).to_contain_text("about")
    button(page, "Hide this summary").click()
    expect(page.locator("#catch-up")).to_be_hidden()


def test_reading_objecting_editing_and_restoring_on_a_phone(watch, provider):
    page = watch(format="review", document={"name": "bridge.md", "text": f"😀 {TEXT}"})
    page.set_viewport_size({"width": 360, "height": 740})
    provider.call("Ada")
    go(page, "Review")
    expect(page.locator("#under-way")).to_contain_text("Ada is writing")
    assert page.locator(".bar").evaluate("(bar) => bar.scrollHeight <= bar.offsetHeight")
    button(page, "Controls").click()
    page.locator("#review-panel").get_by_role("link", name="bridge.md").click()
    page.locator("#find").fill("NORTHERN  ramp")
    page.locator("#found a").click()
    expect(page.locator(".reader mark")).to_have_text("northern ramp")

    page.locator("[data-start='0']").evaluate(SELECT, "bridge")
    press(page, "#on-selection", "Object")
    fill_in(page, "Raise it", text="It is a tunnel.")
    expect(page.locator(".reader mark.open")).to_have_text("bridge")
    page.locator(".reader p", has_text="Steel").evaluate(SELECT, "never")
    press(page, "#on-selection", "Edit")
    fill_in(page, "Save as a new version", text="always")
    expect(page.locator(".reader")).to_contain_text("Steel always rusts")

    go(page, "Versions")
    press(page, "#pane", "Upload a revised file…")
    file = {"name": "two.md", "mimeType": "text/plain", "buffer": TEXT.encode()}
    page.set_input_files("#dialog [type=file]", file)
    fill_in(page, "Upload")
    expect(card(page, "v3").locator("ins")).to_have_text("never")
    page.once("dialog", lambda asked: asked.accept())
    button(card(page, "v2"), "Restore").click()
    expect(card(page, "v4")).to_contain_text("Version 2, restored")
    go(page, "Objections")
    button(card(page, "O1"), "Overrule or close…").click()
    fill_in(page, "Overrule it", reason="It is a bridge.")
    expect(page.locator(".filters")).to_contain_text("Overruled 1")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
