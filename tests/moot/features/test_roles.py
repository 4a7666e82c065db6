import pytest

from moot.core.errors import Invalid
from moot.features.roles import JOBS, RUBRICS
from tests.support.debates import Debate
from tests.support.table import Table


def test_the_preset_seats_all_five_and_only_the_critic_has_the_rubric():
    table = Table(preset="five_roles", rubric="Proof")
    assert [seat.role for seat in table.state.seats.values()] == list(JOBS)
    for seat in table.state.seats.values():
        system = table.request(seat.name).system
        assert JOBS[seat.role].instruction in system
        assert (RUBRICS["proof"] in system) == (seat.role == "criticise")


def test_roles_go_by_their_published_names_too():
    seats = [{"role": role} for role in ("Exec", "Ground", "Critic", "Memory", "Orchestrator")]
    assert [seat.role for seat in Table(seats=seats).state.seats.values()] == list(JOBS)
    with pytest.raises(Invalid, match=r"seats\[0\].role"):
        Table(seats=[{"role": "jester"}, {}])


def test_a_role_and_an_edited_rubric_reach_the_next_requests():
    table = Debate(rubric="design")
    table.do("set_role", seat="Ada", role="critic")
    table.do("set_rubric", rubric="Is it quiet at night?")
    table.reply("Ada", "Yes.")
    table.reply("Ben", "No.")
    for text in (table.prompt("Ada"), table.sent(table.probes("rating")[0])):
        assert "Is it quiet at night?" in text
        assert RUBRICS["design"] not in text

    table.do("set_rubric", rubric=None)
    table.do("set_role", seat="Ada", role=None)
    assert "Your role" not in table.play_to(3).prompt("Ada")
    assert table.described["rubric"] is None
