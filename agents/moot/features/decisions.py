"""Things that wait for a person. Only `approve` approves: never silence, never a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from moot.core.errors import Conflict, Invalid
from moot.core.feature import Feature, Need
from moot.core.log import Command, Event
from moot.core.state import Action, State
from moot.core.transcript import Row
from moot.core.values import LongText, Name, Text, suggest
from moot.features.notes import NoteSent

DecisionStatus = Literal["pending", "approved", "rejected", "withdrawn"]


@dataclass(frozen=True)
class Decision:
    """`proposal` is named texts, which the person may edit as they approve."""

    id: str
    subject: str  # the kind of thing proposed; the feature that opened it looks for this
    title: str
    source: str  # the turn that proposed it
    proposal: Mapping[str, str | None]
    headings: Mapping[str, str]
    caveats: tuple[str, ...]
    opened: int
    changed: int
    status: DecisionStatus = "pending"
    edits: Mapping[str, str] = field(default_factory=dict)
    reason: str = ""

    @property
    def sections(self) -> list[tuple[str, str, str | None]]:
        """Each text with its key and its heading."""
        content = self.content.items()
        return [(key, self.headings.get(key, key.capitalize()), text) for key, text in content]

    @property
    def content(self) -> dict[str, str | None]:
        return {**self.proposal, **{key: text or None for key, text in self.edits.items()}}


@dataclass(frozen=True)
class Docket:
    decisions: Mapping[str, Decision] = field(default_factory=dict)


def decisions(state: State, subject: str | None = None) -> list[Decision]:
    return [d for d in state.get(Docket).decisions.values() if subject in (None, d.subject)]


def next_decision_id(state: State) -> str:
    return f"d{len(state.get(Docket).decisions) + 1}"


def _filed(state: State, decision: Decision) -> State:
    return state.put(Docket({**state.get(Docket).decisions, decision.id: decision}))


def _ruled(state: State, decision_id: str, **ruling: Any) -> State:
    decision = state.get(Docket).decisions[decision_id]
    return _filed(state, replace(decision, changed=state.seq, **ruling))


class DecisionOpened(Event):
    type: Literal["decision_opened"] = "decision_opened"
    decision: str
    subject: str
    title: str
    source: str
    proposal: dict[str, str | None]
    headings: dict[str, str] = {}
    caveats: tuple[str, ...] = ()

    def apply(self, state: State, at: datetime) -> State:
        if self.decision != next_decision_id(state):
            raise ValueError("the decision is out of order")
        fields = self.model_dump(exclude={"type", "decision"})
        decision = Decision(id=self.decision, opened=state.seq, changed=state.seq, **fields)
        return _filed(state.with_turn(self.source), decision)


class DecisionApproved(Event):
    type: Literal["decision_approved"] = "decision_approved"
    decision: str
    edits: dict[str, str] = {}

    def apply(self, state: State, at: datetime) -> State:
        return _ruled(state, self.decision, status="approved", edits=self.edits)

    def action(self, state: State) -> Action:
        subject = state.get(Docket).decisions[self.decision].subject
        return Action(f"{'edited and approved' if self.edits else 'approved'} the {subject}")


class DecisionRejected(Event):
    type: Literal["decision_rejected"] = "decision_rejected"
    decision: str
    reason: str

    def apply(self, state: State, at: datetime) -> State:
        return _ruled(state, self.decision, status="rejected", reason=self.reason)


class DecisionWithdrawn(Event):
    type: Literal["decision_withdrawn"] = "decision_withdrawn"
    decision: str
    reason: str

    def apply(self, state: State, at: datetime) -> State:
        return _ruled(state, self.decision, status="withdrawn", reason=self.reason)


class _Ruling(Command):
    decision: Name
    permission = "approve"
    when_finished = True

    def _find(self, state: State) -> Decision:
        if decision := state.get(Docket).decisions.get(self.decision):
            return decision
        raise Invalid(f"there is no decision “{self.decision}” in this session", ("decision",))


def _too_late(decision: Decision) -> Conflict:
    return Conflict(f"That {decision.subject} was already {decision.status}.")


class Approve(_Ruling):
    type: Literal["approve"] = "approve"
    edits: dict[str, LongText | Literal[""] | None] = {}

    def decide(self, state: State, now: datetime) -> list[Event]:
        decision = self._find(state)
        for key in self.edits.keys() - decision.proposal.keys():
            raise Invalid(f"unknown key. {suggest(key, decision.proposal)}", ("edits", key))
        given = {key: text or "" for key, text in self.edits.items()}
        edits = {key: text for key, text in given.items() if text != (decision.proposal[key] or "")}
        if decision.status == "approved" and edits == decision.edits:
            return []
        if decision.status != "pending":
            raise _too_late(decision)
        return [DecisionApproved(decision=decision.id, edits=edits)]


class Reject(_Ruling):
    type: Literal["reject"] = "reject"
    reason: Text

    def decide(self, state: State, now: datetime) -> list[Event]:
        decision = self._find(state)
        if decision.status != "pending":
            raise _too_late(decision)
        return [
            DecisionRejected(decision=decision.id, reason=self.reason),
            NoteSent(kind="rejection", text=self.reason),
        ]


class Decisions(Feature):
    events = (DecisionOpened, DecisionApproved, DecisionRejected, DecisionWithdrawn)
    commands = (Approve, Reject)
    templates = {
        "panel": "features/decisions/panel.html",
        "dialog:edit": "features/decisions/edit.html",
        "dialog:reject": "features/decisions/reject.html",
    }

    def rows(self, state: State) -> list[Row]:
        template = "features/decisions/row.html"
        return [Row(d.id, d.opened, d.changed, template, d) for d in decisions(state)]

    def needs(self, state: State) -> list[Need]:
        pending = (d for d in decisions(state) if d.status == "pending")
        return [Need(d.id, d.title, next(filter(None, d.content.values()), "")) for d in pending]

    def describe(self, state: State) -> dict[str, Any]:
        fields = ("id", "title", "status", "subject", "source", "content", "reason")
        return {"decisions": [{key: getattr(d, key) for key in fields} for d in decisions(state)]}
