"""An edit's life: proposed, verified, put to the moderator as a decision, and carried out."""

from datetime import datetime
from functools import partial
from itertools import pairwise
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field

from moot.core.errors import Conflict, Invalid
from moot.core.log import Command, Event, Permission
from moot.core.state import State
from moot.core.values import Name, Text
from moot.core.words import clipped
from moot.features.decisions import (
    Decision,
    DecisionOpened,
    DecisionWithdrawn,
    Docket,
    approving,
    decisions,
    next_decision_id,
    rejecting,
)
from moot.formats.review.audits import Revision, following
from moot.formats.review.casting import checker_of
from moot.formats.review.ledger import (
    MODERATOR,
    MOOT,
    Chore,
    Edit,
    Ledger,
    Remark,
    queued,
    remarked,
    stirred,
    with_edit,
)
from moot.formats.review.manuscript import Manuscript
from moot.formats.review.objections import fixed
from moot.formats.review.passages import overlap
from moot.formats.review.versions import made
from moot.manuscripts.changes import Change, Span

EDIT = "edit"
MAX_ANSWERS = 2  # to one objection, unless the moderator asks for another
NO_REASON = "No reason was given."


def next_edit_id(state: State, later: int = 0) -> str:
    return f"E{len(state.get(Ledger).edits) + 1 + later}"


class EditProposed(Event):
    type: Literal["edit_proposed"] = "edit_proposed"
    edit: str
    objection: str
    turn: str
    span: Span
    new: str
    why: str = ""
    warning: str = ""

    def apply(self, state: State, at: datetime) -> State:
        if self.edit != next_edit_id(state):
            raise ValueError("the edit is out of order")
        by, old = state.turns[self.turn].seat, state.get(Manuscript).of(self.span)
        fields = self.model_dump(exclude={"type", "edit", "span"})
        state = with_edit(state, Edit(id=self.edit, by=by, span=self.span, old=old, **fields))
        remark = Remark(by=by, kind="edit", text=self.why, turn=self.turn, edit=self.edit)
        state = remarked(state.with_turn(self.turn), self.objection, remark, None)
        return queued(state, [Chore(kind="verification", item=self.edit)])


class EditChecked(Event):
    """With no `check`, it is to be verified again."""

    type: Literal["edit_checked"] = "edit_checked"
    edit: str
    check: Remark | None

    def apply(self, state: State, at: datetime) -> State:
        edit = state.get(Ledger).edits[self.edit]
        if not self.check:
            state = with_edit(state, edit, status="checking", check=None, decision=None)
            return queued(state, [Chore(kind="verification", item=edit.id)])
        state = with_edit(state, edit, status="pending", check=self.check)
        state = state.with_turn(self.check.turn) if self.check.turn else state
        return remarked(state, edit.objection, self.check, None)


class EditPut(Event):
    type: Literal["edit_put"] = "edit_put"
    edit: str
    decision: str

    def apply(self, state: State, at: datetime) -> State:
        decision = state.get(Docket).decisions[self.decision]
        return with_edit(state, state.get(Ledger).edits[self.edit], decision=decision.id)


class EditClosed(Event):
    type: Literal["edit_closed"] = "edit_closed"
    edit: str
    status: Literal["accepted", "rejected", "withdrawn"]
    reason: str = ""
    by: str = MOOT
    turn: str | None = None
    again: bool = False  # its objection goes back to an author

    def apply(self, state: State, at: datetime) -> State:
        edit, manuscript = state.get(Ledger).edits[self.edit], state.get(Manuscript)
        version = manuscript.number if self.status == "accepted" else None
        new = manuscript.versions[-1].changes[0].text if version else edit.new
        state = with_edit(
            state, edit, status=self.status, reason=self.reason, version=version, new=new
        )
        remark = Remark(
            by=self.by, kind=self.status, text=self.reason, turn=self.turn, edit=edit.id
        )
        state = stirred(remarked(state, edit.objection, remark, None))
        return queued(state, [Chore(kind="defence", item=edit.objection)] * self.again)


