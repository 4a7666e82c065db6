"""Who claimed, checked, disputed and approved each part of an outcome."""

from dataclasses import dataclass

from moot.catalog import ENGINE
from moot.core.errors import Conflict, Invalid
from moot.core.retrospect import Claim
from moot.core.state import Action, State
from moot.core.transcript import steers
from moot.features.decisions import Decision, Docket, approval_of, decisions


@dataclass(frozen=True)
class Trace:
    decision: Decision
    approval: Action | None
    claims: list[Claim]
    earlier: list[Decision]  # on the same subject
    steers: list[Action]  # what the moderator had done by the time it was proposed

    @property
    def is_inferred(self) -> bool:
        return any(mark.inferred for claim in self.claims for mark in claim.marks)


def trace(state: State, decision_id: str | None = None) -> Trace | None:
    """By default, of the session's outcome if it has one."""
    if not (decision_id := decision_id or (ENGINE.outcome(state) or {}).get("decision")):
        return None
    if not (decision := state.get(Docket).decisions.get(decision_id)):
        raise Invalid(f"there is no decision “{decision_id[:40]}” in this session", ("decision",))
    if not decision.standing:
        raise Conflict(f"That {decision.subject} was {decision.status}.")
    return Trace(
        decision,
        approval_of(state, decision),
        ENGINE.trace(state, decision.id),
        [d for d in decisions(state, decision.subject) if d.opened < decision.opened],
        [action for action in steers(state) if action.seq < decision.opened],
    )
