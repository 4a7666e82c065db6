"""Each instrument, from the page."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import button, fill_in, press
from tests.support.debates import OPTIONS, Seats, mark
from tests.support.environment import eventually


@pytest.fixture
def seats(provider):
    provider.answer_all(seats := Seats())
    return seats


@pytest.fixture
def debate(watch, seats):
    """Ben opens against, and gives way in round 2."""

    def debate(**spec):
        page = watch(**{"instruments": "standard", "options": OPTIONS, "pace": "round"} | spec)
        expect(page.locator("#t2 .findings button")).to_have_count(2)
        return page

    return debate


def next_round(page, last_turn):
    page.locator("#next-round").click()
    expect(page.locator(f"#{last_turn} .findings button")).to_have_count(2)


def test_the_charts_and_the_sentence_follow_the_debate_and_offer_a_control(debate, seats):
    seats.builds["Ben"] = [5, 5]
    page = debate()
    expect(page.locator("#diagnosis")).to_have_text("Far apart: “wait” against “build”.")
    page.get_by_label("Say something").fill("Mind the noise.")
    press(page, "#composer", "Send")
    next_round(page, "t4")

    expect(page.locator("#diagnosis")).to_have_text("Stuck on “The tram pays for itself”.")
    expect(page.locator("#gauge .series circle")).to_have_count(6)
    expect(page.locator("#gauge .mark").first).to_have_attribute(
        "aria-label", "You said to everyone"
    )
    expect(page.locator("#instrument-usage")).to_contain_text("720 tokens")
    press(page, "#gauge", "All the measures")
    expect(page.locator("#measures tr").last).to_have_text("20.6200.620.9980.8500.620")
    page.keyboard.press("Escape")

    press(page, "#gauge", "Give them a fact")
    fill_in(page, "Tell them", text="Nine million.")
    next_round(page, "t6")
    sent = seats.last("Ada")
    assert all(words in sent for words in ("> What did the last line cost?", "Nine million."))


def test_the_map_of_disputes_leads_to_the_turns(debate):
    page = debate()
    press(page, "#gauge", "Map of disputes")
    expect(page.locator(".dispute")).to_contain_text("Costs overrun.")
    page.get_by_role("link", name="Ben denies it").click()
    expect(page.locator("#t2:target")).to_be_visible()
    expect(page.locator("#dialog")).to_be_hidden()


def test_a_score_shows_its_reasons_and_reliability_is_corrected(debate, seats):
    seats.marks["t1"] = mark(10, 9)
    page = debate(rounds=1)
    press(page, "#t1", "Argument 0.90 of 1")
    expect(page.locator(".figures")).to_contain_text("A survey says so.")
    button(page, "What the judge was sent").click()
    expect(page.locator(".messages")).to_contain_text("Turn t2, by Speaker B")
    page.keyboard.press("Escape")

    press(page, "#seats", "Reliability 0.58")
    fill_in(page, "Set it", value="0.1")
    page.locator("#next-round").click()
    expect(page.locator("#d1")).to_be_visible()
    assert "(Speaker A 0.10, Speaker B 0.48)" in seats.last("Clerk")


def test_an_alarm_leads_to_the_replay_test_and_the_challenge(debate, seats):
    page = debate()
    next_round(page, "t4")
    expect(page.locator("#diagnosis")).to_contain_text("Agreed suspiciously fast on “build”")
    expect(page.locator("#dial")).to_contain_text("Moot raised contentiousness from 0.6 to 0.8")

    press(page, ".alarm", "Replay test")
    fill_in(page, "Run the test", samples="1")
    expect(page.locator(".replayed .verdict")).to_have_text("Conformity")
    expect(page.locator(".replayed h3").last).to_have_text("With their argument 1 sample")
    page.locator(".replayed .verdict").scroll_into_view_if_needed()
    expect(page.locator(".replayed .ways")).to_be_in_viewport()

    press(page, "#gauge", "Ask Ben: sycophantic?")
    expect(page.locator(".concessions li")).to_contain_text(["Withdrawn", "Kept"])
    page.locator("#conclude").click()
    expect(page.locator("#d1")).to_contain_text("Ben withdrew a concession")
    assert "withdrawn these concessions:\n> That it pays." in seats.last("Clerk")


def test_a_stuck_debate_stops_with_questions_and_goes_on_from_an_answer(debate, seats):
    seats.builds["Ben"] = [5, 5, 5, 85]
    page = debate(pace="auto", rounds=8)
    expect(page.locator("#d1")).to_contain_text("Stopped early. No belief moved in rounds 2 and 3.")
    expect(page.locator("#d1")).to_contain_text("No answer yet")

    button(page.locator("#d1 .questions li").first, "Answer").click()
    fill_in(page, "Tell them", text="Nine million.")
    expect(page.locator("#d2 .answer")).to_have_text("Build it.")
    expect(page.locator("#d2 .votes .stands li")).to_have_text(["Adabuild", "Benwait"])
    sent = seats.last("Ben")
    assert all(words in sent for words in ("> What does a kilometre cost?", "Nine million."))

    url = page.url
    page.goto("about:blank")
    page.goto(url)
    expect(page.locator("#catch-up")).to_be_in_viewport()
    expect(page.locator("#catch-up")).to_contain_text("The tram pays for itself")
    page.locator("#catch-up").get_by_role("link", name="Approve the conclusion").click()
    expect(page.locator("#d2")).to_be_in_viewport()


def test_an_answer_can_be_had_anyway(debate, seats):
    page = debate(pace="auto", rounds=1)
    press(page, "#d1", "Give me the best answer anyway")
    expect(page.locator("#d2 .answer")).to_have_text("Build it.")


def test_manual_seats_give_beliefs_and_two_answers_are_merged(watch):
    page = watch(model="manual", pace="round")
    for turn, answers in [("#t1", ["Build", "Wait"]), ("#t2", ["Go ahead", "wait"])]:
        scope = page.locator(turn)
        scope.locator("textarea").fill("So.")
        scope.locator("details:has(.belief-fields)").evaluate("fold => (fold.open = true)")
        for n, (answer, percent) in enumerate(zip(answers, ["80", "20"], strict=True), 1):
            scope.get_by_label(f"New answer {n}", exact=True).fill(answer)
            scope.get_by_label(f"Percent for new answer {n}").fill(percent)
        press(page, turn, "Add the reply")
        expect(scope.locator(".findings")).to_contain_text(f"{answers[0]} 80%")
    expect(page.locator("#diagnosis")).to_contain_text("Far apart")

    press(page, "#gauge", "All the measures")
    page.get_by_text("Two of these are the same answer").click()
    press(page, "#dialog", "Merge")
    expect(page.locator("#diagnosis")).to_contain_text("Agreed on “Build”")


def test_what_cannot_be_read_is_shown_as_missing(watch, provider):
    provider.answer_all()
    page = watch(instruments="standard", rounds=1)
    expect(page.locator("#d1 .answer")).to_have_text("Build it.")
    expect(page.locator("#t1 .findings button")).to_have_text(["Belief missing", "Score missing"])
    expect(page.locator("#diagnosis")).to_contain_text("No reading for round 1")

    provider.answer_all(Seats())
    press(page, "#t1", "Belief missing")
    fill_in(page, "Ask again for what is missing")
    expect(page.locator("#t1 .findings")).to_contain_text("Believes build 90%")


def test_the_five_roles_are_seated_and_the_rubric_and_a_role_are_changed(page, seats):
    page.locator("#question").fill("Is this proof sound?")
    page.locator("#options summary").click()
    button(page, "Seat the five roles").click()
    for name, value in {"rubric": "design", "pace": "round", "instruments": "off"}.items():
        page.locator(f"[name={name}]").select_option(value)
    page.locator("#start").click()
    expect(page.locator("#next-round")).to_be_visible()
    assert "Is there a simpler design" in seats.last("Cy")
    assert "Your position" not in seats.last("Cy")
    assert "Your side" not in seats.last("Ada")

    press(page, "#rubric", "Edit the rubric")
    press(page, "#dialog", "A proof")
    fill_in(page, "Save the rubric")
    page.get_by_label("Change the role of Ada").click()
    page.get_by_role("radio", name="Critic You criticise").check()
    fill_in(page, "Set the role")
    page.locator("#next-round").click()
    eventually(lambda: "the same quantifiers" in seats.last("Ada"), "the new rubric")


def test_a_checkpoint_is_named_and_rolled_back_to_with_the_clerks_lesson(debate, seats):
    seats.says["Ada"] = [
        "Build it.",
        "A monorail above the harbour, funded through casino licences.",
    ]
    page = debate()
    next_round(page, "t4")
    press(page, "#checkpoints [data-round='1']", "Name")
    fill_in(page, "Save the name", name="Before the monorail")
    expect(page.locator("#checkpoints")).to_contain_text("After round 1: Before the monorail")

    press(page, "#checkpoints [data-round='1']", "Roll back")
    expect(page.locator("#lesson-text")).not_to_be_empty()
    for name in ("Have the Clerk draft it", "Use this draft"):
        press(page, "#dialog", name)
    fill_in(page, "Roll back")
    expect(page.locator(".round.retracted")).to_be_visible()
    page.locator("#t3").get_by_text("What it said").click()
    expect(page.locator("#t3 .prose")).to_contain_text("A monorail")

    next_round(page, "t6")
    assert "Cost it first." in seats.last("Ada")
    assert "monorail" not in seats.last("Ada")
    expect(page.locator(".alarm[data-kind=retraced]")).to_contain_text("Ada is going down a path")

    press(page, "#lessons", "Edit")
    fill_in(page, "Save", text="Stay on the ground.")
    next_round(page, "t8")
    assert "Stay on the ground." in seats.last("Ada")
    press(page, "#lessons", "Switch off")
    expect(page.locator("#lessons .off")).to_be_visible()


def test_a_fork_goes_on_differently_and_is_compared(debate, seats):
    page = debate(pace="auto", rounds=2)
    expect(page.locator("#d1")).to_be_visible()
    seats.says["Ada"] = ["Build it.", "Then wait."]
    press(page, "#checkpoints [data-round='1']", "Fork")
    page.locator("#dialog [name=instruction]").fill("Rates stay high.")
    page.locator("#dialog [name=contentiousness]").select_option("0.9")
    press(page, "#dialog", "Fork")
    expect(page.locator("h1")).to_contain_text("(fork: Rates stay high.)")
    expect(page.locator("#d1")).to_be_visible()
    assert "Rates stay high." in seats.last("Ada")
    assert "Contentiousness: 0.9" in seats.last("Ada")

    page.get_by_role("link", name="Compare side by side").click()
    expect(page.locator("main")).to_contain_text("Both branches share round 1.")
    expect(page.locator(".turn.seat-0 .prose")).to_have_text(["Ada makes a point.", "Then wait."])


def test_what_happened_becomes_a_lesson_and_a_track_record(debate, provider):
    page = debate(pace="auto", rounds=2)
    press(page, "#d1", "Approve")
    press(page, "#hindsight", "Record what happened")
    page.locator("#dialog [name=went]").select_option("badly")
    page.locator("#dialog [name=answer]").select_option("wait")
    fill_in(page, "Record it", text="It cost three times as much.")
    expect(page.locator("#lessons")).to_contain_text("Cost it first.")
    assert "It cost three times as much." in json.dumps(provider.calls[-1].body)

    page.get_by_role("link", name="The models’ track record").click()
    expect(page.locator("main")).to_contain_text(provider.model_id)
