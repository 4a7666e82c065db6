"""A problem as the search sees it: what is left to do, in ticks, once the past is set aside."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from moot.scheduling.clock import NEVER, Clock
from moot.scheduling.effort import Effort
from moot.scheduling.problem import Person, Problem, Task
from moot.scheduling.roads import Roads
from moot.scheduling.schedule import Schedule, Slot

NOBODY = -1


class Wish(NamedTuple):
    start: int
    doer: int


@dataclass(slots=True)
class Worker:
    """What has begun keeps them `busy` until one tick, and at `place` until `stays`."""

    person: Person
    place: str | None
    ready: int
    busy: int
    stays: int
    leaves: int
    arriving: bool = False
    load: int = 0


@dataclass(slots=True)
class Job:
    number: int
    task: Task
    work: int
    span: int
    doers: tuple[int, ...]
    along: tuple[int, ...]
    after: list[int]
    release: int
    due: int
    fixed: int = NEVER
    was: Wish | None = None
    booked: datetime | None = None
    before: list[int] = field(default_factory=list)

    def crew(self, doer: int) -> tuple[int, ...]:
        return () if doer == NOBODY else (doer, *(p for p in self.along if p != doer))


class World:
    """`jobs` are in an order that puts each after those it waits for."""

    def __init__(
        self,
        problem: Problem,
        previous: Schedule,
        now: datetime | None,
        keep: Collection[str],
        effort: Effort,
    ) -> None:
        self.problem, self.effort = problem, effort
        self.clock = Clock(problem)
        self.roads = Roads(problem, self.clock, effort)
        self.begin = self.clock.tick(max(problem.start, now or problem.start))
        self.deadline = self.clock.limit(problem.deadline)
        self._tasks = {task.name.casefold(): task for task in problem.tasks}
        self._numbers = {person.name.casefold(): n for n, person in enumerate(problem.people)}
        self.past = [self._grown(slot, now) for slot in previous if now and slot.start < now]
        self.future = [slot for slot in previous if not now or slot.start >= now]
        self.workers = [self._worker(person) for person in problem.people]
        self._replay()
        self.jobs = self._jobs()
        kept = {name.casefold() for name in keep}
        planned = {slot.task.casefold(): slot for slot in self.future if slot.task}
        for job in self.jobs:
            if slot := planned.get(job.task.name.casefold()):
                self._recall(job, slot, job.task.name.casefold() in kept)

    def earliest_starts(self) -> list[int]:
        """If nobody ever had to wait for a colleague's other work."""
        starts: list[int] = []
        for job in self.jobs:
            waits = [starts[other] + self.jobs[other].span for other in job.after]
            ready = min(self.reach(job, doer) for doer in job.doers)
            starts.append(max(job.release, ready, *waits, *(self.reach(job, p) for p in job.along)))
        return starts

    def reach(self, job: Job, number: int) -> int:
        if number == NOBODY:
            return self.begin
        worker = self.workers[number]
        if distance := self.roads.distance(worker.place, job.task.at):
            return max(worker.busy, worker.stays) + distance
        return worker.ready if job.task.passive else worker.busy

    def latest_starts(self, own: Sequence[int]) -> list[int]:
        """Each job's own latest start, brought forward for the jobs that wait for it."""
        starts = list(own)
        for job in reversed(self.jobs):
            if job.before:
                needed = min([starts[other] for other in job.before]) - job.span
                starts[job.number] = min(starts[job.number], needed)
            self.effort.spend(1 + len(job.before) // 16)
        return starts

    def _grown(self, slot: Slot, now: datetime) -> Slot:
        task = self._tasks.get((slot.task or "").casefold())
        if not task or slot.end <= now:
            return slot
        legs = pairwise((slot.origin or "", *slot.via, slot.destination or ""))
        drive = sum(self.roads.legs.get(a, {}).get(b, 0) for a, b in legs)
        end = self.clock.tick(slot.start) + self.problem.minutes(task.takes) + drive
        grew = end > self.clock.tick(slot.end)
        return slot.model_copy(update={"end": self.clock.end(end)}) if grew else slot

    def _worker(self, person: Person) -> Worker:
        ready = max(self.begin, self.clock.tick(person.arrives or self.problem.start))
        return Worker(person, person.at, ready, ready, ready, self.clock.limit(person.leaves))

    def _replay(self) -> None:
        places = {place.casefold(): place for place in self.problem.places}
        for slot in sorted(self.past, key=lambda slot: slot.start):
            task = self._tasks.get((slot.task or "").casefold())
            end = self.clock.tick(slot.end)
            for name in slot.who:
                if name.casefold() not in self._numbers:
                    continue
                worker = self.workers[self._numbers[name.casefold()]]
                if slot.destination:
                    worker.place = places.get(slot.destination.casefold())
                    worker.stays = max(worker.stays, end)
                    worker.arriving = slot.origin != slot.destination
                if not (task and task.passive and slot.origin == slot.destination):
                    worker.busy = max(worker.busy, end)
                    worker.load += end - self.clock.tick(slot.start)

    def _jobs(self) -> list[Job]:
        done = {slot.task.casefold(): self.clock.tick(slot.end) for slot in self.past if slot.task}
        tasks = {task.name: task for key, task in self._tasks.items() if key not in done}
        graph = {name: [n for n in task.after if n in tasks] for name, task in tasks.items()}
        jobs: dict[str, Job] = {}
        for number, name in enumerate(TopologicalSorter(graph).static_order()):
            task = tasks[name]
            work = self.problem.minutes(task.takes)
            waits = [done.get(other.casefold(), self.begin) for other in task.after]
            bounds = [self.clock.tick(when) for when in (task.earliest, task.starts) if when]
            jobs[name] = Job(
                number,
                task,
                work,
                span=work + self.roads.distance(task.at, task.to),
                doers=self._doers(task),
                along=tuple(self._numbers[person.casefold()] for person in task.along),
                after=[jobs[other].number for other in graph[name]],
                release=max([self.begin, *waits, *bounds]),
                due=self.clock.limit(task.deadline),
                fixed=self.clock.limit(task.starts),
            )
            for other in graph[name]:
                jobs[other].before.append(number)
        return list(jobs.values())

    def _doers(self, task: Task) -> tuple[int, ...]:
        if not self.workers:
            return (NOBODY,)
        named = [self._numbers[name.casefold()] for name in task.who] or range(len(self.workers))
        return tuple(p for p in named if not task.to or self.workers[p].person.drives)

    def _recall(self, job: Job, slot: Slot, booked: bool) -> None:
        start = self.clock.tick(slot.start)
        doer = self._numbers.get(slot.who[0].casefold(), NOBODY) if slot.who else NOBODY
        job.was = Wish(start, doer)
        if not booked:
            return
        job.booked = slot.start
        job.release, job.fixed = max(job.release, start), min(job.fixed, start)
        # A booking keeps its time. It changes hands only if its doer cannot be there at all.
        able = doer in job.doers and doer != NOBODY
        if able and self.reach(job, doer) <= start <= self.workers[doer].leaves - job.span:
            job.doers = (doer,)
