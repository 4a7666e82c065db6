from datetime import UTC, datetime

import pytest

from moot import presets
from moot.catalog import ENGINE
from moot.core.errors import Conflict, Invalid
from moot.core.models import FREE, Profile
from moot.features.lessons import lessons
from moot.features.outcomes import Hindsight
from moot.formats.committee.memo import leads
from moot.formats.committee.minutes import failed
from moot.formats.committee.seats import ANALYSTS, MEMBERS, RISKS
from tests.support.committees import MAP, Sitting, memo, says


def spoken(sitting):
    return [(t.seat, t.cue.kind) for t in sitting.state.turns.values() if t.status == "done"]


def caveats(sitting):
    return "\n".join(sitting.outcome["caveats"])


def test_sealed_views_then_rebuttals_then_the_map_then_a_memo_to_approve():
    sitting = Sitting.with_papers()
    assert sitting.asked == list(MEMBERS)
    sitting.play_until("conclusion")
    assert "Macro is content" not in sitting.sent(sitting.state.turns["t4"])
    (dispute,) = sitting.described["disputes"]
    assert sitting.outcome is None
    assert dispute["settled_by"] == "Is any of the debt hedged?"
    sides = {each["seat"]: each["holds"] for each in dispute["positions"]}
    assert sides == {"Bull": True, "Trader": True, "Bear": False}
    assert "The debt is safe" in sitting.prompt("CIO")

    sitting.play()
    assert sitting.state.status == "waiting"
    assert list(sitting.outcome)[:2] == ["answer", "dissent"]
    assert "Moot places no orders" in caveats(sitting)
    assert "Bear quoted or cited something that is not in the evidence" in caveats(sitting)
    sitting.do("approve", decision="d1")
    assert (sitting.state.status, sitting.outcome["answer"]) == ("finished", "Overweight")
    assert ENGINE.describe(sitting.refolded()) == sitting.described


def test_the_desk_goes_from_the_analysts_to_the_final_rating():
    seats = [{"name": "technical", "model": "test:two"}]
    sitting = Sitting.with_papers(preset="Trading desk", rounds=1, seats=seats).play()
    order = [*ANALYSTS, "Bull", "Bear", "Research manager", "Trader", *RISKS, "CIO", "CIO"]
    assert [seat for seat, _ in spoken(sitting)] == order
    assert sitting.turn("Technical").call.model == "test:two"
    assert "The 14-day RSI is 54.7." in sitting.sent(sitting.turn("Technical"))
    assert [each["seat"] for each in sitting.described["ratings"]] == order[4:-2]
    assert sitting.outcome["answer"] == "Overweight"


def test_the_dial_cools_with_each_argument_and_not_with_the_desk_s_stages():
    sitting = Sitting(preset="trading_desk").play()
    turns = [t for t in sitting.state.turns.values() if t.seat in ("Bull", RISKS[0])]
    dials = [sitting.sent(turn).partition("(Contentiousness: ")[2][:3] for turn in turns]
    assert dials == ["0.9", "0.3", "0.9"]


def test_a_saved_line_up_is_still_a_desk():
    from_a_file = presets.extract({"format": "committee", "preset": "trading_desk"}).keys
    from_a_session = presets.of_session(Sitting(preset="trading_desk").state)
    assert (
        len(presets.spec_of(from_a_file).seats) == len(presets.spec_of(from_a_session).seats) == 12
    )


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        ({"preset": "five_roles"}, "only preset is trading_desk"),
        ({"seats": [{"name": "Bul"}]}, "Bull"),
        ({"seats": [{"name": "Technical"}]}, "preset: trading_desk"),
        ({"as_of": "03/04/2025"}, "could be 3 April or 4 March"),
        ({"as_of": "2025-03-31", "tools": ["web_search"]}, "after the as-of date"),
    ],
)
def test_a_bad_session_file_names_the_cause(spec, problem):
    with pytest.raises(Invalid, match=problem):
        Sitting(**spec)


