import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.catalog import ENGINE
from moot.features.dial import level
from moot.formats.council import ballots
from moot.formats.council.ballots import letters_in
from tests.support.table import Table

SEATS = ("Ada", "Ben", "Cy", "Dee")
SPLIT = {"Ada": "tram", "Ben": "tram", "Cy": "bus", "Dee": "ferry"}


def council(answers=SPLIT, **spec):
    spec = {"options": ["tram", "bus", "ferry"], "seats": [{"name": n} for n in answers]} | spec
    table = Table(format="council", **spec)
    for number, (seat, answer) in enumerate(answers.items()):
        table.reply(seat, f"Reasons: Point {number}, says {seat}.\nAnswer: {answer}")
    return table


def shown_to(table, reviewer):
    """The authors of the responses on its ballot, by letter."""
    found = re.findall(r"Response (\w):\n> Reasons: Point (\d)", table.prompt(reviewer))
    return {letter: SEATS[int(number)] for letter, number in found}


def rank(table, reviewer, best_first):
    letters = {seat: letter for letter, seat in shown_to(table, reviewer).items()}
    ranking = " > ".join(f"Response {letters[seat]}" for seat in best_first if seat in letters)
    table.reply(reviewer, f"Assessment: I checked them.\nRanking: {ranking}")


def ranked(best_first=("Ada", "Ben", "Cy", "Dee"), **spec):
    table = council(**spec)
    for seat in table.asked:
        rank(table, seat, best_first)
    return table


def test_answers_are_sealed():
    table = Table(format="council")
    assert table.asked == list(SEATS)
    table.reply("Ada", "Reasons: Herons.\nAnswer: tram")
    table.do("retry", turn=table.reply("Ben", "Answer: bus"))
    assert "Herons" not in table.prompt("Ben")


def test_a_ballot_is_blind_in_an_order_of_its_own_and_without_the_reviewer():
    table = council()
    for seat in SEATS:
        assert sorted(shown_to(table, seat).values()) == sorted(set(SEATS) - {seat})
        assert not any(other in table.prompt(seat) for other in SEATS if other != seat)
    assert len({(*shown_to(council(seed=seed), "Ada").values(),) for seed in range(8)}) > 2


def test_ranks_are_counted_by_code_and_given_to_the_clerk():
    table = ranked(("Cy", "Ada", "Ben", "Dee"))
    assert "best first: Speaker C, Speaker A, Speaker B, Speaker D." in table.prompt("Clerk")
    outcome = table.play().described["outcome"]
    places = [(row["seat"], round(row["mean_place"], 2)) for row in outcome["ranking"]]
    assert places == [("Cy", 1), ("Ada", 1.67), ("Ben", 2.33), ("Dee", 3)]
    assert outcome["opening_vote"] == {"answer": "tram", "seats": SPLIT}


@pytest.mark.parametrize(("third", "choice"), [("tram", "tram"), ("ferry", "bus")])
def test_ranks_break_a_tie_but_do_not_overturn_a_clear_majority(third, choice):
    table = ranked(("Ben", "Ada", "Cy"), answers={"Ada": "tram", "Ben": "bus", "Cy": third})
    assert f"The council’s choice:\n> {choice}" in table.prompt("Clerk")


def test_the_clerk_cannot_bury_dissent_or_quietly_overrule():
    table = ranked()
    table.reply("Clerk", "Answer: bus\nReasons: All agree.\nDissent: None.")
    dissent = table.described["outcome"]["dissent"]
    assert "Ada, Ben: “tram” (ranked first by Ada, Ben, Cy, Dee)" in dissent
    assert "Dee: “ferry”" in dissent
    assert "departs from the council’s choice, which was “tram”" in str(
        table.described["outcome"]["caveats"]
    )


@pytest.mark.parametrize(
    ("ranking", "problem"),
    [
        ("", "no ranking"),
        ("Ranking: A = B > C", "a tie"),
        ("Ranking: A > A > B", "exactly once"),
        ("Ranking: A > B", "exactly once"),
    ],
)
def test_a_spoiled_ballot_is_shown_and_never_counted(ranking, problem):
    table = council()
    table.reply("Ada", f"Assessment: Response A is best.\n{ranking}")
    table.fail("Ben")
    rank(table, "Cy", SEATS)
    rank(table, "Dee", SEATS)
    described = table.play().described
    assert problem in described["outcome"]["ballots"]["Ada"]["problem"]
    assert described["outcome"]["ballots"]["Ada"]["order"] == []
    assert "Ballots spoiled: 1 of 4 (Ada)" in str(described["outcome"]["caveats"])
    assert "Ballots never cast: 1 of 4 (Ben)" in str(described["outcome"]["caveats"])


