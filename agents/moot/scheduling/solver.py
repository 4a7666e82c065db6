"""Schedule a problem, or repair its schedule after the facts have changed."""

from collections.abc import Collection, Iterator
from datetime import datetime

from moot.scheduling import impasse
from moot.scheduling.board import Board
from moot.scheduling.clock import NEVER
from moot.scheduling.effort import Effort, Spent
from moot.scheduling.passes import Goal
from moot.scheduling.problem import Problem
from moot.scheduling.roads import Drive
from moot.scheduling.schedule import Impasse, Option, Schedule, Slot
from moot.scheduling.search import MAX_NODES, Attempt, Search
from moot.scheduling.world import World

LABELS: dict[Goal, str] = {
    "steady": "Changes the least",
    "soon": "Finishes soonest",
    "even": "Shares the work most evenly",
    "near": "Needs the least driving",
}


def solve(
    problem: Problem,
    *,
    previous: Schedule = (),
    now: datetime | None = None,
    keep: Collection[str] = (),
) -> list[Option] | Impasse:
    """One to three schedules, best first. Each beats those before it at what its label says.

    Slots of `previous` that began before `now` stay, and so do the tasks named in `keep`.
    `now` is naive local time, like every time in the problem.
    """
    if refusal := impasse.over_cap(problem):
        return refusal
    effort = Effort(MAX_NODES)
    world = World(problem, previous, now, keep, effort)
    try:
        if refusal := impasse.obstacle(world):
            return refusal
        search = Search(world)
    except Spent:
        return impasse.TOO_BIG
    search.run()
    effort.most = NEVER  # What is left is one look at each slot, and must not be cut short.
    if not search.best:
        return impasse.TOO_BIG
    if not search.leader.valid:
        return impasse.explain(world, search.leader, search.exhausted)
    chosen: dict[Goal, Attempt] = {}
    for goal, attempt in search.best.items():
        if all(attempt.measure(goal) < other.measure(goal) for other in chosen.values()):
            chosen[goal] = attempt
    return [Option(label=LABELS[goal], schedule=_lay_out(world, a)) for goal, a in chosen.items()]


def _lay_out(world: World, attempt: Attempt) -> Schedule:
    board, slots = Board(world), list(world.past)
    for spot in attempt.spots:
        board.add(spot)
        task = spot.job.task
        slots.append(
            Slot(
                task=task.name,
                who=tuple(world.workers[person].person.name for person in spot.crew),
                start=world.clock.start(spot.start),
                end=world.clock.end(spot.end),
                origin=task.at,
                destination=task.to or task.at,
                via=spot.via,
            )
        )
    for person in range(len(world.workers)):
        slots.extend(_drives(board, person))
    return tuple(sorted(slots, key=lambda slot: (slot.start, slot.task or "", slot.who)))


def _drives(board: Board, person: int) -> Iterator[Slot]:
    """As planned before if that still works, else just in time, else as early as can be."""
    world, visits = board.world, board.visits[person]
    who = (world.workers[person].person.name,)
    planned = [slot for slot in world.future if slot.task is None and slot.who == who]
    for index, visit in enumerate(visits[1:]):
        a, b = visits[index].destination, visit.origin
        if not a or not b or a == b:
            continue
        free = board.free(person, index)
        first = board.drive(person, a, b, free)
        assert first, "the board lets nobody in who cannot get there"
        starts = [world.clock.tick(s.start) for s in planned if (s.origin, s.destination) == (a, b)]
        starts.append(visit.start - (first.end - first.start))
        tries = (
            board.drive(person, a, b, start) for start in starts if free <= start < visit.start
        )
        drive: Drive = next((d for d in tries if d and d.end <= visit.start), first)
        start, end = world.clock.start(drive.start), world.clock.end(drive.end)
        yield Slot(task=None, who=who, start=start, end=end, origin=a, destination=b, via=drive.via)
