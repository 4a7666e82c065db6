from datetime import datetime

import pytest

from moot.core.errors import Invalid
from moot.core.values import Input, parse
from moot.scheduling.problem import Problem

BASE = {
    "start": "2027-06-04 09:00",
    "people": [{"name": "Ann", "at": "HOME"}, {"name": "Bob"}],
    "travel": [{"between": "Home, Shop", "takes": "20"}, {"between": "shop, Park", "takes": "5"}],
}


def read(task=(), **more):
    tasks = [{"name": "Pack", "takes": "1h", **dict(task)}, {"name": "Load, then lock", "takes": 5}]
    return parse(Problem, {**BASE, "tasks": tasks, **more})


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        (90, 90),
        ("2h", 120),
        ("1h30", 90),
        ("1.5 Hours", 90),
        ("1:30", 90),
        ("2d", 960),
        ("1w", 2400),
    ],
)
def test_durations(text, minutes):
    problem = read({"takes": text}, hours="9am-5pm", weekends="no")
    assert problem.minutes(problem.tasks[0].takes) == minutes


@pytest.mark.parametrize(
    ("field", "text", "meant"),
    [
        ("deadline", "18:00", "2027-06-04 18:00"),
        ("deadline", "6pm", "2027-06-04 18:00"),
        ("deadline", "2027-06-05", "2027-06-06 00:00"),
        ("earliest", "2027-06-05", "2027-06-05 00:00"),
        ("earliest", "25/06/2027 12am", "2027-06-25 00:00"),
        ("earliest", "June 5, 2027 at 6:30 pm", "2027-06-05 18:30"),
        ("starts", "2027-06-05T10:15", "2027-06-05 10:15"),
        ("starts", "5 Jun 2027", "2027-06-05 09:00"),
    ],
)
def test_times(field, text, meant):
    task = read({field: text}, hours="09:00-17:00").tasks[0]
    assert getattr(task, field) == datetime.fromisoformat(meant)


def test_a_form_is_read_and_survives_json():
    form = {"who": "ann, BOB", "after": "load, then lock", "at": "shop", "to": "", "cost": "9.5"}
    problem = read({**form, "deadline": "2027-06-09"}, hours="9-17", cap="", currency="$")
    task = problem.tasks[0]
    assert (task.who, task.after, task.at) == (("Ann", "Bob"), ("Load, then lock",), "Shop")
    assert problem.places == ("Home", "Shop", "Park")
    assert Problem.model_validate_json(problem.model_dump_json()) == problem
    assert parse(Problem, problem.model_dump()) == problem


@pytest.mark.parametrize(
    ("task", "more", "message"),
    [
        ({"who": "anne"}, {}, "tasks[0].who: there is no person named “anne”. Did you mean “Ann”?"),
        ({"at": "shoop"}, {}, "tasks[0].at: there is no place named “shoop”. Did you mean “Shop”?"),
        ({"after": "pak"}, {}, "tasks[0].after: there is no task named “pak”. Did you mean"),
        ({"after": "pack"}, {}, "tasks[0].after: this goes in a circle: “Pack” after “Pack”"),
        ({"name": "LOAD, then lock"}, {}, "tasks[1].name: two tasks are named"),
        ({"takes": "soon"}, {}, "tasks[0].takes: should be a duration"),
        ({"takes": "-5"}, {}, "tasks[0].takes: should be a duration"),
        ({"takes": ""}, {}, "tasks[0].takes: say how long"),
        ({"takes": "9999d"}, {}, "tasks[0].takes: this can be at most a year"),
        ({"to": "shop"}, {}, "tasks[0].at: say where the drive to Shop sets out from"),
        (
            {"deadline": "05/06/2027"},
            {},
            "tasks[0].deadline: “05/06/2027” could be 5 June or",
        ),
        ({"deadline": "2027-02-30"}, {}, "tasks[0].deadline: “2027-02-30” is not in the calendar"),
        ({"deadline": "2199-12-31"}, {}, "tasks[0].deadline: the year should be"),
        ({"deadline": "2027-06-05T10:00Z"}, {}, "tasks[0].deadline: give the local time"),
        ({"deadline": "6"}, {}, "tasks[0].deadline: should be a time or a date"),
        ({"at": "shop"}, {"travel": []}, "tasks[0].at: there is no place named “shop”. Join"),
        ({}, {"start": "09:00"}, "start: give the date too"),
        ({}, {"deadline": "8am"}, "deadline: should be later than “start”"),
        ({}, {"hours": "22:00-06:00"}, "hours: should end an hour or more after"),
        ({}, {"tasks": []}, "tasks: a plan needs at least one task"),
        ({}, {"people": [{"name": n} for n in range(51)]}, "people: a plan takes at most 50"),
        ({}, {"closures": [{"between": "home, park", "since": "1pm"}]}, "closures[0].between: "),
    ],
)
def test_an_error_names_its_field(task, more, message):
    with pytest.raises(Invalid) as error:
        read(task, **more)
    assert str(error.value).startswith(message)


def test_a_nested_problem_reports_the_whole_path():
    class File(Input):
        plan: Problem

    with pytest.raises(Invalid) as error:
        parse(File, {"plan": {**BASE, "tasks": [{"name": "Pack", "takes": 5, "who": "Cy"}]}})
    assert error.value.path == ("plan", "tasks", 0, "who")
