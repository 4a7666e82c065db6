"""What code finds after a change: the passages that depend on it, and errors that are back."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import Literal, NamedTuple

from moot.core.log import Event
from moot.core.state import Action, State
from moot.core.values import Frozen
from moot.core.words import clipped
from moot.formats.review.ledger import MOOT, Check, Chore, Ledger, Remark, queued, with_ledger
from moot.formats.review.manuscript import Manuscript, Version, document_of
from moot.formats.review.objections import ObjectionAnswered, ObjectionRaised, next_objection_id
from moot.formats.review.passages import around, overlap
from moot.manuscripts.changes import Change, Moves, Span
from moot.manuscripts.dependencies import downstream_of_each
from moot.manuscripts.relapses import returned

_MOST_RELAPSES = 100  # in one version
_SENTENCES = 1_500  # characters on each side of a change, which hold the sentences it is in


class Revision(NamedTuple):
    version: int
    changes: Sequence[Change]
    depth: int  # how many audits lie behind it


class Lead(Frozen):
    span: Span
    key: str
    why: str


class DependentsFound(Event):
    type: Literal["dependents_found"] = "dependents_found"
    passages: tuple[Lead, ...]  # in the latest text
    depth: int = 1
    version: int | None = None  # whose change they depend on, if not the latest

    def apply(self, state: State, at: datetime) -> State:
        checks, version = state.get(Ledger).checks, self.version or state.get(Manuscript).number
        new = {
            f"C{n}": Check(f"C{n}", version, lead.span, lead.key, lead.why, self.depth)
            for n, lead in enumerate(self.passages, len(checks) + 1)
        }
        state = with_ledger(state, checks={**checks, **new})
        return queued(state, (Chore(kind="audit", item=key) for key in new))

    def action(self, state: State) -> Action:
        count = len(self.passages)
        passages = "1 passage that depends" if count == 1 else f"{count} passages that depend"
        reasons = "; ".join(dict.fromkeys(lead.why for lead in self.passages))
        change = f"the change in version {self.version}" if self.version else "that change"
        return Action(
            f"found {passages} on {change}", clipped(f"Text that {reasons}.", 300), rewinds=True
        )


def following(state: State, revisions: Sequence[Revision]) -> Iterator[Event]:
    """Less what an earlier audit has flagged for the same cause, and nobody has mended yet.

    `state` is from before them all, and so are their offsets.
    """
    ledger, text = state.get(Ledger), state.get(Manuscript).text
    changes = [each.changes for each in revisions]
    moves = Moves(sorted(chain(*changes), key=lambda change: (change.start, change.end)))
    flagged = [
        (objection.key, moves.span(objection.span))
        for objection in ledger.objections.values()
        if objection.key and objection.span and objection.status == "open"
    ]
    found = downstream_of_each(text, changes, document_of(state).kind)
    for revision, dependents in zip(revisions, found, strict=True):
        leads = tuple(
            Lead(span=each.span, key=each.key, why=each.why)
            for each in dependents
            if not any(key == each.key and overlap(span, each.span) for key, span in flagged)
        )
        if leads:
            version = revision.version if revisions[1:] else None
            yield DependentsFound(passages=leads, depth=revision.depth + 1, version=version)


def errors_back(state: State, before: str, after: str) -> Iterator[tuple[Version, Span]]:
    """Each with the version that had corrected it."""
    seen: set[Span] = set()
    for version in state.get(Manuscript).versions:
        for wrong, corrected in version.pairs if version.corrects else ():
            for span in sorted(set(returned(wrong, corrected, before, after)) - seen):
                seen.add(span)
                yield version, span


def _errors_back_near(
    state: State, changes: Sequence[Change], after: str
) -> Iterator[tuple[Version, Span]]:
    """The rest of a long text is the same before and after, and is not compared."""
    before = state.get(Manuscript).text
    changed = Span(changes[0].start, changes[-1].end)
    wider = around(before, changed, _SENTENCES)
    start, end = min(wider.start, changed.start), max(wider.end, changed.end)
    now = after[start : end + len(after) - len(before)]
    for version, span in errors_back(state, before[start:end], now):
        yield version, Span(start + span.start, start + span.end)


def relapses(state: State, changes: Sequence[Change], after: str) -> list[Event]:
    """In its old place, it reopens its objection. Anywhere else it is a new one."""
    ledger, moves, raised = state.get(Ledger), Moves(changes), 0
    back = list(_errors_back_near(state, changes, after)) if changes else []
    events: list[Event] = []
    for version, span in back[:_MOST_RELAPSES]:
        text = f"An error that was corrected in version {version.number} is back."
        if corrected := version.pairs[0][1]:
            text += f" The correction was: “{clipped(corrected, 300)}”"
        if len(back) > _MOST_RELAPSES:
            text += f" Of {len(back):,} such places, only the first {_MOST_RELAPSES} are listed."
        old = ledger.objections.get(version.objection or "")
        if old and old.span and overlap(moves.span(old.span), span):
            remark = Remark(by=MOOT, kind="open", text=text)
            again = Chore(kind="defence", item=old.id)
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
