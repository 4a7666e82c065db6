"""What really happened after a decision."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from moot.core.errors import Conflict
from moot.core.log import Command, Event
from moot.core.spec import Fraction
from moot.core.state import Action, State
from moot.core.values import ANY_CASE, Frozen, Line, Text
from moot.features.conclusion import standing_conclusion
from moot.features.instruments import measures, readings
from moot.features.instruments.answers import answer_for

Went = Annotated[Literal["well", "mixed", "badly"], ANY_CASE]
WENT: dict[str, str] = {"well": "went well", "mixed": "had mixed results", "badly": "went badly"}


class Forecast(Frozen):
    """A model's last belief, against the answer that proved right."""

    seat: str
    model: str
    answer: str
    confidence: Fraction
    right: bool
    brier: float  # the summed squared error over all answers: 0 is perfect, 2 the worst


class OutcomeRecorded(Event):
    """It takes the place of any earlier one."""

    type: Literal["outcome_recorded"] = "outcome_recorded"
    text: str
    went: Went
    answer: str | None = None  # the one that proved right
    forecasts: tuple[Forecast, ...] = ()

    def apply(self, state: State, at: datetime) -> State:
        return state.put(Hindsight(self, state.seq, state.seq))

    def action(self, state: State) -> Action:
        right = f", and that “{self.answer}” was right" if self.answer else ""
        return Action(f"recorded that the decision {WENT[self.went]}{right}", self.text)


@dataclass(frozen=True)
class Hindsight:
    recorded: OutcomeRecorded | None = None
    undrawn: int = 0  # its seq, until a lesson has been drawn from it
    seq: int = 0  # It is about the decisions before this.


class RecordOutcome(Command):
    type: Literal["record_outcome"] = "record_outcome"
    text: Text
    went: Went
    answer: Line | None = None  # the one that proved right
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        if not standing_conclusion(state):
            raise Conflict("There is no conclusion yet to compare with what happened.")
        answer = self.answer and answer_for(state, self.answer)
        forecasts = _forecasts(state, answer) if answer else ()
        event = OutcomeRecorded(text=self.text, went=self.went, answer=answer, forecasts=forecasts)
        return [] if event == state.get(Hindsight).recorded else [event]


def _forecasts(state: State, right: str) -> tuple[Forecast, ...]:
    return tuple(
        Forecast(
            seat=seat,
            model=turn.call.model,
            answer=answer,
            confidence=min(confidence, 1.0),
            right=answer == right,
            brier=measures.brier(belief, right),
        )
        for seat, (turn, belief) in readings.last_beliefs(state).items()
        if not turn.outside
        for answer, confidence in measures.ranked(belief)[:1]
    )
