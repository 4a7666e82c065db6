"""Things that wait for a person. Only `approve` approves: never silence, never a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from moot.core.errors import Conflict, Invalid
from moot.core.feature import Feature, Need
from moot.core.log import Command, Event, Permission
from moot.core.retrospect import Passage, TurningPoint
from moot.core.spec import CLERK
from moot.core.state import Action, State
from moot.core.transcript import Row
from moot.core.values import NUMERIC, LongText, Name, Text, suggest
from moot.core.words import clipped, listed, plain
from moot.features.notes import NoteSent
from moot.features.quorum import Approval, Restart, Rule, Standing

DecisionStatus = Literal["pending", "approved", "rejected", "withdrawn"]

_GIST = 60
_VERBS = {"pending": "proposed", "rejected": "rejected", "withdrawn": "withdrew"}


@dataclass(frozen=True)
class Decision:
    """`proposal` is named texts, which the person may edit as they approve."""

    id: str
    subject: str  # the kind of thing proposed; the feature that opened it looks for this
    title: str
    by: str  # the seat that answers for it
    source: str | None  # the turn that proposed it
    proposal: Mapping[str, str | None]
    headings: Mapping[str, str]
    caveats: tuple[str, ...]
    editable: bool
    final: bool  # a rejection ends it, and does not go back to the seats
    called: str  # as in “edit E1”, where there may be several of its subject
    assent: str  # the word for its approval
    opened: int
    changed: int
    changed_at: datetime
    status: DecisionStatus = "pending"
    edits: Mapping[str, str] = field(default_factory=dict)
    reason: str = ""
    approved: int = 0  # the seq at which it was, even if it was withdrawn since
    covered: bool = False  # approved by the person's standing rule, and not by a click
    rejected_by: str = ""
    rule: Rule = field(default_factory=Rule)
    approvals: tuple[Approval, ...] = ()  # those that count
    restarts: tuple[Restart, ...] = ()
    revision: int = 0  # how often it was edited while it waited for others
    editors: Mapping[str, Approval] = field(default_factory=dict)  # by the key that they edited

    @property
    def name(self) -> str:
        return self.called or f"the {self.subject}"

    @property
    def approvers(self) -> list[str]:
        return [approval.by for approval in self.approvals]

    @property
    def awaited(self) -> list[str]:
        """Of those who are named."""
        return [name for name in self.rule.approvers if self.awaits(name)]

    def awaits(self, name: str) -> bool:
        return self.status == "pending" and self.rule.awaits(name, self.approvers)

    @property
    def asked(self) -> int:
        """The seq at which its count began."""
        return self.restarts[-1].seq if self.restarts else self.opened

    @property
    def standing(self) -> bool:
        return self.status in ("pending", "approved")

    @property
    def sections(self) -> list[tuple[str, str, str | None]]:
        """Each text with its key and its heading."""
        content = self.content.items()
        return [(key, self.headings.get(key, key.capitalize()), text) for key, text in content]

    @property
    def gist(self) -> str:
        return next(filter(None, self.content.values()), "")[:300]

    @property
    def as_outcome(self) -> dict[str, Any]:
        return {**self.content, "caveats": list(self.caveats), "decision": self.id}

    @property
    def content(self) -> dict[str, str | None]:
        return {**self.proposal, **{key: text or None for key, text in self.edits.items()}}

    def as_json(self) -> dict[str, Any]:
        fields = ("id", "title", "status", "subject", "by", "source", "content", "reason")
        return {key: getattr(self, key) for key in (*fields, "revision", "awaited")} | {
            "rejected_by": self.rejected_by or None,
            "needed": self.rule.needed,
            "approvals": [{"by": each.by, "at": each.at.isoformat()} for each in self.approvals],
        }


@dataclass(frozen=True)
class Docket:
    decisions: Mapping[str, Decision] = field(default_factory=dict)


def decisions(state: State, subject: str | None = None) -> list[Decision]:
    return [d for d in state.get(Docket).decisions.values() if subject in (None, d.subject)]


def pending(state: State, subject: str | None = None) -> list[Decision]:
    return [d for d in decisions(state, subject) if d.status == "pending"]


def approval_of(state: State, decision: Decision) -> Action | None:
    """The click that approved it."""
    return next((action for action in state.actions if action.seq == decision.approved), None)


def next_decision_id(state: State) -> str:
    return f"d{len(state.get(Docket).decisions) + 1}"


def _filed(state: State, decision: Decision) -> State:
    return state.put(Docket({**state.get(Docket).decisions, decision.id: decision}))


def _ruled(state: State, decision_id: str, **ruling: Any) -> State:
    decision = state.get(Docket).decisions[decision_id]
    return _filed(state, replace(decision, changed=state.seq, changed_at=state.at, **ruling))


def restarted(state: State, decision: Decision, by: str, did: str, **changes: Any) -> State:
    restarts = (*decision.restarts, Restart(by, did, tuple(decision.approvers), state.seq))
    return _ruled(state, decision.id, approvals=(), restarts=restarts, **changes)


def _counted(state: State, decision: Decision, by: str, edits: Mapping[str, str]) -> State:
    approval = Approval(by, state.at, state.seq)
    editors = {
        key: decision.editors[key] if text == decision.edits.get(key) else approval
        for key, text in edits.items()
    }
    approvals = (*decision.approvals, approval)
    return _filed(
        state,
        replace(decision, changed=state.seq, approvals=approvals, edits=edits, editors=editors),
    )


class DecisionOpened(Event):
    type: Literal["decision_opened"] = "decision_opened"
    decision: str
    subject: str
    title: str
    by: str = CLERK
    source: str | None = None
    proposal: dict[str, str | None]
    headings: dict[str, str] = {}
    caveats: tuple[str, ...] = ()
    editable: bool = True
    final: bool = False
    called: str = ""
    assent: Literal["approved", "accepted"] = "approved"

    def apply(self, state: State, at: datetime) -> State:
        if self.decision != next_decision_id(state):
            raise ValueError("the decision is out of order")
        fields = self.model_dump(exclude={"type", "decision"})
        fields["rule"] = state.get(Standing).rule
        decision = Decision(
            id=self.decision, opened=state.seq, changed=state.seq, changed_at=at, **fields
        )
        state.seat(self.by)
        return _filed(state.with_turn(self.source) if self.source else state, decision)


class DecisionEndorsed(Event):
    """One person's approval, with more still needed."""

    type: Literal["decision_endorsed"] = "decision_endorsed"
    decision: str
    edits: dict[str, str] = {}

    def apply_as(self, actor: str, state: State, at: datetime) -> State:
        decision = state.get(Docket).decisions[self.decision]
        if self.edits != decision.edits:
            state = restarted(state, decision, actor, "edited it", revision=decision.revision + 1)
        return _counted(state, state.get(Docket).decisions[self.decision], actor, self.edits)

    def action(self, state: State) -> Action:
        decision = state.get(Docket).decisions[self.decision]
        verb = "edited and " * (decision.asked == state.seq) + decision.assent
        count = f"{len(decision.approvals)} of {decision.rule.needed}"
        return Action(f"{verb} {decision.name} ({count})")