def attended(state: State) -> list[Event]:
    """The next thing that follows from a ruling or from a change in the text."""
    ledger, docket = state.get(Ledger), state.get(Docket).decisions
    for edit in (edit for edit in ledger.edits.values() if edit.live):
        decision = docket.get(edit.decision or "")
        if why := _overtaken(state, edit):
            again = _is_alone(state, edit)
            return [EditClosed(edit=edit.id, status="withdrawn", reason=why, again=again)]
        if edit.status == "pending" and not decision:
            opened = _decision(state, edit)
            return [opened, EditPut(edit=edit.id, decision=opened.decision)]
        if decision and decision.status == "approved":
            return _carried_out(state)
        if decision and decision.status != "pending":
            return _rejected(state, edit, decision.reason)
    owners = {edit.decision: edit for edit in ledger.edits.values()}
    for decision in decisions(state, EDIT):
        owner = owners.get(decision.id)
        if decision.standing and (not owner or owner.status == "withdrawn"):
            why = owner.reason if owner else "A redo, a challenge or a rollback undid it."
            return [DecisionWithdrawn(decision=decision.id, reason=why)]
    return []


def unverifiable(state: State) -> list[Event]:
    """With every other seat muted, an edit would otherwise never reach the moderator."""
    why = "Every other seat was muted."
    return [
        EditChecked(edit=edit.id, check=Remark(by=MOOT, kind="unanswered", text=why, edit=edit.id))
        for edit in state.get(Ledger).edits.values()
        if edit.status == "checking" and not checker_of(state, edit.by)
    ]


def _overtaken(state: State, edit: Edit) -> str:
    manuscript, objection = state.get(Manuscript), state.get(Ledger).objections[edit.objection]
    if objection.status != "open":
        return f"{objection.id} is {objection.status}."
    if manuscript.of(edit.span) != edit.old:
        return f"Its passage was changed in version {manuscript.number}."
    return ""


def _is_alone(state: State, edit: Edit) -> bool:
    """No other edit may yet meet its objection, which is still open."""
    ledger = state.get(Ledger)
    rivals = any(other.live and other.id != edit.id for other in ledger.edits_for(edit.objection))
    return not rivals and ledger.objections[edit.objection].status == "open"


def _decision(state: State, edit: Edit) -> DecisionOpened:
    check = edit.check
    assert check
    verdict = (
        "not verified" if edit.verdict == "unverified" else f"called {edit.verdict} by {check.by}"
    )
    replaces = f"{edit.id}, for {edit.objection}, in place of “{clipped(edit.old, 600)}”"
    return DecisionOpened(
        decision=next_decision_id(state),
        subject=EDIT,
        title=f"Accept or reject edit {edit.id} ({verdict})",
        by=edit.by,
        proposal={"text": edit.new},
        headings={"text": "New text"},
        caveats=tuple(
            filter(None, [replaces, f"It was {verdict}. {check.text}".strip(), edit.warning])
        ),
        final=True,
        called=f"edit {edit.id}",
        assent="accepted",
    )


def _rejected(state: State, edit: Edit, reason: str) -> list[Event]:
    """Its objection goes back, unless another edit in the same answer has mended it."""
    ledger, manuscript, alone = state.get(Ledger), state.get(Manuscript), _is_alone(state, edit)
    closed = partial(EditClosed, edit=edit.id, status="rejected", by=MODERATOR, reason=reason)
    if not alone or reason != NO_REASON:
        return [closed(again=alone)]
    for other in ledger.edits_for(edit.objection):
        in_the_text = other.turn == edit.turn and manuscript.of(other.span) == other.new
        if in_the_text and other.version and manuscript.versions[other.version - 1].corrects:
            return [closed(), fixed(edit.objection, other.version, MOOT)]
    return [closed(again=ledger.objections[edit.objection].answers < MAX_ANSWERS)]


