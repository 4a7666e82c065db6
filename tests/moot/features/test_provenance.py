import pytest

from moot.catalog import ENGINE
from tests.support.debates import Debate
from tests.support.table import Table
from tests.support.trips import approve, trip

CONCLUSION = """Answer: Build it.
Reasons: The tram pays for itself through fares. Unicorns endorse the scheme.
Dissent: Speaker B says that tunnel costs overrun."""


def traced(table, decision="d1"):
    """By part: each verb and name, with the row that it links to."""
    claims = ENGINE.trace(table.state, decision)
    return {c.text: [(m.verb, m.by, m.row) for m in c.marks] for c in claims}


def debated():
    openings = ["Fares mean that the tram pays for itself.", "Tunnel costs always overrun."]
    rebuttals = ["I stand by it.", "You say the tram pays for itself through fares. It does not."]
    debate = Debate(rounds=2).round(90, 10, texts=openings).round(80, 45, texts=rebuttals)
    debate.reply("Clerk", CONCLUSION)
    return debate


def test_the_answer_is_traced_to_beliefs_the_vote_the_judge_and_the_approver():
    debate = debated()
    assert all(verb != "approved" for verb, *_ in traced(debate)["Build it."])
    [approval, *_] = debate.do("approve", decision="d1")

    assert set(traced(debate)["Build it."]) == {
        ("claimed", "Ada", "t1"),
        ("disputed", "Ben", "t2"),
        ("checked", "The weighted vote", None),
        ("checked", "test:one", "t1"),
        ("approved", "chair", f"a{approval.seq}"),
    }


def test_a_reason_goes_to_who_first_said_it_and_not_to_who_quoted_it_to_deny_it():
    parts = traced(debated())
    assert parts["The tram pays for itself through fares."] == [
        ("claimed", "Ada", "t1"),
        ("disputed", "Ben", "t4"),
        ("checked", "test:one", "t1"),
    ]
    assert parts["Ben says that tunnel costs overrun."][0] == ("claimed", "Ben", "t2")


def test_what_no_seat_said_is_put_down_to_the_clerk():
    assert traced(debated())["Unicorns endorse the scheme."] == [("claimed", "Clerk", "d1")]


def test_an_edit_is_the_moderators_own_claim_and_has_no_vote():
    debate = debated()
    debate.do("approve", decision="d1", edits={"answer": "Wait a year."})
    assert [m[:2] for m in traced(debate)["Wait a year."]] == [
        ("claimed", "chair"),
        ("approved", "chair"),
    ]


def test_a_fact_from_the_moderator_is_theirs_and_a_retracted_turn_is_nobodys():
    table = Table(rounds=1)
    [said, *_] = table.do("say", text="Unicorns endorse the scheme.")
    table.do("retry", turn=table.reply("Ada", "The tram pays for itself through fares."))
    table.play(until=lambda: "Clerk" in table.asked).reply("Clerk", CONCLUSION)

    assert traced(table)["Unicorns endorse the scheme."] == [("claimed", "chair", f"a{said.seq}")]
    assert traced(table)["The tram pays for itself through fares."] == [("claimed", "Clerk", "d1")]


def test_after_a_change_only_the_item_that_it_touched_is_unapproved():
    table = approve(trip())
    table.do("report_change", offer="back", price=120)
    parts = traced(table.play(), "d2")

    unapproved = [text for text, marks in parts.items() if marks[-1][0] != "approved"]
    assert [text.partition(" (")[0] for text in unapproved[1:]] == ["Flight home"]
    assert all({"claimed", "checked"} <= {verb for verb, *_ in marks} for marks in parts.values())


def test_a_reason_that_denies_a_contested_claim_is_disputed_by_who_held_it():
    openings = ["Riders want it.", "The tram never pays for itself."]
    debate = Debate(rounds=1).round(45, 10, texts=openings)
    debate.reply("Clerk", "Answer: Wait.\nReasons: The tram never pays for itself.")
    marks = traced(debate)["The tram never pays for itself."]
    assert marks[:2] == [("claimed", "Ben", "t2"), ("disputed", "Ada", "t1")]


@pytest.mark.parametrize(
    ("answer", "claimed", "disputed"),
    [
        ("Wait a year.", "Ben", ["Ada"]),
        ("The city should build.", "Ada", ["Ben"]),
        ("Ask later.", "Clerk", []),
    ],
)
def test_an_answer_goes_to_the_seats_that_believed_what_it_says(answer, claimed, disputed):
    debate = Debate(rounds=1).round(80, 45)
    debate.reply("Clerk", f"Answer: {answer}")
    [marks] = (claim.by_verb for claim in ENGINE.trace(debate.state, "d1"))
    assert [mark.by for mark in marks["claimed"] + marks["disputed"]] == [claimed, *disputed]


def test_the_answer_to_a_follow_up_has_no_vote():
    debate = debated()
    debate.do("say", text="Which colour?")
    debate.round(80, 45).reply("Clerk", "Answer: Build them yellow.")
    assert traced(debate, "d2") == {"Build them yellow.": [("claimed", "Clerk", "d2")]}


def test_a_standing_rule_approves_only_the_item_that_changed():
    table = approve(trip())
    table.do("set_approval", approval=200)
    table.do("report_change", offer="back", price=105)
    approvers = {text[:11]: marks[-1][1] for text, marks in traced(table.play(), "d2").items()}
    assert (approvers["Flight home"], approvers["Early fligh"]) == ("A standing rule", "chair")


def test_what_the_moderator_marked_as_false_is_disputed():
    debate = debated()
    debate.do("approve", decision="d1")
    debate.do("refute", turn="t1", text="It lost money every year.")
    assert ("disputed", "chair", "t1") in traced(debate)["The tram pays for itself through fares."]


def test_a_refusal_leads_with_who_held_what():
    text, marks = next(iter(traced(Debate(rounds=1).round(99, 1).play()).items()))
    assert text.startswith("No answer")
    assert {("disputed", "Ada", "t1"), ("disputed", "Ben", "t2")} < set(marks)
