"""One greedy pass: take the jobs in order of priority, and give each its best spot."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush
from typing import Literal, NamedTuple

from moot.scheduling.board import Board, Spot
from moot.scheduling.clock import NEVER
from moot.scheduling.world import NOBODY, Job, Wish, World

Goal = Literal["steady", "soon", "even", "near"]


@dataclass(frozen=True)
class Tactic:
    """`wishes` are spots to try first. With `hold`, other jobs keep out of them, unless that
    would start them after their `latest`. With `polite`, even their own wishes give way.
    """

    goal: Goal
    priority: Sequence[float]
    latest: Sequence[int]
    wishes: Mapping[int, Wish] = field(default_factory=dict)
    hold: bool = False
    polite: bool = False
    bias: Callable[[Job, int], float] = lambda job, doer: 0


class _Hold(NamedTuple):
    start: int
    job: Job


class Pass:
    """Holds only steer the choice. Whether a spot is valid is for the board to say."""

    def __init__(self, world: World, tactic: Tactic) -> None:
        self.world, self.tactic = world, tactic
        self.board = Board(world)
        self.firm: list[list[_Hold]] = [[] for _ in world.workers]
        self.holds: list[list[_Hold]] = [[] for _ in world.workers]
        world.effort.spend(10 + sum(2 + len(job.along) // 2 for job in world.jobs))
        for job in world.jobs:
            wish = tactic.wishes.get(job.number) if tactic.hold else None
            if job.fixed < NEVER:
                sure = job.crew(job.doers[0]) if len(job.doers) == 1 else job.along
                for person in sure:
                    self.firm[person].append(_Hold(job.fixed, job))
                if not wish or wish.start != job.fixed:
                    for person in sure:
                        self.holds[person].append(_Hold(job.fixed, job))
                    continue
            for person in job.crew(wish.doer) if wish else ():
                self.holds[person].append(_Hold(wish.start if wish else 0, job))
        for holds in *self.firm, *self.holds:
            holds.sort(key=lambda hold: hold.start)

    def run(self) -> Board:
        """Jobs that someone cannot get to are left off the board."""
        jobs, priority = self.world.jobs, self.tactic.priority
        waiting = [len(job.after) for job in jobs]
        ready = [(priority[job.number], job.number) for job in jobs if not job.after]
        heapify(ready)
        stranded: list[int] = []
        while ready:
            job = jobs[heappop(ready)[1]]
            if not (spot := self._choose(job)):
                stranded.append(job.number)
                continue
            self.board.add(spot)
            for other in job.before:
                waiting[other] -= 1
                if not waiting[other]:
                    heappush(ready, (priority[other], other))
            while job.task.to and job.along and stranded:
                other = stranded.pop()
                heappush(ready, (priority[other], other))
        return self.board

    def _choose(self, job: Job) -> Spot | None:
        tactic, release = self.tactic, self.board.release(job)
        if (wish := tactic.wishes.get(job.number)) and wish.start >= release:
            holds = self.holds if tactic.polite else self.firm
            spot = self.board.fit(job, wish.doer, wish.start, prompt=True)
            granted = spot and spot.start == wish.start and not self._late(spot)
            if spot and granted and self._clear(spot, holds) == spot.start:
                return spot
        spot = self._best(job, release, self.holds)
        if tactic.hold and (not spot or spot.late or spot.start > tactic.latest[job.number]):
            spot = self._best(job, release, self.firm)
        if any(self.firm) and (not spot or spot.late):
            pushy = self._best(job, release, [])
            # Pushing in makes a fixed start late, so it has to gain something.
            if pushy and (not spot or (pushy.late < spot.late and tactic.bias(job, NOBODY) >= 0)):
                return pushy
        return spot

    def _late(self, spot: Spot) -> bool:
        return bool(spot.late) or spot.end > self.world.deadline

    def _best(self, job: Job, release: int, holds: list[list[_Hold]]) -> Spot | None:
        if len(job.along) > 1 and len(job.doers) > 1:
            # No doer can start before those who come along, so their gaps are searched once.
            if not (first := self.board.fit(job, job.along[0], release)):
                return None
            release = first.start
        best, least = None, None
        # Whichever of those along is called the doer, the crew is the same.
        alike = set([doer for doer in job.doers if doer in job.along][1:])
        for doer in [doer for doer in job.doers if doer not in alike]:
            spot = self.board.fit(job, doer, release)
            while spot and holds and (later := self._clear(spot, holds)) > spot.start:
                spot = self.board.fit(job, doer, later)
            if spot and (rank := self._rank(spot)) and (least is None or rank < least):
                best, least = spot, rank
        return best

    def _clear(self, spot: Spot, holds: list[list[_Hold]]) -> int:
        """The first start from the spot's own that leaves its crew's holds alone."""
        job, task, start = spot.job, spot.job.task, spot.start
        distance, placed = self.world.roads.distance, self.board.spots
        for person in spot.crew:
            steps = 0
            for begins, other in holds[person]:
                if other.number in placed or other is job:
                    continue
                steps += 1
                held = other.task
                gone = begins + other.span + distance(held.to or held.at, task.at)
                apart = task.at and held.at and (task.at != held.at or task.to or held.to)
                if gone <= start or ((task.passive or held.passive) and not apart):
                    continue
                if start + spot.end - spot.start + distance(task.to or task.at, held.at) <= begins:
                    break
                start = gone
            self.world.effort.spend(1 + steps + len(holds[person]) // 16)
        return start

    def _rank(self, spot: Spot) -> tuple[float, ...]:
        job, tactic = spot.job, self.tactic
        load = self.board.loads[spot.doer] if spot.crew else 0
        load = -1 if spot.doer in job.along else load
        driving, bias = sum(spot.detours), tactic.bias(job, spot.doer)
        overdue = max(0, spot.start - tactic.latest[job.number])
        match tactic.goal:
            case "soon":
                return spot.late, spot.end + bias + driving / 2, driving, load
            case "even":
                return spot.late, overdue, load + driving + bias, spot.end
            case "near":
                return spot.late, overdue, driving + bias, spot.end, load
            case "steady":
                other_hands = bool(job.was and job.was.doer != spot.doer)
                return spot.late, spot.end + bias, other_hands, driving, load
