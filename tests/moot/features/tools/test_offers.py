import pytest

from moot.core.errors import Invalid
from moot.core.models import FREE, Profile
from moot.features.tools.offers import SEARCH, ToolsListed
from tests.support.evidence import Hearing, file
from tests.support.table import Table
from tests.support.tools import Workshop, desk_tool

SEARCHER = Profile(context=200_000, prices=FREE, searches=True)


def test_by_default_tools_come_only_with_evidence():
    table = Workshop(tools="default")
    assert (table.offered("Ada"), table.turn("Ada").call.tooling) == ([], None)

    table.do("add_evidence", evidence=[file()])
    assert table.play_to(2).offered("Ada") == ["search_evidence", "calculate"]
    assert Hearing(tools=[]).request("Ada").tools == ()


def test_switching_tools_changes_the_next_request():
    table = Workshop(tools=[])
    table.do("set_tools", tools=["desk", "Calculate"])
    assert table.offered("Ada") == []
    assert table.play_to(2).offered("Ada") == ["calculate", "desk__file", "desk__count"]

    table.do("set_tools", tools=[""])
    table.reply("Ada", "Yes.")
    assert table.offered("Ben") == []
    with pytest.raises(Invalid, match="Did you mean “calculate”"):
        table.do("set_tools", tools=["calculator"])


def test_only_a_models_free_turn_has_tools():
    seats = [{"name": "Ada"}, {"name": "Ben", "model": "manual"}]
    table = Workshop(seats=seats, rounds=1, instruments="standard")
    table.do("answer", turn="t2", text="No.")
    table.play()
    assert table.state.probes
    assert [call.id for call in table.state.calls if call.call.tooling] == ["t1"]


def test_a_seats_tools_are_stored_once():
    table = Workshop().play()
    assert [turn.id for turn in table.state.turns.values() if turn.prompt.tools] == ["t1", "t2"]


def test_a_model_searches_by_its_provider_or_else_by_the_endpoint():
    seats = [{"name": "Ada", "model": "test:big"}, {"name": "Ben"}]
    spec = {"tools": ["web_search"], "seats": seats, "profiles": {"test:big": SEARCHER}}
    table = Workshop(known=[ToolsListed(name="web_search", tools=(SEARCH,))], **spec)

    assert (table.offered("Ada"), table.request("Ada").call.searches) == ([], 4)
    assert (table.offered("Ben"), table.request("Ben").call.searches) == (["web_search"], 0)
    assert Workshop(**spec).offered("Ben") == []
    assert not Table(profile=SEARCHER).request("Ada").call.searches


def test_tools_that_do_not_fit_are_counted_and_the_turn_goes_ahead():
    tools = tuple(desk_tool(f"t{n}", description="Word. " * 200) for n in range(20))
    known = [ToolsListed(name="desk", tools=tools)]
    table = Workshop(known=known, profile=Profile(context=4096, prices=FREE))

    offered, call = table.offered("Ada"), table.turn("Ada").call
    assert offered[0] == "calculate"
    assert 0 < call.tools_left_out == 21 - len(offered)
    assert call.input_estimate + call.max_tokens < 4096


@pytest.mark.parametrize(("tools", "cannot"), [(["calculate"], True), (["fetch_page"], False)])
def test_the_fact_checker_is_told_whether_it_can_look_things_up(tools, cannot):
    table = Workshop(tools=tools, seats=[{"name": "Ada", "role": "ground"}, {"name": "Ben"}])
    assert ("cannot look anything up" in table.prompt("Ada")) == cannot
