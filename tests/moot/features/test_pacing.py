import pytest

from moot.core.errors import Conflict
from tests.support.table import Table


def test_a_pause_lets_turns_finish_and_starts_none():
    table = Table()
    table.do("pause")
    table.play()
    assert [turn.status for turn in table.state.turns.values()] == ["done", "done"]
    assert table.state.status == "paused"

    table.do("resume")
    assert (table.state.status, table.asked) == ("running", ["Ada"])


def test_round_by_round_waits_after_each():
    table = Table(pace="round").play()
    assert (table.state.status, table.state.round) == ("waiting", 1)

    table.do("next_round")
    assert (table.play().state.status, table.state.round) == ("waiting", 2)
    table.do("set_pace", pace="auto")
    assert table.play().described["outcome"]


def test_next_round_does_not_fit_mid_round():
    with pytest.raises(Conflict, match="not between rounds"):
        Table(pace="round").do("next_round")
