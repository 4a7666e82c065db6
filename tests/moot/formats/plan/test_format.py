import pytest

from moot.core.errors import Invalid
from moot.formats.plan.brief import Brief
from tests.support.table import Table
from tests.support.trips import approve, example, items, pending

MOVE = {
    "start": "2027-03-06 09:00",
    "people": [{"name": "Mia"}],
    "tasks": [{"name": "Pack", "takes": "2h"}, {"name": "Move", "takes": "1h", "after": "Pack"}],
}


def test_a_late_flight_is_repaired_around_what_is_past():
    table = approve(example("dinner"))
    before = items(table)
    late = {"people": [{"name": "omar", "arrives": "16:00"}]}
    table.do("change_plan", plan=late, now="2027-11-25 10:00")
    assert table.described["decisions"][0]["status"] == "withdrawn"
    assert table.described["decisions"][0]["reason"] == "Omar: “Free from” is now Thu 25 Nov 16:00."
    after = items(table.play())

    assert after["Rent a car"]["start"] == "2027-11-25T16:00:00"
    assert after["Dinner"]["start"] == "2027-11-25T18:00:00"
    assert after["Stuff the turkey"] == before["Stuff the turkey"]
    assert "Roast" not in pending(table)["content"]["changes"]


def test_a_closed_road_is_driven_around():
    table = approve(example("wedding"))
    assert items(table)["Fetch Felix"]["place"] == "airport → venue"
    closure = {"between": ["venue", "airport"], "since": "13:00"}
    table.do("change_plan", plan={"closures": [closure]}, now="2027-06-05 13:00")
    assert items(table.play())["Fetch Felix"]["place"] == "airport → tailor → venue"


def test_words_become_tasks_that_wait_for_the_person():
    table = Table(format="plan")
    table.reply("Planner", 'Here:\n```json\n{"tasks": [{"name": "Pack", "takes": 90, "x": 1}]}```')
    assert table.described["understood"] == {"tasks": [{"name": "Pack", "takes": "90"}]}
    assert (table.state.status, table.described["plan"]) == ("waiting", None)

    table.do("describe_plan", plan=MOVE)
    assert "Move (Sat 6 Mar 11:00–12:00, Mia)" in table.prompt("Critic")
    table.reply("Critic", "Packing always overruns.")
    assert pending(table)["content"]["dissent"] == "- Critic: Packing always overruns."


def test_a_change_that_was_not_read_is_not_called_harmless():
    table = approve(Table(format="plan", plan=MOVE))
    table.do("say", text="Mia is an hour late.")
    table.reply("Planner", "What a pity.")
    assert "does not allow for them" in table.state.get(Brief).drafted[0]


def test_a_change_in_words_is_drafted_and_changes_nothing_unconfirmed():
    table = approve(Table(format="plan", plan=MOVE))
    table.do("say", text="Packing takes four hours.")
    assert "Packing takes four hours." in table.prompt("Planner")
    table.reply("Planner", '{"tasks": [{"name": "pack", "takes": "4h"}]}')

    assert [task["takes"] for task in table.described["understood"]["tasks"]] == ["4h", "1h"]
    assert items(table)["Pack"]["end"] == "2027-03-06T11:00:00"


def test_the_planner_chooses_among_valid_schedules():
    people = [{"name": "Mia"}, {"name": "Jon", "arrives": "18:00"}]
    table = Table(format="plan", plan=MOVE | {"people": people})
    table.reply("Planner", "Choice: 2\nReasons: It is fairer.")
    move = items(table.play())["Move"]
    assert (move["who"], move["by"], move["why"]) == (["Jon"], "Planner", "It is fairer.")


def test_a_deadline_that_cannot_be_met_is_explained():
    table = Table(format="plan", plan=MOVE | {"deadline": "11:00"})
    assert (table.state.status, table.calls) == ("waiting", [])
    assert "12:00" in table.described["reason"]


def test_a_bad_change_names_its_field():
    with pytest.raises(Invalid, match=r"plan.tasks\[1\].after: .*Did you mean “Pack”"):
        Table(format="plan", plan=MOVE).do(
            "change_plan", plan={"tasks": [{"name": "Move", "after": "Pak"}]}
        )
