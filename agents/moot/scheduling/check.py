"""Checks a schedule against its problem. It shares no logic with the solver, on purpose:
it works in calendar time, and replays each person's day from the slots alone.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import pairwise

from moot.core.money import ZERO, show
from moot.scheduling.problem import Person, Problem, Task
from moot.scheduling.schedule import Schedule, Slot
from moot.scheduling.times import show_minutes, show_time, working_day

MINUTE = timedelta(minutes=1)


def violations(problem: Problem, schedule: Schedule, *, now: datetime | None = None) -> list[str]:
    """Slots that began before `now` are history. They bind what follows, but are not judged."""
    return list(dict.fromkeys(_Check(problem, schedule, now).everything()))


def _key(name: str | None) -> str:
    return (name or "").casefold()


def _title(slot: Slot) -> str:
    return slot.task or f"{' and '.join(slot.who) or 'Nobody'}'s drive to {slot.destination}"


class _Check:
    def __init__(self, problem: Problem, schedule: Schedule, now: datetime | None) -> None:
        self.problem, self.now = problem, now
        self.slots = sorted(schedule, key=lambda slot: slot.start)
        self.tasks = {_key(task.name): task for task in problem.tasks}
        self.people = {_key(person.name): person for person in problem.people}
        self.places = {_key(place) for place in problem.places}
        self.ends = {_key(slot.task): slot.end for slot in self.slots if slot.task}
        self.roads = {
            frozenset(map(_key, road.between)): problem.minutes(road.takes)
            for road in problem.travel
        }
        self.opens, self.closes = (minute * MINUTE for minute in working_day(problem.hours))

    def everything(self) -> Iterator[str]:
        problem = self.problem
        cost = sum((task.cost or ZERO for task in problem.tasks), ZERO)
        if problem.cap is not None and cost > problem.cap:
            spent, cap = show(cost, problem.currency), show(problem.cap, problem.currency)
            yield f"The tasks cost {spent}, over the cap of {cap}."
        counts = Counter(_key(slot.task) for slot in self.slots)
        for key, task in self.tasks.items():
            if counts[key] != 1:
                yield f"{task.name} is {'scheduled more than once' if counts[key] else 'missing'}."
        for slot in self.slots:
            if not self.past(slot):
                yield from (f"{_title(slot)} {fault}." for fault in self.faults(slot))
        for person in problem.people:
            yield from self.replay(person)

    def past(self, slot: Slot) -> bool:
        return self.now is not None and slot.start < self.now

    def shown(self, when: datetime) -> str:
        return show_time(when, self.problem.start)

    def faults(self, slot: Slot) -> Iterator[str]:
        problem, task = self.problem, self.tasks.get(_key(slot.task))
        if slot.task is not None and task is None:
            yield "is not a task of this plan"
            return
        if slot.start < problem.start:
            yield "starts before the plan does"
        if problem.deadline and slot.end > problem.deadline:
            yield f"ends after the plan's deadline of {self.shown(problem.deadline)}"
        if self.resumes(slot.start) != slot.start:
            yield "starts outside working hours"
        yield from self.crew_faults(slot, task)
        if task:
            yield from self.task_faults(slot, task)
        elif len(slot.who) != 1 or _key(slot.origin) == _key(slot.destination):
            yield "should take one person from one place to another"
        yield from self.length_faults(slot, problem.minutes(task.takes) if task else 0)

    def crew_faults(self, slot: Slot, task: Task | None) -> Iterator[str]:
        names = [_key(name) for name in slot.who]
        if self.people and not names:
            yield "has nobody to do it"
        if len(set(names)) < len(names):
            yield "lists someone twice"
        for name in slot.who:
            if not (person := self.people.get(_key(name))):
                yield f"needs {name}, who is not in this plan"
                continue
            if person.arrives and slot.start < person.arrives:
                yield f"starts before {name} arrives at {self.shown(person.arrives)}"
            if person.leaves and slot.end > person.leaves:
                yield f"ends after {name} leaves at {self.shown(person.leaves)}"
            moves = _key(slot.origin) != _key(slot.destination)
            if moves and name == slot.who[0] and not person.drives:
                yield f"is driven by {name}, who does not drive"
        if task and names:
            if task.who and names[0] not in map(_key, task.who):
                yield f"is not for {slot.who[0]} to do"
            if {names[0], *map(_key, task.along)} != set(names):
                yield f"should have {', '.join(task.along) or 'nobody'} along"

    def task_faults(self, slot: Slot, task: Task) -> Iterator[str]:
        if (_key(slot.origin), _key(slot.destination)) != (_key(task.at), _key(task.to or task.at)):
            yield "is in the wrong place"
        if task.starts and slot.start != task.starts:
            yield f"should start at {self.shown(task.starts)}"
        if task.earliest and slot.start < task.earliest:
            yield f"starts before {self.shown(task.earliest)}"
        if task.deadline and slot.end > task.deadline:
            yield f"ends after its deadline of {self.shown(task.deadline)}"
        for other in task.after:
            if self.ends.get(_key(other), slot.start) > slot.start:
                yield f"starts before {other} ends"

    def length_faults(self, slot: Slot, minutes: int) -> Iterator[str]:
        """The task's own time comes first, then the drive, road by road."""
        clock = self.after(slot.start, minutes)
        moves = slot.via or _key(slot.origin) != _key(slot.destination)
        for a, b in pairwise((slot.origin, *slot.via, slot.destination) if moves else ()):
            road = frozenset((_key(a), _key(b)))
            if road not in self.roads:
                yield f"goes from {a} to {b}, where there is no road"
                return
            enters, clock = self.resumes(clock), self.after(clock, self.roads[road])
            minutes += self.roads[road]
            for closure in self.problem.closures:
                during = closure.since < clock and enters < (closure.until or clock)
                if during and road == frozenset(map(_key, closure.between)):
                    yield f"uses the road between {a} and {b} while it is closed"
        if slot.end != clock:
            yield f"takes {show_minutes(minutes)}, so it should end at {self.shown(clock)}"

    def replay(self, person: Person) -> Iterator[str]:
        here, running = person.at, list[Slot]()
        for slot in self.slots:
            if _key(person.name) not in map(_key, slot.who):
                continue
            running = [other for other in running if other.end > slot.start]
            if not self.past(slot):
                if clash := next((other for other in running if self.clash(slot, other)), None):
                    yield f"{person.name} has {_title(clash)} and {_title(slot)} at once."
                if slot.origin and _key(here) in self.places - {_key(slot.origin)}:
                    yield f"{person.name} is at {here}, not at {slot.origin}, for {_title(slot)}."
            here = slot.destination or here
            running.append(slot)

    def clash(self, one: Slot, other: Slot) -> bool:
        for waiting, doing in (one, other), (other, one):
            task = self.tasks.get(_key(waiting.task))
            if task and task.passive and waiting.origin == waiting.destination:
                spots = {_key(doing.origin), _key(doing.destination)}
                if not waiting.origin or spots <= {"", _key(waiting.origin)}:
                    return False
        return True

    def resumes(self, when: datetime) -> datetime:
        """The first working moment from `when`."""
        day = datetime.combine(when.date(), time())
        while when >= day + self.closes or (day.weekday() > 4 and not self.problem.weekends):
            day += timedelta(days=1)
        return max(when, day + self.opens)

    def after(self, when: datetime, minutes: int) -> datetime:
        left = minutes * MINUTE
        while left:
            when = self.resumes(when)
            step = min(left, datetime.combine(when.date(), time()) + self.closes - when)
            when, left = when + step, left - step
        return when
