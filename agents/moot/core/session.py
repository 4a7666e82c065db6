"""The session as a whole: its opening, its rounds, its status and its title."""

from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from moot.core.cues import Cue
from moot.core.feature import Feature
from moot.core.log import SYSTEM, Command, Event
from moot.core.models import MANUAL
from moot.core.retrospect import Passage
from moot.core.seats import seated
from moot.core.spec import CLERK, Spec
from moot.core.state import Action, Hold, Seat, Stage, State, Status
from moot.core.turns import ended
from moot.core.values import Line
from moot.core.words import clipped

_TITLE_LENGTH = 160


class SessionOpened(Event):
    type: Literal["session_opened"] = "session_opened"
    spec: Spec
    seed: int

    def initial(self) -> State:
        spec = self.spec
        return State(
            spec=spec,
            seed=self.seed,
            title=clipped(spec.question.splitlines()[0], _TITLE_LENGTH),
            clerk=Seat(CLERK, spec.model or MANUAL, -1, spec.length or "medium", spec.effort),
            seats={seat.name: seated(spec, seat, n) for n, seat in enumerate(spec.seats)},
            last_round=spec.rounds,
        )

    def apply(self, state: State, at: datetime) -> State:
        if state.seq != 1:
            raise ValueError("a session opens only once")
        return state


class RoundStarted(Event):
    type: Literal["round_started"] = "round_started"
    round: int
    stage: Stage | None = None

    def apply(self, state: State, at: datetime) -> State:
        if self.stage:
            if self.round != len(state.stages) + 1:
                raise ValueError("the round is out of order")
            state = replace(state, stages=(*state.stages, self.stage), last_round=self.round)
        return replace(state, round_starts=(*state.round_starts, state.seq))


class RoundsClosed(Event):
    type: Literal["rounds_closed"] = "rounds_closed"
    early: bool = False

    def apply(self, state: State, at: datetime) -> State:
        return replace(state, closed=True, closed_at=state.seq, owed=())

    def action(self, state: State) -> Action | None:
        return Action("called for the conclusion") if self.early else None


class RoundsReopened(Event):
    type: Literal["rounds_reopened"] = "rounds_reopened"
    last_round: int

    def apply(self, state: State, at: datetime) -> State:
        owed = tuple(cue for cue in state.owed if cue.seat != CLERK)
        return replace(state, closed=False, last_round=self.last_round, owed=owed)


class RolledBack(Event):
    """Everything from `since` on is retracted. Features that rewind ask `State.stands`."""

    type: Literal["rolled_back"] = "rolled_back"
    round: int  # the last one kept
    since: int

    def apply(self, state: State, at: datetime) -> State:
        if not 1 <= self.round <= state.round:
            raise ValueError("there is no such round")
        owed = [cue for cue in state.owed if self._keeps(cue)]
        said = (a.seq for a in state.actions if a.rewinds and a.seq >= self.since)
        first_said = next(said, state.seq)
        for turn in state.turns.values():
            if turn.started < self.since or turn.status == "retracted":
                continue
            # A later redo of a kept turn heard no later round, but it did hear the moderator.
            if not self._keeps(turn.cue) or turn.started > first_said:
                state = ended(state, turn.id, at, "retracted", error="It was rolled back.")
                owed += [turn.cue] if self._keeps(turn.cue) and turn.scheduled else []
        lost = list(enumerate(state.round_starts, 1))[self.round :]
        return replace(
            state,
            rolled_back=(*state.rolled_back, range(self.since, state.seq)),
            lost_rounds=(*state.lost_rounds, *lost),
            round_starts=state.round_starts[: self.round],
            stages=state.stages[: self.round],
            last_round=max(state.last_round, state.spec.rounds, self.round + 1),
            owed=tuple(owed),
            closed=False,
            closed_at=state.seq,
        )

    def action(self, state: State) -> Action:
        return Action(f"rolled back to the end of round {self.round}")

    def _keeps(self, cue: Cue) -> bool:
        return cue.round <= self.round and cue.seat != CLERK and cue.cause is None


class StatusChanged(Event):
    type: Literal["status_changed"] = "status_changed"
    status: Status
    cause: str = ""
    reason: str = ""

    def apply(self, state: State, at: datetime) -> State:
        return replace(state, hold=Hold(self.status, self.cause, self.reason), held_at=at)


class Renamed(Event):
    type: Literal["renamed"] = "renamed"
    title: Line

    def apply(self, state: State, at: datetime) -> State:
        return replace(state, title=self.title)


class Rename(Command):
    type: Literal["rename"] = "rename"
    title: Line
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        return [] if self.title == state.title else [Renamed(title=self.title)]


class Session(Feature):
    events = (
        SessionOpened,
        RoundStarted,
        RoundsClosed,
        RoundsReopened,
        RolledBack,
        StatusChanged,
        Renamed,
    )
    commands = (Rename,)

    def passages(self, state: State) -> list[Passage]:
        """Moot's own remarks are left out: some quote a lesson that belongs to another session."""
        question, title = state.spec.question, state.title
        asked = [question, *state.spec.options]
        asked = asked if question.startswith(title.removesuffix("…")) else [title, *asked]
        notes = (
            Passage(f"a{a.seq}", "note", f"{a.by or 'The moderator'} {a.summary}", a.text)
            for a in state.actions
            if a.by or a.actor != SYSTEM
        )
        return [Passage("", "question", "Question", " · ".join(asked)), *notes]

    def describe(self, state: State) -> dict[str, Any]:
        return {
            "format": state.spec.format,
            "title": state.title,
            "question": state.spec.question,
            "options": list(state.spec.options),
            "status": state.status,
            "reason": state.hold.reason or None,
            "round": state.round,
            "rounds": None if state.open_ended or state.stages else state.last_round,
            "stages": [stage.title for stage in state.stages],
            "seq": state.seq,
            # The API promises these in every format. A feature that has one replaces it.
            "contentiousness": None,
            "readings": [],
            "plan": None,
        }
