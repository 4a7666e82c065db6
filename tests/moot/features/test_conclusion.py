import pytest

from moot.core.errors import Conflict
from moot.core.prompts import request_for
from tests.support.table import Table


def test_conclude_stops_what_is_streaming_even_during_a_pause():
    table = Table().play_to(2)
    table.do("pause")
    table.do("conclude")

    assert table.turn("Ada").status == "stopped"
    assert "Point t2." in table.prompt("Clerk")


def test_a_follow_up_reopens_a_finished_session_with_its_memory():
    table = Table().play()
    table.do("approve", decision="d1")
    with pytest.raises(Conflict, match="finished"):
        table.do("pause")
    table.do("say", text="And if fares double?")

    for words in ("And if fares double?", "Point t2.", "Riders want it."):
        assert words in table.prompt("Ada")
    table.play()
    assert "And if fares double?" in request_for(table.state, table.turn("Clerk")).closing
    assert [d["status"] for d in table.described["decisions"]] == ["approved", "pending"]


def test_a_conclusion_that_the_discussion_overtakes_cannot_be_approved():
    table = Table().play()
    table.do("challenge", seat="Ben")

    assert table.asked == ["Ben"]
    with pytest.raises(Conflict, match="already withdrawn"):
        table.do("approve", decision="d1")
    assert table.play().described["decisions"][-1]["status"] == "pending"


def test_a_follow_up_comes_last_and_the_seats_hear_how_the_conclusion_was_edited():
    table = Table().play()
    table.do("approve", decision="d1", edits={"answer": "Build half of it."})
    table.do("say", text="What about trains?")
    request = table.request("Ada")

    assert "Build half of it." in request.text
    assert ("What about trains?" in request.closing, "tram" in request.closing) == (True, False)
