"""Raising an objection, answering it, and the moderator's rulings on it."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from moot.core.errors import Conflict, Invalid
from moot.core.log import Command, Event
from moot.core.state import Action, State
from moot.core.values import ANY_CASE, NUMERIC, Name, Text
from moot.core.words import clipped
from moot.features.notes import listener
from moot.formats.review.casting import author_for
from moot.formats.review.ledger import (
    MODERATOR,
    Chore,
    Ledger,
    Objection,
    Origin,
    Remark,
    StandingStatus,
    Status,
    queued,
    remarked,
    stirred,
    with_ledger,
    with_objection,
)
from moot.formats.review.manuscript import Manuscript, VersionNumber, opened
from moot.formats.review.passages import trimmed
from moot.manuscripts.changes import Moves, Span
from moot.manuscripts.quotes import find_quote

MAX_PASSAGE = 20_000
_DEEPEST = 2  # An audit may lead to an edit, and that to an audit. Past this, a person is asked.

Offset = Annotated[int, Field(ge=0), NUMERIC]


def next_objection_id(state: State, later: int = 0) -> str:
    return f"O{len(state.get(Ledger).objections) + 1 + later}"


def find_objection(state: State, objection_id: str) -> Objection:
    if not (objection := state.get(Ledger).objections.get(objection_id.upper())):
        raise Invalid(f"there is no objection “{objection_id}” in this review", ("objection",))
    if objection.status == "retracted":
        raise Conflict(f"{objection.id} was retracted by a redo or a rollback.")
    return objection


class ObjectionRaised(Event):
    type: Literal["objection_raised"] = "objection_raised"
    objection: str
    by: str
    origin: Origin
    text: str
    quote: str = ""
    span: Span | None = None
    misquoted: bool = False
    turn: str | None = None
    depth: int = 0
    key: str = ""

    def apply(self, state: State, at: datetime) -> State:
        if self.objection != next_objection_id(state):
            raise ValueError("the objection is out of order")
        fields = self.model_dump(exclude={"type", "objection", "span"})
        objection = Objection(id=self.objection, span=self.span, raised=state.seq, **fields)
        state = with_objection(state, objection)
        state = state.with_turn(self.turn) if self.turn else stirred(state)
        chores = [Chore(kind="defence", item=objection.id)] * (self.depth <= _DEEPEST)
        return queued(state, chores, first=self.origin == "moderator")

    def action(self, state: State) -> Action | None:
        if self.turn:
            return None
        summary, quote = f"raised objection {self.objection}", clipped(self.quote, 600)
        return Action(summary, self.text, quote, reaches="seats", item=self.objection, rewinds=True)


class ObjectionAnswered(Event):
    """A seat's word on it, or Moot's."""

    type: Literal["objection_answered"] = "objection_answered"
    objection: str
    remark: Remark
    status: Status | None = None
    then: Chore | None = None
    span: Span | None = None  # where it now applies

    def apply(self, state: State, at: datetime) -> State:
        state = remarked(state, self.objection, self.remark, self.status)
        if self.span:
            objection = state.get(Ledger).objections[self.objection]
            state = with_objection(state, objection, span=self.span)
        state = state.with_turn(self.remark.turn) if self.remark.turn else state
        return queued(state, filter(None, [self.then]))


def fixed(objection: str, version: int, by: str) -> ObjectionAnswered:
    remark = Remark(by=by, kind="fixed", text=f"In version {version}.")
    return ObjectionAnswered(objection=objection, remark=remark, status="fixed")


class ObjectionSettled(Event):
    type: Literal["objection_settled"] = "objection_settled"
    objection: str
    status: StandingStatus
    reason: str = ""

    def apply(self, state: State, at: datetime) -> State:
        remark = Remark(by=MODERATOR, kind=self.status, text=self.reason)
        state = remarked(state, self.objection, remark, self.status)
        queue = tuple(chore for chore in state.get(Ledger).queue if chore.item != self.objection)
        return stirred(with_ledger(state, queue=queue))

    def action(self, state: State) -> Action:
        verbs = {"open": "reopened {}", "overruled": "overruled {}"}
        summary = verbs.get(self.status, f"marked {{}} as {self.status}").format(self.objection)
        return Action(summary, self.reason, rewinds=True)


class ObjectionSent(Event):
    type: Literal["objection_sent"] = "objection_sent"
    objection: str
    to: str
    note: str = ""

    def apply(self, state: State, at: datetime) -> State:
        remark = Remark(by=MODERATOR, kind="note", text=self.note or f"Sent to {self.to}.")
        state = remarked(state, self.objection, remark, "open")
        chore = Chore(kind="defence", item=self.objection, seat=self.to)
        return stirred(queued(state, [chore], first=True))

    def action(self, state: State) -> Action:
        summary = f"sent {self.objection} to {self.to}"
        return Action(summary, self.note, reaches="seats", item=self.objection, rewinds=True)


class Pointing(Command):
    """Names a passage: by its words, or by its offsets in some version."""

    quote: Text | None = None
    start: Offset | None = None
    end: Offset | None = None
    version: VersionNumber | None = None

    def passage(self, state: State) -> Span | None:
        manuscript = opened(state, self.version or 0)
        if self.quote:
            return self._quoted(manuscript, self.quote)
        if self.start is None and self.end is None:
            return None
        if self.start is None or self.end is None or self.end < self.start:
            raise Invalid("give both start and end, in that order", ("end",))
        span = Span(self.start, self.end)
        for version in manuscript.versions[self.version or manuscript.number :]:
            if (moves := Moves(version.changes)).alter(span):
                raise Conflict(
                    f"That passage was changed in version {version.number}. "
                    "Look at it again, and select it afresh."
                )
            span = moves.span(span)
        if span.end > len(manuscript.text):
            raise Invalid(f"the document ends at {len(manuscript.text):,}", ("end",))
        return span

    def _quoted(self, manuscript: Manuscript, quote: str) -> Span:
        if not (span := find_quote(quote, manuscript.text, self.start or 0)):
            raise Invalid(f"those words are not in version {manuscript.number}", ("quote",))
        if self.start is None and (count := manuscript.text.count(manuscript.of(span))) > 1:
            problem = f"those words occur {count} times. Quote more of them, or give start"
            raise Invalid(problem, ("quote",))
        return span


class Object(Pointing):
    """With no passage, it is about the document as a whole."""

    type: Literal["object"] = "object"
    text: Text
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        manuscript, span = opened(state), self.passage(state)
        span = span and trimmed(manuscript.text, span)
        if span and span.end - span.start > MAX_PASSAGE:
            raise Invalid(f"an objection’s passage may have at most {MAX_PASSAGE:,} characters")
        raised = ObjectionRaised(
            objection=next_objection_id(state),
            by=MODERATOR,
            origin="moderator",
            text=self.text,
            quote=manuscript.of(span) if span else "",
            span=span,
        )
        return [raised]


class SettleObjection(Command):
    type: Literal["settle_objection"] = "settle_objection"
    objection: Name
    status: Annotated[StandingStatus, ANY_CASE] = "overruled"
    reason: Text | Literal[""] | None = None
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        objection, reason = find_objection(state, self.objection), self.reason or ""
        if objection.status == self.status:
            return []
        return [ObjectionSettled(objection=objection.id, status=self.status, reason=reason)]


class SendObjection(Command):
    """Have a seat answer it next, which reopens it if need be."""

    type: Literal["send_objection"] = "send_objection"
    objection: Name
    to: Name | None = None
    note: Text | Literal[""] | None = None
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        objection = find_objection(state, self.objection)
        seat = listener(state, self.to, "to") if self.to else author_for(state, objection.by)
        if not seat:
            raise Conflict("Every other seat is muted. Unmute one first.")
        return [ObjectionSent(objection=objection.id, to=seat.name, note=self.note or "")]
