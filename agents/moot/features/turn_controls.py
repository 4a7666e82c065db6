"""The moderator's hand in a turn: answer, stop, skip, redo and continue."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from moot.core.errors import Conflict
from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.state import State, Turn, TurnStatus
from moot.core.turns import (
    ContinuationAsked,
    TurnFinished,
    TurnRetracted,
    TurnStopped,
    can_continue,
    continuation_of,
    superseded,
)
from moot.core.values import Line, LongText, Name

_THINKING = re.compile(r"\s*<think>(.*?)</think>\s*(?=\S)", re.DOTALL)


def _turn_in(state: State, turn_id: str, verb: str, *statuses: TurnStatus) -> Turn:
    turn = state.find_turn(turn_id)
    if turn.status not in statuses:
        raise Conflict(f"{turn.seat}’s turn {turn.id} is {turn.status}, so it cannot be {verb}.")
    return turn


def _can_speak_again(state: State, turn: Turn) -> None:
    if superseded(state, turn):
        raise Conflict("The discussion has gone on since that was written.")
    if state.seat(turn.seat).muted:
        raise Conflict(f"{turn.seat} is muted. Unmute the seat first.")


def _from_rows(belief: Any) -> Any:
    """A form sends rows of `answer` and `percent`, of which any may be left blank."""
    if not isinstance(belief, list) or not all(isinstance(row, dict) for row in belief):
        return belief
    given = [row for row in belief if row.get("percent") not in (None, "")]
    answers = [str(row.get("answer", "")) for row in given]
    if "" in answers or len(set(answers)) < len(answers):
        raise ValueError("each percentage needs an answer of its own")
    return {answer: row["percent"] for answer, row in zip(answers, given, strict=True)} or None


def _normalised(belief: dict[str, float] | None) -> dict[str, float] | None:
    if belief is None:
        return None
    if not (total := sum(belief.values())):
        raise ValueError("at least one answer needs a probability above zero")
    return {answer: weight / total for answer, weight in belief.items()}


_Weights = Annotated[dict[Line, Annotated[float, Field(ge=0, le=1e6)]], Field(max_length=50)]
GivenBelief = Annotated[_Weights | None, BeforeValidator(_from_rows), AfterValidator(_normalised)]


def answered(turn: Turn, text: str, belief: dict[str, float] | None) -> TurnFinished:
    thought = _THINKING.match(text)
    text, thinking = (text[thought.end() :], thought[1]) if thought else (text, "")
    return TurnFinished(turn=turn.id, text=text, thinking=thinking, belief=belief)


class Answer(Command):
    type: Literal["answer"] = "answer"
    turn: Name
    text: LongText
    belief: GivenBelief = None

    def decide(self, state: State, now: datetime) -> list[Event]:
        turn = _turn_in(state, self.turn, "answered", "open")
        if turn.by_agent:
            raise Conflict(
                f"Only {turn.call.model} can answer for {turn.seat}. "
                "Skip the turn, or make the seat manual."
            )
        return [answered(turn, self.text, self.belief)]


class Stop(Command):
    type: Literal["stop"] = "stop"
    turn: Name

    def decide(self, state: State, now: datetime) -> list[Event]:
        turn = _turn_in(state, self.turn, "stopped", "open", "streaming")
        return [TurnStopped(turn=turn.id, how="stopped")]


class Skip(Command):
    type: Literal["skip"] = "skip"
    turn: Name

    def decide(self, state: State, now: datetime) -> list[Event]:
        turn = _turn_in(state, self.turn, "skipped", "open", "streaming", "failed")
        return [TurnStopped(turn=turn.id, how="skipped")]


class Retry(Command):
    type: Literal["retry"] = "retry"
    turn: Name

    def decide(self, state: State, now: datetime) -> list[Event]:
        statuses: list[TurnStatus] = ["open", "streaming", "done", "failed", "stopped"]
        turn = rest = _turn_in(state, self.turn, "redone", *statuses)
        _can_speak_again(state, turn)
        events: list[Event] = [TurnRetracted(turn=turn.id)]
        while following := continuation_of(state, rest):
            events.append(TurnRetracted(turn=following.id, redo=False))
            rest = following
        return events


class Continue(Command):
    type: Literal["continue"] = "continue"
    turn: Name

    def decide(self, state: State, now: datetime) -> list[Event]:
        turn = _turn_in(state, self.turn, "continued", "done")
        _can_speak_again(state, turn)
        if not can_continue(state, turn):
            raise Conflict(f"{turn.seat}’s turn {turn.id} has nothing left to continue.")
        return [ContinuationAsked(turn=turn.id)]


class TurnControls(Feature):
    commands = (Answer, Stop, Skip, Retry, Continue)
