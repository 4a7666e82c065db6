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
    detail: str
    at: datetime | None  # of its last turn


class End(NamedTuple):
    seq: int
    detail: str


@dataclass(frozen=True)
class Marks:
    names: Mapping[int, str] = field(default_factory=dict)
    ends: Mapping[int, End] | None = None  # only where the format marks them


def marked_by_the_format(state: State) -> State:
    """Its rounds are not one turn a seat, so it ends each with `round_ended`."""
    return state.put(replace(state.get(Marks), ends={}))


def round_ended(state: State, changed: int, detail: str) -> Event | None:
    """Until it is named, the checkpoint moves on to take in what was done between the rounds."""
    marks = state.get(Marks)
    end = (marks.ends or {}).get(state.round)
    due = not end or (changed >= end.seq and not marks.names.get(state.round))
    return RoundEnded(round=state.round, detail=detail) if due else None


def _rounds_over(state: State) -> int:
    ends = state.get(Marks).ends
    return rounds_over(state) if ends is None else max(ends, default=0)


def end_of(state: State, round_: int) -> int:
    """The seq after the round's last turn. What was said between rounds belongs to the next."""
    if round_ > (over := _rounds_over(state)):
        latest = (
            f"The latest checkpoint is round {over}." if over else "There is no checkpoint yet."
        )
        raise Conflict(f"Round {round_} is not over. {latest}")
    if marked := state.get(Marks).ends:
        return marked[round_].seq
    upto = state.round_starts[round_] if round_ < state.round else state.seq + 1
    own = (t for t in state.turns.values() if t.round == round_ and t.seat != CLERK)
    ends = (t.ended for t in own if t.started < upto and t.ended < upto and state.stands(t.started))
    return max(state.round_starts[round_ - 1], *ends, 1) + 1


def _has_sequel(state: State, round_: int) -> bool:
    if round_ < state.round or state.closed:
        return True
    if not (ends := state.get(Marks).ends):
        return False
    done = [action.seq for action in state.actions if action.rewinds]
    done += [turn.started for turn in state.turns.values()]
    return any(seq >= ends[round_].seq and state.stands(seq) for seq in done)


def _retractable(state: State, round_: int) -> int:
    since = end_of(state, round_)
    if not _has_sequel(state, round_):
        raise Conflict(f"Nothing has come after round {round_}, so there is nothing to roll back.")
    return since


class RoundEnded(Event):
    type: Literal["round_ended"] = "round_ended"
    round: int
    detail: str = ""

    def apply(self, state: State, at: datetime) -> State:
        if self.round != state.round:
            raise ValueError("the round is out of order")
        marks = state.get(Marks)
        ends = {**(marks.ends or {}), self.round: End(state.seq + 1, self.detail)}
        return state.put(replace(marks, ends=ends))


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
    marks = state.get(Marks)
    details = {n: end.detail for n, end in (marks.ends or {}).items()}
    spoken = (t for t in state.turns.values() if t.seat != CLERK and state.stands(t.started))
    times = {turn.round: turn.started_at for turn in spoken}
    return [
        Checkpoint(
            n, marks.names.get(n, ""), _has_sequel(state, n), details.get(n, ""), times.get(n)
        )
        for n in range(1, _rounds_over(state) + 1)
    ]


class Checkpoints(Feature):
    optional = True
    events = (RoundEnded, CheckpointNamed, Forked)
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
        ends = marks.ends and {n: end for n, end in marks.ends.items() if n <= event.round}
        return state.put(Marks(kept, ends))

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
