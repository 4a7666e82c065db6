"""How far each seat has earned trust: a running mean of its scores, which the moderator can set."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.session import RolledBack
from moot.core.spec import Fraction
from moot.core.state import Action, State
from moot.core.values import Name
from moot.features.conclusion import rewritten
from moot.features.instruments.ratings import mean_of

START, KEPT = 0.5, 0.8


class Correction(NamedTuple):
    round: int
    seq: int
    seat: str
    value: float


@dataclass(frozen=True)
class Corrections:
    made: tuple[Correction, ...] = ()


def by_round(state: State) -> Iterator[dict[str, float]]:
    """Each seat's reliability at the end of each round. A correction outlives a rollback."""
    values = dict.fromkeys(state.seats, START)
    corrections = state.get(Corrections).made
    for round_ in range(1, state.round + 1):
        scored = ((turn, mean_of(state, turn.id, "score")) for turn in state.spoken.get(round_, ()))
        steps = [(t.ended, t.seat, score, KEPT) for t, score in scored if score is not None]
        steps += [(seq, seat, value, 0.0) for at, seq, seat, value in corrections if at == round_]
        for _, seat, value, kept in sorted(steps):
            values[seat] = kept * values[seat] + (1 - kept) * value
        yield dict(values)


def reliabilities(state: State) -> dict[str, float]:
    return [dict.fromkeys(state.seats, START), *by_round(state)][-1]


class ReliabilitySet(Event):
    type: Literal["reliability_set"] = "reliability_set"
    seat: str
    value: Fraction

    def apply(self, state: State, at: datetime) -> State:
        made = Correction(state.round, state.seq, state.seats[self.seat].name, self.value)
        return state.put(Corrections((*state.get(Corrections).made, made)))

    def action(self, state: State) -> Action:
        return Action(f"set {self.seat}’s reliability to {self.value:g}")


class SetReliability(Command):
    """Later scores go on from it. A conclusion that waits is weighed again."""

    type: Literal["set_reliability"] = "set_reliability"
    seat: Name
    value: Fraction

    def decide(self, state: State, now: datetime) -> list[Event]:
        seat = state.find_seat(self.seat, "seat").name
        if reliabilities(state)[seat] == self.value:
            return []
        return [ReliabilitySet(seat=seat, value=self.value), *rewritten(state)]


class Reliability(Feature):
    optional = True
    events = (ReliabilitySet,)
    commands = (SetReliability,)
    templates = {
        "seat": "features/instruments/seat.html",
        "dialog:reliability": "features/instruments/reliability.html",
    }

    def observe(self, state: State, event: Event) -> State:
        if not isinstance(event, RolledBack):
            return state
        made = state.get(Corrections).made
        return state.put(
            Corrections(tuple(c._replace(round=min(c.round, event.round)) for c in made))
        )

    def describe(self, state: State) -> dict[str, Any]:
        return {"reliability": reliabilities(state)}
