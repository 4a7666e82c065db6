"""Steps that change nothing outside Moot, and so are simply run again after a crash."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from moot.core.calls import MAX_LOST
from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.state import State
from moot.core.steps import Step

IN_A_COPY = "It was unfinished when this copy of the session was made."


@dataclass(frozen=True)
class Interruptions:
    counts: Mapping[str, int] = field(default_factory=dict)


class ErrandInterrupted(Event):
    type: Literal["errand_interrupted"] = "errand_interrupted"
    name: str

    def apply(self, state: State, at: datetime) -> State:
        counts = state.get(Interruptions).counts
        return state.put(Interruptions({**counts, self.name: counts.get(self.name, 0) + 1}))


class Interrupt(Command):
    type: Literal["interrupt"] = "interrupt"
    name: str
    permission = "work"
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        return [ErrandInterrupted(name=self.name)]


@dataclass(frozen=True)
class Errand(Step):
    name: str
    interrupted: int

    def lost(self) -> Command:
        if self.interrupted + 1 < MAX_LOST:
            return Interrupt(name=self.name)
        return self.crashed(f"Moot was interrupted {MAX_LOST} times.")


def errand(state: State, name: str) -> dict[str, Any]:
    """The fields that every errand has."""
    count = state.get(Interruptions).counts.get(name, 0)
    key = f"{name}/{count}"
    return {"key": key, "not_before": None, "cancelled": False, "name": name, "interrupted": count}


class Errands(Feature):
    events = (ErrandInterrupted,)
    commands = (Interrupt,)
