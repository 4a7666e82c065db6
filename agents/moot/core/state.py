"""The state that a log folds to. It is immutable, so threads and caches share it freely."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain
from typing import Any, Literal, TypeVar

from moot.core.cues import Call, Cue, Prompt
from moot.core.errors import Invalid
from moot.core.models import Effort, Profile, Usage, estimate_tokens, is_agent, is_outside
from moot.core.spec import CLERK, MAX_ROUNDS, Length, SeatRole, Spec
from moot.core.tooling import Exchange, ToolUse
from moot.core.values import Frozen, suggest

Status = Literal["running", "waiting", "paused", "finished", "failed"]
TurnStatus = Literal["open", "streaming", "done", "failed", "stopped", "retracted"]

S = TypeVar("S")
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Seat:
    name: str
    model: str
    index: int
    length: Length
    effort: Effort | None = None
    stance: str | None = None
    expertise: str | None = None
    muted: bool = False
    role: SeatRole | None = None
    gone: str | None = None  # how its outside agent left


class Stage(Frozen):
    """A round with a job of its own, such as a ballot."""

    title: str
    seats: tuple[str, ...]


@dataclass(frozen=True)
class Turn:
    id: str
    cue: Cue
    call: Call
    prompt: Prompt
    status: TurnStatus
    started_at: datetime
    started: int  # these three are seqs
    changed: int
    ended: int = 0
    seconds: float | None = None
    text: str = ""
    thinking: str = ""
    belief: Mapping[str, float] | None = None
    cut_off: bool = False
    error: str | None = None
    usage: Usage = field(default_factory=Usage)
    attempt: int = 1
    lost: int = 0
    calling: bool = False  # a stopped turn stays so until its worker reports what was spent
    delay: str | None = None
    not_before: datetime | None = None
    uses: tuple[ToolUse, ...] = ()
    exchanges: tuple[Exchange, ...] = ()

    @property
    def seat(self) -> str:
        return self.cue.seat

    @property
    def round(self) -> int:
        return self.cue.round

    @property
    def under_way(self) -> bool:
        return self.status in ("open", "streaming")

    @property
    def at_its_tools(self) -> bool:
        return self.under_way and bool(self.exchanges) and not self.exchanges[-1].answered

    @property
    def tries(self) -> int:
        """The attempts at its latest request. Each exchange with its tools makes a new one."""
        return self.attempt - (self.exchanges[-1].attempt if self.exchanges else 0)

    @property
    def outside(self) -> bool:
        return is_outside(self.call.model)

    @property
    def by_agent(self) -> bool:
        return is_agent(self.call.model)

    @property
    def live(self) -> bool:
        """More of its text may yet be streamed."""
        return self.calling or (self.status == "open" and self.by_agent)

    @property
    def scheduled(self) -> bool:
        """It is the seat's own turn in its round, and not an extra one."""
        return self.cue.cause is None and self.cue.continues is None

    @cached_property
    def tokens(self) -> int:
        return estimate_tokens(self.text) + self.text.count("\n")  # each line gains a quote mark

    @cached_property
    def memo(self) -> dict[Any, Any]:
        """What every later prompt would otherwise work out from it again."""
        return {}


@dataclass(frozen=True)
class Hold:
    """Why nothing more starts for now. `cause` lets a page offer the way forward."""

    status: Status
    cause: str = ""
    reason: str = ""


@dataclass(frozen=True)
class Action:
    """Something that was done, as the transcript tells it."""

    summary: str
    text: str = ""
    quote: str = ""
    source: str | None = None  # the turn that it is about
    reaches: Literal["nobody", "seats", "everyone", "own turn", "next round"] = "nobody"
    seat: str | None = None  # narrows `reaches` to one
    item: str | None = None  # narrows it to the turns that deal with this
    setting: str | None = None  # a later action on the same setting replaces it
    by: str | None = None  # the seat that did it, where the moderator did not
    rewinds: bool = False  # a rollback undoes it
    seq: int = 0
    actor: str = ""
    at: datetime = _NEVER


