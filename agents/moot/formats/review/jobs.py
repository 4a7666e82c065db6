"""Handing the waiting work to seats, a batch to a turn."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from moot.core.cues import Cue
from moot.core.errors import Conflict
from moot.core.log import Command, Event
from moot.core.state import Action, Seat, State, Turn
from moot.core.values import Name
from moot.features.notes import listener
from moot.formats.review import dossiers
from moot.formats.review.casting import CRITIC, author_for, checker_of
from moot.formats.review.ledger import (
    ANYONE,
    Chore,
    Job,
    Ledger,
    Plan,
    queued,
    stirred,
    with_ledger,
)
from moot.formats.review.manuscript import Manuscript
from moot.formats.review.passages import without
from moot.formats.review.room import is_small, room
from moot.formats.review.tasks import cue_for

# How many items go in one turn: to a small model, and to any other.
_BATCH = {"defence": (1, 5), "second look": (1, 8), "verification": (1, 8), "audit": (4, 30)}


@dataclass(frozen=True)
class Upcoming:
    plan: Plan | None = None
    seq: int = 0


class TurnPlanned(Event):
    """It counts only once its turn starts, which a pause or the budget may put off."""

    type: Literal["turn_planned"] = "turn_planned"
    plan: Plan

    def apply(self, state: State, at: datetime) -> State:
        state.seat(self.plan.seat)
        return state.put(Upcoming(self.plan, state.seq))


def upcoming(state: State) -> Cue | None:
    """Unless anything has happened since it was planned."""
    planned, last = state.get(Upcoming), next(reversed(list(state.turns.values())), None)
    since = [state.get(Ledger).changed, last.started if last else 0]
    if not planned.plan or max(*since, *(a.seq for a in state.actions[-1:])) > planned.seq:
        return None
    return cue_for(state, planned.plan, planned.seq)


def started(state: State, turn: Turn) -> State:
    planned, ledger, cause = state.get(Upcoming), state.get(Ledger), turn.cue.cause or 0
    if turn.cue.continues and (job := ledger.jobs.get(cause)):
        return with_ledger(
            state, jobs={**ledger.jobs, cause: replace(job, turn=turn.id, status="open")}
        )
    if not (plan := planned.plan) or planned.seq != cause:
        return state
    unread = dict(ledger.unread)
    for name in (plan.seat, ANYONE):
        if plan.stretch:
            unread[name] = without(ledger.unread_by(name), plan.stretch)
    job = Job(plan, turn.id, turn.round, read=(plan.stretch,) if plan.stretch else ())
    queue = tuple(chore for chore in ledger.queue if chore not in plan.chores)
    state = with_ledger(state, jobs={**ledger.jobs, cause: job}, queue=queue, unread=unread)
    return state.put(Upcoming())


def is_overtaken(state: State, chore: Chore) -> bool:
    ledger = state.get(Ledger)
    match chore.kind:
        case "defence" | "second look":
            return ledger.objections[chore.item].status != "open"
        case "verification":
            return ledger.edits[chore.item].status != "checking"
        case "attack":
            return state.turns[chore.item].status != "done"
    return False


def seat_for(state: State, chore: Chore) -> Seat | None:
    ledger = state.get(Ledger)
    if chore.seat:
        return None if state.seats[chore.seat].muted else state.seats[chore.seat]
    match chore.kind:
        case "defence":
            return author_for(state, ledger.objections[chore.item].by)
        case "verification":
            return checker_of(state, ledger.edits[chore.item].by)
        case "audit":
            version = state.get(Manuscript).versions[ledger.checks[chore.item].version - 1]
            return checker_of(state, version.by)
        case "attack":
            return checker_of(state, state.turns[chore.item].seat, CRITIC)
    return author_for(state, "")


def next_batch(state: State) -> Plan | None:
    """The first chore whose seat is free, and those like it that fit in the same request."""
    ledger, busy = state.get(Ledger), {turn.seat for turn in state.under_way}
    seats = (
        (chore, seat_for(state, chore)) for chore in ledger.queue if not is_overtaken(state, chore)
    )
    first, seat = next(((c, s) for c, s in seats if s and s.name not in busy), (None, None))
    if not (first and seat):
        return None
    chores = [first, *(c for c, s in seats if s == seat and _go_together(ledger, first, c))]
    chores = chores[: _BATCH.get(first.kind, (1, 1))[not is_small(state, seat)]]
    if chores[1:]:
        shown = (_shown(state, chore, seat) for chore in chores)
        chores = chores[: len(dossiers.within(shown, room(state, seat) * 3 // 4))]
    numbered = tuple(ledger.checks[chore.item].span for chore in chores if chore.kind == "audit")
    return Plan(kind=first.kind, seat=seat.name, chores=tuple(chores), numbered=numbered)


def _go_together(ledger: Ledger, one: Chore, other: Chore) -> bool:
    if one.kind == other.kind == "audit":
        return ledger.checks[one.item].version == ledger.checks[other.item].version
    return one.kind == other.kind


def _shown(state: State, chore: Chore, seat: Seat) -> str:
    ledger = state.get(Ledger)
    if chore.kind == "audit":
        return dossiers.of_check(state, ledger.checks[chore.item], 1)
    if chore.kind == "verification":
        return dossiers.of_edit(state, ledger.edits[chore.item], seat)
    return dossiers.of_objection(state, ledger.objections[chore.item], seat)


class SelfAuditAsked(Event):
    type: Literal["self_audit_asked"] = "self_audit_asked"
    seat: str

    def apply(self, state: State, at: datetime) -> State:
        return stirred(queued(state, [Chore(kind="self-audit", seat=self.seat)], first=True))

    def action(self, state: State) -> Action:
        summary = f"asked {self.seat} to audit its own work"
        return Action(summary, reaches="seats", seat=self.seat, rewinds=True)


class SelfAudit(Command):
    type: Literal["self_audit"] = "self_audit"
    seat: Name
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        seat = listener(state, self.seat, "seat")
        if not dossiers.record_of(state, seat.name, seat, 0):
            raise Conflict(f"{seat.name} has no objection, edit or verdict to audit yet.")
        waiting = Chore(kind="self-audit", seat=seat.name) in state.get(Ledger).queue
        return [] if waiting else [SelfAuditAsked(seat=seat.name)]