def test_the_memo_cannot_bury_dissent_or_an_invented_figure():
    sitting = Sitting.with_papers(rounds=1).play_until("conclusion")
    reasons = 'It says "profit will double by spring" [S1.1]. Margins are 73% [S1.1].'
    sitting.reply("CIO", f"Reasons: {reasons}\nDissent: None.\nRating: Buy\nAction: Add 2%.")
    assert "- Bear rated it Sell." in sitting.outcome["dissent"]
    assert "Bull" not in sitting.outcome["dissent"]
    assert "not in the evidence, though it cites S1.1. “profit will double" in caveats(sitting)
    assert "in no passage cited with them: 73." in caveats(sitting)


def test_a_figure_that_the_memo_does_not_cite_is_traced_if_it_can_be():
    sitting = Sitting.with_papers(rounds=1).play_until("conclusion")
    sitting.reply("CIO", "Reasons: Revenue is 482 million, and margins are 73%.\nRating: Buy")
    (lead,) = leads(sitting.state)
    assert (lead.figures, lead.place.excerpt.id) == ("482", "S1.1")


def test_unreadable_ratings_are_counted_and_never_become_hold():
    sitting = Sitting()
    sitting.reply("Bull", "Rating: Buy or Hold")
    sitting.play_until("rebuttal").reply("Bull", says("Bull"))
    sitting.reply("Bear", "I am torn.")
    sitting.play_until("conclusion").reply("CIO", memo("Rating: it depends"))

    assert (sitting.state.status, sitting.outcome) == ("failed", None)
    assert "never assumes one" in sitting.turn("CIO").error
    sitting.do("retry", turn=sitting.turn("CIO").id)
    sitting.reply("CIO", memo("评级：Sell（看空）"))
    stands = {each["seat"]: (each["first"], each["last"]) for each in sitting.described["ratings"]}
    assert (stands["Bull"], stands["Bear"]) == ((None, "Buy"), ("Sell", None))
    assert sitting.described["unreadable_ratings"] == 2
    assert sitting.outcome["answer"] == "Sell"
    assert "2 of 8 ratings could not be read" in caveats(sitting)
    assert "Bear" in caveats(sitting)


@pytest.mark.parametrize(
    ("reply", "disputes", "caveat"),
    [
        ("None.", 0, None),
        ("They talked about debt.", 0, "The map of disputes could not be read"),
        (f"{MAP}\n\nClaim: Fuel\nHeld by: Bull\nDenied by: Bull", 1, "Part of the map"),
        ("Claim: Fuel\nHeld by: Zed\nDenied by: Bear", 0, "The map of disputes could not"),
    ],
)
def test_a_map_that_cannot_be_read_is_said_to_be_so(reply, disputes, caveat):
    sitting = Sitting(rounds=1).play_until("map")
    sitting.reply("CIO", reply)
    assert len(sitting.play().described["disputes"]) == disputes
    assert caveat in caveats(sitting) if caveat else "map" not in caveats(sitting)


def test_none_is_no_question_to_answer():
    sitting = Sitting(rounds=1).play_until("map")
    sitting.reply("CIO", MAP.replace("Is any of the debt hedged?", "None."))
    assert not sitting.described["disputes"][0]["settled_by"]


def test_it_says_whose_private_belief_the_memo_waits_for():
    sitting = Sitting(rounds=1, instruments="standard")
    while turn := next((t for t in sitting.calls if t.cue.kind != "belief"), None):
        sitting.report(turn, MAP if turn.cue.kind == "map" else says(turn.seat))
    assert sitting.state.hold.reason.startswith("Asking Bull, Bear, Macro, Trader and CIO in")


def test_each_side_keeps_its_own_reason():
    sitting = Sitting(rounds=1).play_until("map")
    sitting.reply(
        "CIO",
        "1. **Claim:** Rates fall\n**Held by:** Bull (the board says so); Trader (priced in)\n"
        "**Denied by:** Bear and Macro, because Bull ignores inflation\n**Settled by:** CPI?",
    )
    positions = sitting.described["disputes"][0]["positions"]
    assert [(each["seat"], each["holds"], each["why"]) for each in positions] == [
        ("Bull", True, "the board says so"),
        ("Trader", True, "priced in"),
        ("Bear", False, "Bull ignores inflation"),
        ("Macro", False, "Bull ignores inflation"),
    ]


