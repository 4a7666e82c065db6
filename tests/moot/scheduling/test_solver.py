from importlib.resources import files

import pytest
import yaml

from moot.core.values import parse
from moot.scheduling import solver
from moot.scheduling.check import violations
from moot.scheduling.problem import Problem
from moot.scheduling.schedule import Impasse
from moot.scheduling.solver import solve
from tests.moot.scheduling.planted import START, at, edited

ROADS = [{"between": "a, b", "takes": 30}, {"between": "b, c", "takes": 30}]


def example(name):
    text = (files("moot") / "examples" / f"{name}.yaml").read_text(encoding="utf-8")
    return parse(Problem, yaml.load(text, yaml.BaseLoader)["plan"])


def plan(*tasks, people=({"name": "Ann"},), **more):
    return parse(Problem, {"start": START, "people": people, "tasks": tasks, **more})


def best(problem, **repair):
    options = solve(problem, **repair)
    assert not isinstance(options, Impasse), options
    for option in options:
        assert violations(problem, option.schedule, now=repair.get("now")) == []
    return options[0].schedule


def by_task(schedule):
    return {slot.task: slot for slot in schedule if slot.task}


def changed(before, after):
    return {name for name, slot in by_task(after).items() if slot != by_task(before).get(name)}


def test_the_dinner_survives_a_late_flight():
    dinner = example("dinner")
    before, now = best(dinner), dinner.start.replace(hour=10)
    delayed = edited(dinner, people={"Omar": {"arrives": "16:00"}})
    assert violations(delayed, before, now=now)
    after = best(delayed, previous=before, now=now)
    assert {"Rent a car"} <= changed(before, after)
    assert len(changed(before, after)) <= 3

    too_late = edited(dinner, people={"Omar": {"arrives": "17:00"}})
    assert solve(too_late, previous=before, now=now).remedy == "Move the start of Dinner to 18:30"


def test_the_wedding_survives_a_closed_road():
    wedding = example("wedding")
    before, now = best(wedding), wedding.start.replace(hour=13)
    closed = edited(wedding, closures=[{"between": "airport, venue", "since": "13:00"}])
    assert violations(closed, before, now=now)
    assert by_task(best(closed, previous=before, now=now))["Fetch Felix"].via == ("tailor",)


def test_work_spans_nights_and_weekends_and_needs_nobody():
    tasks = {"name": "A", "takes": "2d"}, {"name": "B", "takes": "1h", "after": "A"}
    a, b = best(plan(*tasks, people=(), hours="09:00-17:00", weekends=False))
    assert [f"{when:%a %H:%M}" for when in (a.start, a.end, b.start)] == [
        "Fri 09:00",
        "Mon 17:00",
        "Tue 09:00",
    ]
    assert a.who == ()


def test_an_oven_keeps_someone_home_but_not_busy():
    problem = plan(
        {"name": "Roast", "takes": 120, "at": "a", "passive": True, "starts": "08:00"},
        {"name": "Chop", "takes": 60, "at": "a"},
        {"name": "Shop", "takes": 10, "at": "b"},
        travel=ROADS,
    )
    slots = by_task(best(problem))
    assert (slots["Chop"].start, slots["Shop"].start) == (at(0), at(150))


def test_a_driver_waits_for_a_road_when_that_is_quicker():
    problem = plan(
        {"name": "Visit", "takes": 10, "at": "b"},
        people=[{"name": "Ann", "at": "a"}],
        travel=[*ROADS, {"between": "a, c", "takes": 60}],
        closures=[{"between": "a, b", "since": "08:00", "until": "08:10"}],
    )
    drive, _ = best(problem)
    assert (drive.start, drive.end, drive.via) == (at(10), at(40), ())


def test_options_trade_speed_for_fairness():
    people = [{"name": "Ann"}, {"name": "Bob", "arrives": "12:00"}]
    problem = plan({"name": "A", "takes": 60}, {"name": "B", "takes": 60}, people=people)
    labels = [option.label for option in solve(problem)]
    assert labels == ["Finishes soonest", "Shares the work most evenly"]
    assert solve(problem) == solve(problem)


def test_a_task_that_overruns_ends_later_and_displaces_one_other():
    problem = plan(*({"name": name, "takes": 60} for name in "ABCD"))
    before = best(problem)
    running, displaced = before[0].task, before[1].task
    longer = edited(problem, tasks={running: {"takes": 90}})
    after = best(longer, previous=before, now=at(30))
    assert (after[0].start, after[0].end) == (at(0), at(90))
    assert changed(before, after) == {running, displaced}

    stuck = solve(longer, previous=before, now=at(30), keep=[displaced])
    assert stuck.remedy == f"Rebook {displaced} for 09:30"


@pytest.mark.parametrize(
    ("problem", "reason", "remedy"),
    [
        (
            plan({"name": "A", "takes": 5, "cost": 120}, cap=100),
            "over the cap of €100",
            "Raise the cap to €120",
        ),
        (
            plan(
                {"name": "A", "takes": 60},
                {"name": "B", "takes": 60, "after": "A", "deadline": "09:30"},
            ),
            "B must end by 09:30, but cannot end before 10:00, because it waits for A.",
            "Move the deadline of B to 10:00",
        ),
        (
            plan({"name": "A", "takes": 60}, {"name": "B", "takes": 60}, deadline="09:30"),
            "Ann has 2 h of work to do by 09:30, and only 1 h 30 min",
            "Move the plan's deadline to 10:00",
        ),
        (
            plan({"name": "A", "takes": 90}, people=[{"name": "Ann", "leaves": "9am"}]),
            "before leaving",
            "Ask Ann to stay until 09:30",
        ),
        (
            plan({"name": "A", "takes": 5, "starts": "19:00"}, hours="9-17"),
            "outside working hours",
            "Move the start of A to Sat 5 Jun 09:00",
        ),
        (
            plan(
                {"name": "A", "takes": 5, "at": "c"},
                people=[{"name": "Ann", "at": "a", "drives": False}],
                travel=ROADS,
            ),
            "Ann does not drive",
            "Add a task that takes Ann along from a to c",
        ),
        (
            plan(
                {"name": "A", "at": "a", "to": "c"},
                travel=ROADS,
                closures=[{"between": "b, c", "since": "08:15"}],
            ),
            "every way is closed",
            "Say when the road between b and c reopens, or add another road",
        ),
    ],
)
def test_an_impasse_names_what_binds(problem, reason, remedy):
    impasse = solve(problem)
    assert reason in impasse.reason
    assert (impasse.remedy, impasse.proven) == (remedy, True)


@pytest.mark.parametrize("nodes", [1, 5_000])
def test_running_out_of_nodes_is_not_called_impossible(monkeypatch, nodes):
    monkeypatch.setattr(solver, "MAX_NODES", nodes)
    tasks = ({"name": f"T{n}", "takes": 60} for n in range(15))
    impasse = solve(plan(*tasks, people=[{"name": "Ann"}, {"name": "Bob"}], deadline="15:30"))
    assert not impasse.proven
    assert "there may be one" in impasse.reason


def test_a_finished_plan_stands_after_its_deadline():
    problem = plan({"name": "A", "takes": 30}, deadline="09:00")
    before = best(problem)
    assert best(problem, previous=before, now=at(120)) == before
