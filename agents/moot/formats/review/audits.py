"""What code finds after a change: the passages that depend on it, and errors that are back."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal

from moot.core.log import Event
from moot.core.state import Action, State
from moot.core.values import Frozen
from moot.core.words import clipped
from moot.formats.review.ledger import MOOT, Check, Chore, Ledger, Remark, kept, queued
from moot.formats.review.manuscript import Manuscript, Version, document_of
from moot.formats.review.objections import ObjectionAnswered, ObjectionRaised, next_objection_id
from moot.formats.review.passages import overlap
from moot.manuscripts.changes import Change, Span, moved
from moot.manuscripts.dependencies import downstream
from moot.manuscripts.relapses import returned


class Lead(Frozen):
    span: Span
    key: str
    why: str


class DependentsFound(Event):
    """Of the version that was just made."""

    type: Literal["dependents_found"] = "dependents_found"
    passages: tuple[Lead, ...]
    depth: int = 1

    def apply(self, state: State, at: datetime) -> State:
        checks, version = state.get(Ledger).checks, state.get(Manuscript).number
        new = {
            f"C{n}": Check(f"C{n}", version, lead.span, lead.key, lead.why, self.depth)
            for n, lead in enumerate(self.passages, len(checks) + 1)
        }
        state = kept(state, checks={**checks, **new})
        return queued(state, (Chore(kind="audit", item=key) for key in new))

    def action(self, state: State) -> Action:
        count = len(self.passages)
        passages = "1 passage that depends" if count == 1 else f"{count} passages that depend"
        keys = ", ".join(dict.fromkeys(lead.key for lead in self.passages))
        return Action(f"found {passages} on that change", clipped(keys, 200), rewinds=True)


def following(state: State, changes: Sequence[Change], depth: int) -> list[Event]:
    """Less what an earlier audit has flagged for the same cause, and nobody has mended yet."""
    ledger, text = state.get(Ledger), state.get(Manuscript).text
    flagged = [
        (objection.key, moved(objection.span, changes))
        for objection in ledger.objections.values()
        if objection.key and objection.span and objection.status == "open"
    ]
    leads = tuple(
        Lead(span=each.span, key=each.key, why=each.why)
        for each in downstream(text, list(changes), document_of(state).kind)
        if not any(key == each.key and overlap(span, each.span) for key, span in flagged)
    )
    return [DependentsFound(passages=leads, depth=depth + 1)] if leads else []


def errors_back(state: State, before: str, after: str) -> Iterator[tuple[Version, Span]]:
    """Each with the version that had corrected it."""
    seen: set[Span] = set()
    for version in state.get(Manuscript).versions:
        for wrong, corrected in version.pairs if version.corrects else ():
            for span in sorted(set(returned(wrong, corrected, before, after)) - seen):
                seen.add(span)
                yield version, span


def relapses(state: State, changes: Sequence[Change], after: str) -> list[Event]:
    """In its old place, it reopens its objection. Anywhere else it is a new one."""
    ledger, raised = state.get(Ledger), 0
    events: list[Event] = []
    for version, span in errors_back(state, state.get(Manuscript).text, after):
        text = f"An error that was corrected in version {version.number} is back."
        if corrected := version.pairs[0][1]:
            text += f" The correction was: “{clipped(corrected, 300)}”"
        old = ledger.objections.get(version.objection or "")
        if old and old.span and overlap(moved(old.span, changes), span):
            remark, again = (
                Remark(by=MOOT, kind="open", text=text),
                Chore(kind="defence", item=old.id),
            )
            events.append(
                ObjectionAnswered(objection=old.id, remark=remark, status="open", then=again)
            )
        else:
            events.append(
                ObjectionRaised(
                    objection=next_objection_id(state, raised),
                    by=MOOT,
                    origin="relapse",
                    text=text,
                    quote=after[span.start : span.end],
                    span=span,
                )
            )
            raised += 1
    return events
