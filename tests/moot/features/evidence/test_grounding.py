import json

import pytest

from moot.core.errors import Conflict
from tests.support.evidence import TUNNEL, Hearing, long_file

SEATS = [{"name": "Ada"}, {"name": "Ben", "role": "ground"}]


def hearing(**spec):
    return Hearing(**{"evidence": [long_file()], "instruments": "standard", "seats": SEATS} | spec)


def query(table, text=None):
    (probe,) = table.probes("query")
    table.report(probe, text or json.dumps({"query": "tunnel overran"}))
    return probe


def test_a_gap_brings_a_search_by_the_ground_seat_and_a_round_on_it():
    table = hearing().round(95, 5).round(90, 10)
    assert table.asked == []

    probe = query(table)
    assert probe.seat == "Ben"
    assert "The tram pays for itself" in table.sent(probe)
    assert TUNNEL in table.prompt("Ada")
    assert "The evidence was searched for:\n> tunnel overran" in table.prompt("Ada")

    table.round(20, 10)
    (gap,) = table.described["gaps"]
    assert (gap["round"], gap["query"]) == (3, "tunnel overran")
    assert gap["divergence"][0] > 0.3 > gap["divergence"][1]
    assert table.asked == ["Clerk"]
    assert table.refolded() == table.state


def test_seats_that_agree_need_no_search():
    table = hearing().round(80, 70).round(80, 75)
    assert (table.asked, table.described["gaps"]) == (["Ada"], [])


def test_a_debate_that_is_stuck_searches_before_it_stops_early():
    table = hearing(rounds=9).round(95, 5).round(95, 5)
    query(table)
    table.round(95, 5)
    assert table.asked == ["Clerk"]


def test_code_stands_in_for_an_unreadable_query():
    table = hearing().round(95, 5).round(90, 10)
    query(table, "I would search for many things.")
    assert "What did the last line cost?" in table.described["gaps"][0]["query"]
    assert table.asked == ["Ada"]


def test_the_moderator_can_put_a_conclusion_to_the_evidence():
    table = hearing(instruments="off", rounds=1).play()
    table.do("ground")
    with pytest.raises(Conflict, match="already"):
        table.do("ground")
    query(table)

    assert table.described["decisions"][0]["status"] == "withdrawn"
    assert TUNNEL in table.prompt("Ada")
    assert table.play().state.round == 2


def test_a_rollback_retracts_the_search():
    table = hearing().round(95, 5).round(90, 10)
    query(table)
    table.do("rollback", round=1, lesson="Start from the costs.")
    assert TUNNEL not in table.prompt("Ada")
    assert table.described["gaps"] == []