@pytest.mark.parametrize(
    ("written", "kept"), [(".", ""), ("Macro", ""), ("#{<name>: buy", ""), ("CPI?", "CPI?")]
)
def test_filler_is_not_offered_as_what_would_settle_a_dispute(written, kept):
    sitting = Sitting(rounds=1).play_until("map")
    sitting.reply(
        "CIO", f"Claim: Rates fall\nHeld by: Bull\nDenied by: Bear\nSettled by: {written}"
    )
    assert sitting.described["disputes"][0]["settled_by"] == kept


def test_a_failed_seat_and_a_skipped_one_are_named_in_the_memo():
    sitting = Sitting(rounds=1)
    sitting.fail("Macro")
    sitting.do("skip", turn=sitting.turn("Trader").id)
    assert "Based on 3 of 5 seats. Not heard: Macro, Trader." in caveats(sitting.play())
    assert [turn.seat for turn in failed(sitting.state)] == ["Macro"]


def test_say_route_challenge_and_the_dial_change_the_next_request():
    sitting = Sitting().play_until("rebuttal")
    before = sitting.prompt("Bull")
    sitting.do("say", text="Mind the fuel bill.", to="Bear")
    sitting.do("set_contentiousness", value=0.0)
    sitting.do("route", turn="t1", to="Macro", note="Is that growth real?")
    sitting.do("challenge", seat="Trader")
    sitting.play()
    later = {
        seat: "\n".join(sitting.sent(t) for t in sitting.state.turns.values() if t.seat == seat)
        for seat in MEMBERS
    }
    assert [seat for seat in MEMBERS if "Mind the fuel bill." in later[seat]] == ["Bear"]
    assert "Is that growth real?" in later["Macro"]
    assert [seat for seat in MEMBERS if "Kept: <the point>" in later[seat]] == ["Trader"]
    assert "Consolidate" in later["Bear"]
    assert "Consolidate" not in before


def test_pause_and_the_budget_hold_the_next_seat_and_stop_passes_over_one():
    sitting = Sitting().play_until("rebuttal")
    sitting.do("pause")
    sitting.do("stop", turn=sitting.turn("Bull").id)
    sitting.reply("Bull", "Cut sh")
    assert not sitting.calls
    sitting.do("set_budget", tokens=1)
    sitting.do("resume")
    assert (sitting.asked, sitting.state.hold.cause) == ([], "budget")
    sitting.do("set_budget", tokens=10**6)
    assert sitting.asked == ["Bear"]


def test_concluding_early_still_maps_the_disputes_first():
    sitting = Sitting().play_until("rebuttal")
    sitting.do("conclude")
    assert spoken(sitting.play())[4:] == [("CIO", "map"), ("CIO", "conclusion")]
    assert sitting.described["disputes"]
    assert sitting.outcome["answer"] == "Overweight"


def test_a_rollback_drops_the_map_and_the_memo_and_keeps_the_lesson():
    sitting = Sitting().play()
    sitting.do("rollback", round=1, lesson="Start from the debt.")
    sitting.do("resume")
    assert (sitting.described["disputes"], sitting.outcome) == ([], None)
    assert "Start from the debt." in sitting.prompt("Bull")
    assert "The debt is safe" not in sitting.prompt("Bull")
    assert sitting.play().outcome["answer"] == "Overweight"


def test_a_redone_view_is_mapped_and_decided_again():
    sitting = Sitting(rounds=1).play()
    sitting.do("retry", turn="t2")
    sitting.reply("Bear", "The debt is fine after all.\nRating: Overweight")
    assert "The debt is fine after all." in sitting.prompt("CIO")
    assert sitting.turn("CIO").cue.kind == "map"
    assert "Bear rated" not in sitting.play().outcome["dissent"]


