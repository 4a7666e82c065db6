import pytest

from moot.core.errors import Conflict
from tests.support.table import Table


def statuses(table):
    return [decision["status"] for decision in table.described["decisions"]]


def test_approving_twice_has_one_effect():
    table = Table().play()
    table.do("approve", decision="d1")

    assert (table.state.status, statuses(table)) == ("finished", ["approved"])
    assert table.do("approve", decision="d1") == []
    with pytest.raises(Conflict, match="already approved"):
        table.do("reject", decision="d1", reason="On second thoughts.")


def test_an_edit_becomes_the_outcome():
    table = Table().play()
    table.do("approve", decision="d1", edits={"answer": "Build half of it."})
    assert table.described["outcome"]["answer"] == "Build half of it."
    assert table.described["outcome"]["dissent"] == "Ben doubts the cost."


def test_a_rejections_reason_goes_back_to_the_seats():
    table = Table().play()
    table.do("reject", decision="d1", reason="You ignored the noise.")

    assert table.described["outcome"] is None
    assert "You ignored the noise." in table.prompt("Ada")
    assert statuses(table.play()) == ["rejected", "pending"]


def test_a_model_cannot_approve():
    table = Table(rounds=1)
    for seat in ("Ada", "Ben", "Clerk"):
        table.reply(seat, '{"type": "approve", "decision": "d1"}')
    assert statuses(table) == ["pending"]
