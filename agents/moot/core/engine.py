"""Fold, decide and plan. All pure: the time, the seed and the prices are passed in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, TypeVar

from moot.core import prompts
from moot.core.attachments import blobs_of
from moot.core.calls import CallEnded
from moot.core.cues import Cue, Prompt
from moot.core.drafts import Draft, first_draft
from moot.core.errors import Conflict, Invalid
from moot.core.feature import Due, Feature, Forfeit, Format, Move, Need
from moot.core.log import SYSTEM, Command, Event, Record
from moot.core.models import Profile, Usage
from moot.core.probes import ProbeEnded, ProbeStarted, next_probe_id
from moot.core.retrospect import Claim, Passage
from moot.core.seats import AddSeat, ModelProfiled
from moot.core.session import SessionOpened, StatusChanged
from moot.core.spec import Spec
from moot.core.state import Hold, State
from moot.core.steps import Step
from moot.core.transcript import Row, core_rows
from moot.core.turns import TurnFailed, TurnStarted, next_turn_id
from moot.core.values import parse, suggest

MAX_EVENTS = 50_000
_MOST_AT_ONCE = 5_000

T = TypeVar("T", Event, Command)


@dataclass
class Change:
    """A state, the new records that led to it, and the new blobs that they name."""

    state: State
    records: list[Record] = field(default_factory=list)
    blobs: dict[str, bytes] = field(default_factory=dict)

    def __add__(self, later: "Change") -> "Change":
        return Change(later.state, [*self.records, *later.records], self.blobs | later.blobs)


class Engine:
    def __init__(self, features: Sequence[Feature], formats: Sequence[Format]) -> None:
        self.formats = {format_.name: format_ for format_ in formats}
        listed = set(map(type, features))
        own = {kind: kind() for format_ in formats for kind in format_.uses if kind not in listed}
        self._features = {
            name: (
                *(f for f in features if not f.optional or type(f) in format_.uses),
                *(own[kind] for kind in format_.uses if kind in own),
                format_,
            )
            for name, format_ in self.formats.items()
        }
        everything = [*features, *own.values(), *formats]
        self.events = _by_type(kind for feature in everything for kind in feature.events)
        commands = _by_type(kind for feature in everything for kind in feature.commands)
        self.commands = {name: c for name, c in commands.items() if c.permission != "work"}

    def features(self, state: State) -> Sequence[Feature]:
        return self._features[state.spec.format]

    def parse_spec(self, data: object) -> Spec:
        name = str(data.get("format", "debate")) if isinstance(data, dict) else "debate"
        if not (format_ := self.formats.get(name.strip().lower())):
            hint = suggest(name, self.formats)
            raise Invalid(f"there is no format “{name[:40]}”. {hint}", ("format",))
        return parse(format_.spec, data)

    def parse_command(self, data: object) -> Command:
        """A command from outside. Workers' reports cannot be made this way."""
        if not isinstance(data, dict) or not isinstance(name := data.get("type"), str):
            raise Invalid("a command is an object with a type", ("type",))
        if name not in self.commands:
            hint = suggest(name, self.commands)
            raise Invalid(f"there is no command “{name[:40]}”. {hint}", ("type",))
        return parse(self.commands[name], data)

    def fold(self, records: Iterable[Record], state: State | None = None) -> State:
        for record in records:
            state = self._apply(state, record)
        if state is None:
            raise ValueError("the log is empty")
        return state

    def open(
        self,
        spec: Spec,
        *,
        seed: int,
        profiles: Mapping[str, Profile],
        actor: str,
        now: datetime,
        known: Sequence[Event] = (),
    ) -> Change:
        """`known` is what Moot brings from earlier sessions."""
        # The seats stand for the preset, which may be one that only its format knows.
        logged = Spec.model_fields.keys() - {"evidence", "preset"}
        common = Spec(**{key: getattr(spec, key) for key in logged})
        record = Record(1, now, actor, SessionOpened(spec=common, seed=seed))
        change = Change(self.fold([record]), [record], blobs_of(spec.attachments))
        self._append(change, [*_introductions(change.state, profiles), *known], SYSTEM, now)
        for feature in self.features(change.state):
            self._append(change, feature.opening(change.state, spec, now), actor, now)
        self._settle(change, now)
        return change

    def advance(
        self,
        state: State,
        command: Command,
        *,
        actor: str,
        now: datetime,
        profiles: Mapping[str, Profile] | None = None,
    ) -> Change:
        """Carry out a command, then start whatever it makes due."""
        format_ = self.formats[state.spec.format]
        known = any(type(command) in feature.commands for feature in self.features(state))
        if not known or (format_.fixed_seats and isinstance(command, AddSeat)):
            raise Conflict(f"A {format_.name} has no command “{command.type}”.")
        if state.status == "finished" and not command.when_finished:
            raise Conflict("This session is finished. Ask a follow-up question to reopen it.")
        if state.seq >= MAX_EVENTS and command.permission in ("moderate", "comment"):
            raise Conflict(f"This session has reached its limit of {MAX_EVENTS:,} events.")
        change = Change(state)
        if events := command.decide_as(actor, state, now):
            change.blobs = blobs_of(command.attachments())
            self._append(change, _introductions(state, profiles or {}), SYSTEM, now)
            self._append(change, events, actor, now)
            self._settle(change, now)
        return change

    def record(self, state: State, events: Iterable[Event], *, actor: str, now: datetime) -> Change:
        """For events that no command decides, such as those that set a fork apart."""
        change = Change(state)
        self._append(change, events, actor, now)
        self._settle(change, now)
        return change

    def disown(self, state: State, *, now: datetime) -> Change:
        """Cut an import or a fork off from the original's approvals and bookings."""
        change = Change(state)
        for feature in self.features(state):
            self._append(change, feature.disown(change.state), SYSTEM, now)
        if change.records:
            self._settle(change, now)
        return change

    def steps(self, state: State) -> dict[str, Step]:
        return {step.key: step for f in self.features(state) for step in f.steps(state)}

    def transcript(self, state: State) -> list[Row]:
        extra = (row for feature in self.features(state) for row in feature.rows(state))
        return sorted([*core_rows(state), *extra], key=lambda row: row.seq)

    def needs(self, state: State) -> list[Need]:
        """What waits for a person. Their own pause does not, and a decision lists itself."""
        needs = [need for feature in self.features(state) for need in feature.needs(state)]
        hold = state.hold
        if hold.reason and hold.cause not in ("decision", "pause"):
            needs.insert(0, Need("", hold.reason, state.held_at))
        return needs

    def outcome(self, state: State) -> dict[str, Any] | None:
        found = (f.outcome(state) or {} for f in reversed(self.features(state)))
        return {key: value for fields in found for key, value in fields.items()} or None

    def describe(self, state: State) -> dict[str, Any]:
        fields = {k: v for f in self.features(state) for k, v in f.describe(state).items()}
        return fields | {"outcome": self.outcome(state)}

    def blobs(self, state: State) -> set[str]:
        return {digest for feature in self.features(state) for digest in feature.blobs(state)}

    def passages(self, state: State) -> list[Passage]:
        found = (passage for f in self.features(state) for passage in f.passages(state))
        return list({p.row or p.kind: p for p in found if p.text}.values())

    def trace(self, state: State, decision: str) -> list[Claim]:
        claims: list[Claim] = []
        for feature in self.features(state):
            claims = feature.trace(state, decision, claims)
        return claims

    def _apply(self, state: State | None, record: Record) -> State:
        event = record.event
        if state is None:
            if not isinstance(event, SessionOpened):
                raise ValueError("a log starts with session_opened")
            state = event.initial()
        if record.seq != state.seq + 1:
            raise ValueError(f"event {state.seq + 1} is missing")
        state = event.apply_as(
            record.actor, replace(state, seq=record.seq, at=record.at), record.at
        )
        if action := event.action(state):
            action = replace(action, seq=record.seq, actor=record.actor, at=record.at)
            state = replace(state, actions=(*state.actions, action))
        for feature in self.features(state):
            state = feature.observe(state, event)
        return state

    def _append(self, change: Change, events: Iterable[Event], actor: str, now: datetime) -> None:
        for event in events:
            record = Record(change.state.seq + 1, now, actor, event)
            change.state = self._apply(change.state, record)
            change.records.append(record)

    def _settle(self, change: Change, now: datetime) -> None:
        """Append whatever is due, up to a hold, which is then the session's status."""
        while not isinstance(result := self._next(change.state), Hold):
            self._append(change, result, SYSTEM, now)
            if len(change.records) > _MOST_AT_ONCE:
                raise Conflict("This session’s log is damaged: its planning does not end.")
        if result != change.state.hold:
            changed = StatusChanged(status=result.status, cause=result.cause, reason=result.reason)
            self._append(change, [changed], SYSTEM, now)

    def _next(self, state: State) -> list[Event] | Hold:
        """The first feature's move, unless another holds it or puts a cue before it."""
        move: Move = next(m for f in self.features(state) if (m := f.plan(state)) is not None)
        while True:
            due: Due = self._draft(state, move) if isinstance(move, Cue) else move
            instead = self._instead(state, due)
            if not isinstance(instead, Cue):
                break
            move = instead
        if isinstance(instead, Hold):
            return self._meanwhile(state, instead)
        if isinstance(due, Hold):
            return self._meanwhile(state, due)
        if isinstance(due, Draft):
            return _start_turn(state, due, instead)
        return [due] if isinstance(due, Event) else due

    def _meanwhile(self, state: State, hold: Hold) -> list[Event] | Hold:
        """A probe to start while the turns are held, or else the hold."""
        for draft in filter(None, (feature.meanwhile(state) for feature in self.features(state))):
            instead = self._instead(state, draft)
            if not isinstance(instead, Hold):
                return _start_probe(state, draft, instead)
            if instead.status == "paused" and hold.status == "finished":
                return _start_probe(state, draft, Forfeit(instead.reason))
            if instead.status == "paused" and hold.status != "paused":
                return instead
        return hold

    def _instead(self, state: State, due: Due) -> Hold | Cue | Forfeit | None:
        return next((held for f in self.features(state) if (held := f.hold(state, due))), None)

    def _draft(self, state: State, cue: Cue) -> Draft:
        draft = first_draft(state, cue)
        for feature in self.features(state):
            draft = feature.brief(state, draft)
        return draft


