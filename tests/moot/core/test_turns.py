import pytest

from moot.core.errors import Conflict, Invalid
from tests.support.table import Table

WITH_A_GUEST = [{"name": "Ada"}, {"name": "Cy", "model": "manual"}]


def test_a_stopped_turns_text_is_kept_for_the_moderator_and_hidden_from_seats():
    table = Table().play_to(2)
    table.do("stop", turn=table.turn("Ada").id)
    table.reply("Ada", "Half a thou")

    assert (table.turn("Ada").status, table.turn("Ada").text) == ("stopped", "Half a thou")
    assert "Half a thou" not in table.prompt("Ben")


def test_a_redone_turn_is_replaced_in_later_requests():
    table = Table().play_to(2)
    first = table.reply("Ada", "A weak point.")
    table.do("retry", turn=first)
    assert "A weak point." not in table.prompt("Ada")
    table.reply("Ada", "A strong point.")
    table.reply("Ben", "Noted.")
    table.reply("Ada", "And so.")

    assert table.state.turns[first].status == "retracted"
    assert "A strong point." in table.prompt("Ben")
    assert "A weak point." not in table.prompt("Ben")


def test_a_cut_off_turn_can_be_continued_once():
    table = Table().play_to(2)
    cut = table.reply("Ada", "The cost per rider is", cut_off=True)
    table.do("continue", turn=cut)

    assert "The cost per rider is" in table.request("Ada").closing
    with pytest.raises(Conflict, match="nothing left"):
        table.do("continue", turn=cut)


def test_a_continued_conclusion_is_put_to_the_moderator_whole():
    table = Table(rounds=1)
    table.reply("Ada", "Yes.")
    table.reply("Ben", "No.")
    cut = table.reply("Clerk", "Answer: Build it.\nReasons: It is", cut_off=True)
    assert table.described["outcome"]["caveats"] == [
        "The conclusion was cut off at its length limit."
    ]
    table.do("continue", turn=cut)
    table.reply("Clerk", "cheap.\nDissent: None.")

    assert table.described["outcome"]["summary"] == "It is cheap."
    assert [decision["status"] for decision in table.described["decisions"]] == [
        "withdrawn",
        "pending",
    ]


def test_a_manual_seat_waits_without_a_worker_and_its_reply_reaches_the_others():
    table = Table(seats=WITH_A_GUEST)
    table.reply("Ada", "Build it.")
    assert (table.state.status, table.calls) == ("waiting", [])

    table.do("answer", turn=table.turn("Cy").id, text="Buses.", belief={"yes": 20, "no": 60})
    assert table.turn("Cy").belief == {"yes": 0.25, "no": 0.75}
    assert "Buses." in table.prompt("Ada")


def test_skipping_a_manual_turn_lets_the_round_go_on():
    table = Table(seats=WITH_A_GUEST).play()
    skipped = table.turn("Cy").id
    table.do("skip", turn=skipped)

    assert table.state.turns[skipped].status == "stopped"
    assert (table.state.round, table.asked) == (2, ["Ada"])


@pytest.mark.parametrize(
    ("command", "refusal", "message"),
    [
        ({"type_": "stop", "turn": "t1"}, Conflict, "is done, so it cannot be stopped"),
        ({"type_": "answer", "turn": "t3", "text": "Hi"}, Conflict, "cannot be answered"),
        ({"type_": "retry", "turn": "t99"}, Invalid, "no turn “t99”"),
        ({"type_": "paws"}, Invalid, "no command “paws”"),
        ({"type_": "say", "txt": "Hi"}, Invalid, "Did you mean “text”"),
        ({"type_": "report", "turn": "t3", "attempt": 1}, Invalid, "no command “report”"),
    ],
)
def test_a_command_that_does_not_fit_is_refused_with_its_cause(command, refusal, message):
    with pytest.raises(refusal, match=message):
        Table().play_to(2).do(**command)


@pytest.mark.parametrize(
    ("cut", "rest", "whole"),
    [
        ("It is dear. It costs $12", "It costs $120,000.", "It is dear. It costs $120,000."),
        ("It costs $12", "0,000.", "It costs $120,000."),
        ("Cheap.", "## Dissent\nNone.", "Cheap."),
    ],
)
def test_a_continuation_joins_on_without_changing_the_meaning(cut, rest, whole):
    table = Table(rounds=1).play()
    table.do("retry", turn="t3")
    table.do("continue", turn=table.reply("Clerk", f"Answer: No.\nReasons: {cut}", cut_off=True))
    table.reply("Clerk", rest)
    assert table.described["outcome"]["summary"] == whole


def test_an_old_conclusion_cannot_be_redone_over_a_newer_one():
    table = Table(rounds=1).play()
    table.do("reject", decision="d1", reason="Think again.")
    with pytest.raises(Conflict, match="gone on since"):
        table.play().do("retry", turn="t3")


def test_redoing_the_opening_of_a_busy_seat_makes_one_new_opening():
    table = Table(pace="round").play()
    table.do("challenge", seat="Ben")
    table.do("retry", turn="t2")
    turns = table.play().described["turns"]
    assert [turn["kind"] for turn in turns[2:]] == ["challenge", "opening"]


def test_a_muted_seats_turn_is_not_retracted_by_a_redo():
    table = Table().play_to(2)
    table.do("mute", seat="Ben")
    with pytest.raises(Conflict, match="muted"):
        table.do("retry", turn="t2")


def test_stopping_the_only_turn_that_did_not_fail_lets_the_round_go_on():
    table = Table()
    table.fail("Ada")
    table.do("stop", turn="t2")
    assert table.state.round == 2


def test_pasted_reasoning_is_never_sent_on():
    table = Table(seats=WITH_A_GUEST).play()
    table.do("answer", turn="t2", text="<think>I am unsure.</think>\nBuses.")
    assert ("Buses." in table.prompt("Ada"), "unsure" in table.prompt("Ada")) == (True, False)


def test_several_manual_seats_are_waited_for_in_one_sentence():
    table = Table(model="manual", seats=[{}, {}, {}])
    assert table.described["reason"] == "Waiting for you to paste a reply for Ada, Ben and Cy."
