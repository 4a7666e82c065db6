"""What really happened after a decision."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from moot.core.log import Event
from moot.core.spec import Fraction
from moot.core.state import Action, State
from moot.core.values import ANY_CASE, Frozen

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
