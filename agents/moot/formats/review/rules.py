"""The rules of a review. In each round the critics read a stretch, and all that follows is done."""

from dataclasses import replace
from datetime import datetime
from math import ceil
from typing import Literal

from moot.core.feature import Move
from moot.core.log import Event
from moot.core.session import RoundsClosed, RoundStarted
from moot.core.spec import MAX_ROUNDS
from moot.core.state import Hold, State
from moot.core.turns import awaited
from moot.core.words import counted
from moot.features.checkpoints import round_ended
from moot.features.evidence.sources import sources
from moot.formats.review import agreeing, casting, edits, jobs, outcome, stretches
from moot.formats.review.ledger import ANYONE, Job, Ledger
from moot.formats.review.manuscript import Manuscript
from moot.formats.review.passages import size
from moot.formats.review.rewinding import Saved
from moot.formats.review.room import room

_LAST_ROUND = MAX_ROUNDS - 1  # Whatever is left is read in it.
_CHARACTERS_A_TOKEN = 2.3  # once stretches are cut short to end with a section
_UNREADABLE = (
    "No critic’s reply could be read in two rounds running. "
    "Give the critic another model, and redo its turn."
)


class RoundsExpected(Event):
    type: Literal["rounds_expected"] = "rounds_expected"
    last_round: int

    def apply(self, state: State, at: datetime) -> State:
        return replace(state, last_round=self.last_round)


def next_move(state: State) -> Move:
    if state.closed and state.get(Manuscript).versions:
        return outcome.conclusion(state)
    return (
        _document(state)
        or _full(state)
        or jobs.upcoming(state)
        or _stretch(state)
        or agreeing.noticed(state)
        or edits.unverifiable(state)
        or _answers(state)
        or _failure(state)
        or round_ended(state, state.get(Ledger).changed, f"version {state.get(Manuscript).number}")
        or _next_round(state)
    )


def _document(state: State) -> Move | None:
    if state.round == 0:
        return RoundStarted(round=1)
    if any(source.whole and source.status == "reading" for source in sources(state).values()):
        return Hold("running")
    if not state.get(Manuscript).versions:
        first = [source for source in sources(state).values() if source.whole][-1]
        return Hold("failed", "document", f"{first.name} could not be used. {first.error}".strip())
    return None


def _full(state: State) -> Move | None:
    """At the limit nobody could pause or conclude, so the seats' work ends well before it."""
    if not outcome.is_full(state):
        return None
    return awaited(state) or RoundsClosed(early=True)


def _critiques(state: State) -> list[Job]:
    every = state.get(Ledger).jobs.values()
    return [job for job in every if job.plan.stretch and job.round == state.round]


def _stretch(state: State) -> Move | None:
    """Each critic reads once in a round. They start together, and neither hears the other."""
    if not state.get(Ledger).passes:
        return stretches.next_pass(state)
    taken = {turn.seat for turn in state.under_way}
    if state.round < _LAST_ROUND:
        if state.round in state.get(Saved).rounds:
            return None
        taken |= {job.plan.seat for job in _critiques(state)}
    for seat in casting.critics(state):
        if seat.name not in taken and (plan := stretches.next_stretch(state, seat)):
            return (not taken and _forecast(state, 0)) or jobs.TurnPlanned(plan=plan)
    return None


def _answers(state: State) -> Move | None:
    """One seat at a time, so that the moderator's word gets in between."""
    if any(turn.status == "streaming" for turn in state.under_way):
        return Hold("running")
    if plan := jobs.next_batch(state):
        return jobs.TurnPlanned(plan=plan)
    return awaited(state)


def _failure(state: State) -> Hold | None:
    turns = (state.turns[job.turn] for job in _critiques(state))
    if {turn.status for turn in turns if turn.started > state.closed_at} == {"failed"}:
        return Hold("failed", "turns", f"No critic could answer in round {state.round}.")
    every = state.get(Ledger).jobs.values()
    lately = [job for job in every if job.plan.stretch and job.round >= state.round - 1]
    since = [job for job in lately if state.turns[job.turn].started > state.closed_at]
    if len({job.round for job in since}) == 2 and {job.status for job in since} == {"unreadable"}:
        return Hold("failed", "turns", _UNREADABLE)
    return None


def _next_round(state: State) -> Move:
    """Edits wait for the moderator while the reading goes on, but not past the end of a pass."""
    ledger, critics = state.get(Ledger), casting.critics(state)
    if any(stretches.left_for(state, seat.name) for seat in critics):
        return _forecast(state, 1) or RoundStarted(round=state.round + 1)
    if waiting := sum(edit.status == "pending" for edit in ledger.edits.values()):
        verb = "is" if waiting == 1 else "are"
        return Hold("waiting", "decision", f"{counted(waiting, 'edit')} {verb} waiting for you.")
    if not critics and stretches.left_for(state, ANYONE):
        return Hold(
            "waiting",
            "critic",
            "No critic is left to read on. Unmute one, give a seat that role, or conclude.",
        )
    return stretches.next_pass(state) or _forecast(state, 0) or RoundsClosed()


def _forecast(state: State, begun: int) -> Event | None:
    """How many rounds the pass looks like taking. `begun` is 1 if this one's reading is done."""
    left = (
        size(stretches.left_for(state, seat.name)) / room(state, seat) / _CHARACTERS_A_TOKEN
        for seat in casting.critics(state)
    )
    last = min(state.round + max(ceil(max(left, default=0)) - 1 + begun, 0), _LAST_ROUND)
    return RoundsExpected(last_round=last) if last != state.last_round else None
