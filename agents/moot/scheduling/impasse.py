"""Why there is no schedule, and the smallest change that was seen to help."""

from collections.abc import Iterator
from itertools import pairwise

from moot.core.money import ZERO, show
from moot.scheduling.board import Spot
from moot.scheduling.clock import NEVER
from moot.scheduling.problem import Problem
from moot.scheduling.schedule import Impasse
from moot.scheduling.search import Attempt
from moot.scheduling.times import show_minutes, show_time
from moot.scheduling.world import NOBODY, Job, World

GAVE_UP = "The search reached its limit without finding a schedule, though there may be one."
TOO_BIG = Impasse(
    reason=GAVE_UP, remedy="Split the plan in two, or say who does each task", proven=False
)


def over_cap(problem: Problem) -> Impasse | None:
    if problem.cap is None or problem.cost <= problem.cap:
        return None
    cost, cap = show(problem.cost, problem.currency), show(problem.cap, problem.currency)
    dearest = max(problem.tasks, key=lambda task: task.cost or ZERO)
    return Impasse(
        reason=f"The tasks cost {cost}, which is over the cap of {cap}. "
        f"The dearest is {dearest.name}, at {show(dearest.cost or ZERO, problem.currency)}.",
        remedy=f"Raise the cap to {cost}",
    )


def obstacle(world: World) -> Impasse | None:
    """What no order of the tasks could get round."""
    for job in world.jobs:
        task = job.task
        for when, verb in (task.starts, "Move the start of {} to"), (job.booked, "Rebook {} for"):
            if when and not world.clock.works_at(when):
                return Impasse(
                    reason=f"{task.name} is set for {show_time(when, world.problem.start)}, "
                    "which is outside working hours.",
                    remedy=f"{verb.format(task.name)} {_start(world, world.clock.tick(when))}",
                )
        if not job.doers:
            return Impasse(
                reason=f"{task.name} is a drive, and nobody who may do it drives.",
                remedy=f"Give {task.name} to someone who drives",
            )
        if task.at and task.to and (cut := _cut_off(world, job, task.at, task.to, job.release)):
            return cut
        doers = [_stranded(world, job, person) for person in job.doers if person != NOBODY]
        along = [_stranded(world, job, person) for person in job.along]
        if found := next(filter(None, [*along, *(doers if all(doers) else ())]), None):
            return found
    return None


def explain(world: World, attempt: Attempt, exhausted: bool) -> Impasse:
    if attempt.missing:
        found = _left_out(world, attempt)
        reason = found.reason if exhausted else f"{GAVE_UP} In the best attempt: {found.reason}"
        return Impasse(reason=reason, remedy=found.remedy, proven=exhausted)
    misses = list(_misses(world, attempt))
    steps = [remedy for _, remedy in misses]
    remedy = "; ".join([steps[0], *(step[0].lower() + step[1:] for step in steps[1:5])])
    remedy += f"; and {len(steps) - 5} more such changes" if steps[5:] else ""
    if proof := _too_long(world) or _too_much(world):
        return Impasse(reason=proof, remedy=remedy)
    opening = "No order of the tasks keeps to every time." if exhausted else GAVE_UP
    reason = f"{opening} In the best attempt, {misses[0][0]}."
    return Impasse(reason=reason, remedy=remedy, proven=exhausted)


def _start(world: World, tick: int) -> str:
    return show_time(world.clock.start(tick), world.problem.start)


def _end(world: World, tick: int) -> str:
    return show_time(world.clock.end(tick), world.problem.start)


def _cut_off(world: World, job: Job, a: str, b: str, tick: int) -> Impasse | None:
    if not (usual := world.roads.usual[a].get(b)):
        return Impasse(
            reason=f"{job.task.name} needs a drive from {a} to {b}, and no road joins them.",
            remedy=f"Add the travel time between {a} and {b}",
        )
    if world.roads.drive(a, b, tick):
        return None
    legs = [set(leg) for leg in pairwise(usual.stops)]
    shut = [c for c in world.problem.closures if set(c.between) in legs]
    road = " and ".join(min(shut, key=lambda closure: closure.until is not None).between)
    return Impasse(
        reason=f"{job.task.name} needs a drive from {a} to {b}, and every way is closed by then.",
        remedy=f"Say when the road between {road} reopens, or add another road",
    )


