"""A new session that shares another's log up to a checkpoint, or up to any moment."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, model_validator

from moot.archive import detach
from moot.catalog import ENGINE
from moot.core.engine import Change
from moot.core.errors import Conflict, Invalid
from moot.core.log import SYSTEM, Command, Event, Record
from moot.core.models import ModelName, Profile
from moot.core.probes import Finding, ProbeStarted
from moot.core.seats import SetModel
from moot.core.session import Renamed, RoundsReopened, StatusChanged
from moot.core.spec import CLERK, MAX_SEATS, DialSetting
from moot.core.state import State
from moot.core.turns import TurnRetracted, TurnStarted
from moot.core.values import NUMERIC, Input, Line, Name, Text
from moot.core.words import clipped
from moot.features.approvers import ApproversSet, rule_of
from moot.features.checkpoints import Checkpoints, Forked, RoundNumber, end_of
from moot.features.conclusion import CONCLUSION
from moot.features.decisions import DecisionWithdrawn, decisions
from moot.features.dial import SetContentiousness
from moot.features.evidence.citations import Checks, TurnChecked
from moot.features.notes import Say
from moot.features.pacing import Pause, Resume
from moot.features.tools.offers import without_networks
from moot.reel import moments_in


class Fork(Input):
    round: RoundNumber | None = None  # the last one shared
    at: Annotated[int, Field(ge=1), NUMERIC] | None = None  # or the seq of the moment
    title: Line | None = None
    instruction: Text | None = None
    models: dict[Name, ModelName] = Field(default={}, max_length=MAX_SEATS + 1)  # by seat
    contentiousness: DialSetting | None = None
    start: bool = False

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.round is None) == (self.at is None):
            raise ValueError("give either “round” or “at”")
        return self

    @property
    def commands(self) -> list[Command]:
        commands: list[Command] = [
            SetModel(seat=s, model=model) for s, model in self.models.items()
        ]
        if self.contentiousness is not None:
            commands.append(SetContentiousness(value=self.contentiousness))
        if self.instruction:
            commands.append(Say(text=self.instruction))
        return commands

    def named(self, title: str, round_: int) -> str:
        differences = [self.instruction, *self.models.values()]
        if self.contentiousness is not None:
            differences.append(f"contentiousness {self.contentiousness}")
        how = next(filter(None, differences), f"from round {round_}")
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
    shared = list(records[: _cut(records, original, request)])
    state = ENGINE.fold(shared)
    round_ = request.round or state.round
    standing = (decision for decision in decisions(state, CONCLUSION) if decision.standing)
    events: list[Event] = [
        Forked(round=round_, midway=not request.round),
        Renamed(title=request.named(original.title, round_)),
        *(DecisionWithdrawn(decision=d.id, reason="This is a fork.") for d in standing),
        *without_networks(state),
    ]
    if (rule := rule_of(original)) != rule_of(state):  # Else an early fork would shed it.
        events += [ApproversSet(approvers=rule.approvers, needed=rule.needed)]
    # To reopen a meeting that is part of the way through its stages would begin them again.
    if state.closed or (request.round and not state.stages):
        events += [RoundsReopened(last_round=max(state.last_round, state.spec.rounds, round_ + 1))]
    if request.round:
        events += [
            *_redos(state, original),
            *_late_findings(state, original, records[len(shared) :]),
        ]
    else:
        events += _unfinished(state)
    events += _late_checks(state, records[len(shared) :])
    change = Change(state, shared) + ENGINE.record(state, events, actor=actor, now=now)
    change += detach(change.state, now=now)
    # An approved plan finished, which ends a pause.
    change += ENGINE.advance(change.state, Pause(), actor=SYSTEM, now=now)
    for command in request.commands:
        change += ENGINE.advance(change.state, command, actor=actor, now=now, profiles=profiles)
    if request.start:
        change += ENGINE.advance(change.state, Resume(), actor=SYSTEM, now=now)
    return change


def _cut(records: Sequence[Record], original: State, request: Fork) -> int:
    """How many events are shared. Calls that a moment only began are left to the fork."""
    if request.round:
        if not any(isinstance(feature, Checkpoints) for feature in ENGINE.features(original)):
            raise Conflict(f"A {original.spec.format} has no checkpoints. Fork it “at” a moment.")
        return end_of(original, request.round) - 1
    if not (cut := next((seq for seq in moments_in(records) if seq >= (request.at or 0)), 0)):
        raise Invalid(f"this session’s last event is {original.seq}", ("at",))
    while isinstance(records[cut - 1].event, TurnStarted | ProbeStarted | StatusChanged):
        cut -= 1
    return cut


def _unfinished(state: State) -> list[Event]:
    """A request is fixed when its turn starts, so these could not hear what the fork changes."""
    why = "It was unfinished at the fork."
    return [
        TurnRetracted(turn=turn.id, redo=not (state.closed and turn.seat == CLERK), error=why)
        for turn in state.under_way
    ]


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


def _late_checks(state: State, later: Sequence[Record]) -> list[Event]:
    """A round ends before its last speaker's quotations have been checked."""
    due = state.get(Checks).due
    checks = (record.event for record in later if isinstance(record.event, TurnChecked))
    return [*{check.turn: check for check in checks if check.turn in due}.values()]
