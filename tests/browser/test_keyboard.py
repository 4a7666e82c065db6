"""Without a mouse, and what a screen reader would be told."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import button
from tests.support.labs import Lab

pytestmark = pytest.mark.slow

# A screen reader speaks what is added to a live region that is already on the page.
LISTEN = """() => {
  window.heard = [];
  const live = "[aria-live], [role=status], [role=alert], [role=log], output";
  new MutationObserver((changes) => {
    for (const { target, addedNodes, type } of changes) {
      if (!(target.closest ? target : target.parentElement)?.closest(live)) continue;
      const added = type === "characterData" ? [target] : [...addedNodes];
      heard.push(...added.map((node) => node.textContent));
    }
  }).observe(document.body, { childList: true, characterData: true, subtree: true });
}"""
LOADED = "document.readyState === 'complete' || new Promise((go) => addEventListener('load', go))"


def tab_to(page, control, key="Tab"):
    control.wait_for()
    for _ in range(60):
        if control.evaluate("control => control === document.activeElement"):
            assert control.evaluate("control => control.matches(':focus-visible')")
            return
        page.keyboard.press(key)
    pytest.fail(f"{key} never reaches {control}")


def enter(page, text=""):
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_a_turn_is_announced_once_at_its_end_and_never_as_it_streams(console, provider):
    news = console.locator("#news")
    expect(news).to_contain_text("Ben finished")
    console.reload()
    console.evaluate(LISTEN)
    ada = provider.call("Ada")
    for word in ("Riders ", "still ", "want it.\n\n", "Truly."):
        ada.send(word)
        expect(console.locator("#t3 .live")).to_contain_text(word.strip())
    ada.finish()
    expect(news).to_have_text("Ada finished: rebuttal.")

    console.keyboard.press("p")
    provider.call("Ben").send("No")
    expect(console.locator("#pause")).to_have_text("Resume")
    button(console.locator("#t4"), "Stop").click()
    expect(news).to_contain_text("Ben was stopped.")
    first, *rest = console.evaluate("heard")
    assert first == "Ada finished: rebuttal."
    assert "Paused" in " ".join(rest)
    assert "Ada" not in " ".join(rest)


def test_a_busy_network_is_summed_up(page, server, tmp_path):
    with Lab(server, tmp_path) as lab:
        scout = lab.join("Scout")
        page.goto(f"{server.url}/networks/{lab.id}/")
        page.keyboard.press("?")  # News waits for a dialog to close.
        for n in range(5):
            scout.call("POST", "messages", text=f"Point {n}")
        expect(page.locator("#log")).to_contain_text("Point 4")
        page.keyboard.press("Escape")
        expect(page.locator("#news")).to_have_text("Scout posted. " * 3 + "And 2 more.")


def test_asking_steering_routing_and_approving_take_only_the_keyboard(page, provider):
    tab_to(page, page.locator("[name=question]"))
    enter(page, "Should we build the tram?")
    provider.call("Ada").finish("Build it.")
    expect(page.locator("#t1.done")).to_be_visible()
    page.evaluate(LOADED)  # The turn may be drawn before the shortcuts' script has run.

    page.keyboard.press("c")
    enter(page, "Give the cost per rider.")
    expect(page.locator("#transcript")).to_contain_text("Give the cost per rider.")
    expect(page.locator("#say")).to_be_focused()

    stop = button(page.locator("#t2"), "Stop")
    tab_to(page, stop, "Shift+Tab")
    provider.call("Ben").finish("Buses are good. Too dear.")
    expect(stop).to_be_hidden()
    expect(page.locator("#t2")).to_be_focused()

    route = button(page.locator("#t2"), "Send to…")
    tab_to(page, route)
    enter(page)
    expect(page.get_by_label("Your note")).to_be_focused()
    expect(page.get_by_label("Which words").locator("option")).to_have_count(3)
    tab_to(page, page.get_by_label("Which words"), "Shift+Tab")
    page.keyboard.press("End")
    tab_to(page, page.get_by_label("Your note"))
    route.evaluate("old => htmx.swap(old, old.outerHTML, {swapStyle: 'outerHTML'})")
    enter(page, "Is this right?")
    expect(page.locator("#transcript")).to_contain_text("Is this right?")
    expect(route).to_be_focused()

    provider.answer_all()
    approve = button(page.locator("#d1"), "Approve")
    approve.wait_for()
    expect(route).to_be_focused()
    tab_to(page, page.locator("#d1"), "j")
    tab_to(page, approve)
    enter(page)
    expect(page.locator("#status")).to_have_text("Finished")
    expect(page.locator("#d1")).to_be_focused()
    expect(page.locator("#news")).to_contain_text("Conclusion: approved.")
    said = [call.text for call in provider.calls]
    assert any("Give the cost per rider." in text for text in said)
    assert any("> Too dear." in text and "Is this right?" in text for text in said)


def test_a_menu_and_its_dialog_give_the_focus_back(console):
    more = console.get_by_label("More", exact=True)
    tab_to(console, more)
    enter(console)
    tab_to(console, button(console, "Rename"))
    console.keyboard.press("Escape")
    expect(more).to_be_focused()

    enter(console)
    tab_to(console, button(console, "Rename"))
    enter(console)
    expect(console.locator("#dialog input:focus")).to_be_visible()
    console.keyboard.press("Escape")
    expect(more).to_be_focused()


def test_single_keys_can_be_turned_off(console):
    console.keyboard.press("?")
    tab_to(console, console.get_by_label("Use single keys"))
    console.keyboard.press("Space")
    console.reload()
    console.keyboard.press("c")
    expect(console.locator("#say")).not_to_be_focused()
