"""A turn's life: it starts, it ends, and it may be retracted or continued."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from moot.core.cues import Call, Cue, Prompt
from moot.core.feature import Feature, Move
from moot.core.log import Event
from moot.core.models import is_outside
from moot.core.retrospect import Passage
from moot.core.spec import CLERK
from moot.core.state import Action, Hold, State, Turn, TurnStatus
from moot.core.visibility import with_names
from moot.core.words import listed

_CONTINUE = (
    "Your turn was cut off at the length limit. Write its unfinished sentence again from the "
    "start, go on from there, and finish briefly. That sentence began: {fragment}"
)
_SENTENCE_START = re.compile(r"(?<=[.!?。])\s+|\n")


def _fragment(text: str) -> str:
    return _SENTENCE_START.split(text)[-1]


def ended(state: State, turn_id: str, at: datetime, status: TurnStatus, **changes: Any) -> State:
    turn = state.call(turn_id)
    if turn.under_way:
        seconds = (at - turn.started_at).total_seconds()
        changes |= {"ended": state.seq, "seconds": seconds, "delay": None}
    return state.with_turn(turn_id, status=status, **changes)


def _about(state: State, verb: str, turn_id: str) -> Action:
    return Action(f"{verb} {state.turns[turn_id].seat}’s turn", source=turn_id)


def begun(state: State, at: datetime, turn_id: str, cue: Cue, call: Call, prompt: Prompt) -> Turn:
    base = None if prompt.base in state.probes else prompt.base
    named = {base, cue.continues, cue.replaces, *(part.turn for part in prompt.parts)}
    if any(name and name not in state.turns for name in {*named, *cue.about}):
        raise ValueError("it names a turn that is out of order")
    outside = is_outside(call.model)
    return Turn(
        id=turn_id,
        cue=cue,
        call=call,
        prompt=prompt,
        status="open" if outside else "streaming",
        calling=not outside,
        started_at=at,
        started=state.seq,
        changed=state.seq,
    )


class TurnStarted(Event):
    type: Literal["turn_started"] = "turn_started"
    turn: str
    cue: Cue
    call: Call
    prompt: Prompt

    def apply(self, state: State, at: datetime) -> State:
        if self.turn != next_turn_id(state):
            raise ValueError("the turn is out of order")
        turn = begun(state, at, self.turn, self.cue, self.call, self.prompt)
        owed = tuple(owed for owed in state.owed if owed != self.cue)
        return replace(
            state,
            turns={**state.turns, turn.id: turn},
            speaking=(*state.speaking, turn.id),
            by_round={**state.by_round, turn.round: (*state.by_round.get(turn.round, ()), turn.id)},
            owed=owed,
        )


class TurnFinished(Event):
    type: Literal["turn_finished"] = "turn_finished"
    turn: str
    text: str
    thinking: str = ""
    cut_off: bool = False
    belief: dict[str, float] | None = None

    def apply(self, state: State, at: datetime) -> State:
        return ended(state, self.turn, at, "done", **self.model_dump(exclude={"type", "turn"}))


class TurnFailed(Event):
    type: Literal["turn_failed"] = "turn_failed"
    turn: str
    error: str
    text: str = ""
    thinking: str = ""

    def apply(self, state: State, at: datetime) -> State:
        return ended(state, self.turn, at, "failed", **self.model_dump(exclude={"type", "turn"}))


class TurnStopped(Event):
    type: Literal["turn_stopped"] = "turn_stopped"
    turn: str
    how: Literal["stopped", "skipped"] | None = None  # None when another action caused it

    def apply(self, state: State, at: datetime) -> State:
        return ended(state, self.turn, at, "stopped")

    def action(self, state: State) -> Action | None:
        return _about(state, self.how, self.turn) if self.how else None


class TurnRetracted(Event):
    type: Literal["turn_retracted"] = "turn_retracted"
    turn: str
    redo: bool = True
    error: str | None = None  # set when Moot, not the moderator, asks again

    def apply(self, state: State, at: datetime) -> State:
        turn = state.turns[self.turn]
        owed = [cue for cue in state.owed if cue.continues != turn.id]
        if self.redo and not turn.cue.aside:
            owed.append(turn.cue.model_copy(update={"replaces": turn.id}))
        state = ended(state, turn.id, at, "retracted", error=self.error or turn.error)
        return replace(state, owed=tuple(owed))

    def action(self, state: State) -> Action | None:
        if self.error or not self.redo:
            return None
        turn = state.turns[self.turn]
        action = _about(state, "asked for a redo of", self.turn)
        return action if turn.cue.aside else replace(action, reaches="seats", seat=turn.seat)


class ContinuationAsked(Event):
    type: Literal["continuation_asked"] = "continuation_asked"
    turn: str

    def apply(self, state: State, at: datetime) -> State:
        turn = state.turns[self.turn]
        task = _CONTINUE.format(fragment=_fragment(turn.text)[:400])
        changes: dict[str, Any] = {"task": task, "continues": turn.id, "replaces": None}
        changes |= {"sections": (), "pattern": None, "blanks": None}
        owed = (*state.owed, turn.cue.model_copy(update=changes))
        return replace(state.with_turn(turn.id), owed=owed)

    def action(self, state: State) -> Action:
        action = _about(state, "asked for the rest of", self.turn)
        return replace(action, reaches="seats", seat=state.turns[self.turn].seat)


def superseded(state: State, turn: Turn) -> bool:
    """The clerk summed up here, and the discussion has gone on since."""
    sums_up = turn.seat == CLERK and turn.cue.cause is None
    return sums_up and (not state.closed or turn.started < state.closed_at)


def continuation_of(state: State, turn: Turn) -> Turn | None:
    live = (other for other in state.turns.values() if other.status != "retracted")
    return next((other for other in live if other.cue.continues == turn.id), None)


def can_continue(state: State, turn: Turn) -> bool:
    if turn.status != "done" or not turn.cut_off or turn.cue.aside:
        return False
    return not continuation_of(state, turn) and all(cue.continues != turn.id for cue in state.owed)


def whole_text(state: State, turn: Turn) -> str:
    """A turn's text, joined to the turns that it continues."""
    if not turn.cue.continues:
        return turn.text
    earlier, text = whole_text(state, state.turns[turn.cue.continues]), turn.text
    fragment = _fragment(earlier)
    if (repeated := fragment.find(text[:12])) >= 0 and len(text) > len(fragment) - repeated:
        return earlier.removesuffix(fragment[repeated:]) + text
    if text[:1] in ",.;:)" or (earlier[-1:] + text[:1]).isdecimal():
        return earlier + text
    return earlier + ("\n" if text[:1].isupper() or text[:1] in "#*-" else " ") + text


