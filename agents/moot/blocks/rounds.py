"""Passes over the seats: all at once and sealed, or one after another."""

from moot.core.cues import Cue
from moot.core.feature import Move
from moot.core.session import RoundStarted
from moot.core.state import Hold, State, Turn
from moot.core.turns import awaited


def sealed(state: State, task: str) -> Move | None:
    """Round 1: every seat answers at the same time, and none sees another's answer."""
    if state.round == 0:
        return RoundStarted(round=1)
    if state.round > 1 or not _in_session(state):
        return None
    if seat := _next_speaker(state, "opening"):
        return Cue(seat=seat, round=1, kind="opening", task=task, sealed=True)
    return awaited(state) or all_failed(_turns(state, "opening"))


def rounds(state: State, task: str) -> Move | None:
    """The later rounds: each seat in turn, having heard the ones before it."""
    if state.closed:
        return None
    if hold := awaited(state):
        return hold
    if state.round > 1 and _in_session(state):
        if seat := _next_speaker(state, "rebuttal"):
            return Cue(seat=seat, round=state.round, kind="rebuttal", task=task)
        if hold := all_failed(_turns(state, "rebuttal")):
            return hold
    return RoundStarted(round=state.round + 1) if state.round < state.last_round else None


def all_failed(turns: list[Turn]) -> Hold | None:
    if {turn.status for turn in turns} == {"failed"}:
        return Hold("failed", "turns", f"No seat could answer in round {turns[0].round}.")
    return None


def _in_session(state: State) -> bool:
    """False for a round that a conclusion cut short: reopening does not go back to it."""
    return state.round_starts[-1] > state.closed_at


def _turns(state: State, kind: str) -> list[Turn]:
    return [turn for turn in state.spoken(state.round) if turn.cue.kind == kind]


def _next_speaker(state: State, kind: str) -> str | None:
    spoken = {turn.seat for turn in _turns(state, kind)}
    spoken |= {cue.seat for cue in state.owed if (cue.kind, cue.round) == (kind, state.round)}
    waiting = (seat for seat in state.seats.values() if not seat.muted and seat.name not in spoken)
    return next((seat.name for seat in waiting), None)
