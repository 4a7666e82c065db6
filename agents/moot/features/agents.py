"""Seats that outside agents fill: what an agent may do, and what happens when it does nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import Field

from moot.core.errors import Conflict
from moot.core.feature import Due, Feature, Move
from moot.core.log import Command, Event
from moot.core.models import is_agent
from moot.core.probes import ProbeEnded
from moot.core.prompts import heard
from moot.core.state import Action, Hold, Seat, State, Turn
from moot.core.steps import Step
from moot.core.turns import TurnFailed
from moot.core.values import Line, LongText, Name
from moot.features.instruments.answers import answer_for
from moot.features.turn_controls import GivenBelief, answered

MAX_ATTEMPTS = 10  # at streaming one answer, since each is an event

Standing = Literal["called", "working", "late", "absent"]


@dataclass(frozen=True)
class Attendance:
    """By the id of a turn or a probe."""

    collected: Mapping[str, datetime] = field(default_factory=dict)
    overdue: frozenset[str] = frozenset()


def seats_of_agents(state: State) -> list[Seat]:
    """Less those whose agent has gone."""
    return [seat for seat in state.seats.values() if is_agent(seat.model) and not seat.gone]


def open_to_agents(state: State) -> list[Turn]:
    return [call for call in state.open_calls if call.status == "open" and call.by_agent]


def standing_of(state: State, call: Turn) -> Standing:
    attendance = state.get(Attendance)
    if call.id in attendance.overdue:
        return "late" if call.id in attendance.collected else "absent"
    return "working" if call.id in attendance.collected else "called"


def due_at(state: State, call: Turn) -> datetime:
    """The time allowed starts again when the agent collects the turn."""
    since = state.get(Attendance).collected.get(call.id, call.started_at)
    return since + timedelta(seconds=state.spec.patience)


def options_for(state: State, call: Turn) -> list[str]:
    """What a belief can be about. An answer from a turn that it has not heard would leak it."""
    proposed = (label for turn in heard(state, call) for label in turn.belief or ())
    labels = state.spec.options or sorted(proposed)
    return list(dict.fromkeys(answer_for(state, label) for label in labels))


class TurnCollected(Event):
    type: Literal["turn_collected"] = "turn_collected"
    turn: str
    attempt: int = Field(default=1, ge=1, le=MAX_ATTEMPTS)

    def apply(self, state: State, at: datetime) -> State:
        known = state.get(Attendance)
        if self.turn not in known.collected:
            state = state.put(
                Attendance({**known.collected, self.turn: at}, known.overdue - {self.turn})
            )
        return state.with_turn(self.turn, attempt=self.attempt)


class TurnOverdue(Event):
    type: Literal["turn_overdue"] = "turn_overdue"
    turn: str

    def apply(self, state: State, at: datetime) -> State:
        known = state.get(Attendance)
        return state.put(replace(known, overdue=known.overdue | {self.turn})).with_turn(self.turn)


class AgentLeft(Event):
    type: Literal["agent_left"] = "agent_left"
    seat: str
    how: Line  # finishes “Scout …”

    def apply(self, state: State, at: datetime) -> State:
        return state.with_seat(replace(state.seats[self.seat], gone=self.how))

    def action(self, state: State) -> Action:
        return Action(self.how, by=self.seat)


def unseated(state: State) -> list[Event]:
    """For an import, whose agents belong to whoever seated them."""
    how = "was not brought along by the import"
    return [AgentLeft(seat=seat.name, how=how) for seat in seats_of_agents(state)]


def _failure(state: State, call: Turn, error: str) -> Event:
    if call.id in state.probes:
        return ProbeEnded(probe=call.id, error=error)
    return TurnFailed(turn=call.id, error=error)


class _AboutItsTurn(Command):
    """The actor is the agent, named as its seat's model is."""

    turn: Name
    permission = "work"
    when_finished = True

    def decide_as(self, actor: str, state: State, now: datetime) -> list[Event]:
        call = state.turns.get(self.turn) or state.probes.get(self.turn)
        if not (call and call.by_agent and call.call.model == actor):
            raise Conflict(f"Turn {self.turn} is not yours.")
        if call.status == "done":
            raise Conflict(f"Turn {call.id} has been answered already.")
        if call.status != "open":
            raise Conflict(f"Turn {call.id} is {call.status}, and no longer awaits an answer.")
        return self.about(state, call)

    def about(self, state: State, call: Turn) -> list[Event]:
        raise NotImplementedError