def next_turn_id(state: State) -> str:
    return f"t{len(state.turns) + 1}"


def awaited(state: State) -> Hold | None:
    """The hold for the turns under way, if there are any."""
    turns = state.under_way
    if any(turn.status == "streaming" for turn in turns):
        return Hold("running")
    if names := listed([turn.seat for turn in turns if not turn.by_agent]):
        return Hold("waiting", "manual", f"Waiting for you to paste a reply for {names}.")
    return Hold("running") if turns else None


def _placed(turn: Turn) -> str:
    return f"{turn.seat}, round {turn.round}" + f" ({turn.status})" * (turn.status != "done")


class Turns(Feature):
    events = (TurnStarted, TurnFinished, TurnFailed, TurnStopped, TurnRetracted, ContinuationAsked)

    def plan(self, state: State) -> Move | None:
        turns = state.under_way
        for turn in turns:
            # Nobody is going to answer for a seat that was muted or given another model.
            seat = state.seat(turn.seat)
            if turn.status == "open" and seat.muted:
                return TurnStopped(turn=turn.id)
            if turn.status == "open" and seat.model != turn.call.model:
                return TurnRetracted(turn=turn.id, error=f"Handed over to {seat.model}.")
        busy = {turn.seat for turn in turns}
        ready = (c for c in state.owed if c.seat not in busy and not state.seat(c.seat).muted)
        return next(ready, None)

    def passages(self, state: State) -> list[Passage]:
        """What the clerk sums up is found as the decision that it became."""
        return [
            Passage(turn.id, "turn", _placed(turn), with_names(state, turn.text))
            for turn in state.turns.values()
            if not turn.cue.aside and (turn.seat != CLERK or turn.cue.cause)
        ]

    def describe(self, state: State) -> dict[str, Any]:
        return {
            "usage": state.usage.model_dump() | {"instruments": state.probe_usage.model_dump()},
            "turns": [
                {
                    "id": turn.id,
                    "round": turn.round,
                    "seat": turn.seat,
                    "kind": turn.cue.kind,
                    "model": turn.call.model,
                    "status": turn.status,
                    "text": turn.text,
                    "thinking": turn.thinking,
                    "cut_off": turn.cut_off,
                    "belief": turn.belief,
                    "error": turn.error,
                    "delay": turn.delay,
                    "attempt": turn.attempt,
                    "seconds": turn.seconds,
                    "usage": turn.usage.model_dump(),
                }
                for turn in state.turns.values()
            ],
        }