@dataclass(frozen=True)
class State:
    spec: Spec
    seed: int
    title: str
    clerk: Seat
    seats: Mapping[str, Seat]
    last_round: int
    seq: int = 0
    at: datetime = _NEVER  # of the last event
    hold: Hold = Hold("running")
    held_at: datetime = _NEVER
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    turns: Mapping[str, Turn] = field(default_factory=dict)
    probes: Mapping[str, Turn] = field(default_factory=dict)  # See `core.probes`.
    unread: tuple[str, ...] = ()  # the probes whose findings are still to come
    probing: tuple[str, ...] = ()  # those that are under way, or whose worker has yet to report
    speaking: tuple[str, ...] = ()  # the same among the turns
    by_round: Mapping[int, tuple[str, ...]] = field(default_factory=dict)  # every turn
    owed: tuple[Cue, ...] = ()  # turns to redo or continue
    usage: Usage = field(default_factory=Usage)
    probe_usage: Usage = field(default_factory=Usage)  # their part of it
    round_starts: tuple[int, ...] = ()
    stages: tuple[Stage, ...] = ()  # one for each round, in a format that goes by stages
    rolled_back: tuple[range, ...] = ()  # the seqs that were retracted
    lost_rounds: tuple[tuple[int, int], ...] = ()  # the number and start of each one among them
    closed: bool = False  # the rounds are over, unless the moderator reopens them
    closed_at: int = 0  # the seq at which they were last closed
    actions: tuple[Action, ...] = ()
    slices: Mapping[type, Any] = field(default_factory=dict)

    @property
    def status(self) -> Status:
        return self.hold.status

    @property
    def round(self) -> int:
        return len(self.round_starts)

    @property
    def open_ended(self) -> bool:
        return self.last_round >= MAX_ROUNDS

    @property
    def under_way(self) -> list[Turn]:
        return [turn for name in self.speaking if (turn := self.turns[name]).under_way]

    @property
    def calls(self) -> Iterator[Turn]:
        """Every turn and every probe."""
        return chain(self.turns.values(), self.probes.values())

    @property
    def open_calls(self) -> Iterator[Turn]:
        """The same, less those that are over, of which there may be thousands."""
        return map(self.call, (*self.speaking, *self.probing))

    def spoken(self, round_: int) -> list[Turn]:
        """The seats' turns in a round that were not retracted."""
        turns = (self.turns[name] for name in self.by_round.get(round_, ()))
        return [turn for turn in turns if turn.status != "retracted" and turn.seat != CLERK]

    def call(self, call_id: str) -> Turn:
        return self.probes.get(call_id) or self.turns[call_id]

    def stands(self, seq: int) -> bool:
        """False for what a rollback retracted. A feature that rewinds asks this."""
        return not any(seq in retracted for retracted in self.rolled_back)

    def get(self, kind: type[S]) -> S:
        """A feature's slice of the state, at its defaults until the feature first writes it."""
        found: S | None = self.slices.get(kind)
        return kind() if found is None else found

    def put(self, value: object) -> "State":
        return replace(self, slices={**self.slices, type(value): value})

    def seat(self, name: str) -> Seat:
        return self.clerk if name == CLERK else self.seats[name]

    def with_seat(self, seat: Seat) -> "State":
        if seat.name == CLERK:
            return replace(self, clerk=seat)
        return replace(self, seats={**self.seats, seat.name: seat})

    def with_turn(self, turn_id: str, **changes: Any) -> "State":
        turn = replace(self.call(turn_id), changed=self.seq, **changes)
        over = None if turn.under_way or turn.calling else turn_id
        if turn_id in self.probes:
            probing = tuple(name for name in self.probing if name != over)
            return replace(self, probes={**self.probes, turn_id: turn}, probing=probing)
        speaking = tuple(name for name in self.speaking if name != over)
        return replace(self, turns={**self.turns, turn_id: turn}, speaking=speaking)

    def find_seat(self, name: str, field: str) -> Seat:
        """The seat that a command's `field` names, in any case."""
        for seat in self.seats.values():
            if seat.name.casefold() == name.casefold():
                return seat
        raise Invalid(f"there is no seat “{name}”. {suggest(name, self.seats)}", (field,))

    def find_turn(self, turn_id: str) -> Turn:
        if turn_id not in self.turns:
            raise Invalid(f"there is no turn “{turn_id}” in this session", ("turn",))
        return self.turns[turn_id]