def _start_probe(state: State, draft: Draft, instead: Cue | Forfeit | None) -> list[Event]:
    probe, whole = next_probe_id(state), Prompt(parts=tuple(draft.parts), briefs=draft.briefs)
    prompt = prompts.store(state, draft) if draft.like else whole
    started = ProbeStarted(probe=probe, cue=draft.cue, call=draft.call, prompt=prompt)
    if not isinstance(instead, Forfeit):
        return [started]
    unmade = CallEnded(turn=probe, usage=Usage())
    return [started, unmade, ProbeEnded(probe=probe, error=instead.reason)]


def _start_turn(state: State, draft: Draft, forfeit: Forfeit | None) -> list[Event]:
    turn, prompt = next_turn_id(state), prompts.store(state, draft)
    started = TurnStarted(turn=turn, cue=draft.cue, call=draft.call, prompt=prompt)
    if forfeit is None:
        return [started]
    unmade = CallEnded(turn=turn, usage=Usage())
    return [started, unmade, TurnFailed(turn=turn, error=forfeit.reason)]


def _introductions(state: State, profiles: Mapping[str, Profile]) -> list[Event]:
    stated = state.spec.models
    return [
        ModelProfiled(model=name, profile=stated[name].over(found) if name in stated else found)
        for name, found in profiles.items()
        if name not in state.profiles
    ]


def _by_type(kinds: Iterable[type[T]]) -> dict[str, type[T]]:
    return {kind.model_fields["type"].default: kind for kind in kinds}