def test_a_fork_argues_on_under_another_assumption_and_the_same_date():
    sitting = Sitting.with_papers().play()
    fork = sitting.fork(round=1, instruction="Rates stay high.", start=True)
    assert "Rates stay high." in fork.prompt("Bull")
    assert [check["error"] for check in fork.described["sourcing"]] == [""] * 4
    fork.play_until("conclusion").reply("CIO", memo("Rating: Underweight"))
    assert (sitting.outcome["answer"], fork.outcome["answer"]) == ("Overweight", "Underweight")
    assert "31 March 2025" in fork.sent(fork.turn("CIO"))


@pytest.mark.parametrize(
    ("rounds", "instruction", "kinds"),
    [
        (1, "Rates stay high.", ["follow-up"] * 4),
        (1, None, []),
        (2, "Rates rise.", ["rebuttal"] * 4),
    ],
)
def test_the_seats_argue_a_fork_s_assumption_once_even_if_no_round_was_left(
    rounds, instruction, kinds
):
    fork = Sitting(rounds=rounds).play().fork(round=1, instruction=instruction, start=True)
    assert [kind for _, kind in spoken(fork.play())[4:]] == [*kinds, "map", "conclusion"]


def test_answering_a_dispute_reopens_it_and_the_next_map_closes_it():
    sitting = Sitting(rounds=1).play()
    sitting.do("settle", question="Is any of the debt hedged?", text="All of it.")
    assert "All of it." in sitting.prompt("Bull")
    sitting.play_until("map").reply("CIO", "None")
    assert [each["open"] for each in sitting.play().described["disputes"]] == [False]
    assert sitting.outcome["decision"] == "d2"


def test_recording_the_outcome_draws_a_lesson_and_scores_each_seat():
    sitting = Sitting.with_papers(rounds=1, instruments="standard")
    with pytest.raises(Conflict, match="no conclusion yet"):
        sitting.do("record_outcome", text="It fell.", went="badly")
    sitting.play().do("approve", decision="d1")
    sitting.now = datetime(2026, 4, 1, tzinfo=UTC)
    sitting.do("record_outcome", text="It fell by a third.", went="badly", answer="sell")

    (probe,) = sitting.calls
    assert "Rating: Overweight" in sitting.sent(probe)
    assert "It fell by a third." in sitting.sent(probe)
    sitting.report(probe, '{"lesson": "Price the licence risk."}')
    assert [each.text for each in lessons(sitting.state)] == ["Price the licence risk."]
    forecasts = sitting.state.get(Hindsight).recorded.forecasts
    assert {each.seat for each in forecasts if not each.right} >= set(MEMBERS)

    sitting.do("say", text="And if the fuel price doubles?")
    assert "Price the licence risk." not in sitting.prompt("Bull")
    assert "It fell by a third." not in sitting.prompt("Bull")


def test_a_small_model_opens_in_prose_and_is_then_held_to_a_form():
    sitting = Sitting.with_papers(profile=Profile(context=4096, prices=FREE))
    assert sitting.turn("Bull").cue.pattern is None
    sitting.play_until("rebuttal")
    assert "Rating: (Buy|Overweight|Hold|Underweight|Sell)" in sitting.turn("Bull").cue.pattern


def test_a_small_model_that_speaks_only_once_is_held_to_a_rating():
    sitting = Sitting.with_papers(rounds=1, profile=Profile(context=4096, prices=FREE))
    assert "Rating: (Buy|" in sitting.turn("Bull").cue.pattern


def test_the_estimate_follows_the_calls_that_are_made():
    def estimate(**keys):
        spec = ENGINE.parse_spec({"format": "committee", "question": "?", "model": "a:b"} | keys)
        return ENGINE.formats["committee"].estimate(spec, {"a:b": Profile(prices=FREE)})

    turn = estimate(instruments="off", rounds=1).output_tokens / 6
    assert estimate(instruments="off", rounds=2).output_tokens == turn * 10
    assert estimate(instruments="off", rounds=1, preset="trading_desk").output_tokens == turn * 13
    assert turn * 10 < estimate(rounds=2).output_tokens < turn * 13