@settings(max_examples=40)
@given(
    st.permutations("ABCDE"),
    st.sampled_from(["{}", "Response {}", "response {}"]),
    st.sampled_from([" > ", ", ", " → ", "numbered"]),
)
def test_a_ranking_is_read_however_it_is_written(order, label, joint):
    labels = [label.format(letter) for letter in order]
    lines = "\n".join(f"{n}. {each}" for n, each in enumerate(labels, 1))
    assert letters_in(lines if joint == "numbered" else joint.join(labels)) == order


def test_seats_that_agree_are_not_ranked_unless_asked_to_be():
    agreed = dict.fromkeys(SEATS, "tram")
    assert council(agreed).asked == ["Clerk"]
    assert council(dict.fromkeys(SEATS, "42"), options=[]).asked == ["Clerk"]
    assert council(agreed, options=[]).asked == list(SEATS)  # Their reasons are what differs.
    assert council(agreed, stop_early=False).asked == list(SEATS)


@pytest.mark.parametrize(
    ("answers", "result"),
    [
        (["$1,200", "1200 dollars", "900"], "$1,200"),
        (["5 km", "5 miles", "6 km"], None),
        (["Paris", "Rome", "…"], None),
    ],
)
def test_a_vote_makes_no_further_call_and_a_tie_has_no_answer(answers, result):
    table = council(dict(zip(SEATS, answers, strict=False)), options=[], mode="vote")
    assert (table.calls, table.state.hold.cause) == ([], "decision")
    assert table.described["outcome"]["answer"] == result


def test_a_follow_up_is_answered_blind_with_the_last_conclusion_in_view():
    table = ranked()
    table.reply("Clerk", "Answer: tram\nReasons: It carries the most.")
    table.do("say", text="And what would it cost?")
    prompt = table.prompt("Cy")
    assert all(
        text in prompt for text in ("And what would it cost?", "carries the most", "Point 2")
    )
    assert "Point 0" not in prompt


def test_an_answer_that_is_redone_is_ranked_again():
    table = ranked().play()
    table.do("retry", turn="t1")
    table.reply("Ada", "Reasons: Point 0, anew.\nAnswer: bus")
    assert "anew" in table.prompt("Ben")


def test_the_rest_of_an_answer_that_was_cut_off_is_counted_and_ranked():
    table = Table(format="council", options=["tram", "bus"])
    table.do("continue", turn=table.reply("Ada", "Reasons: It is long.", cut_off=True))
    table.reply("Ada", "Answer: bus")
    for seat in SEATS[1:]:
        table.reply(seat, "Answer: tram")
    assert "> Answer: bus" in table.prompt("Ben")
    assert table.play().described["outcome"]["opening_vote"]["seats"]["Ada"] == "bus"


@pytest.mark.parametrize(("clerk", "departs"), [("5 km", False), ("5 miles", True)])
def test_the_clerk_departs_only_if_it_takes_the_other_unit(clerk, departs):
    table = council({"Ada": "5 km", "Ben": "5 km", "Cy": "5 miles"}, options=[])
    table.play(until=lambda: "Clerk" in table.asked).reply("Clerk", f"Answer: {clerk}")
    outcome = table.described["outcome"]
    assert ("departs" in str(outcome["caveats"])) == departs
    assert f"“{clerk}”" not in outcome["dissent"]


def test_a_ballot_is_shown_as_it_was_counted(monkeypatch):
    table = ranked().play()
    monkeypatch.setattr(ballots, "letters_in", lambda ranking: None)
    shown = ENGINE.formats["council"].view(table.state)["council_ballots"]()
    assert shown[table.turn("Ada").id][0].order == ("Ben", "Cy", "Dee")


def test_the_dial_reaches_a_first_answer_only_when_it_is_set_by_hand():
    table = Table(format="council")
    assert "Contentiousness" not in table.prompt("Ada")
    turn = table.reply("Ada", "Answer: tram")
    table.do("set_contentiousness", value=1)
    table.do("retry", turn=turn)
    assert level(1).instruction in table.prompt("Ada")
