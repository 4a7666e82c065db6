"""Pausing, and going round by round."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

from moot.core.calls import CallRepeated
from moot.core.drafts import Draft
from moot.core.errors import Conflict
from moot.core.feature import Due, Feature
from moot.core.log import Command, Event
from moot.core.session import (
    RolledBack,
    RoundsClosed,
    RoundsReopened,
    RoundStarted,
    SessionOpened,
    StatusChanged,
)
from moot.core.spec import Pace
from moot.core.state import Action, Hold, State
from moot.features.checkpoints import Forked

PAUSE = "pause"  # for `Cue.ignores`

_PAUSED = Hold("paused", "pause", "Paused. No new turn starts until you resume.")
_RESTORED = Hold(
    "paused",
    "pause",
    "Paused, since Moot was restored from a backup. Anything said after that backup is lost.",
)


@dataclass(frozen=True)
class Tempo:
    pace: Pace = "auto"
    pause: Hold | None = None
    released: bool = True  # the next round may start without asking

    @property
    def paused(self) -> bool:
        return self.pause is not None


class Paused(Event):
    type: Literal["paused"] = "paused"

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Tempo), pause=_PAUSED))

    def action(self, state: State) -> Action:
        return Action("paused")


class PausedByRestore(Event):
    type: Literal["paused_by_restore"] = "paused_by_restore"

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Tempo), pause=_RESTORED))

    def action(self, state: State) -> Action:
        return Action("was restored from a backup, and paused the session")


class Resumed(Event):
    type: Literal["resumed"] = "resumed"

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Tempo), pause=None))

    def action(self, state: State) -> Action:
        return Action("resumed")


class PaceSet(Event):
    type: Literal["pace_set"] = "pace_set"
    pace: Pace

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Tempo), pace=self.pace))

    def action(self, state: State) -> Action:
        return Action("chose to go round by round" if self.pace == "round" else "let it run on")


class RoundReleased(Event):
    type: Literal["round_released"] = "round_released"

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Tempo), released=True))

    def action(self, state: State) -> Action:
        return Action("moved on")


class Pause(Command):
    type: Literal["pause"] = "pause"

    def decide(self, state: State, now: datetime) -> list[Event]:
        return [] if state.get(Tempo).paused else [Paused()]


class Resume(Command):
    type: Literal["resume"] = "resume"

    def decide(self, state: State, now: datetime) -> list[Event]:
        return [Resumed()] if state.get(Tempo).paused else []


class SetPace(Command):
    type: Literal["set_pace"] = "set_pace"
    pace: Pace

    def decide(self, state: State, now: datetime) -> list[Event]:
        return [] if state.get(Tempo).pace == self.pace else [PaceSet(pace=self.pace)]


class NextRound(Command):
    type: Literal["next_round"] = "next_round"

    def decide(self, state: State, now: datetime) -> list[Event]:
        if state.hold.cause != "round":
            raise Conflict(f"The session is not between rounds. {state.hold.reason}".strip())
        return [RoundReleased()]


def _asked_for(state: State, due: Due) -> bool:
    """A call that the moderator requested. They often pause in order to look closer."""
    if not isinstance(due, Draft | CallRepeated):
        return False
    cue = due.cue if isinstance(due, Draft) else state.call(due.turn).cue
    return PAUSE in cue.ignores or (cue.form is not None and cue.cause is not None)


class Pacing(Feature):
    events = (Paused, PausedByRestore, Resumed, PaceSet, RoundReleased)
    commands = (Pause, Resume, SetPace, NextRound)
    templates = {
        "bar": "features/pacing/bar.html",
        "panel": "features/pacing/panel.html",
        "notice": "features/pacing/notice.html",
    }

    def observe(self, state: State, event: Event) -> State:
        match event:
            case SessionOpened():
                return state.put(Tempo(pace=event.spec.pace))
            case Forked():
                return state.put(replace(state.get(Tempo), pause=_PAUSED))
            case RoundStarted() | RolledBack():
                return state.put(replace(state.get(Tempo), released=False))
            case StatusChanged(status="finished"):
                return state.put(replace(state.get(Tempo), pause=None))
            case RoundsReopened():
                return state.put(replace(state.get(Tempo), released=True))
            case RoundsClosed():  # "Conclude now" means now, even during a pause.
                return state.put(replace(state.get(Tempo), pause=None))
        return state

    def hold(self, state: State, due: Due) -> Hold | None:
        tempo = state.get(Tempo)
        between_rounds = isinstance(due, RoundStarted | RoundsClosed)
        if tempo.pause and not _asked_for(state, due):
            unfinished = isinstance(due, Hold) and due.status != "finished"
            if between_rounds or unfinished or isinstance(due, Draft | CallRepeated):
                return tempo.pause
        if between_rounds and not state.open_ended and tempo.pace == "round" and not tempo.released:
            return Hold("waiting", "round", f"Round {state.round} is over. Go on when ready.")
        return None

    def describe(self, state: State) -> dict[str, Any]:
        return {"pace": state.get(Tempo).pace}
