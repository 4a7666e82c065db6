"""Random problems that are known to have a schedule, because one was drawn first."""

from datetime import datetime, timedelta
from itertools import combinations
from random import Random

from moot.core.values import parse
from moot.scheduling.problem import Problem

START = datetime.fromisoformat("2027-06-04 08:00")


def at(minute):
    return START + timedelta(minutes=minute)


def planted(seed, tasks=8, people=3, places=3, slack=30):
    """Tasks are dealt out one by one, and the windows are drawn around where they fell."""
    dice = Random(seed)
    towns = [f"town {n}" for n in range(places)]
    roads = {pair: dice.randrange(10, 50, 5) for pair in combinations(towns, 2)}
    if len(roads) > 500:
        roads = {pair: roads[pair] for pair in dice.sample(list(roads), 500)}

    def drive(a, b):
        return 0 if a == b or not b else roads.get((a, b)) or roads.get((b, a)) or 150

    free = {f"P{n}": dice.choice([0, 0, 30, 120]) for n in range(people)}
    where = {name: dice.choice(towns) if towns else None for name in free}
    riders = [name for name in list(free)[1:] if towns and dice.random() < 0.25]
    drivers = [name for name in free if name not in riders]
    crew = [
        {"name": name, "at": where[name], "arrives": at(free[name]), "drives": name in drivers}
        for name in free
    ]
    drawn, ends = [], {}
    for number in range(tasks):
        doer = dice.choice(drivers)
        along = [dice.choice(list(free))] if dice.random() < 0.25 else []
        place = dice.choice([*towns, *towns, None])
        place = where[along[0]] if along and along[0] in riders else place
        to = dice.choice(towns) if place and along and dice.random() < 0.6 else None
        to = None if to == place else to
        after = dice.sample(list(ends)[-20:], min(len(ends), dice.choice([0, 1, 1, 2])))
        arrivals = [free[name] + drive(where[name], place) for name in (doer, *along)]
        start = max([*arrivals, *(ends[other] for other in after)])
        takes = dice.randrange(10, 120, 5)
        end = ends[f"T{number}"] = start + takes + drive(place, to)
        for name in doer, *along:
            free[name], where[name] = end, to or place or where[name]
        task = {"name": f"T{number}", "takes": takes, "at": place, "to": to, "after": after}
        task |= {"along": along, "passive": not to and dice.random() < 0.1}
        task["who"] = dice.choice([[], [doer], [doer, dice.choice(list(free))]])
        task |= dice.choices(
            [{}, {"deadline": at(end + slack)}, {"earliest": at(start)}, {"starts": at(start)}],
            [5, 3, 1, 1],
        )[0]
        drawn.append(task)
    dice.shuffle(drawn)
    travel = [{"between": pair, "takes": minutes} for pair, minutes in roads.items()]
    deadline = at(max(ends.values()) + slack)
    return parse(
        Problem,
        {"start": START, "deadline": deadline, "people": crew, "tasks": drawn, "travel": travel},
    )


def edited(problem, **changes):
    """A change to a list is given as `{name: {field: value}}`, or as the whole new list."""
    data = problem.model_dump()
    for key, change in changes.items():
        if isinstance(change, dict):
            change = [part | change.get(part["name"], {}) for part in data[key]]
        data[key] = change
    return parse(Problem, data)


def loosened(problem, **changes):
    free = {task.name: {"deadline": None, "starts": None} for task in problem.tasks}
    return edited(problem, deadline=None, tasks=free, **changes)


def disrupted(problem, seed):
    """A longer task, a late arrival or a closed road."""
    dice = Random(seed)
    task, person = dice.choice(problem.tasks), dice.choice(problem.people)
    kind = dice.randrange(3 if problem.travel else 2)
    if kind == 0:
        return edited(problem, tasks={task.name: {"takes": problem.minutes(task.takes) + 45}})
    if kind == 1:
        return edited(problem, people={person.name: {"arrives": at(dice.randrange(130, 300))}})
    since = dice.randrange(0, 300, 10)
    until = dice.choice([None, at(since + 40), at(since + 200)])
    closure = {"between": dice.choice(problem.travel).between, "since": at(since), "until": until}
    return edited(problem, closures=[*problem.model_dump()["closures"], closure])
