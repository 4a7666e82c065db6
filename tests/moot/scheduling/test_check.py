import pytest

from moot.core.values import parse
from moot.scheduling.check import violations
from moot.scheduling.problem import Problem
from moot.scheduling.schedule import Slot
from tests.moot.scheduling.planted import START, at, edited

PROBLEM = parse(
    Problem,
    {
        "start": START,
        "people": [{"name": "Ann", "at": "a"}, {"name": "Bob", "at": "b", "drives": False}],
        "travel": [{"between": "a, b", "takes": 30}],
        "tasks": [
            {"name": "Fetch", "takes": 10, "at": "b", "to": "a", "along": "Bob", "cost": 20},
            {"name": "Roast", "takes": 60, "at": "a", "passive": True},
            {"name": "Chop", "takes": 20, "at": "a"},
        ],
    },
)
SCHEDULE = tuple(
    Slot(task=task, who=who, start=at(start), end=at(end), origin=origin, destination=destination)
    for task, who, start, end, origin, destination in [
        (None, ("Ann",), 0, 30, "a", "b"),
        ("Fetch", ("Ann", "Bob"), 30, 70, "b", "a"),
        ("Roast", ("Ann",), 70, 130, "a", "a"),
        ("Chop", ("Ann",), 80, 100, "a", "a"),
    ]
)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"cap": 10}, "The tasks cost €20, over the cap of €10."),
        ({"deadline": "10:00"}, "Roast ends after the plan's deadline of 10:00."),
        ({"hours": "08:15-17:00"}, "Ann's drive to b starts outside working hours."),
        ({"hours": "08:00-10:00"}, "Roast takes 1 h, so it should end at Sat 5 Jun 08:10."),
        ({"people": {"Ann": {"at": "b"}}}, "Ann is at b, not at a, for Ann's drive to b."),
        ({"people": {"Ann": {"drives": False}}}, "Fetch is driven by Ann, who does not drive."),
        ({"people": {"Bob": {"arrives": "9am"}}}, "Fetch starts before Bob arrives at 09:00."),
        ({"people": {"Bob": {"leaves": "9am"}}}, "Fetch ends after Bob leaves at 09:00."),
        ({"tasks": {"Roast": {"passive": False}}}, "Ann has Roast and Chop at once."),
        ({"tasks": {"Chop": {"after": "Roast"}}}, "Chop starts before Roast ends."),
        ({"tasks": {"Chop": {"who": "Bob"}}}, "Chop is not for Ann to do."),
        ({"tasks": {"Chop": {"along": "Bob"}}}, "Chop should have Bob along."),
        ({"tasks": {"Chop": {"earliest": "10am"}}}, "Chop starts before 10:00."),
        ({"tasks": {"Chop": {"starts": "10am"}}}, "Chop should start at 10:00."),
        ({"tasks": {"Chop": {"deadline": "9am"}}}, "Chop ends after its deadline of 09:00."),
        (
            {"closures": [{"between": "a, b", "since": "09:05"}]},
            "Fetch uses the road between b and a while it is closed.",
        ),
    ],
)
def test_each_rule_is_checked_but_not_against_history(change, fault):
    problem = edited(PROBLEM, **change)
    assert fault in violations(problem, SCHEDULE)
    assert "cap" in change or violations(problem, SCHEDULE, now=at(90)) == []


def test_a_closure_while_loading_does_not_matter():
    closure = {"between": "a, b", "since": "08:30", "until": "08:40"}
    assert violations(edited(PROBLEM, closures=[closure]), SCHEDULE) == []


def test_nobody_drives_away_from_an_oven_that_is_history():
    away = Slot(task=None, who=("Ann",), start=at(100), end=at(130), origin="a", destination="b")
    faults = violations(PROBLEM, (*SCHEDULE, away), now=at(90))
    assert faults == ["Ann has Roast and Ann's drive to b at once."]
