"""Filling in a belief or a score that is missing."""

from dataclasses import replace
from datetime import datetime
from typing import Literal

from moot.core.errors import Conflict, Invalid
from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.state import Action, State
from moot.core.values import Name
from moot.features.conclusion import rewritten
from moot.features.instruments import ratings
from moot.features.instruments.beliefs import BeliefRead, Poll
from moot.features.turn_controls import GivenBelief


class MeasurementAsked(Event):
    type: Literal["measurement_asked"] = "measurement_asked"
    turn: str
    belief: bool
    score: bool

    def apply(self, state: State, at: datetime) -> State:
        if self.belief:
            poll = state.get(Poll)
            missing = {turn: why for turn, why in poll.missing.items() if turn != self.turn}
            state = state.put(replace(poll, due=(*poll.due, self.turn), missing=missing))
        state = ratings.queued_again(state, self.turn) if self.score else state
        return state.with_turn(self.turn)

    def action(self, state: State) -> Action:
        return Action(f"had {state.turns[self.turn].seat}’s turn measured again", source=self.turn)


class Remeasure(Command):
    type: Literal["remeasure"] = "remeasure"
    turn: Name

    def decide(self, state: State, now: datetime) -> list[Event]:
        turn = state.find_turn(self.turn)
        belief, score = turn.id in state.get(Poll).missing, ratings.can_rate_again(state, turn)
        if turn.status != "done" or not (belief or score):
            raise Conflict("No belief is missing there, and no score of the last two rounds.")
        return [*rewritten(state), MeasurementAsked(turn=turn.id, belief=belief, score=score)]


class GiveBelief(Command):
    """For a turn from outside that came without one, or with the wrong one."""

    type: Literal["give_belief"] = "give_belief"
    turn: Name
    belief: GivenBelief

    def decide(self, state: State, now: datetime) -> list[Event]:
        turn = state.find_turn(self.turn)
        if not (turn.outside and turn.status == "done" and turn.seat in state.seats):
            raise Conflict("Only a finished turn from a manual seat or an agent takes a belief.")
        if not self.belief:
            raise Invalid("give a percentage for at least one answer", ("belief",))
        return [BeliefRead(about=(turn.id,), turn=turn.id, belief=self.belief), *rewritten(state)]


class Gaps(Feature):
    optional = True
    events = (MeasurementAsked,)
    commands = (Remeasure, GiveBelief)