class DecisionApproved(Event):
    """The approval that meets the rule."""

    type: Literal["decision_approved"] = "decision_approved"
    decision: str
    edits: dict[str, str] = {}

    def apply_as(self, actor: str, state: State, at: datetime) -> State:
        state = _counted(state, state.get(Docket).decisions[self.decision], actor, self.edits)
        return _ruled(state, self.decision, status="approved", approved=state.seq)

    def action(self, state: State) -> Action:
        decision = state.get(Docket).decisions[self.decision]
        edited = decision.approvals[-1] in decision.editors.values()
        needed = decision.rule.needed
        count = f" ({needed} of {needed})" * (needed > 1)
        return Action(f"{'edited and ' * edited}{decision.assent} {decision.name}{count}")


class DecisionCovered(Event):
    type: Literal["decision_covered"] = "decision_covered"
    decision: str
    rule: str

    def apply(self, state: State, at: datetime) -> State:
        return _ruled(state, self.decision, status="approved", covered=True, reason=self.rule)


class DecisionRejected(Event):
    type: Literal["decision_rejected"] = "decision_rejected"
    decision: str
    reason: str

    def apply_as(self, actor: str, state: State, at: datetime) -> State:
        return _ruled(
            state, self.decision, status="rejected", reason=self.reason, rejected_by=actor
        )


class DecisionWithdrawn(Event):
    type: Literal["decision_withdrawn"] = "decision_withdrawn"
    decision: str
    reason: str

    def apply(self, state: State, at: datetime) -> State:
        return _ruled(state, self.decision, status="withdrawn", reason=self.reason)


def _check_entitled(decision: Decision, actor: str) -> None:
    if not decision.rule.admits(actor):
        names = listed(decision.rule.approvers, "or")
        raise Conflict(f"Only {names} may approve or reject this {decision.subject}.")


def approving(
    decision: Decision, actor: str, edits: Mapping[str, str] | None = None
) -> list[Event]:
    """The one way to approve a pending decision. `edits` are all that the person approves."""
    _check_entitled(decision, actor)
    if edits is None and decision.revision:
        raise _edited_since(decision)
    edits = dict(edits or {})
    counted = decision.approvers if edits == decision.edits else []
    if actor in counted:
        return []
    kind = DecisionApproved if len(counted) + 1 >= decision.rule.needed else DecisionEndorsed
    return [kind(decision=decision.id, edits=edits)]


