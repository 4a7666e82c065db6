"""Each control, from the click to the next request that a model gets."""

from playwright.sync_api import expect

from tests.support.browser import button, fill_in, press


def test_selected_words_are_routed_and_shown_queued_delivered_then_answered(console, provider):
    console.locator("#t2 strong").select_text()
    button(console, "Send to a seat…").click()
    fill_in(console, "Send", note="Is this right?")
    receipt = console.locator(".receipt")
    expect(receipt).to_have_text("Queued")

    provider.call("Ada").finish("Still yes.")
    reply = provider.call("Ada")
    assert "> the cost doubles\n" in reply.text
    assert "Is this right?" in reply.text
    expect(receipt).to_have_text("Delivered to Ada")

    reply.finish("It does not.")
    expect(receipt).to_have_text("Answered by Ada")


def test_a_whole_turn_is_routed_from_the_keyboard(console, provider):
    for key in "jr":
        console.keyboard.press(key)
    fill_in(console, "Send")
    provider.call("Ada").finish("Still yes.")
    assert "Speaker A said:\n> Build it. Riders want it." in provider.call("Ben").text


def test_the_dial_is_set_and_handed_back(console, provider):
    console.get_by_label("Contentiousness").fill("0")
    expect(console.locator(".receipt")).to_have_text("Queued")
    provider.call("Ada").finish("Still yes.")
    ben = provider.call("Ben")
    assert "Consolidate what has been established" in ben.text

    console.get_by_label("Auto").click()
    expect(console.locator(".receipt")).to_have_count(2)
    ben.finish("Still no.")
    assert "Build on the points" in provider.call("Ada").text


def test_one_click_asks_a_seat_whether_it_is_being_sycophantic(console, provider):
    press(console, "#t1", "Sycophantic?")
    expect(console.locator(".receipt")).to_have_text("Queued")
    provider.call("Ada").finish("I agree with it all.")
    assert "Are you being sycophantic?" in provider.call("Ada").text


def test_speaking_to_everyone_and_to_one_seat(console, provider):
    say = console.get_by_label("Say something")
    for listener, text in [("Everyone", "Mind the budget."), ("Only Ada", "Per rider?")]:
        console.get_by_label("Who hears it").select_option(label=listener)
        say.fill(text)
        say.press("Enter")
        expect(say).to_have_value("")
    provider.call("Ada").finish("Still yes.")
    ben = provider.call("Ben").finish("Still no.").text

    assert "Mind the budget." in ben
    assert "Per rider?" not in ben
    assert "Per rider?" in provider.call("Ada").text


def test_pause_and_resume(console, provider):
    press(console, ".bar", "Pause")
    expect(console.locator("#status")).to_have_text("Paused")
    provider.call("Ada").finish("Still yes.")
    expect(console.locator("#t3.done")).to_be_visible()
    expect(console.locator("#t4")).to_have_count(0)

    press(console, ".bar", "Resume")
    assert "Still yes." in provider.call("Ben").text


def test_going_round_by_round(console, provider):
    console.get_by_label("Wait for me after each round").click()
    expect(console.locator(".action")).to_contain_text("round by round")
    provider.call("Ada").finish("Still yes.")
    provider.call("Ben").finish("Still no.")
    expect(console.locator("#notice")).to_contain_text("Round 2 is over")
    assert not provider.waiting

    press(console, ".bar", "Next round")
    assert "Still no." in provider.call("Ada").text


def test_stop_keeps_the_text_for_the_moderator_alone(console, provider):
    call = provider.call("Ada").send("Half a thought")
    expect(console.locator("#t3")).to_contain_text("Half a thought")
    press(console, "#t3", "Stop")

    expect(console.locator("#t3.stopped .body")).to_have_text("Half a thought")
    assert call.hung_up.wait(30)
    assert "Half a thought" not in provider.call("Ben").text


def test_redo_asks_again_without_the_old_turn(console, provider):
    provider.call("Ada").finish("A weak point.")
    expect(console.locator("#t3.done")).to_be_visible()
    press(console, "#t3", "Redo")

    assert "A weak point." not in provider.call("Ada").text
    expect(console.locator("#t3")).to_contain_text("Retracted")


