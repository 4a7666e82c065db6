"""How far each seat has earned trust: a running mean of its scores, which the moderator can set."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from moot.core.errors import Conflict
from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.session import RolledBack
from moot.core.spec import Fraction
from moot.core.state import Action, State, Turn
from moot.core.values import Name, Text
from moot.features.conclusion import rewritten
from moot.features.instruments.ratings import Scorebook, mean_of
from moot.features.instruments.readings import rounds_over
from moot.features.notes import NoteSent

START, KEPT = 0.5, 0.8


class Correction(NamedTuple):
    round: int
    seq: int
    seat: str
    value: float
    kept: float = 0.0  # the share of the old value that stays
    refuted: "ClaimRefuted | None" = None


@dataclass(frozen=True)
class Corrections:
    made: tuple[Correction, ...] = ()


def by_round(state: State) -> Iterator[dict[str, float]]:
    """Each seat's reliability at the end of each round. A correction outlives a rollback."""
    values = dict.fromkeys(state.seats, START)
    corrections = state.get(Corrections).made
    for round_ in range(1, state.round + 1):
        steps = [(t.ended, t.seat, score, KEPT) for t, score in _scores(state, round_)]
        steps += [(c.seq, c.seat, c.value, c.kept) for c in corrections if c.round == round_]
        for _, seat, value, kept in sorted(steps):
            values[seat] = kept * values[seat] + (1 - kept) * value
        yield dict(values)


def _scores(state: State, round_: int) -> list[tuple[Turn, float]]:
    """Models judge by turns. A round counts once all have had theirs, or some would gain by it."""
    turns, judged = state.spoken(round_), state.get(Scorebook).scores
    unjudged = any(t.scheduled and t.status == "done" and t.id not in judged for t in turns)
    if unjudged and round_ >= rounds_over(state):
        return []
    return [(t, score) for t in turns if (score := mean_of(state, t.id, "score")) is not None]


def reliabilities(state: State) -> dict[str, float]:
    return [dict.fromkeys(state.seats, START), *by_round(state)][-1]


def _corrected(state: State, made: Correction) -> State:
    return state.put(Corrections((*state.get(Corrections).made, made)))


def lowered(state: State, seat: str, refuted: "ClaimRefuted | None" = None) -> State:
    """As by a score of 0."""
    made = Correction(max(state.round, 1), state.seq, state.seats[seat].name, 0.0, KEPT, refuted)
    return _corrected(state, made)


class ReliabilitySet(Event):
    type: Literal["reliability_set"] = "reliability_set"
    seat: str
    value: Fraction

    def apply(self, state: State, at: datetime) -> State:
        made = Correction(state.round, state.seq, state.seats[self.seat].name, self.value)
        return _corrected(state, made)

    def action(self, state: State) -> Action:
        return Action(f"set {self.seat}’s reliability to {self.value:g}")


class ClaimRefuted(Event):
    type: Literal["claim_refuted"] = "claim_refuted"
    seat: str
    turn: str | None = None
    text: str = ""

    def apply(self, state: State, at: datetime) -> State:
        return lowered(state, self.seat, self)

    def action(self, state: State) -> Action:
        return Action(f"marked a claim of {self.seat}’s as false, which lowers its reliability")


class Refute(Command):
    type: Literal["refute"] = "refute"
    turn: Name
    text: Text  # what is false, and what is so
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        turn = state.find_turn(self.turn)
        if turn.seat not in state.seats or turn.status != "done":
            raise Conflict("Only a seat’s finished turn can be marked as false.")
        text = f"Something that {turn.seat} said in round {turn.round} is false: {self.text}"
        return [
            ClaimRefuted(seat=turn.seat, turn=turn.id, text=self.text),
            NoteSent(kind="remark", text=text),
        ]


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
    events = (ReliabilitySet, ClaimRefuted)
    commands = (SetReliability, Refute)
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