class Collect(_AboutItsTurn):
    type: Literal["collect"] = "collect"
    afresh: bool = False  # What it has streamed is dropped.

    def about(self, state: State, call: Turn) -> list[Event]:
        if self.afresh and call.attempt == MAX_ATTEMPTS:
            raise Conflict(f"A stream can start only {MAX_ATTEMPTS} times. Send the whole answer.")
        if not self.afresh and call.id in state.get(Attendance).collected:
            return []
        return [TurnCollected(turn=call.id, attempt=call.attempt + self.afresh)]


class AgentAnswer(_AboutItsTurn):
    type: Literal["agent_answer"] = "agent_answer"
    text: LongText
    belief: GivenBelief = None

    def about(self, state: State, call: Turn) -> list[Event]:
        if call.id in state.probes:
            return [ProbeEnded(probe=call.id, text=self.text)]
        return [answered(call, self.text, self.belief)]


class Decline(_AboutItsTurn):
    type: Literal["decline"] = "decline"
    reason: Line | None = None

    def about(self, state: State, call: Turn) -> list[Event]:
        why = f": “{self.reason}”" if self.reason else "."
        return [_failure(state, call, f"{call.seat} declined{why}")]


class Leave(Command):
    type: Literal["leave"] = "leave"
    model: str
    how: Line = "left the session"
    permission = "work"
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        own = (seat for seat in seats_of_agents(state) if seat.model == self.model)
        return [AgentLeft(seat=seat.name, how=self.how) for seat in own]


class TimeUp(Command):
    type: Literal["time_up"] = "time_up"
    key: str
    permission = "work"
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        return [TurnOverdue(turn=step.turn) for step in _deadlines(state) if step.key == self.key]


@dataclass(frozen=True)
class Deadline(Step):
    """It is not run until it is due, so it holds no worker."""

    turn: str

    def passed(self) -> Command:
        return TimeUp(key=self.key)

    def lost(self) -> Command:
        return self.passed()

    def crashed(self, cause: str) -> Command:
        return self.passed()


def _deadlines(state: State) -> list[Deadline]:
    return [
        Deadline(f"{call.id}.{standing}", due_at(state, call), False, call.id)
        for call in open_to_agents(state)
        if (standing := standing_of(state, call)) in ("called", "working")
    ]


class Agents(Feature):
    events = (TurnCollected, TurnOverdue, AgentLeft)
    commands = (Collect, AgentAnswer, Decline, Leave, TimeUp)

    def plan(self, state: State) -> Move | None:
        for call in open_to_agents(state):
            if how := state.seat(call.seat).gone:
                return _failure(state, call, f"{call.seat} {how}.")
        return None

    def hold(self, state: State, due: Due) -> Hold | None:
        """The session needs its moderator only when nobody at all is at work in good time."""
        if not (isinstance(due, Hold) and due.status == "running" and (turns := state.under_way)):
            return None
        if not all(turn.id in state.get(Attendance).overdue for turn in turns):
            return None
        told = " ".join(f"{turn.seat} is {standing_of(state, turn)}." for turn in turns)
        return Hold("waiting", "agent", f"{told} Wait, or skip the turn.")

    def steps(self, state: State) -> list[Deadline]:
        return _deadlines(state)

    def view(self, state: State) -> dict[str, Any]:
        return {"attendance": {c.id: standing_of(state, c) for c in open_to_agents(state)}}

    def describe(self, state: State) -> dict[str, Any]:
        now = {call.seat: standing_of(state, call) for call in open_to_agents(state)}
        seats = (seat for seat in state.seats.values() if is_agent(seat.model))
        return {"agents": {s.name: "left" if s.gone else now.get(s.name, "seated") for s in seats}}
