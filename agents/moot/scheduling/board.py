"""Everyone's day so far, and the first gap in it that a job fits.

Drives alone are not kept here. A job is let in only if there is still room for the drives
on either side of it, and they are laid out once the schedule is complete.
"""

from bisect import bisect_right, insort
from operator import itemgetter
from typing import NamedTuple

from moot.scheduling.clock import NEVER
from moot.scheduling.roads import Drive
from moot.scheduling.world import Job, World

START, END = itemgetter(0), itemgetter(1)
Span = tuple[int, int]


class Visit(NamedTuple):
    start: int
    end: int
    origin: str | None
    destination: str | None


class Spot(NamedTuple):
    job: Job
    doer: int
    crew: tuple[int, ...]
    start: int
    end: int
    via: tuple[str, ...]
    late: int
    detours: tuple[int, ...]

    @property
    def moved(self) -> bool:
        return self.job.was not in (None, (self.start, self.doer))

    @property
    def work(self) -> int:
        return 0 if self.job.task.passive else self.end - self.start


class Board:
    def __init__(self, world: World) -> None:
        self.world = world
        self.spots: dict[int, Spot] = {}
        self.loads = [worker.load for worker in world.workers]
        self.busy: list[list[Span]] = [[(-NEVER, worker.busy)] for worker in world.workers]
        self.visits = [
            [Visit(-NEVER, w.stays, None if w.arriving else w.place, w.place)]
            for w in world.workers
        ]

    def add(self, spot: Spot) -> None:
        task = spot.job.task
        self.world.effort.spend(2 + len(spot.crew))
        self.spots[spot.job.number] = spot
        for person, detour in zip(spot.crew, spot.detours, strict=True):
            self.loads[person] += spot.work + detour
            if not task.passive:
                insort(self.busy[person], (spot.start, spot.end))
            if task.at:
                visit = Visit(spot.start, spot.end, task.at, task.to or task.at)
                insort(self.visits[person], visit, key=START)

    def remove(self, spot: Spot) -> None:
        task = spot.job.task
        del self.spots[spot.job.number]
        for person, detour in zip(spot.crew, spot.detours, strict=True):
            self.loads[person] -= spot.work + detour
            if not task.passive:
                self.busy[person].remove((spot.start, spot.end))
            if task.at:
                self.visits[person].remove(Visit(spot.start, spot.end, task.at, task.to or task.at))

    def release(self, job: Job) -> int:
        self.world.effort.spend(1 + len(job.after) // 16)
        return max([job.release, *[self.spots[other].end for other in job.after]])

    def fit(self, job: Job, doer: int, start: int, *, prompt: bool = False) -> Spot | None:
        """The first spot from `start`, even if it is late. None if someone cannot get there.

        With `prompt`, a drive goes the long way round rather than wait for a road to reopen.
        """
        world, task, crew = self.world, job.task, job.crew(doer)
        via: tuple[str, ...] = ()
        while start < NEVER:
            end = start + job.work
            if task.at and task.to:
                patient = not prompt and job.fixed == NEVER
                drive = world.roads.drive(task.at, task.to, end, patient=patient)
                if not drive:
                    return None
                start, end, via = drive.start - job.work, drive.end, drive.via
            for person in crew:
                if (later := self._wait(person, job, start, end)) > start:
                    start = later
                    break
            else:
                world.effort.spend(3 + len(crew))
                late = max(0, end - job.due) + max(0, start - job.fixed)
                late += sum([max(0, end - world.workers[person].leaves) for person in crew])
                detours = tuple([self._detour(person, job, start) for person in crew])
                return Spot(job, doer, crew, start, end, via, late, detours)
        return None

    def drive(
        self, person: int, a: str, b: str, tick: int, extra: Span | None = None
    ) -> Drive | None:
        """Their first drive from `tick` that interrupts none of their tasks without a place."""
        if not self.world.workers[person].person.drives:
            return None
        busy = self.busy[person]
        while drive := self.world.roads.drive(a, b, tick):
            index = bisect_right(busy, drive.start, key=END)
            if index < len(busy) and busy[index][0] < drive.end:
                tick = busy[index][1]
            elif extra and extra[0] < drive.end and drive.start < extra[1]:
                tick = extra[1]
            else:
                break
        return drive

    def free(self, person: int, index: int) -> int:
        """When they may leave the place of the visit at `index`, for an oven can outlast it."""
        visits = self.visits[person]
        self.world.effort.spend(1 + index // 12)
        return max([visit.end for visit in visits[: index + 1]])

    def _wait(self, person: int, job: Job, start: int, end: int) -> int:
        """`start` if they can take the job then, or else the next time worth trying."""
        world, task = self.world, job.task
        tick, minutes, steps = max(start, world.workers[person].ready), end - start, 1
        if not task.passive:
            busy = self.busy[person]
            for index in range(bisect_right(busy, tick, key=END), len(busy)):
                if busy[index][0] >= tick + (job.span if tick > start else minutes):
                    break
                tick, steps = busy[index][1], steps + 1
        world.effort.spend(2 + steps // 4)
        if tick > start:
            return tick
        if task.at:
            return self._wait_to_visit(person, task.at, task.to, start, end)
        return start if task.passive else self._wait_for_drive(person, start, end)

    def _wait_to_visit(self, person: int, at: str, to: str | None, start: int, end: int) -> int:
        visits = self.visits[person]
        index = bisect_right(visits, start, key=START)
        last = visits[index - 1]
        self.world.effort.spend(2)
        if to or not last.origin == last.destination == at:
            arrival = self._arrival(person, last.destination, at, self.free(person, index - 1))
            if arrival > start:
                return min(arrival, visits[index].start) if index < len(visits) else arrival
        for visit in visits[index:]:
            if to or not visit.origin == visit.destination == at:
                in_time = self._arrival(person, to or at, visit.origin, end) <= visit.start
                return start if in_time else visit.start
            if visit.start >= end:
                break
        return start

    def _wait_for_drive(self, person: int, start: int, end: int) -> int:
        """A task without a place must not crowd out a drive."""
        visits = self.visits[person]
        for index in range(bisect_right(visits, start, key=START), len(visits)):
            last, coming = visits[index - 1], visits[index]
            if last.start >= end:
                break
            a, b, due = last.destination, coming.origin, coming.start
            if not a or not b or a == b:
                continue
            free = self.free(person, index - 1)
            drive = self.drive(person, a, b, free, (start, end))
            if not drive or drive.end > due:
                arrival = self._arrival(person, a, b, free)
                return arrival if start < arrival < due else due
        return start

    def _arrival(self, person: int, a: str | None, b: str | None, tick: int) -> int:
        if not a or not b or a == b:
            return tick
        drive = self.drive(person, a, b, tick)
        return drive.end if drive else NEVER

    def _detour(self, person: int, job: Job, start: int) -> int:
        if not (at := job.task.at):
            return 0
        visits, distance = self.visits[person], self.world.roads.distance
        index = bisect_right(visits, start, key=START)
        a = visits[index - 1].destination
        b = visits[index].origin if index < len(visits) else None
        return distance(a, at) + distance(job.task.to or at, b) - distance(a, b)
