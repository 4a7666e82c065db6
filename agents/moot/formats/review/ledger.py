"""The record of a review: objections, edits, checks, and the work that is done or due.

Every `Span` here is in the current version's text. `versions.py` moves them all with each edit.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from moot.core.state import State
from moot.core.values import Frozen
from moot.manuscripts.changes import Span

MODERATOR, MOOT = "the moderator", "Moot"  # in place of a seat's name
ANYONE = ""

StandingStatus = Literal["open", "fixed", "rebutted", "overruled"]
Status = Literal[StandingStatus, "retracted"]
STATUSES: tuple[Status, ...] = get_args(StandingStatus)
Origin = Literal["critique", "audit", "moderator", "relapse"]
Stance = Literal["edit", "rebuttal", "conceded", "maintained", "real", "cosmetic", "harmful"]
Work = Literal[
    "critique",
    "defence",
    "second look",
    "verification",
    "audit",
    "self-audit",
    "attack",
    "follow-up",
]
WORK: tuple[Work, ...] = get_args(Work)


class Remark(Frozen):
    """One step in an objection's history."""

    by: str
    kind: Literal[Stance, Status, "accepted", "rejected", "withdrawn", "unanswered", "note"]
    text: str = ""
    turn: str | None = None
    edit: str | None = None


@dataclass(frozen=True)
class Objection:
    id: str
    by: str
    origin: Origin
    text: str
    quote: str  # its passage as it then stood, or the words that were not found
    span: Span | None  # None if it was never placed; empty once its passage is deleted
    misquoted: bool
    turn: str | None
    depth: int  # how many audits lie behind it
    key: str  # what an audit followed to get here
    raised: int  # these two are seqs
    altered: int = 0  # when its passage last changed
    status: Status = "open"
    thread: tuple[Remark, ...] = ()

    @property
    def placed(self) -> Span | None:
        return self.span if self.span and self.span.start < self.span.end else None

    @property
    def ruled(self) -> bool:
        """The moderator had the last word on its status."""
        rulings = [each.by for each in self.thread if each.kind in (*STATUSES, "conceded")]
        return rulings[-1:] == [MODERATOR]

    @property
    def answers(self) -> int:
        return len({each.turn for each in self.thread if each.kind in ("edit", "rebuttal")})


@dataclass(frozen=True)
class Edit:
    id: str
    objection: str
    by: str
    turn: str
    span: Span
    old: str
    new: str
    why: str
    warning: str = ""
    status: Literal["checking", "pending", "accepted", "rejected", "withdrawn"] = "checking"
    check: Remark | None = None  # the verifier's word, or why there is none
    decision: str | None = None
    version: int | None = None  # that it made
    reason: str = ""  # why it was rejected or withdrawn

    @property
    def live(self) -> bool:
        return self.status in ("checking", "pending")

    @property
    def verdict(self) -> str:
        return self.check.kind if self.check and self.check.kind != "unanswered" else "unverified"


@dataclass(frozen=True)
class Check:
    """A passage that depends on what a version changed."""

    id: str
    version: int
    span: Span
    key: str
    why: str
    depth: int
    status: Literal["waiting", "consistent", "flagged", "unchecked"] = "waiting"


@dataclass(frozen=True)
class Picture:
    span: Span
    caption: str
    image: str | None


class Chore(Frozen):
    """Something for a seat to do. `item` is an objection, an edit, a check or a turn."""

    kind: Work
    item: str = ""
    seat: str | None = None  # where only one will do


class Plan(Frozen):
    """What one turn is to cover."""

    kind: Work
    seat: str
    chores: tuple[Chore, ...] = ()
    stretch: Span | None = None  # what a critic reads
    numbered: tuple[Span, ...] = ()  # the passages that the reply may name
    images: tuple[str, ...] = ()

    @property
    def items(self) -> list[str]:
        return [chore.item for chore in self.chores]


@dataclass(frozen=True)
class Job:
    plan: Plan
    turn: str  # its latest, where it was continued
    round: int
    read: tuple[Span, ...] = ()  # of a critic's stretch, what has not been rewritten since
    status: Literal["open", "done", "unreadable", "failed"] = "open"
    taken: int = 0  # how many objections were read from it before it was cut off


@dataclass(frozen=True)
class Ledger:
    objections: Mapping[str, Objection] = field(default_factory=dict)
    edits: Mapping[str, Edit] = field(default_factory=dict)
    checks: Mapping[str, Check] = field(default_factory=dict)
    pictures: tuple[Picture, ...] = ()
    jobs: Mapping[int, Job] = field(default_factory=dict)  # by their turns' `cause`
    queue: tuple[Chore, ...] = ()
    passes: int = 0
    unread: Mapping[str, tuple[Span, ...]] = field(default_factory=dict)  # by critic, in order
    rewritten: tuple[Span, ...] = ()  # since this pass began
    changed: int = 0  # these two are seqs
    stirred: int = 0  # of the last change that would put a conclusion out of date

    @property
    def standing(self) -> list[Objection]:
        return [each for each in self.objections.values() if each.status != "retracted"]

    def edits_for(self, objection: str) -> list[Edit]:
        return [edit for edit in self.edits.values() if edit.objection == objection]

    def unread_by(self, seat: str) -> tuple[Span, ...]:
        return self.unread.get(seat, self.unread.get(ANYONE, ()))


def with_ledger(state: State, **changes: Any) -> State:
    return state.put(replace(state.get(Ledger), changed=state.seq, **changes))


def stirred(state: State) -> State:
    """Any conclusion is now out of date."""
    return with_ledger(state, stirred=state.seq)


def with_objection(state: State, objection: Objection, **changes: Any) -> State:
    objections = {**state.get(Ledger).objections, objection.id: replace(objection, **changes)}
    return with_ledger(state, objections=objections)


def with_edit(state: State, edit: Edit, **changes: Any) -> State:
    return with_ledger(state, edits={**state.get(Ledger).edits, edit.id: replace(edit, **changes)})


def remarked(state: State, objection_id: str, remark: Remark, status: Status | None) -> State:
    objection = state.get(Ledger).objections[objection_id]
    thread = (*objection.thread, remark)
    return with_objection(state, objection, thread=thread, status=status or objection.status)


def queued(state: State, chores: Iterable[Chore], *, first: bool = False) -> State:
    """A chore takes the place of any that was waiting for the same item."""
    new = tuple(chores)
    items = {chore.item for chore in new}
    waiting = state.get(Ledger).queue
    rest = tuple(c for c in waiting if (c.item not in items if c.item else c not in new))
    for name in filter(None, (chore.seat for chore in new)):
        state.seat(name)
    return with_ledger(state, queue=(*new, *rest) if first else (*rest, *new))


def in_hand(ledger: Ledger) -> set[str]:
    """The items that a seat is working on or has still to take up, or that have a live edit."""
    working = (job.plan.chores for job in ledger.jobs.values() if job.status == "open")
    items = {chore.item for chores in (ledger.queue, *working) for chore in chores}
    return items | {edit.objection for edit in ledger.edits.values() if edit.live}


def deadlocked(ledger: Ledger) -> list[Objection]:
    """Open, with nothing more that the seats will do unasked."""
    busy = in_hand(ledger)
    return [o for o in ledger.objections.values() if o.status == "open" and o.id not in busy]
