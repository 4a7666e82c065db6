"""A new session that shares another's log up to a checkpoint."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from pydantic import Field

from moot.archive import detach
from moot.catalog import ENGINE
from moot.core.engine import Change
from moot.core.errors import Conflict
from moot.core.log import Command, Event, Record
from moot.core.models import ModelName, Profile
from moot.core.probes import Finding
from moot.core.seats import SetModel
from moot.core.session import Renamed, RoundsReopened
from moot.core.spec import CLERK, MAX_SEATS, DialSetting
from moot.core.state import State
from moot.core.turns import TurnRetracted
from moot.core.values import Input, Line, Name, Text
from moot.core.words import clipped
from moot.features.checkpoints import Checkpoints, Forked, RoundNumber, end_of
from moot.features.decisions import DecisionWithdrawn, decisions
from moot.features.dial import SetContentiousness
from moot.features.notes import Say
from moot.features.pacing import Paused, Resume


class Fork(Input):
    round: RoundNumber  # the last one shared
    title: Line | None = None
    instruction: Text | None = None
    models: dict[Name, ModelName] = Field(default={}, max_length=MAX_SEATS + 1)  # by seat
    contentiousness: DialSetting | None = None
    start: bool = False

    @property
    def commands(self) -> list[Command]:
        commands: list[Command] = [
            SetModel(seat=s, model=model) for s, model in self.models.items()
        ]
        if self.contentiousness is not None:
            commands.append(SetContentiousness(value=self.contentiousness))
        if self.instruction:
            commands.append(Say(text=self.instruction))
        return [*commands, Resume()] if self.start else commands

    def named(self, title: str) -> str:
        differences = [self.instruction, *self.models.values()]
        if self.contentiousness is not None:
            differences.append(f"contentiousness {self.contentiousness}")
        how = next(filter(None, differences), f"from round {self.round}")
        return self.title or f"{clipped(title, 160)} (fork: {clipped(how, 60)})"


def fork(
    records: Sequence[Record],
    original: State,
    request: Fork,
    *,
    profiles: Mapping[str, Profile],
    actor: str,
    now: datetime,
) -> Change:
    """It is paused unless it was asked to start, and holds none of the original's approvals."""
    if not any(isinstance(feature, Checkpoints) for feature in ENGINE.features(original)):
        raise Conflict(f"A {original.spec.format} has no checkpoints to fork from.")
    shared = list(records[: end_of(original, request.round) - 1])
    state = ENGINE.fold(shared)
    standing = (decision for decision in decisions(state) if decision.standing)
    events: list[Event] = [
        Forked(round=request.round),
        Renamed(title=request.named(original.title)),
        Paused(),
        *(DecisionWithdrawn(decision=d.id, reason="This is a fork.") for d in standing),
        RoundsReopened(last_round=max(state.last_round, state.spec.rounds, request.round + 1)),
        *_redos(state, original),
        *_late_findings(state, original, records[len(shared) :]),
    ]
    change = Change(state, shared) + ENGINE.record(state, events, actor=actor, now=now)
    change += detach(change.state, now=now)
    for command in request.commands:
        change += ENGINE.advance(change.state, command, actor=actor, now=now, profiles=profiles)
    return change


def _redos(state: State, original: State) -> list[Event]:
    """A shared turn that the moderator has since had redone is asked again."""
    return [
        TurnRetracted(turn=turn.id, redo=turn.seat != CLERK and not turn.cue.continues)
        for turn in state.turns.values()
        if turn.status != "retracted" and original.turns[turn.id].status == "retracted"
    ]


def _late_findings(state: State, original: State, later: Sequence[Record]) -> list[Event]:
    """Measurements of the shared rounds often arrive after the next has begun."""
    findings = (record.event for record in later if isinstance(record.event, Finding))
    shared = (f for f in findings if f.about and f.stands(state) and f.stands(original))
    return [finding.model_copy(update={"probe": None}) for finding in shared]