def _stranded(world: World, job: Job, person: int) -> Impasse | None:
    worker, at = world.workers[person], job.task.at
    if not at or worker.place in (None, at):
        return None
    if worker.place and worker.person.drives:
        return _cut_off(world, job, worker.place, at, worker.ready)
    world.effort.spend(len(world.jobs) // 16)
    lifted = any(other.task.to == at and person in other.along for other in world.jobs)
    return None if lifted else _needs_lift(job, worker.person.name, worker.place)


def _needs_lift(job: Job, name: str, place: str | None) -> Impasse:
    return Impasse(
        reason=f"{name} does not drive, and no task brings them from {place} "
        f"to {job.task.at} for {job.task.name}.",
        remedy=f"Add a task that takes {name} along from {place} to {job.task.at}",
    )


def _left_out(world: World, attempt: Attempt) -> Impasse:
    placed = {spot.job.number for spot in attempt.spots}
    job = next(job for job in world.jobs if job.number not in placed)
    at, to = job.task.at or "", job.task.to
    for person in (*job.along, *job.doers) if world.workers else ():
        worker = world.workers[person]
        theirs = [spot for spot in attempt.spots if person in spot.crew and spot.job.task.at]
        last = max(theirs, key=lambda spot: spot.end, default=None)
        place = (last.job.task.to or last.job.task.at) if last else worker.place
        if place and place != at and not worker.person.drives:
            return _needs_lift(job, worker.person.name, place)
        if place and place != at and (cut := _cut_off(world, job, place, at, NEVER // 2)):
            return cut
    return (to and _cut_off(world, job, at, to, NEVER // 2)) or TOO_BIG


def _misses(world: World, attempt: Attempt) -> Iterator[tuple[str, str]]:
    """Each broken limit, and the change that would make this very attempt valid."""
    for spot in sorted(attempt.spots, key=lambda spot: -spot.late):
        yield from _task_misses(world, spot)
    if attempt.finish > world.deadline:
        finish = _end(world, attempt.finish)
        yield f"the work ends at {finish}", f"Move the plan's deadline to {finish}"
    for number, worker in enumerate(world.workers):
        ends = [spot.end for spot in attempt.spots if number in spot.crew]
        if ends and max(ends) > worker.leaves:
            name, until = worker.person.name, _end(world, max(ends))
            yield f"{name} is needed until {until}", f"Ask {name} to stay until {until}"


def _task_misses(world: World, spot: Spot) -> Iterator[tuple[str, str]]:
    name, start, end = spot.job.task.name, _start(world, spot.start), _end(world, spot.end)
    if spot.start > world.clock.limit(spot.job.task.starts):
        yield f"{name} starts at {start}", f"Move the start of {name} to {start}"
    if spot.start > world.clock.limit(spot.job.booked):
        yield f"{name} starts at {start}, after its booking", f"Rebook {name} for {start}"
    if spot.end > spot.job.due:
        yield f"{name} ends at {end}", f"Move the deadline of {name} to {end}"


def _too_long(world: World) -> str | None:
    """A job that would be late even if nobody had anything else to do."""
    starts = world.earliest_starts()
    for job, start in zip(world.jobs, starts, strict=True):
        name, due = job.task.name, min(job.due, world.deadline)
        if start > job.fixed:
            verb = (
                "is booked for" if world.clock.limit(job.booked) == job.fixed else "must start at"
            )
            miss = f"{verb} {_start(world, job.fixed)}, but cannot start"
            return f"{name} {miss} before {_start(world, start)}{_cause(world, job, starts)}."
        if start + job.span > due:
            given = job.task.deadline if due == job.due else world.problem.deadline
            deadline = show_time(given or world.problem.start, world.problem.start)
            miss = f"must end by {deadline}, but cannot end before {_end(world, start + job.span)}"
            return f"{name} {miss}{_cause(world, job, starts)}."
    return None


def _cause(world: World, job: Job, starts: list[int]) -> str:
    start = starts[job.number]
    for other in job.after:
        if starts[other] + world.jobs[other].span == start:
            return f", because it waits for {world.jobs[other].task.name}"
    for person in (*job.along, *job.doers) if start > job.release else ():
        if world.reach(job, person) == start:
            return f", because it waits for {world.workers[person].person.name}"
    return ""


def _too_much(world: World) -> str | None:
    """More work due by some time than one person, or everyone together, has hours for."""
    active = [job for job in world.jobs if not job.task.passive]
    groups = [("The team", world.workers, active)] if len(world.workers) > 1 else []
    for number, worker in enumerate(world.workers):
        theirs = [job for job in active if job.doers == (number,) or number in job.along]
        groups.append((worker.person.name, [worker], theirs))
    for name, workers, jobs in groups:
        ends = [NEVER if job.task.to else job.fixed + job.work for job in jobs]
        dues = sorted(
            (min(j.due, e, world.deadline), j.span) for j, e in zip(jobs, ends, strict=True)
        )
        needed = 0
        for index, (due, span) in enumerate(dues):
            needed += span
            if index + 1 < len(dues) and dues[index + 1][0] == due:
                continue
            free = sum(max(0, min(due, worker.leaves) - worker.ready) for worker in workers)
            if needed > free:
                by = f"by {_end(world, due)}" if due < NEVER else "before leaving"
                return (
                    f"{name} has {show_minutes(needed)} of work to do {by}, "
                    f"and only {show_minutes(free)} to do it in."
                )
    return None
