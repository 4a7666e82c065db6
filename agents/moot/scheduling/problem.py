"""What is to be scheduled: the schema of a session file's `plan` block.

Validation leaves every time with its date and every name spelt as it was declared.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, NoReturn, Self

from pydantic import BeforeValidator, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from moot.core.errors import Path
from moot.core.money import ZERO, Currency, Money
from moot.core.values import Input, Line, Name
from moot.scheduling.times import DAY, Duration, End, Hours, Moment, in_minutes, moment, working_day

LIMITS = {"tasks": 300, "people": 50, "travel": 500, "closures": 50}
MAX_PLACES = 50

_STARTS = ("arrives", "earliest", "starts", "since")
_ENDS = ("deadline", "leaves", "until")


def _listed(value: object) -> object:
    if isinstance(value, str):
        return [part for part in value.split(",") if part.strip()]
    return value


def _two(value: object) -> object:
    places = _listed(value)
    if isinstance(places, list | tuple) and len(places) != 2:
        raise ValueError("should be two places, such as [home, airport]")
    return places


Names = Annotated[tuple[Line, ...], BeforeValidator(_listed)]
Pair = Annotated[tuple[Name, Name], BeforeValidator(_two)]


class _Part(Input):
    @model_validator(mode="before")
    @classmethod
    def _skip_blanks(cls, data: Any) -> Any:
        """A form sends the fields that were left empty."""
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in data.items() if not (isinstance(v, str) and not v.strip())}


class Person(_Part):
    name: Name
    at: Name | None = None
    arrives: Moment | None = None
    leaves: End | None = None
    drives: bool = True


class Task(_Part):
    name: Line
    takes: Duration = "0m"
    who: Names = ()
    along: Names = ()
    after: Names = ()
    at: Name | None = None
    to: Name | None = None
    earliest: Moment | None = None
    deadline: End | None = None
    starts: Moment | None = None
    cost: Money | None = None
    passive: bool = False
    book: bool = False


class Road(_Part):
    between: Pair
    takes: Duration


class Closure(_Part):
    between: Pair
    since: Moment
    until: End | None = None


class Problem(_Part):
    start: Moment
    deadline: End | None = None
    cap: Money | None = None
    currency: Currency = "EUR"
    hours: Hours | None = None
    weekends: bool = True
    people: tuple[Person, ...] = ()
    tasks: tuple[Task, ...]
    travel: tuple[Road, ...] = ()
    closures: tuple[Closure, ...] = ()

    def minutes(self, duration: str) -> int:
        return in_minutes(duration, self.hours, self.weekends)

    @property
    def cost(self) -> Decimal:
        return sum((task.cost or ZERO for task in self.tasks), ZERO)

    @property
    def places(self) -> tuple[str, ...]:
        """Those that `travel` joins. Without it, a plan can have one place."""
        named = [place for road in self.travel for place in road.between]
        named = named or [p.at for p in self.people if p.at] or [t.at for t in self.tasks if t.at]
        first: dict[str, str] = {}
        for place in named if self.travel else named[:1]:
            first.setdefault(place.casefold(), place)
        return tuple(first.values())

    @model_validator(mode="before")
    @classmethod
    def _count_and_date(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        try:
            day = moment(data.get("start")).date()
        except ValueError:
            return data
        data = _dated(data, day)
        for key, most in LIMITS.items():
            if isinstance(parts := data.get(key), list | tuple):
                if len(parts) > most:
                    _refuse((key,), f"a plan takes at most {most}, not {len(parts)}")
                data[key] = [_dated(p, day) if isinstance(p, dict) else p for p in parts]
        return data

    @model_validator(mode="after")
    def _connect(self) -> Self:
        if not self.tasks:
            _refuse(("tasks",), "a plan needs at least one task")
        if len(self.places) > MAX_PLACES:
            _refuse(("travel",), f"a plan takes at most {MAX_PLACES} places")
        _in_order(self.start, self.deadline, ("deadline",), "start")
        places = _Index("place", self.places, "" if self.travel else "Join places under “travel”.")
        people = _Index("person", (person.name for person in self.people), key="people")
        tasks = _Index("task", (task.name for task in self.tasks), key="tasks")
        # The model is frozen to others, but is still being built here.
        vars(self).update(travel=tuple(self._roads(places)))
        vars(self).update(
            closures=tuple(self._closures(places)),
            people=tuple(self._people(places)),
            tasks=tuple(self._tasks(places, people, tasks)),
        )
        try:
            TopologicalSorter({task.name: task.after for task in self.tasks}).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            number = [task.name for task in self.tasks].index(cycle[0])
            circle = " after ".join(f"“{name}”" for name in cycle)
            _refuse(("tasks", number, "after"), f"this goes in a circle: {circle}")
        return self

    def _roads(self, places: "_Index") -> Iterable[Road]:
        seen = set()
        for number, road in enumerate(self.travel):
            path = ("travel", number, "between")
            between = places.all(road.between, path)
            if len(between) < 2:
                _refuse(path, "should be two different places")
            if frozenset(between) in seen:
                _refuse(path, "this road is given twice. One entry serves both directions")
            if not 1 <= self.minutes(road.takes) <= DAY:
                _refuse(("travel", number, "takes"), "should be from a minute to 24 hours")
            seen.add(frozenset(between))
            yield road.model_copy(update={"between": between})

    def _closures(self, places: "_Index") -> Iterable[Closure]:
        roads = {frozenset(road.between) for road in self.travel}
        for number, closure in enumerate(self.closures):
            path = ("closures", number, "between")
            between = places.all(closure.between, path)
            if frozenset(between) not in roads:
                _refuse(path, f"“travel” has no road between {' and '.join(closure.between)}")
            _in_order(closure.since, closure.until, ("closures", number, "until"), "since")
            yield closure.model_copy(update={"between": between})

    def _people(self, places: "_Index") -> Iterable[Person]:
        for number, person in enumerate(self.people):
            _in_order(person.arrives, person.leaves, ("people", number, "leaves"), "arrives")
            at = person.at and places.one(person.at, ("people", number, "at"))
            yield person.model_copy(update={"at": at})

    def _tasks(self, places: "_Index", people: "_Index", tasks: "_Index") -> Iterable[Task]:
        opens = timedelta(minutes=working_day(self.hours)[0])
        for number, task in enumerate(self.tasks):
            path = ("tasks", number)
            at = task.at and places.one(task.at, (*path, "at"))
            to = task.to and places.one(task.to, (*path, "to"))
            if to and at in (None, to):
                _refuse((*path, "at"), f"say where the drive to {to} sets out from")
            if to and task.passive:
                _refuse((*path, "passive"), "a task with “to” is a drive, so it cannot be passive")
            if not to and not self.minutes(task.takes):
                _refuse((*path, "takes"), "say how long this takes, such as 90, 2h or 3d")
            if self.minutes(task.takes) > self.minutes("366d"):
                _refuse((*path, "takes"), "this can be at most 366 working days")
            bare_date = task.starts and task.starts.time() == time()
            yield task.model_copy(
                update={
                    "who": people.all(task.who, (*path, "who")),
                    "along": people.all(task.along, (*path, "along")),
                    "after": tasks.all(task.after, (*path, "after")),
                    "at": at,
                    "to": to,
                    "starts": task.starts + opens if task.starts and bare_date else task.starts,
                }
            )


class _Index:
    def __init__(self, kind: str, names: Iterable[str], advice: str = "", key: str = "") -> None:
        self.kind, self.advice = kind, advice
        self.names: dict[str, str] = {}
        for number, name in enumerate(names):
            if name.casefold() in self.names:
                _refuse((key, number, "name"), f"two {key} are named “{name}”")
            self.names[name.casefold()] = name

    def one(self, name: str, path: Path) -> str:
        if found := self.names.get(name.casefold()):
            return found
        if near := get_close_matches(name.casefold(), self.names, n=1):
            hint = f"Did you mean “{self.names[near[0]]}”?"
        elif 0 < len(self.names) <= 12:
            hint = self.advice or f"Choose from: {', '.join(self.names.values())}."
        else:
            hint = self.advice
        _refuse(path, f"there is no {self.kind} named “{name}”. {hint}".strip())

    def all(self, names: tuple[str, ...], path: Path) -> tuple[str, ...]:
        # One name that holds a comma arrives split, like a list.
        whole = self.names.get(", ".join(names).casefold())
        if whole and any(name.casefold() not in self.names for name in names):
            return (whole,)
        return tuple(dict.fromkeys(self.one(name, path) for name in names))


def _dated(data: dict[str, Any], day: date) -> dict[str, Any]:
    dated = dict(data)
    for key in (*_STARTS, *_ENDS):
        if isinstance(data.get(key), str):
            with suppress(ValueError):  # The field reports it, under its own name.
                dated[key] = moment(data[key], day, end=key in _ENDS)
    return dated


def _in_order(first: datetime | None, last: datetime | None, path: Path, other: str) -> None:
    if first and last and last <= first:
        _refuse(path, f"should be later than “{other}”")


def _refuse(path: Path, message: str) -> NoReturn:
    """Unlike a ValueError, this names the field, however deep the problem is nested."""
    error = PydanticCustomError("plan", "{message}", {"message": message})
    raise ValidationError.from_exception_data("Problem", [{"type": error, "loc": path, "input": 0}])
