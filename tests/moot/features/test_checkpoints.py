import pytest

from moot.core.errors import Conflict, Invalid
from moot.core.models import FREE, Profile
from moot.features.checkpoints import checkpoints
from tests.support.debates import Debate
from tests.support.table import Table

DEAD_END = "A monorail above the harbour, funded through casino licences, solves everything."


def rolled_back(**spec):
    """From the middle of round 3 to the end of round 1."""
    table = Debate(rounds=4, **spec).round(90, 10, texts=["Riders want it.", "Too dear."])
    table.do("say", text="Think bigger.")
    table.round(90, 80, texts=[DEAD_END, "A monorail it is."])
    table.do("route", turn="t3", to="Ben", quote="casino licences")
    table.do("set_contentiousness", value=0.1)
    table.do("add_seat", name="Cy")
    table.do("rollback", round=1, lesson="Ada: stay on the ground.")
    return table


def test_the_retracted_turns_stay_readable_and_leave_every_later_request():
    table = rolled_back()
    since = len(table.state.turns) - 1, len(table.state.probes)
    assert [t["status"] for t in table.described["turns"]][:5] == ["done"] * 2 + ["retracted"] * 3
    assert table.described["turns"][2]["text"] == DEAD_END
    assert [reading["round"] for reading in table.described["readings"]] == [1]

    state = table.play().state
    turns, probes = list(state.turns.values())[since[0] :], list(state.probes.values())[since[1] :]
    assert [turn.round for turn in turns] == [2, 2, 2, 3, 3, 3, 4, 4, 4, 4]
    for call in [*turns, *probes]:
        assert not any(word in table.sent(call) for word in ("monorail", "casino", "Think bigger"))
    for turn in turns:
        assert "Ada: stay on the ground.\n(Ada is Speaker A.)" in table.sent(turn)
        assert "Riders want it." in table.sent(turn)


def test_a_checkpoint_says_when_its_round_was_held():
    state = rolled_back().state
    assert [each.at for each in checkpoints(state)] == [state.turns["t2"].started_at]


def test_spending_seats_and_the_dial_do_not_rewind():
    table = rolled_back()
    assert "Contentiousness: 0.1" in table.prompt("Ada")
    assert list(table.state.seats) == ["Ada", "Ben", "Cy"]
    assert table.state.usage.tokens == sum(call.usage.tokens for call in table.state.calls)
    assert table.stages == ["retracted"] * 4 + ["delivered", "queued", "delivered"]


def test_a_summary_of_retracted_turns_is_not_used():
    table = Table(rounds=9, profile=Profile(context=2200, prices=FREE), length="short")
    while table.state.round < 7:
        seat = table.asked[0]
        table.reply(seat, "A summary." if seat == "Clerk" else "word " * 80)
    assert "A summary." in table.prompt("Ada")
    table.do("rollback", round=1, lesson="Be brief.")
    assert "A summary." not in table.prompt("Ada")


def test_going_down_a_retracted_path_again_is_an_alarm():
    table = rolled_back()
    table.report(table.state.turns["t5"])
    table.reply("Ada", "Casino licences could fund a harbour monorail.")
    table.believe("Ada", 90)
    table.reply("Ben", "Buses along the harbour would be cheaper.")
    table.believe("Ben", 10)
    assert [(a["kind"], a["like"]) for a in table.described["alarms"]] == [("retraced", "t3")]


def test_with_no_lesson_given_moot_words_one_from_the_readings():
    table = Debate(rounds=4).round(90, 10).round(90, 85, texts=[DEAD_END, "Yes."])
    table.do("rollback", round=1)
    assert "“build” has been set aside. Change your mind only" in table.prompt("Ada")
    assert "monorail" not in table.prompt("Ada")


def test_the_clerk_drafts_a_lesson_from_the_rounds_that_would_go():
    table = (
        Debate().round(90, 10, texts=["Riders.", "Dear."]).round(90, 10, texts=[DEAD_END, "No."])
    )
    table.do("draft_lesson", round=1)
    (probe,) = table.probes()
    assert DEAD_END in table.sent(probe)
    assert "Riders." not in table.sent(probe)

    table.report(probe, '{"lesson": "Speaker A costed nothing."}')
    assert table.described["lesson_draft"] == "Ada costed nothing."


@pytest.mark.parametrize("kept", [1, 2])
def test_a_finished_session_is_reopened_and_its_conclusion_withdrawn(kept):
    table = Table(rounds=2).play()
    table.do("approve", decision="d1", edits={"answer": "Build half."})
    table.do("rollback", round=kept, lesson="Too hasty.")

    assert (table.described["outcome"], table.state.round) == (None, kept + 1)
    assert "Build it." not in table.prompt("Ada")
    assert "Build half." not in table.prompt("Ada")
    assert [d["status"] for d in table.play().described["decisions"]] == ["withdrawn", "pending"]


def test_round_by_round_it_waits_at_the_checkpoint():
    table = Table(pace="round").play()
    table.do("next_round")
    table.play().do("rollback", round=1, lesson="No.")
    assert (table.state.hold.cause, table.state.round, table.calls) == ("round", 1, [])


def test_only_the_end_of_a_round_is_a_checkpoint():
    table = Table().play_to(2)
    for command, fields in [
        ("rollback", {}),
        ("name_checkpoint", {"name": "x"}),
        ("draft_lesson", {}),
    ]:
        with pytest.raises(Conflict, match="The latest checkpoint is round 1"):
            table.do(command, round=2, **fields)
    with pytest.raises(Invalid, match="round"):
        table.do("rollback", round=0)
    with pytest.raises(Invalid, match="lesson"):
        table.do("rollback", round=1, lesson="x" * 2_001)


def test_a_name_goes_with_its_round():
    table = Table(rounds=4).play_to(3)
    table.do("name_checkpoint", round=1, name="Before the monorail")
    table.do("name_checkpoint", round=2, name="Monorail")
    table.do("rollback", round=1, lesson="No.")
    names = [point["name"] for point in table.play_to(3).described["checkpoints"]]
    assert names == ["Before the monorail", None]


def test_a_lesson_is_edited_and_switched_off():
    table = Table(rounds=4).play_to(2)
    table.do("rollback", round=1, lesson="No monorails.")
    table.do("edit_lesson", lesson="l1", text="No airships.")
    table.play(until=lambda: table.asked == ["Ben"])
    assert "No airships." in table.prompt("Ben")
    assert "monorails" not in table.prompt("Ben")

    table.do("edit_lesson", lesson="l1", active=False)
    assert "airships" not in table.play_to(3).prompt("Ada")


def test_what_was_said_between_rounds_goes_with_the_later_one():
    table = Table(pace="round").play()
    table.do("say", text="Money is free.")
    table.do("next_round")
    table.play().do("retry", turn="t1")
    fork = table.play().fork(round=1, start=True)
    table.do("rollback", round=1, lesson="It is not.")

    for branch in (table, fork):
        assert branch.turn("Ada").cue.kind == "opening"
        assert "Money is free." not in branch.prompt("Ada")
        assert branch.state.turns["t1"].status == "retracted"


def test_the_clerk_drafts_during_a_pause():
    table = Debate().round(90, 10)
    table.do("pause")
    table.reply("Ada", DEAD_END)
    table.do("draft_lesson", round=1)
    assert [probe.cue.kind for probe in table.probes()] == ["draft of a lesson"]
