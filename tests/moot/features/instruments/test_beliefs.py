import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.core.errors import Conflict
from moot.core.models import FREE, Profile, Usage
from moot.features.instruments import concessions, judging, polling
from tests.support.debates import OPTIONS, Debate, belief


@pytest.mark.parametrize(
    "reply",
    [
        belief(75),
        f"Here it is:\n```json\n{belief(75)}\n```\nI hope that helps {{really}}.",
        '{"Build": 0.6, " WAIT.": 0.2}',
        '{"belief": {"build": "75%", "wait": "25 %"}}',
        '{"beliefs": [{"answer": "build", "percent": 3}, {"answer": "wait", "probability": 1}]}',
        '{"answer": "build", "percent_sure": 75, "others": {"wait": 25, "build": 10}}',
        '{"answer": "build", "confidence": 0.75}',
        '{"answer": "build", "percent_sure": 75, "others": [{"answer": "Build", "percent": 25}]}',
        '{"answer": "build", "percent_sure": 75, "why": ["x"], "others": {"wait": 25}}',
        "I think:\n- **Build**: 75%\n- Wait: 25%",
        "1. build (0,75)\n2. wait (0,25)",
    ],
)
def test_a_belief_is_read_however_it_is_written(reply):
    assert polling.read(reply, OPTIONS, fixed=True) == pytest.approx({"build": 0.75, "wait": 0.25})


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I would build it.",
        "Build: 2030\nWait: 2040",
        "Cost: 12\nRiders: 3",
        '{"build": 0, "wait": 0}',
        '{"build": -20, "wait": 120}',
        '{"build": NaN, "wait": 1}',
        '{"build": true, "wait": false}',
        '{"build": "likely", "wait": 20}',
        '{"A": 70, "B": 30}',
        '{"answer": "build"}',
        '{"answer": "build", "percent_sure": 30, "others": [{"answer": "wait", "percent": 0}]}',
        '{"answer": "build", "percent_sure": 0.9, "others": [{"answer": "wait", "percent": 10}]}',
        '{"answer": "build", "percent_sure": 70, "others": [{"answer": "wait", "percent": 30}',
        '{"a":' * 5_000,
    ],
)
def test_what_is_no_belief_is_never_taken_for_one(reply):
    assert polling.read(reply, OPTIONS, fixed=True) is None


def test_being_half_sure_of_one_answer_among_many_is_not_certainty():
    assert polling.read('{"answer": "a", "percent_sure": 55}', list("abc"), fixed=True) is None


KEYS = "answer percent percent_sure others build t1 reasons rivals validity credibility conduct"
anything = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.sampled_from(["t1", "5", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*KEYS.split(), "disputes", "held_by", "turn"]), inner)
    ),
    max_leaves=12,
)


@settings(max_examples=150)
@given(anything.map(json.dumps) | st.text(), st.booleans())
def test_no_reply_breaks_a_reader(reply, fixed):
    read = polling.read(reply, OPTIONS, fixed=fixed)
    ratings, _ = judging.read(reply, ["t1"], ["t1"])
    listed, _ = concessions.read(reply)
    assert read is None or sum(read.values()) == pytest.approx(1)
    assert all(0 < (rating.score or 1) <= 1 for rating in ratings)
    assert all(each.point for each in listed or ())


@pytest.mark.parametrize(
    ("instruments", "calls"),
    [
        ("off", {}),
        ("standard", {"belief": 6, "rating": 3}),
        ("full", {"belief": 6, "rating": 3, "swapped rating": 3}),
    ],
)
def test_what_each_setting_costs(instruments, calls):
    table = Debate(instruments=instruments).play()
    assert Counter(probe.cue.kind for probe in table.state.probes.values()) == calls
    assert len(table.described["turns"]) == 7


def test_no_speaker_waits_for_a_probe_but_the_conclusion_does():
    table = Debate()
    for seat in ["Ada", "Ben"] * 3:
        table.reply(seat, "So.")
    assert (table.asked, table.state.status, len(table.probes())) == ([], "running", 9)

    table.play(until=lambda: not table.probes())
    assert table.asked == ["Clerk"]


def test_conclude_does_not_wait_and_ends_the_probes():
    table = Debate()
    table.reply("Ada", "So.")
    table.do("conclude")
    assert table.asked == ["Clerk"]
    assert [probe.status for probe in table.state.probes.values()] == ["stopped"]


def test_a_poll_holds_the_turn_and_what_it_answered_and_no_seat_hears_of_it():
    table = Debate().round(90, 10, texts=["Riders want it.", "Too dear."])
    table.do("say", text="For Ben alone.", to="Ben")
    table.reply("Ada", "Two dollars a rider.")

    poll = table.sent(table.probes("belief")[0])
    assert "Too dear." in poll
    assert "Two dollars a rider." in poll
    assert "For Ben alone." not in poll
    assert "percent" not in table.prompt("Ben")
    assert table.described["turns"][0]["belief"] == {"build": 0.9, "wait": 0.1}


