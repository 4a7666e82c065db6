"""The automatic dial: in closed loop with simulated seats, and then in a session."""

import random
from itertools import pairwise

import pytest

from tests.support.debates import Debate, mark


def simulate(seats, rounds=14):
    """The dial in each round, when `seats(dial, beliefs)` gives the next beliefs."""
    table, beliefs, dials = Debate(rounds=rounds, stop_early=False, pace="round"), (90, 10), []
    for _ in range(rounds - 1):
        dials.append(table.described["contentiousness"])
        table.round(*beliefs).do("next_round")
        beliefs = seats(table.described["contentiousness"], beliefs)
    return dials


@pytest.mark.parametrize("seed", range(8))
def test_it_settles_even_when_the_seats_answer_every_move(seed):
    """They cave in below some heat and split above it, which invites a cycle."""
    rng = random.Random(seed)
    tipping = rng.uniform(0.4, 0.85)

    def seats(dial, beliefs):
        return 90, (rng.randint(5, 30) if dial > tipping else 88)

    dials = simulate(seats, 30)
    steps = [after - before for before, after in pairwise(dials)]
    assert all(abs(step) <= 0.2 + 1e-9 for step in steps)
    assert all(0.1 <= dial <= 0.9 for dial in dials)
    assert 0 < sum(step > 0 for step in steps) <= 3
    assert len(set(dials[-3:])) == 1


def test_deadlock_lowers_it_by_a_fifth_each_round_down_to_its_floor():
    dials = simulate(lambda dial, beliefs: beliefs, rounds=8)
    assert dials == [0.9, 0.81, 0.61, 0.41, 0.21, 0.1, 0.1]


def test_groupthink_raises_it_and_the_next_request_says_so():
    table = Debate(rounds=4, pace="round").round(90, 10)
    table.do("next_round")
    assert "Contentiousness: 0.7" in table.prompt("Ada")
    table.round(90, 88).do("next_round")

    assert "Contentiousness: 0.9" in table.prompt("Ada")
    assert "from 0.7 to 0.9: the seats agreed without new" in table.described["dial"]["last_move"]


def test_agreement_that_evidence_brought_does_not_raise_it():
    table = Debate(rounds=7).round(90, 10).round(90, 40)
    table.round(90, 88, texts=["The audit found 12% spare.", "That settles it."])
    assert table.described["dial"]["last_move"].startswith("lowered")


def test_a_setting_by_hand_wins_until_it_is_handed_back():
    table = Debate(rounds=6, pace="round", contentiousness=0.5).round(90, 88)
    assert (table.described["contentiousness"], table.described["dial"]["last_move"]) == (0.5, None)

    table.do("set_contentiousness", value="auto")
    table.do("next_round")
    assert "Contentiousness: 0.9" in table.prompt("Ada")


@pytest.mark.parametrize(
    ("rated", "words", "dial"),
    [
        (mark(conduct="capitulating"), "quick to give way", 0.3),
        (mark(conduct=7), "best point fairly", 0.1),
        (mark(2, 2, certainty="absolute"), "no more certainty", 0.3),
        (mark(certainty="no view"), "Commit to an answer", 0.3),
    ],
)
def test_a_rating_shapes_that_seats_next_instruction_and_no_other(rated, words, dial):
    table = Debate(rounds=4, stop_early=False).round(90, 10).round(90, 10, t4=rated)
    assert words not in table.prompt("Ada")
    table.reply("Ada", "So.")
    assert words in table.prompt("Ben")
    assert f"Contentiousness: {dial + 0.2:g}" in table.prompt("Ben")

    table.reply("Ben", "So.")
    table.reply("Ada", "So.")
    assert words not in table.prompt("Ben")


def test_a_seat_that_overcorrects_is_eased_and_its_challenge_stays_neutral():
    table = Debate(rounds=4, pace="round").round(90, 10, t1=mark(certainty=1))
    table.do("challenge", seat="Ada")
    assert "Commit to an answer" not in table.prompt("Ada")
    table.reply("Ada", "Sorry, I was wrong about all of it.")
    table.believe("Ada", 10)
    table.do("next_round")

    assert table.alarms == ["overcorrected"]
    assert "A challenge is no rebuke" in table.prompt("Ada")
    assert "Contentiousness: 0.5" in table.prompt("Ada")


def test_the_first_seat_is_nudged_in_time_when_it_gives_way():
    table = Debate().round(90, 10).round(20, 10)
    assert "quick to give way" in table.prompt("Ada")
