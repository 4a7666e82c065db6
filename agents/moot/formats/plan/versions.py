"""A schedule as a version of the plan, and as a timeline."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from moot.core.money import ZERO
from moot.features.plans.items import Credit, Item, Version, day_name
from moot.scheduling.problem import Problem
from moot.scheduling.schedule import Option, Schedule

CHECKS = (
    "sums and the cap",
    "dependencies and deadlines",
    "nobody in two places",
    "travel time and closed roads",
    "working hours",
)


def items(problem: Problem, schedule: Schedule, credits: Mapping[str, Credit]) -> tuple[Item, ...]:
    tasks, drives, found = {task.name: task for task in problem.tasks}, Counter[str](), []
    for slot in sorted(schedule, key=lambda slot: (slot.start, slot.end)):
        stops = dict.fromkeys(filter(None, [slot.origin, *slot.via, slot.destination]))
        task, name = tasks.get(slot.task or ""), slot.task or f"Drive to {slot.destination}"
        drive = ": ".join([*slot.who[:1], name])
        drives[drive] += 1
        item = Item(
            key=name if task else f"{drive} {drives[drive]}",
            kind="task" if task else "drive",
            name=name,
            day=(slot.start.date() - problem.start.date()).days + 1,
            start=slot.start,
            end=slot.end,
            total=(task and task.cost) or ZERO,
            place=" → ".join(stops),
            who=slot.who,
            source="Confirmed by hand" if task else "",
            credit=credits.get(name, Credit()),
            bookable=bool(task and task.book),
            booked_for=slot.start.isoformat(),
            needs=task.after if task else (),
        )
        found.append(item)
    return tuple(found)


def finish(schedule: Schedule) -> str:
    end = max(slot.end for slot in schedule)
    return f"done by {day_name(end.date())} {end:%H:%M}"


def label(option: Option) -> str:
    minutes = Counter[str]()
    for slot in option.schedule:
        for person in slot.who[:1]:
            minutes[person] += (slot.end - slot.start) // timedelta(minutes=1)
    work = ", ".join(f"{person} {spent / 60:.3g} h" for person, spent in minutes.most_common(8))
    return f"{option.label}: {finish(option.schedule)}" + f" ({work})" * bool(work)


class Bar(NamedTuple):
    item: Item
    left: str  # as percentages
    width: str


class Timeline(NamedTuple):
    start: datetime
    end: datetime
    bars: list[Bar]


def timeline(version: Version) -> Timeline:
    start, end = min(i.start for i in version.items), max(i.end for i in version.items)
    whole = max((end - start).total_seconds(), 1) / 100
    bars = [
        Bar(
            item,
            f"{(item.start - start).total_seconds() / whole:.1f}%",
            f"{max((item.end - item.start).total_seconds() / whole, 0.8):.1f}%",
        )
        for item in version.items
    ]
    return Timeline(start, end, bars)
