"""The console while text arrives, and when things go wrong around it."""

import re

from playwright.sync_api import expect

from tests.support.browser import button


def test_a_turn_shows_its_thinking_time_then_streams_as_markdown(console, provider):
    turn = console.locator("#t3")
    expect(turn).to_contain_text(re.compile(r"Ada is thinking… \d+ s"))
    call = provider.call("Ada").send("<think>Hmm.</think>**Speaker B** errs.\n\nFor $x^2$")
    expect(turn.locator(".live strong")).to_have_text("Ben")

    call.finish(", pay between $5 and $10. ![a](http://127.0.0.1:1/a.png)")
    expect(turn.locator(".body")).to_contain_text("between $5 and $10")
    expect(turn.locator("math")).to_have_count(1)
    expect(turn.locator("img")).to_have_count(0)
    expect(turn.get_by_text("Hmm.")).to_be_hidden()


def test_a_reload_mid_turn_catches_up_and_keeps_the_draft(console, provider):
    call = provider.call("Ada").send("One 🚋 ")
    console.get_by_label("Say something").fill("Half a remark")
    expect(console.locator("#t3 .live")).to_contain_text("One")
    console.reload()
    call.send("two.")

    expect(console.locator("#t3 .live")).to_have_text("One 🚋 two.")
    expect(console.get_by_label("Say something")).to_have_value("Half a remark")


def test_a_lost_connection_is_shown_and_made_good(blank_page, watch, provider):
    links, awake = [], [True]

    def relay(link):
        links.append(link)
        return link.connect_to_server() if awake[0] else link.close()

    blank_page.route_web_socket("**/ws/**", relay)
    page = watch()
    ada = provider.call("Ada").send("One ")
    expect(page.locator("#t1 .live")).to_have_text("One")
    awake[0] = False
    links[-1].close()
    expect(page.locator("#offline")).to_contain_text("Connection lost")

    ada.send("two.")
    provider.call("Ben").finish("Too dear.")
    awake[0] = True
    expect(page.locator("#t1 .live")).to_have_text("One two.")
    expect(page.locator("#t2 .body")).to_have_text("Too dear.")
    expect(page.locator("#offline")).to_be_hidden()


def test_enter_that_confirms_an_input_methods_candidate_sends_nothing(console):
    say = console.get_by_label("Say something")
    say.fill("にほん")
    say.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    say.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    say.fill("日本")
    say.press("Enter")
    expect(console.locator(".said")).to_have_text(["日本"])


def test_a_button_that_is_redrawn_while_it_is_pressed_still_works(console, server):
    session = server.api.get("/sessions").json()["items"][0]["id"]
    console.reload()  # The first change then redraws every panel.
    console.locator("#pause").hover()
    console.mouse.down()
    with console.expect_response("**/changes?*") as changes:
        server.api.post(f"/sessions/{session}/commands", json={"type": "set_pace", "pace": "round"})
    changes.value.finished()
    console.evaluate("new Promise(requestAnimationFrame)")
    console.mouse.up()

    expect(console.locator("#status")).to_have_text("Paused")
    expect(console.get_by_label("Wait for me after each round")).to_be_checked()


def test_a_rate_limit_shows_its_wait(console, provider):
    provider.call("Ada").refuse(429, headers={"Retry-After": "90"})
    expect(console.locator("#t3")).to_contain_text(re.compile(r"rate limit. Trying again in \d+ s"))


def test_a_refusal_says_why_and_keeps_what_was_typed(console):
    button(console, "+ Add a seat").click()
    console.get_by_label("Name").fill("ben")
    button(console, "Add the seat").click()

    expect(console.locator("#dialog .error")).to_contain_text("already a seat named")
    expect(console.get_by_label("Name")).to_have_value("ben")


def test_a_failure_in_a_dialog_is_shown_above_it(console):
    button(console, "Share").click()
    console.route("**/link", lambda request: request.abort())
    button(console, "Make a link").click()

    expect(console.locator("#dialog #toast")).to_contain_text("Moot is not answering")


def test_streaming_never_moves_the_page_under_a_reader(console, provider):
    call = provider.call("Ada").send("A line.\n" * 80)
    expect(console.locator("#t3 footer")).to_be_in_viewport()
    expect(console.locator("#t1")).not_to_be_in_viewport()
    console.keyboard.press("Home")
    expect(console.locator("#t1")).to_be_in_viewport()

    call.send("A line.\n" * 20 + "The end")
    expect(console.locator("#t3")).to_contain_text("The end")
    expect(console.locator("#t1")).to_be_in_viewport()
    button(console, "Jump to live ↓").click()
    expect(console.locator("#t3 footer")).to_be_in_viewport()


def test_a_summary_of_older_rounds_is_announced(watch, provider):
    provider.answer_all(lambda call: call.finish("word " * (10 if call.seat == "Clerk" else 150)))
    page = watch(rounds=5, models={provider.model: {"context": 2500}})
    expect(page.get_by_text("older turns are summarised").first).to_be_visible()


def test_typing_and_focusing_the_bar_keep_the_readers_place(console, provider):
    provider.call("Ada").finish("A line.\n\n" * 80 + "The end.")
    provider.call("Ben").send("Not so.")
    expect(console.get_by_text("Not so.")).to_be_in_viewport()
    # The page must have seen itself at the end, to take the next move for a scroll up.
    console.evaluate("new Promise(requestAnimationFrame).then(() => scrollTo(0, 600))")
    expect(console.locator("#jump")).to_be_visible()
    before = console.get_by_text("The end.").bounding_box()["y"]

    console.get_by_placeholder("Say something").press_sequentially("Go on")
    button(console, "Pause").focus()

    assert console.get_by_text("The end.").bounding_box()["y"] == before


def test_a_phone_has_no_sideways_scroll_and_pause_in_reach(console, provider):
    console.set_viewport_size({"width": 360, "height": 640})
    wide = "|" + "column|" * 12 + "\n|" + "-|" * 12 + "\n\n```\n" + "code " * 40 + "\n```\n\n"
    provider.call("Ada").finish(wide + "x" * 300)
    expect(console.locator("#t3 table")).to_be_attached()

    assert console.evaluate("document.documentElement.scrollWidth") <= 360
    expect(button(console, "Pause")).to_be_in_viewport()
    assert button(console, "Pause").bounding_box()["height"] >= 44
    button(console, "Controls").click()
    expect(console.get_by_label("Contentiousness")).to_be_visible()
