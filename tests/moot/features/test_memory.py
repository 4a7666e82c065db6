from moot.core.models import FREE, Profile
from moot.core.prompts import request_for
from tests.support.table import Table

SMALL = Profile(context=3000, prices=FREE)


def play_at_length(table):
    while table.calls:
        turn = table.calls[0]
        text = f"Summary {turn.id}." if turn.cue.aside else f"Point {turn.id}. " + "word " * 150
        table.reply(turn.seat, text)
    return list(table.state.turns.values())


def test_a_long_session_is_summarised_and_keeps_the_moderators_words_whole():
    table = Table(profile=SMALL, rounds=15)
    table.do("say", text="Never spend over 4 million.")
    turns = play_at_length(table)

    assert {turn.status for turn in turns} == {"done"}
    assert all(turn.call.input_estimate + turn.call.max_tokens <= 3000 for turn in turns)
    last = request_for(table.state, table.turn("Ben")).text
    assert "Never spend over 4 million." in last
    assert "Summary t" in last
    assert "Point t1." not in last


def test_every_turn_is_either_read_or_summarised():
    table = Table(profile=SMALL, rounds=15)
    turns = play_at_length(table)

    read = "".join(request_for(table.state, turn).text for turn in turns if turn.seat == "Clerk")
    assert all(f"Point {turn.id}." in read for turn in turns if turn.seat != "Clerk")


def test_a_seat_with_room_reads_everything():
    seats = [{"name": "Ada", "model": "test:small"}, {"name": "Ben"}]
    table = Table(seats=seats, profiles={"test:small": SMALL}, rounds=10)
    play_at_length(table)

    assert "Summary t" in request_for(table.state, table.turn("Ada")).text
    assert "Point t1." in request_for(table.state, table.turn("Ben")).text


def test_a_question_that_cannot_fit_fails_the_turn_and_is_never_cut():
    table = Table(profile=SMALL, question="word " * 3000)
    assert table.state.status == "failed"
    assert "longer context" in table.turn("Ada").error


def test_a_model_that_holds_less_than_was_thought_is_asked_again_with_less():
    table = Table(rounds=12)
    while table.state.round < 10:
        table.reply(table.calls[0].seat, "word " * 150)
    too_long = table.request("Ada").call.input_estimate
    table.fail("Ada", kind="context")
    table.play(until=lambda: "Ada" in table.asked)
    assert table.request("Ada").call.input_estimate < 0.75 * too_long


def test_a_turn_longer_than_the_context_is_summarised_in_pieces():
    table = Table(profile=SMALL, seats=[{"name": "Ada"}, {"name": "Cy", "model": "manual"}]).play()
    pasted = " ".join(f"w{number}x" for number in range(3000))
    table.do("answer", turn="t2", text=pasted)
    turns = play_at_length(table)

    pieces = [turn.cue.piece for turn in turns if turn.cue.piece]
    assert "".join(pasted[start:end] for _, start, end in pieces) == pasted
    assert "w2999x" in request_for(table.state, table.turn("Clerk")).text
    assert (table.turn("Ada").round, table.turn("Ada").status) == (2, "done")
