import pytest

from moot.core.errors import Conflict, Invalid
from tests.support.table import Table


def test_a_remark_reaches_later_turns_and_shows_how_far_it_has_got():
    table = Table().play_to(2)
    table.do("say", text="Mind the budget.")
    assert "Mind the budget." not in table.prompt("Ada")
    assert table.stages == ["queued"]

    table.reply("Ada", "Cheap.")
    assert "Mind the budget." in table.prompt("Ben")
    assert table.stages == ["delivered"]

    table.reply("Ben", "Dear.")
    assert "Mind the budget." in table.prompt("Ada")
    assert table.stages == ["answered"]


def test_a_private_remark_reaches_only_its_seat():
    table = Table().play_to(2)
    table.do("say", text="Give the cost per rider.", to="Ada")
    table.reply("Ada", "Cheap.")
    assert "per rider" not in table.prompt("Ben")
    table.reply("Ben", "Dear.")
    assert "per rider" in table.prompt("Ada")


def test_a_seat_named_by_the_moderator_is_explained_to_the_models():
    table = Table()
    table.do("say", text="Ben has a point.")
    assert "Ben is Speaker B" in table.play_to(2).prompt("Ada")


def test_routed_words_are_answered_next_even_in_the_last_round():
    table = Table(rounds=2)
    table.reply("Ada", "Build it.")
    critique = table.reply("Ben", "No, since the **cost** doubles. Also noise.")
    table.reply("Ada", "Still yes.")
    table.do("route", turn=critique, to="Ada", quote="the cost doubles", note="Is this right?")
    table.reply("Ben", "Still no.")

    closing = table.request("Ada").closing
    assert "> the cost doubles" in closing
    assert "Is this right?" in closing
    assert "Also noise" not in closing
    table.reply("Ada", "It does not.")
    assert table.stages == ["answered"]
    assert "It does not." in table.prompt("Clerk")


def test_a_challenge_earns_the_seat_an_extra_turn():
    table = Table().play_to(2)
    table.do("challenge", seat="Ada")
    table.reply("Ada", "I agree with it all.")
    assert "Are you being sycophantic?" in table.request("Ada").closing

    table.reply("Ada", "I withdraw that.")
    assert "I withdraw that." in table.prompt("Ben")


def test_a_challenge_that_is_sent_twice_is_put_once():
    table = Table().play_to(2)
    table.do("challenge", seat="Ben")
    assert table.do("challenge", seat="Ben") == []


def test_a_challenge_that_a_conclusion_overtakes_is_shown_as_not_delivered():
    table = Table().play_to(2)
    table.do("challenge", seat="Ben")
    table.do("conclude")
    assert table.stages == ["not delivered"]


def test_a_route_needs_real_words_and_a_seat_that_listens():
    table = Table().play_to(2)
    with pytest.raises(Invalid, match="not in Ada’s turn"):
        table.do("route", turn="t1", to="Ben", quote="something never said")
    with pytest.raises(Invalid, match="no seat “Bem”"):
        table.do("route", turn="t1", to="Bem")
    table.do("mute", seat="Ben")
    with pytest.raises(Conflict, match="muted"):
        table.do("route", turn="t1", to="Ben")
