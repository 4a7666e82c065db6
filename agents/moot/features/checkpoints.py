"""Going back: every round's end is a checkpoint, to name, to roll back to, or to fork from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from moot.core.errors import Conflict
from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.models import MANUAL
from moot.core.session import RolledBack
from moot.core.spec import CLERK, MAX_ROUNDS
from moot.core.state import Action, State
from moot.core.values import NUMERIC, Line
from moot.features.conclusion import CONCLUSION
from moot.features.decisions import DecisionWithdrawn, decisions
from moot.features.instruments.readings import rounds_over
from moot.features.lessons import LessonLearnt, LessonText
from moot.features.outcomes import Hindsight
from moot.features.regret import LessonWanted, plain_lesson

_LISTED = 4

RoundNumber = Annotated[int, Field(ge=1, le=10**6), NUMERIC]


class Checkpoint(NamedTuple):
    round: int
    name: str
    can_roll_back: bool


@dataclass(frozen=True)
class Marks:
    names: Mapping[int, str] = field(default_factory=dict)


def end_of(state: State, round_: int) -> int:
    """The seq after the round's last turn. What was said between rounds belongs to the next."""
    if round_ > (over := rounds_over(state)):
        latest = (
            f"The latest checkpoint is round {over}." if over else "There is no checkpoint yet."
        )
        raise Conflict(f"Round {round_} is not over. {latest}")
    upto = state.round_starts[round_] if round_ < state.round else state.seq + 1
    own = (t for t in state.turns.values() if t.round == round_ and t.seat != CLERK)
    ends = (t.ended for t in own if t.started < upto and t.ended < upto and state.stands(t.started))
    return max(state.round_starts[round_ - 1], *ends, 1) + 1


def _retractable(state: State, round_: int) -> int:
    since = end_of(state, round_)
    if round_ == state.round and not state.closed:
        raise Conflict(f"Nothing has come after round {round_}, so there is nothing to roll back.")
    return since


class CheckpointNamed(Event):
    type: Literal["checkpoint_named"] = "checkpoint_named"
    round: int
    name: str

    def apply(self, state: State, at: datetime) -> State:
        marks = state.get(Marks)
        return state.put(replace(marks, names={**marks.names, self.round: self.name}))

    def action(self, state: State) -> Action | None:
        return Action(f"named round {self.round} “{self.name}”") if self.name else None


class Forked(Event):
    """The first event that the original does not have."""

    type: Literal["forked"] = "forked"
    round: int
    midway: bool = False

    def apply(self, state: State, at: datetime) -> State:
        return state.put(Hindsight())  # What happened, happened to the original.

    def action(self, state: State) -> Action:
        where = "a moment in" if self.midway else "the end of"
        return Action(f"forked this branch from {where} round {self.round}")


class NameCheckpoint(Command):
    type: Literal["name_checkpoint"] = "name_checkpoint"
    round: RoundNumber
    name: Line | None
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        end_of(state, self.round)
        same = state.get(Marks).names.get(self.round, "") == (self.name or "")
        return [] if same else [CheckpointNamed(round=self.round, name=self.name or "")]


class Rollback(Command):
    type: Literal["rollback"] = "rollback"
    round: RoundNumber  # the last one kept
    lesson: LessonText | Literal[""] | None = None
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        since = _retractable(state, self.round)
        if self.round >= MAX_ROUNDS:
            raise Conflict(f"A session has at most {MAX_ROUNDS} rounds.")
        lost = (d for d in decisions(state, CONCLUSION) if d.standing and d.opened >= since)
        return [
            *(DecisionWithdrawn(decision=d.id, reason="It was rolled back.") for d in lost),
            RolledBack(round=self.round, since=since),
            LessonLearnt(text=self.lesson or plain_lesson(state, self.round), origin="rollback"),
        ]


class DraftLesson(Command):
    """Have the clerk draft the lesson of a rollback that has not been made yet."""

    type: Literal["draft_lesson"] = "draft_lesson"
    round: RoundNumber
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        _retractable(state, self.round)
        if state.clerk.model == MANUAL:
            raise Conflict("The Clerk has no model to draft it with.")
        return [LessonWanted(round=self.round)]


def checkpoints(state: State) -> list[Checkpoint]:
    names = state.get(Marks).names
    return [
        Checkpoint(n, names.get(n, ""), n < state.round or state.closed)
        for n in range(1, rounds_over(state) + 1)
    ]


class Checkpoints(Feature):
    optional = True
    events = (CheckpointNamed, Forked)
    commands = (NameCheckpoint, Rollback, DraftLesson)
    templates = {
        "side": "features/checkpoints/side.html",
        "dialog:checkpoints": "features/checkpoints/all.html",
        "dialog:name": "features/checkpoints/name.html",
        "dialog:rollback": "features/checkpoints/rollback.html",
    }

    def observe(self, state: State, event: Event) -> State:
        if not isinstance(event, RolledBack):
            return state
        marks = state.get(Marks)
        kept = {n: name for n, name in marks.names.items() if n <= event.round}
        return state.put(replace(marks, names=kept))

    def view(self, state: State) -> dict[str, Any]:
        every = checkpoints(state)
        return {
            "checkpoints": {str(each.round): each for each in every},
            "plain_lesson": {str(e.round): partial(plain_lesson, state, e.round) for e in every},
            "listed_checkpoints": [e for e in every if e.name or e.round > len(every) - _LISTED],
        }

    def describe(self, state: State) -> dict[str, Any]:
        return {
            "checkpoints": [{"round": c.round, "name": c.name or None} for c in checkpoints(state)]
        }
