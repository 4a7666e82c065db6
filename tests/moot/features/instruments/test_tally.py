import pytest

from moot.core.errors import Conflict
from tests.support.debates import REFUSAL, Debate


def flat(*beliefs, **spec):
    """Three rounds of eight, in which nobody moves."""
    table = Debate(rounds=8, **spec)
    for _ in range(3):
        table.round(*beliefs)
    return table


def test_two_flat_rounds_end_the_debate_and_it_says_why():
    outcome = flat(80, 75).play().described["outcome"]

    assert outcome["caveats"] == [
        "Stopped early. The seats agree, and no belief moved in rounds 2 and 3."
    ]
    assert (outcome["answer"], outcome["refusal"]) == ("Build it.", False)


def test_beliefs_that_lag_behind_the_speakers_still_stop_the_debate():
    table = Debate(rounds=8)
    for seat in ["Ada", "Ben"] * 3:
        table.reply(seat, f"Point {table.turn(seat).id}.")
    assert table.asked == []
    while late := table.probes("belief"):
        table.believe(late[0].seat, 80)
    assert table.state.last_round == 3


def test_it_goes_on_if_told_to_or_if_a_seat_moves_or_the_moderator_has_spoken():
    assert flat(80, 75, stop_early=False).asked == ["Ada"]
    assert Debate(rounds=8).round(80, 75).round(80, 75).round(80, 40).asked == ["Ada"]
    assert Debate(rounds=8).round(90, 10).round(10, 90).round(90, 10).asked == ["Ada"]

    table = Debate(rounds=8).round(80, 75).round(80, 75)
    table.do("say", text="Mind the noise.")
    assert table.round(80, 75).asked == ["Ada"]


def test_the_opening_vote_stands_beside_the_final_one():
    table = Debate(seats=[{}] * 3, rounds=2).round(20, 30, 90).round(70, 80, 90)
    table.reply("Clerk", "It is a close thing, in plain prose.")

    outcome = table.described["outcome"]
    assert outcome["opening_vote"] == {
        "answer": "wait",
        "seats": {"Ada": "wait", "Ben": "wait", "Cy": "build"},
    }
    assert outcome["final_vote"]["shares"] == pytest.approx({"build": 0.8, "wait": 0.2})
    assert outcome["answer"] == "build"


def test_seats_that_stay_apart_give_questions_and_an_answer_to_one_resumes_the_debate():
    table = flat(95, 5)
    assert "the meeting gives no answer" in table.prompt("Clerk")
    table.reply("Clerk", f"Answer: Build it.\n{REFUSAL}")
    outcome = table.described["outcome"]
    assert (outcome["answer"], outcome["dissent"]) == (None, "Ben doubts the cost.")
    assert outcome["questions"][:2] == ["What does a kilometre cost?", "How many would ride it?"]

    table.do("settle", question=outcome["questions"][0], text="Nine million.")
    said = "> What does a kilometre cost?\n\nThe moderator says to everyone:\nNine million."
    assert said in table.prompt("Ada")
    outcome = table.round(90, 80).play().described["outcome"]
    assert (outcome["answer"], outcome["caveats"], table.state.round) == ("Build it.", [], 4)


@pytest.mark.parametrize(
    ("reply", "questions"),
    [
        ("They differ. **Questions:** Is it cheap? Is it safe?", ["Is it cheap?", "Is it safe?"]),
        ("## Questions\n- Is it cheap?\n\n## Dissent\nBen.", ["Is it cheap?"]),
        ("They differ.", ["What fact would show “build” rather than “wait”?"]),
    ],
)
def test_a_refusal_always_has_questions(reply, questions):
    table = Debate(seats=[{"model": "manual"}] * 2, rounds=1, instruments="off")
    table.do("answer", turn="t1", text="Yes.", belief={"build": 1})
    table.do("answer", turn="t2", text="No.", belief={"wait": 1})
    table.reply("Clerk", reply)
    assert table.described["outcome"]["questions"] == questions


def test_the_moderator_can_ask_for_an_answer_anyway():
    table = flat(95, 10).play()
    table.do("answer_anyway")
    assert "Answer: <one sentence" in table.prompt("Clerk")

    outcome = table.play().described["outcome"]
    assert outcome["answer"] == "Build it."
    assert "still far apart" in outcome["caveats"][-1]
    with pytest.raises(Conflict, match="has not declined"):
        table.do("answer_anyway")


def test_a_dissenter_whose_last_belief_is_missing_is_not_taken_to_agree():
    table = Debate(seats=[{}] * 3, rounds=2).round(99, 99, 1).round(99, 99)
    table.reply("Cy", "Still no.")
    described = table.play().described

    assert described["progress"]["sentence"].endswith("there is no belief from Cy.")
    assert described["outcome"]["refusal"]
    assert described["outcome"]["caveats"] == [
        "Cy’s last belief is missing, so the vote has the one from round 1."
    ]


def test_a_follow_up_to_an_answer_is_answered_though_the_seats_are_apart():
    table = Debate(rounds=1).round(95, 5).play()
    table.do("answer_anyway")
    table.play().do("say", text="What colour should it be?")
    table.round(95, 5)
    assert "must answer that" in table.prompt("Clerk")
    assert "gives no answer" not in table.prompt("Clerk")


def test_merging_two_answers_lifts_a_refusal():
    table = Debate(rounds=1).round(95, 5).play()
    table.do("merge_answers", answer="wait", into="build")
    assert table.play().described["outcome"]["answer"] == "Build it."


def test_a_large_table_that_is_evenly_split_gives_no_answer():
    def refuses(*beliefs):
        table = Debate(seats=[{}] * len(beliefs), rounds=1).round(*beliefs).play()
        return table.described["outcome"]["refusal"]

    assert refuses(95, 95, 95, 5, 5)
    assert not refuses(95, 95, 95, 95, 5)


def test_the_conclusion_says_when_agreement_came_too_easily():
    outcome = Debate().round(90, 10).round(90, 88).round(90, 88).play().described["outcome"]
    assert outcome["caveats"] == ["The seats agreed suspiciously fast, without new evidence."]