def rejecting(decision: Decision, actor: str, reason: str) -> Event:
    _check_entitled(decision, actor)
    return DecisionRejected(decision=decision.id, reason=reason)


def _edited_since(decision: Decision) -> Conflict:
    return Conflict(
        f"That {decision.subject} was edited while it waited. Read this revision of it, on its "
        "card, and approve that."
    )


class OnDecision(Command):
    decision: Name
    permission: ClassVar[Permission] = "approve"
    when_finished = True

    def _find(self, state: State) -> Decision:
        if decision := state.get(Docket).decisions.get(self.decision):
            return decision
        raise Invalid(f"there is no decision “{self.decision}” in this session", ("decision",))


def _too_late(state: State, decision: Decision) -> Conflict:
    message = f"That {decision.subject} was already {decision.status}."
    if decision.status == "withdrawn":
        message += f" {decision.reason}"
    latest = decisions(state, decision.subject)[-1]
    if latest.status == "pending":
        message += f" A new one is waiting: {latest.gist}"
    return Conflict(message)


class Approve(OnDecision):
    type: Literal["approve"] = "approve"
    edits: dict[str, LongText | Literal[""] | None] = {}
    revision: Annotated[int, Field(ge=0), NUMERIC] | None = None  # the one that the person read

    def decide_as(self, actor: str, state: State, now: datetime) -> list[Event]:
        decision = self._find(state)
        if self.edits and not decision.editable:
            raise Invalid(f"a {decision.subject} is changed by commands, not as text", ("edits",))
        for key in self.edits.keys() - decision.proposal.keys():
            raise Invalid(f"unknown key. {suggest(key, decision.proposal)}", ("edits", key))
        read = decision.edits if decision.revision and self.revision == decision.revision else {}
        given = {**read, **{key: text or "" for key, text in self.edits.items()}}
        edits = {key: text for key, text in given.items() if text != (decision.proposal[key] or "")}
        if decision.status == "approved" and edits == decision.edits:
            return []
        if decision.status != "pending":
            raise _too_late(state, decision)
        if self.revision not in (None, decision.revision):
            raise _edited_since(decision)
        return approving(decision, actor, edits if self.edits or self.revision else None)


class Reject(OnDecision):
    type: Literal["reject"] = "reject"
    reason: Text

    def decide_as(self, actor: str, state: State, now: datetime) -> list[Event]:
        decision = self._find(state)
        if decision.status != "pending":
            raise _too_late(state, decision)
        rejected = rejecting(decision, actor, self.reason)
        note = NoteSent(kind="rejection", text=self.reason)
        return [rejected] if decision.final else [rejected, note]


class Decisions(Feature):
    events = (
        DecisionOpened,
        DecisionEndorsed,
        DecisionApproved,
        DecisionCovered,
        DecisionRejected,
        DecisionWithdrawn,
    )
    commands = (Approve, Reject)
    templates = {
        "panel": "features/decisions/panel.html",
        "dialog:edit": "features/decisions/edit.html",
        "dialog:reject": "features/decisions/reject.html",
    }

    def rows(self, state: State) -> list[Row]:
        template = "features/decisions/row.html"
        return [Row(d.id, d.opened, d.changed, template, d) for d in decisions(state)]

    def view(self, state: State) -> dict[str, Any]:
        return {"pending": pending(state), "docket": state.get(Docket).decisions}

    def needs(self, state: State) -> list[Need]:
        return [Need(d.id, d.title, d.changed_at, d.gist) for d in pending(state)]

    def passages(self, state: State) -> list[Passage]:
        return [
            Passage(
                d.id,
                "decision",
                f"{d.subject.capitalize()} ({d.status})",
                " ".join(filter(None, d.content.values())),
            )
            for d in decisions(state)
        ]

    def turning_point(self, state: State, event: Event) -> TurningPoint | None:
        if type(event) not in self.events or isinstance(event, DecisionEndorsed):
            return None
        decision = next(d for d in decisions(state) if d.changed == state.seq)
        verb = _VERBS.get(decision.status, decision.assent)
        summary = f"{verb} {decision.name}{' by rule' * isinstance(event, DecisionCovered)}"
        if isinstance(event, DecisionOpened):
            gist = clipped(plain(decision.gist), _GIST)
            return TurningPoint("decision", f"{summary}: {gist}", decision.id, decision.by)
        return TurningPoint("decision", summary, decision.id)

    def describe(self, state: State) -> dict[str, Any]:
        return {"decisions": [decision.as_json() for decision in decisions(state)]}
