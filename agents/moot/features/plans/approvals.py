"""An approval belongs to one version of a plan, and is withdrawn when its facts change."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from moot.core.feature import Feature, Move
from moot.core.log import Command, Event
from moot.core.money import Money
from moot.core.state import Action, Hold, State
from moot.features.approvers import rule_of
from moot.features.decisions import (
    Decision,
    DecisionCovered,
    DecisionOpened,
    DecisionWithdrawn,
    Docket,
    decisions,
    next_decision_id,
    pending,
)
from moot.features.plans.items import Difference, Version, differences

PLAN = "plan"
_COPY = "This is a copy, and an approval belongs to the original."


def _policy(value: object) -> object:
    words = str(value).strip().lower().replace("_", " ")
    if words in ("everything", "key points") or words.replace(".", "", 1).isdecimal():
        return words
    raise ValueError("should be everything, key points, or an amount such as 200")


Policy = Annotated[Literal["everything", "key points"] | Money, BeforeValidator(_policy)]


@dataclass(frozen=True)
class Proposal:
    version: Version
    decision: str | None = None
    cause: str = ""  # why the one before it no longer held


@dataclass(frozen=True)
class Record:
    proposals: tuple[Proposal, ...] = ()
    approved: tuple[str, ...] = ()  # the decisions that ever were, oldest first
    policy: Policy = "key points"
    outdated: str = ""  # why the latest version no longer holds
    touched: frozenset[str] = frozenset()  # the items that it is about
    impasse: "PlanImpossible | None" = None


@dataclass(frozen=True)
class Committed:
    purchases: frozenset[tuple[object, ...]] = frozenset()  # what is booked, or may be


def latest(state: State) -> Version | None:
    proposals = state.get(Record).proposals
    return proposals[-1].version if proposals else None


def ruling(state: State) -> Decision | None:
    """The decision on the latest version."""
    proposals = state.get(Record).proposals
    return state.get(Docket).decisions.get(proposals[-1].decision or "") if proposals else None


def approved(state: State) -> Version | None:
    decision = ruling(state)
    return latest(state) if decision and decision.status == "approved" else None


def version_of(state: State, decision: str) -> Version:
    return {p.decision: p.version for p in state.get(Record).proposals}[decision]


def baseline(state: State, decision: Decision | None = None) -> Version | None:
    """What the person had last approved themselves, before this decision or by now."""
    docket = state.get(Docket).decisions
    earlier = [
        found
        for found in state.get(Record).approved
        if decision is None or docket[found].opened < decision.opened
    ]
    return version_of(state, earlier[-1]) if earlier else None


def outdate(state: State, reason: str, keys: Iterable[str] = ()) -> State:
    """For an event that changes a fact on which the latest version rests."""
    record = state.get(Record)
    if not record.proposals:
        return state
    touched = record.touched | set(keys)
    return state.put(replace(record, outdated=record.outdated or reason, touched=touched))


def at_rest(state: State) -> Hold:
    """The status once the seats have nothing more to do."""
    if impasse := state.get(Record).impasse:
        return Hold("waiting", "impasse", f"{impasse.reason} {impasse.remedy}")
    if cards := pending(state):
        return Hold("waiting", "decision", f"The {cards[0].subject} is waiting for a decision.")
    return Hold("finished")


class PlanProposed(Event):
    """One with the same terms as the last keeps its decision, if that still stands."""

    type: Literal["plan_proposed"] = "plan_proposed"
    version: Version

    def apply(self, state: State, at: datetime) -> State:
        record, last, decision = state.get(Record), latest(state), ruling(state)
        same = last and last.terms == self.version.terms and decision and decision.standing
        kept = record.proposals[:-1] if same else record.proposals
        cause = record.outdated
        if last and last.terms == self.version.terms and decision and decision.status == "rejected":
            cause = "The seats heard the reason, and propose the same plan. Try editing it."
        proposal = Proposal(self.version, decision.id if same and decision else None, cause)
        return state.put(Record((*kept, proposal), record.approved, record.policy))

    def action(self, state: State) -> Action | None:
        return Action("kept the plan as it is", by=self.version.by) if ruling(state) else None


class PlanImpossible(Event):
    type: Literal["plan_impossible"] = "plan_impossible"
    reason: str
    remedy: str
    cap: Decimal | None = None  # the lowest that would do

    def apply(self, state: State, at: datetime) -> State:
        state = outdate(state, self.reason)
        return state.put(replace(state.get(Record), impasse=self))


class PolicySet(Event):
    type: Literal["approval_policy_set"] = "approval_policy_set"
    policy: Policy

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Record), policy=self.policy))

    def action(self, state: State) -> Action:
        what = self.policy if isinstance(self.policy, str) else f"changes above {self.policy}"
        return Action(f"asked for approval of {what}")


class ApprovalsDisowned(Event):
    type: Literal["approvals_disowned"] = "approvals_disowned"

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Record), policy="key points", approved=()))


class SetApproval(Command):
    type: Literal["set_approval"] = "set_approval"
    approval: Policy
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        return (
            [] if self.approval == state.get(Record).policy else [PolicySet(policy=self.approval)]
        )


def in_words(version: Version, change: Difference) -> str:
    old, new = change
    if old and new and (old.key, old.when, old.who) == (new.key, new.when, new.who):
        return f"{new.name}: {version.money(old.total)} becomes {version.money(new.total)}"
    before, after = (item and version.line(item) for item in change)
    if before and after:
        return f"{before} becomes {after}"
    return f"Added: {after}" if after else f"Removed: {before}"


def _bullets(lines: Iterable[str]) -> str | None:
    return "\n".join(f"- {line}" for line in lines) or None


def _put_to_the_person(state: State, version: Version) -> list[Event]:
    old = baseline(state)
    changes = differences(old, version) if old else []
    opened = DecisionOpened(
        decision=next_decision_id(state),
        subject=PLAN,
        title="Approve the change to the plan" if old else "Approve the plan",
        by=version.by,
        proposal={
            "answer": ": ".join(filter(None, [version.title, version.cost])),
            "changes": _bullets(in_words(version, change) for change in changes),
            "summary": _bullets(map(version.line, version.items)),
            "dissent": _bullets(version.dissent),
        },
        headings={"answer": "Plan", "changes": "What changes", "summary": "Items"},
        caveats=version.caveats,
        editable=False,
    )
    limit = state.get(Record).policy
    if rule_of(state).strict:  # An amount is one person's say, and cannot stand for the others'.
        return [opened]
    if not old or isinstance(limit, str) or not _is_small(state, old, version, limit):
        return [opened]
    rule = f"Changes of up to {version.money(limit)} need no approval here."
    return [opened, DecisionCovered(decision=opened.decision, rule=rule)]


def _is_small(state: State, old: Version, new: Version, limit: Decimal) -> bool:
    """Measured from what the person last approved, so that small changes cannot add up unseen."""
    if not state.get(Committed).purchases <= {item.purchase for item in new.items}:
        return False
    size = abs(new.fees - old.fees)
    for change in differences(old, new):
        before, after = change
        if before and after and before.start.date() != after.start.date():
            return False
        replaced = before and after and before.key != after.key
        size += max(item.total for item in change if item) if replaced else abs(change.amount)
    just_rejected = decisions(state, PLAN)[-1].status == "rejected"
    return size <= limit and old.currency == new.currency and not just_rejected


class Approvals(Feature):
    optional = True
    events = (PlanProposed, PlanImpossible, PolicySet, ApprovalsDisowned)
    commands = (SetApproval,)

    def observe(self, state: State, event: Event) -> State:
        record = state.get(Record)
        if isinstance(event, DecisionOpened) and event.subject == PLAN:
            linked = replace(record.proposals[-1], decision=event.decision)
            again = record.proposals[-1].decision is not None
            kept = record.proposals if again else record.proposals[:-1]
            return state.put(replace(record, proposals=(*kept, linked)))
        decision = ruling(state)
        if event.type == "decision_approved" and decision and decision.changed == state.seq:
            return state.put(replace(record, approved=(*record.approved, decision.id)))
        return state

    def plan(self, state: State) -> Move | None:
        record, current = state.get(Record), ruling(state)
        for decision in decisions(state, PLAN):
            if decision.standing and (record.outdated or decision != current):
                reason = record.outdated or "The plan changed."
                return DecisionWithdrawn(decision=decision.id, reason=reason)
        version = latest(state)
        if version and not record.outdated and (not current or current.status == "withdrawn"):
            return _put_to_the_person(state, version)
        return None

    def disown(self, state: State) -> list[Event]:
        live = [d for d in decisions(state, PLAN) if d.status == "approved"]
        withdrawn = [DecisionWithdrawn(decision=decision.id, reason=_COPY) for decision in live]
        return [ApprovalsDisowned(), *withdrawn] if state.get(Record).approved else []

    def outcome(self, state: State) -> dict[str, Any] | None:
        if impasse := state.get(Record).impasse:
            summary = f"{impasse.reason} {impasse.remedy}"
            return {"answer": None, "summary": summary, "dissent": None, "caveats": []}
        decision = ruling(state)
        if not decision or not decision.standing:
            return None
        return decision.as_outcome
