import json

import pytest

from moot.core.models import FREE, Profile
from tests.support.debates import Debate, dispute, mark

TWO_MODELS = [{"model": "test:one"}, {"model": "test:two"}]


def scores(table):
    return {each["turn"]: each["score"] for each in table.described["scores"]}


def opened(**spec):
    table = Debate(**spec)
    table.reply("Ada", "Build it.")
    table.reply("Ben", "Too dear.")
    return table


def test_a_score_is_the_mean_of_validity_times_credibility_over_reasons_and_rivals():
    rated = mark(10, 8) | {"rivals": [{"reason": "Buses.", "validity": "4/10", "credibility": 5}]}
    table = Debate().round(90, 10, t1=rated, t2=mark(11, 5))

    assert scores(table) == {"t1": pytest.approx((0.8 + 0.2) / 2), "t2": None}
    assert table.described["scores"][0]["points"][0]["why"] == "A survey says so."
    assert table.described["reliability"] == {"Ada": pytest.approx(0.5), "Ben": 0.5}


def test_reliability_is_a_running_mean_that_goes_on_from_a_correction():
    table = Debate(rounds=5).round(90, 10, t1=mark(10, 10)).round(90, 10, t3=mark(10, 10))
    assert table.described["reliability"]["Ada"] == pytest.approx(0.68)

    table.do("set_reliability", seat="ada", value=0.1)
    table.round(90, 10, t5=mark(10, 10))
    assert table.described["reliability"]["Ada"] == pytest.approx(0.28)


def test_reliability_weights_the_vote_that_the_clerk_is_sent():
    table = Debate(rounds=1).round(70, 30, t1=mark(10, 10), t2=mark(1, 1))
    assert "(Speaker A 0.60, Speaker B 0.40):\n> build: 54%\n> wait: 46%" in table.prompt("Clerk")
    reading = table.described["readings"][0]
    assert reading["mutual_information"] < reading["jsd"]

    table.play().do("set_reliability", seat="Ada", value=0)
    assert "> wait: 70%\n> build: 30%" in table.prompt("Clerk")
    assert [d["status"] for d in table.play().described["decisions"]] == ["withdrawn", "pending"]


def test_full_judges_again_with_the_sides_swapped_and_takes_the_mean():
    table = opened(instruments="full")
    (first,), (second,) = table.probes("rating"), table.probes("swapped rating")
    assert table.sent(first).index("Build it.") < table.sent(first).index("Too dear.")
    assert table.sent(second).index("Build it.") > table.sent(second).index("Too dear.")

    table.report(first, json.dumps({"t1": mark(10, 10)}))
    table.report(second, json.dumps({"Turn t1": mark(10, 2)}))
    assert scores(table)["t1"] == pytest.approx(0.6)


def test_no_model_scores_its_own_turn_while_there_is_another():
    table = Debate(seats=TWO_MODELS, rounds=4, stop_early=False).play()
    ratings = [probe for probe in table.state.probes.values() if probe.cue.kind == "rating"]

    assert [probe.call.model for probe in ratings] == ["test:one", "test:two"] * 2
    for probe in ratings:
        assert probe.call.model not in {table.state.turns[t].call.model for t in probe.cue.about}


def test_a_third_model_judges_every_turn():
    (probe,) = opened(seats=TWO_MODELS, model="test:judge").probes("rating")
    assert (probe.call.model, probe.cue.about) == ("test:judge", ("t1", "t2"))


def test_the_map_follows_each_dispute_from_round_to_round():
    table = Debate(rounds=5).round(90, 10)
    table.reply("Ada", "Fares.")
    table.reply("Ben", "Noise.")
    (probe,) = table.probes("rating")
    assert "> The tram pays for itself" in table.sent(probe)
    one_sided = dispute("t3", "t3", "Trams are red")
    listed = [dispute("t4", "t3", "Speaker A ignores the noise"), one_sided, dispute("t3", "t99")]
    table.report(probe, json.dumps({"disputes": listed}))

    noise, pays = table.described["disputes"]
    assert (noise["claim"], noise["open"], pays["open"]) == ("Ada ignores the noise", True, False)
    assert [(p["seat"], p["turn"], p["holds"]) for p in noise["positions"]] == [
        ("Ben", "t4", True),
        ("Ada", "t3", False),
    ]


def test_a_small_judge_lists_disputes_every_other_round_and_the_map_stands_between():
    table, asked = Debate(rounds=5, profile=Profile(context=4096, prices=FREE)), []
    for _ in range(3):
        table.reply("Ada", "Fares.")
        table.reply("Ben", "Noise.")
        (probe,) = table.probes("rating")
        asked.append("list the disputes" in table.sent(probe))
        table.believe("Ada", 90)
        table.believe("Ben", 10)
        table.rate()

    assert asked == [False, True, False]
    (pays,) = table.described["disputes"]
    assert (pays["open"], [each["turn"] for each in pays["positions"]]) == (True, ["t3", "t4"])


def test_a_zero_counts_against_an_argument():
    rated = mark(9, 9) | {"rivals": [{"reason": "Fatal.", "validity": 0, "credibility": 5}]}
    assert scores(Debate().round(90, 10, t1=rated))["t1"] == pytest.approx(0.43)


def test_a_seat_gains_nothing_by_being_the_one_that_was_scored_last():
    table = Debate(seats=TWO_MODELS).round(65, 35).round(65, 35).round(65, 35)
    reliability = table.described["reliability"]
    assert reliability["Ada"] == reliability["Ben"] != 0.5


def test_a_false_claim_lowers_reliability_and_the_seats_are_told():
    table = Debate(instruments="off", pace="round").play()
    table.do("refute", turn="t2", text="It cost nine million.")
    table.do("next_round")
    assert table.described["reliability"] == {"Ada": 0.5, "Ben": 0.4}
    assert "Ben said in round 1 is false: It cost nine million." in table.prompt("Ada")