def test_failed_seats_show_their_cause_and_are_retried_or_skipped(watch, provider):
    page = watch(rounds=1)
    provider.call("Ada").refuse(401)
    provider.call("Ben").send("Too d").drop()
    expect(page.locator("#status")).to_have_text("Failed")
    expect(page.locator("#t1")).to_contain_text("rejected the API key")
    expect(page.locator("#t2")).to_contain_text("dropped")

    press(page, "#t1", "Retry")
    again = provider.call("Ada")
    press(page, "#t2", "Skip")
    expect(page.locator("#t2.stopped")).to_be_visible()
    again.finish("Build it.")
    provider.answer_all()
    expect(page.locator("#d1")).to_contain_text("Based on 1 of 2 seats")


def test_a_cut_off_turn_offers_continue(console, provider):
    provider.call("Ada").finish("The cost per rider is", cut_off=True)
    press(console, "#t3", "Continue")
    assert "That sentence began: The cost per rider is" in provider.call("Ada").text


def test_adding_a_seat_muting_one_and_changing_a_model(console, provider):
    button(console, "+ Add a seat").click()
    fill_in(console, "Add the seat", name="Cy", expertise="accounting")
    press(console, "li[data-seat=Ben]", "Mute")
    expect(console.locator("li[data-seat=Ben]")).to_contain_text("muted")
    button(console, "Change the model of Ada").click()
    fill_in(console, "Change the model", model="openai:another")
    provider.call("Ada").finish("Still yes.")

    assert "accounting" in provider.call("Cy").finish("Hmm.").text
    assert provider.call("Ada").body["model"] == "another"
    assert not provider.waiting


def test_conclude_now(console, provider):
    console.once("dialog", lambda confirmation: confirmation.accept())
    press(console, ".bar", "Conclude")
    assert "the cost doubles" in provider.call("Clerk").text
    assert provider.call("Ada").hung_up.wait(30)


def test_a_double_click_approves_once_and_a_follow_up_reopens(concluded, provider):
    button(concluded, "Approve").dblclick()
    expect(concluded.locator("#status")).to_have_text("Finished")
    expect(concluded.locator(".action")).to_have_text(["You approved the conclusion"])

    concluded.get_by_label("Say something").fill("And if fares double?")
    press(concluded, "#composer", "Send")
    text = provider.call("Ada").text
    assert "And if fares double?" in text
    assert "Ben makes a point." in text


def test_the_conclusion_is_edited_and_approved(concluded):
    press(concluded, "#d1", "Edit")
    fill_in(concluded, "Approve with these edits", answer="Build half of it.")
    expect(concluded.locator("#d1")).to_contain_text("Edited and approved")
    expect(concluded.locator("#d1 .answer")).to_have_text("Build half of it.")


def test_a_rejections_reason_goes_to_the_seats(concluded, provider):
    press(concluded, "#d1", "Reject")
    fill_in(concluded, "Reject", reason="You ignored the noise.")
    assert "You ignored the noise." in provider.call("Ada").text


def test_what_a_turn_was_sent_is_shown_with_its_tokens(console, provider):
    sent = provider.call("Ada").finish("Still yes.", usage=(1234, 56)).body["messages"]
    expect(console.locator("#t3.done")).to_be_visible()
    press(console, "#t3", "What it was sent")

    expect(console.locator("#dialog")).to_contain_text("1,234 in, 56 out")
    assert console.locator("#dialog pre").all_text_contents() == [m["content"] for m in sent]


def test_a_budget_asks_for_a_price_pauses_and_is_given_more(watch, provider):
    page = watch(budget={"usd": 0.01})
    press(page, "#notice", "Give its price")
    fill_in(page, "Save the price", input="100", output="100")
    expect(page.locator("#notice")).to_contain_text("past the budget of $0.01")
    assert not provider.calls

    press(page, "#notice", "Give it more")
    fill_in(page, "Set the budget", usd="5")
    provider.call("Ada").finish("Build it.", usage=(1000, 200))
    expect(page.locator("#budget")).to_contain_text("$0.12 of $5.00")


def test_a_manual_seat_has_its_prompt_copied_and_its_reply_pasted(watch, provider):
    page = watch(seats=[{"name": "Ada"}, {"name": "Cy", "model": "manual"}])
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "#t2", "Copy the prompt")
    expect(button(page, "Copied")).to_be_visible()
    assert "Should we build the tram?" in page.evaluate("navigator.clipboard.readText()")

    page.get_by_label("Reply for Cy").fill("Buses are cheaper.")
    provider.call("Ada").finish("Build it.")
    press(page, "#t2", "Add the reply")
    assert "Buses are cheaper." in provider.call("Ada").text