def _carried_out(before: State) -> list[Event]:
    """Each approved edit makes a version. What depends on them is found in one reading."""
    ledger, docket = before.get(Ledger), before.get(Docket).decisions
    state, revisions = before, []
    events: list[Event] = []
    for edit in ledger.edits.values():
        decision = docket.get(edit.decision or "")
        if not (edit.live and decision and decision.status == "approved"):
            continue
        if _overtaken(state, now := state.get(Ledger).edits[edit.id]):
            continue
        new = (decision.content["text"] or "").replace("\r\n", "\n")
        for event in _accepted(state, now, new):
            state = event.apply(state, state.at)  # The next edit is made in this one's text.
            events.append(event)
        if version := state.get(Ledger).edits[edit.id].version:
            depth = ledger.objections[edit.objection].depth
            revisions.append(Revision(version, [Change(*edit.span, new)], depth))
    return [*events, *following(before, revisions)]


def _accepted(state: State, edit: Edit, new: str) -> list[Event]:
    if new == edit.old:
        why = "It was changed back to what the document says."
        return [EditClosed(edit=edit.id, status="withdrawn", reason=why)]
    objection, number = state.get(Ledger).objections[edit.objection], state.get(Manuscript).number
    mends = edit.verdict not in ("cosmetic", "harmful") or new != edit.new
    summary = f"edit {edit.id}{', as changed by hand' * (new != edit.new)}, for {objection.id}"
    try:
        version, *relapses = made(
            state,
            [Change(*edit.span, new)],
            summary=summary,
            by=edit.by,
            corrects=mends,
            objection=objection.id,
        )
    except Conflict as refusal:
        return [EditClosed(edit=edit.id, status="withdrawn", reason=str(refusal))]
    reason = "" if mends else f"It was called {edit.verdict}, so the objection stays open."
    events = [version, EditClosed(edit=edit.id, status="accepted", by=MODERATOR, reason=reason)]
    if mends and _is_alone(state, edit):
        events.append(fixed(objection.id, number + 1, MOOT))
    return [*events, *relapses]


def _listed(given: object) -> object:
    return [given] if isinstance(given, str) else given


class _OnEdits(Command):
    edits: Annotated[tuple[Name, ...], BeforeValidator(_listed)] = Field((), max_length=500)
    permission: ClassVar[Permission] = "approve"
    when_finished = True

    def _pending(self, state: State, unless: str) -> list[tuple[Edit, Decision]]:
        """Each with its decision. One that has been ruled on in the same way is passed over."""
        if not self.edits:
            raise Invalid("choose at least one edit", ("edits",))
        found = []
        for name in dict.fromkeys(name.upper() for name in self.edits):
            if not (edit := state.get(Ledger).edits.get(name)):
                raise Invalid(f"there is no edit “{name}” in this review", ("edits",))
            if edit.status == "pending" and edit.decision:
                found.append((edit, state.get(Docket).decisions[edit.decision]))
            elif edit.live:
                raise Conflict(f"{edit.id} is still being verified.")
            elif edit.status != unless:
                raise Conflict(f"{edit.id} was already {edit.status}. {edit.reason}".strip())
        return found


class AcceptEdits(_OnEdits):
    type: Literal["accept_edits"] = "accept_edits"

    def decide_as(self, actor: str, state: State, now: datetime) -> list[Event]:
        chosen = self._pending(state, "accepted")
        for one, other in pairwise(sorted((edit for edit, _ in chosen), key=lambda e: e.span)):
            if overlap(one.span, other.span):
                raise Conflict(
                    f"{one.id} and {other.id} change the same words. Accept one of them, "
                    "and the other’s objection goes back to its author."
                )
        return [event for _, decision in chosen for event in approving(decision, actor)]


class RejectEdits(_OnEdits):
    type: Literal["reject_edits"] = "reject_edits"
    reason: Text | Literal[""] | None = None

    def decide_as(self, actor: str, state: State, now: datetime) -> list[Event]:
        chosen, reason = self._pending(state, "rejected"), self.reason or NO_REASON
        return [rejecting(decision, actor, reason) for _, decision in chosen]
