import pytest

from moot.core.errors import Conflict, Invalid
from tests.support.table import Table


def test_an_added_seat_reads_the_debate_and_speaks_in_this_round():
    table = Table().play_to(2)
    table.do("add_seat", name="Cy", model="test:two", expertise="accounting")
    table.reply("Ada", "Cheap.")
    table.reply("Ben", "Dear.")

    assert table.request("Cy").call.model == "test:two"
    assert all(words in table.prompt("Cy") for words in ("accounting", "Point t1.", "Dear."))


def test_a_muted_seat_is_not_asked_until_it_is_unmuted():
    table = Table(rounds=4).play_to(2)
    table.do("mute", seat="ben")
    table.reply("Ada", "One.")
    assert (table.state.round, table.asked) == (3, ["Ada"])

    table.do("mute", seat="Ben", muted=False)
    table.reply("Ada", "Two.")
    assert (table.state.round, table.asked) == (3, ["Ben"])


def test_a_new_model_takes_over_from_the_next_turn():
    table = Table().play_to(2)
    table.do("set_model", seat="Ada", model="test:two")
    assert table.request("Ada").call.model == "test:one"
    assert table.play_to(3).request("Ada").call.model == "test:two"


def test_giving_a_manual_seat_a_model_hands_its_open_turn_over():
    table = Table(seats=[{"name": "Ada"}, {"name": "Cy", "model": "manual"}]).play()
    table.do("set_model", seat="Cy", model="test:two")
    assert [turn.call.model for turn in table.calls] == ["test:two"]


def test_the_table_keeps_a_speaker_unique_names_and_its_size():
    table = Table()
    table.do("mute", seat="Ada")
    with pytest.raises(Conflict, match="last seat"):
        table.do("mute", seat="Ben")
    with pytest.raises(Conflict, match="already a seat"):
        table.do("add_seat", name="ADA")
    with pytest.raises(Conflict, match="full"):
        Table(seats=[{}] * 12).do("add_seat", name="Max")


def test_describing_a_model_takes_at_least_one_fact():
    with pytest.raises(Invalid, match="give price, context or sees"):
        Table().do("describe_model", model="test:one")