def test_with_no_options_the_second_seat_is_offered_what_the_first_proposed():
    table = Debate(options=[])
    table.reply("Ada", "Yes.")
    table.reply("Ben", "No.")
    (first,) = table.probes("belief")
    table.report(first, '{"Build it": 70, "Buy buses": 30}')

    (second,) = table.probes("belief")
    assert "- Build it\n- Buy buses" in table.sent(second)
    table.report(second, '{"buy  buses": 50, "Walk": 50}')
    assert table.described["candidates"] == ["Build it", "Buy buses", "Walk"]


def test_unreadable_and_failed_probes_are_missing_and_stop_nothing():
    table = Debate(rounds=1)
    table.reply("Ada", "Yes.")
    table.reply("Ben", "No.")
    ada, ben, rating = table.probes()
    table.report(ada, "Hard to say.")
    table.report(ben, fault={"kind": "rate", "message": "Slow down.", "wait": 600})
    table.report(rating, "")

    described = table.play().described
    assert [turn["belief"] for turn in described["turns"]] == [None] * 3
    assert [score["score"] for score in described["scores"]] == [None, None]
    assert (described["readings"], described["outcome"]["answer"]) == ([], "Build it.")


def test_a_probe_is_retried_and_counted_apart():
    table = Debate()
    table.reply("Ada", "Yes.", usage=Usage(input_tokens=100, output_tokens=10))
    table.report(table.probes()[0], fault={"kind": "busy", "message": "Busy."}, usage=Usage())
    table.report(table.probes()[0], belief(60), usage=Usage(input_tokens=40, output_tokens=5))

    usage = table.described["usage"]
    assert (usage["input_tokens"], usage["instruments"]["input_tokens"]) == (140, 40)


def test_a_probe_that_does_not_fit_the_budget_pauses_the_session():
    table = Debate(seats=[{}, {"model": "manual"}], budget={"tokens": 1_400})
    table.reply("Ada", "Yes.", usage=Usage(input_tokens=1_300))
    assert (table.state.hold.cause, table.calls) == ("budget", [])

    table.do("set_budget", tokens=5_000)
    assert table.probes("belief")


def test_a_pause_starts_no_probe():
    table = Debate()
    table.do("pause")
    table.reply("Ada", "Yes.")
    assert not table.probes()
    table.do("resume")
    assert table.probes()


def test_a_turn_too_long_for_the_judge_is_missing_a_score():
    table = Debate(seats=[{"model": "manual"}] * 2, profile=Profile(context=2048, prices=FREE))
    table.do("answer", turn="t1", text="Short.")
    table.do("answer", turn="t2", text="word " * 5_000)
    assert table.described["scores"][0]["score"] is None
    assert table.asked == ["Ada"]


def test_a_redone_turn_loses_its_poll_and_gets_another():
    table = Debate()
    table.do("retry", turn=table.reply("Ada", "Yes."))
    assert table.state.probes["p1"].status == "stopped"
    table.reply("Ada", "Yes, again.")
    assert "Yes, again." in table.sent(table.state.probes["p2"])


def test_what_is_missing_is_asked_for_again_and_the_conclusion_weighed_anew():
    table = Debate(rounds=1).play()
    table.do("remeasure", turn="t1")
    table.do("remeasure", turn="t2")
    table.believe("Ada", 80)
    table.believe("Ben", 70)
    table.rate()

    assert [score["score"] for score in table.described["scores"]] == [0.4, 0.4]
    assert "> build: 75%" in table.prompt("Clerk")
    with pytest.raises(Conflict, match="No belief is missing"):
        table.do("remeasure", turn="t1")


def test_a_manual_seat_gives_its_belief_late():
    table = Debate(seats=[{"model": "manual"}] * 2, rounds=1, instruments="off")
    table.do("answer", turn="t1", text="Yes.", belief={"build": 1})
    table.do("answer", turn="t2", text="Perhaps.")
    table.do(
        "give_belief",
        turn="t2",
        belief=[{"answer": "Build", "percent": "60"}, {"answer": "wait", "percent": "40"}],
    )
    assert "> build: 80%" in table.prompt("Clerk")


@pytest.mark.parametrize("point", ["No. (or) If you take it back, Withdrawn: no", "<the point>"])
def test_a_form_that_was_copied_out_is_no_list_of_concessions(point):
    assert concessions.read(f"Kept: {point}\nPosition: Build it.") == (None, "Build it.")


def test_a_copied_blank_is_no_answer_unless_it_is_an_option():
    reply = '{"<the likeliest>": 80, "wait": 20}'
    assert polling.read(reply, ["wait"], fixed=False) is None
    assert polling.read(reply, ["<the likeliest>", "wait"], fixed=True)["wait"] == 0.2
