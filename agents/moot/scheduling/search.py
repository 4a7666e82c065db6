"""Many greedy passes, then for a small problem every order. Deadlines bend while it searches,
so where nothing is on time, the least late attempt shows what would have to change.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from zlib import crc32

from moot.scheduling.board import Board, Spot
from moot.scheduling.clock import NEVER
from moot.scheduling.effort import Spent
from moot.scheduling.passes import Goal, Pass, Tactic
from moot.scheduling.world import Job, Wish, World

MAX_NODES = 650_000
RESCUE_NODES = 200_000
GOAL_NODES = 60_000
SMALL = 14


@dataclass(frozen=True)
class Attempt:
    spots: tuple[Spot, ...]
    missing: int
    late: int
    changes: int
    finish: int
    spread: int
    driving: int

    @property
    def valid(self) -> bool:
        return not self.missing and not self.late

    def measure(self, goal: Goal) -> int:
        measures = {"steady": self.changes, "soon": self.finish, "even": self.spread}
        return measures.get(goal, self.driving)

    def rank(self, goal: Goal) -> tuple[int, ...]:
        first = self.missing, self.late, self.measure(goal)
        starts = sum(spot.start for spot in self.spots)  # All else being equal, leave slack.
        return *first, self.finish, self.changes, self.driving, self.spread, starts


class Search:
    def __init__(self, world: World) -> None:
        self.world, self.jobs, self.effort = world, world.jobs, world.effort
        repair = any(job.was for job in self.jobs)
        self.goals: tuple[Goal, ...] = (
            ("steady", "soon", "even") if repair else ("soon", "even", "near")
        )
        self.best: dict[Goal, Attempt] = {}
        self.last: Attempt
        self.exhausted = False
        self.wishes = {
            job.number: job.was for job in self.jobs if job.was and job.was.doer in job.doers
        }
        self.own = [
            min(min(job.due, world.deadline) - job.span, job.fixed, self._last_call(job))
            for job in self.jobs
        ]
        self.latest = world.latest_starts(self.own)
        self.tails = [-start for start in world.latest_starts([-job.span for job in self.jobs])]
        self.typical = sum(job.span for job in self.jobs) / max(len(self.jobs), 1)

    @property
    def leader(self) -> Attempt:
        return self.best[self.goals[0]]

    def run(self) -> None:
        with suppress(Spent):
            if self.goals[0] == "steady":
                self._try(self._repairs(), 3 * GOAL_NODES)
            self._try(self._variations("soon"), GOAL_NODES)
            if not self.leader.valid:
                nodes = max(RESCUE_NODES, 2_000 * len(self.jobs))
                self._try(self._rescues(), nodes if len(self.jobs) > SMALL else GOAL_NODES)
            if len(self.jobs) <= SMALL:
                self._try_every_order()
            if self.leader.valid:
                self._try(self._restorations(), 2 * GOAL_NODES)
                for goal in self.goals[1:]:
                    if goal == "even" or (goal == "near" and self.leader.driving):
                        self._try(self._variations(goal), GOAL_NODES // 2)

    def _last_call(self, job: Job) -> int:
        leaves = [worker.leaves for worker in self.world.workers] or [NEVER]
        return min([max(leaves[p] for p in job.doers), *(leaves[p] for p in job.along)]) - job.span

    def _try(self, tactics: Iterable[Tactic], nodes: int) -> None:
        stop = self.effort.used + nodes
        for tactic in tactics:
            self._record(Pass(self.world, tactic).run())
            if self.effort.used > stop:
                break

    def _record(self, board: Board) -> None:
        spots = tuple(board.spots.values())
        finish = max((spot.end for spot in spots), default=0)
        self.last = Attempt(
            spots,
            missing=len(self.jobs) - len(spots),
            late=sum(spot.late for spot in spots) + max(0, finish - self.world.deadline),
            changes=sum(spot.moved for spot in spots),
            finish=finish,
            spread=sum(load * load for load in board.loads) * len(board.loads)
            - sum(board.loads) ** 2,
            driving=sum(sum(spot.detours) for spot in spots),
        )
        for goal in self.goals:
            if goal not in self.best or self.last.rank(goal) < self.best[goal].rank(goal):
                self.best[goal] = self.last
        self.effort.spend(10 + 2 * len(spots))

    def _shaken(self, tactic: Tactic, turn: int) -> Tactic:
        """The same tactic with its close calls decided differently on each turn."""
        if not turn:
            return tactic
        size = self.typical * (0.25, 1, 3)[turn % 3]
        return replace(
            tactic,
            priority=[p + size * _scatter(turn, n, -2) for n, p in enumerate(tactic.priority)],
            bias=lambda job, doer: size / 2 * _scatter(turn, job.number, doer) * (turn % 2),
        )

    def _variations(self, goal: Goal) -> Iterator[Tactic]:
        yield (tactic := Tactic(goal, self.latest, self.latest))
        # Loose deadlines say little about what is urgent. The longest chain says more.
        by_chain = replace(tactic, priority=[-tail for tail in self.tails])
        for turn in range(24):
            yield self._shaken(tactic if turn % 4 > 1 else by_chain, turn)

    def _repairs(self) -> Iterator[Tactic]:
        """Fill gaps with what was displaced, let it push others aside, or shift everything."""
        was = [job.was.start if job.was else self.own[job.number] for job in self.jobs]
        order = self.world.latest_starts(was)
        needed = [
            min([self.latest[job.number], *(was[other] - job.span for other in job.before)])
            for job in self.jobs
        ]
        gaps = Tactic("steady", order, self.latest, self.wishes, hold=True)
        tactics = gaps, replace(gaps, hold=False), replace(gaps, latest=needed)
        for turn in range(4):
            for tactic in *tactics, replace(gaps, polite=True), replace(gaps, priority=self.latest):
                yield self._shaken(tactic, turn)
                if self.leader.valid and not self.leader.changes:
                    return

    def _rescues(self) -> Iterator[Tactic]:
        """Whatever was late or stranded goes earlier in the next pass, with all it waits for."""
        urgency = [0] * len(self.jobs)
        horizon = self.leader.finish
        for turn in range(1, 400):
            if turn % 40 == 0:
                urgency = [0] * len(self.jobs)
            spots = {spot.job.number: spot for spot in self.last.spots}
            for job in self.jobs:
                spot = spots.get(job.number)
                if not spot or spot.late or spot.end > self.world.deadline:
                    behind = spot.start - self.own[job.number] if spot else horizon - job.release
                    urgency[job.number] += int(self.typical + max(0, behind) / 2) + 1
            own = [min(start, horizon) - u for start, u in zip(self.own, urgency, strict=True)]
            goal: Goal = "near" if turn % 4 == 0 and self.last.driving else "soon"
            yield self._shaken(Tactic(goal, self.world.latest_starts(own), self.latest), turn)
            if self.leader.valid:
                return

    def _restorations(self) -> Iterator[Tactic]:
        """Put changed jobs back one at a time, and fit the other changed ones around them."""
        for number in sorted(self.wishes, key=lambda number: -self.wishes[number].start):
            spots = {spot.job.number: spot for spot in self.leader.spots}
            if not spots[number].moved:
                continue
            wishes = {n: Wish(s.start, s.doer) for n, s in spots.items() if not s.moved}
            wishes[number] = self.wishes[number]
            order = [wishes.get(job.number, spots[job.number]).start for job in self.jobs]
            own = [wishes[n].start if n in wishes else start for n, start in enumerate(self.own)]
            yield Tactic("steady", order, self.world.latest_starts(own), wishes, hold=True)

    def _try_every_order(self) -> None:
        most = self.effort.most
        nodes = GOAL_NODES if self.leader.valid else RESCUE_NODES
        self.effort.most = min(most, self.effort.used + nodes)
        with suppress(Spent):
            self._extend(Board(self.world), (self.world.begin, -1))
            self.exhausted = True
        self.effort.most = most

    def _extend(self, board: Board, frontier: tuple[int, int]) -> None:
        """Jobs are added in the order of their starts, so no schedule is reached twice."""
        left = [job for job in self.jobs if job.number not in board.spots]
        if not left:
            self._record(board)
            return
        if not self.leader.missing and self._hopeless(board, left, frontier[0]):
            return
        spots = [
            spot
            for job in left
            if all(other in board.spots for other in job.after)
            for spot in self._spots(board, job)
            if (spot.start, job.number) > frontier
        ]
        for spot in sorted(spots, key=lambda s: (s.late, s.start, self.latest[s.job.number])):
            board.add(spot)
            self._extend(board, (spot.start, spot.job.number))
            board.remove(spot)

    def _spots(self, board: Board, job: Job) -> Iterator[Spot]:
        release = board.release(job)
        for doer in job.doers:
            if not (spot := board.fit(job, doer, release)):
                continue
            yield spot
            if job.was and job.was.doer == doer and job.was.start >= release:
                wished = board.fit(job, doer, job.was.start, prompt=True)
                if wished and spot.start != wished.start == job.was.start:
                    yield wished

    def _hopeless(self, board: Board, left: list[Job], frontier: int) -> bool:
        self.effort.spend(3 * len(self.jobs))
        late = sum(spot.late for spot in board.spots.values())
        changes = sum(spot.moved for spot in board.spots.values())
        ends = {number: spot.end for number, spot in board.spots.items()}
        for job in left:
            start = max([frontier, job.release, *[ends[other] for other in job.after]])
            ends[job.number] = start + job.span
            late += max(0, start + job.span - job.due) + max(0, start - job.fixed)
            changes += bool(job.was and job.was.start < start)
        finish, leader = max(ends.values()), self.leader
        late += max(0, finish - self.world.deadline)
        if leader.late:
            return late >= leader.late
        return (late, changes, finish) > (0, leader.changes, leader.finish)


def _scatter(*keys: int) -> float:
    """From -1 to 1, with no pattern that matters, and the same on every machine."""
    return crc32(b"%d %d %d" % keys) * 2654435761 % 2**32 / 2**31 - 1
