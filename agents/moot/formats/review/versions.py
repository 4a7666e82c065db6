"""A new version: from an accepted edit, the moderator's own hand, a restore or a revised file."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from moot.core.attachments import Attachment
from moot.core.errors import Conflict, Invalid
from moot.core.log import Command, Event
from moot.core.state import Action, State
from moot.core.values import Name
from moot.core.words import storable
from moot.features.approvers import refuse_unless_enough
from moot.features.evidence.sources import MAX_WHOLE_CHARACTERS, shelved, sources
from moot.formats.review import audits
from moot.formats.review.anchors import carried, found_again
from moot.formats.review.ledger import (
    MODERATOR,
    MOOT,
    Ledger,
    Picture,
    Remark,
    stirred,
    with_ledger,
)
from moot.formats.review.manuscript import Manuscript, Version, VersionNumber, opened, undoing
from moot.formats.review.objections import ObjectionAnswered, Pointing, find_objection, fixed
from moot.manuscripts.changes import Change, Span, applied, changes_between


class VersionMade(Event):
    type: Literal["version_made"] = "version_made"
    summary: str
    by: str = MODERATOR
    changes: tuple[Change, ...] = ()
    corrects: bool = False
    objection: str | None = None
    source: str | None = None  # where it is another file's text
    found: dict[str, Span] = {}  # objections whose passages were moved elsewhere

    def apply(self, state: State, at: datetime) -> State:
        old = state.get(Manuscript)
        source = self.source or old.versions[-1].source
        if not (document := sources(state)[source].document):
            raise ValueError("its file was not read")
        undo = undoing(old.text, self.changes)
        text = applied(old.text, self.changes) if old.versions else document.text
        facts = self.model_dump(include={"summary", "by", "corrects", "objection"})
        version = Version(old.number + 1, source, self.changes, undo, state.seq, at, **facts)
        ledger = carried(state.get(Ledger), self.changes, state.seq)
        found = {key: replace(ledger.objections[key], span=to) for key, to in self.found.items()}
        state = state.put(Manuscript(text, (*old.versions, version), old.taken | {source}))
        state = with_ledger(state.put(ledger), objections={**ledger.objections, **found})
        if self.source:
            places = ((min(each.at, len(text)), each) for each in document.figures)
            pictures = (Picture(Span(n, n), each.caption, each.image) for n, each in places)
            state = with_ledger(state, pictures=tuple(pictures))
        return stirred(state)

    def action(self, state: State) -> Action | None:
        if (number := state.get(Manuscript).number) == 1:
            return None
        return Action(f"made version {number}: {self.summary}", rewinds=True)


def made(state: State, changes: Sequence[Change], **facts: Any) -> list[Event]:
    """The version, and the errors that it brings back."""
    before = state.get(Manuscript).text
    after = applied(before, changes)
    if len(after) > MAX_WHOLE_CHARACTERS:
        raise Conflict(f"A document may have at most {MAX_WHOLE_CHARACTERS:,} characters.")
    found = dict(found_again(state.get(Ledger), before, changes, after))
    version = VersionMade(changes=tuple(changes), found=found, **facts)
    return [version, *audits.relapses(state, changes, after)]


def revised(state: State, changes: Sequence[Change], **facts: Any) -> list[Event]:
    """The version, and all that code finds to follow from it."""
    version, *relapses = made(state, changes, **facts)
    revision = audits.Revision(state.get(Manuscript).number + 1, changes, 0)
    return [version, *audits.following(state, [revision]), *relapses]


def arrived(state: State) -> list[Event]:
    """The next file that has been read, as a version."""
    manuscript = state.get(Manuscript)
    for source in sources(state).values():
        if source.document and source.whole and source.id not in manuscript.taken:
            if not manuscript.versions:
                return [VersionMade(summary=source.name, source=source.id)]
            changes = changes_between(manuscript.text, source.document.text)
            summary = f"the revised file {source.name}{', which changes nothing' * (not changes)}"
            return revised(state, changes, summary=summary, source=source.id)
    return []


class EditDocument(Pointing):
    type: Literal["edit_document"] = "edit_document"
    text: Annotated[str, Field(max_length=200_000), BeforeValidator(lambda text: text or "")]
    objection: Name | None = None  # that it fixes
    when_finished = True

    def decide_as(self, actor: str, state: State, now: datetime) -> list[Event]:
        refuse_unless_enough(state, actor, "change the document")
        if not (span := self.passage(state)):
            raise Invalid("say what to replace: give quote, or start and end", ("quote",))
        fixes = self.objection and find_objection(state, self.objection)
        text, manuscript = storable(self.text).replace("\r\n", "\n"), opened(state)
        if text == manuscript.of(span):
            raise Conflict("That is what the document says already.")
        summary = f"an edit by hand, for {fixes.id}" if fixes else "an edit by hand"
        facts: dict[str, Any] = {"summary": summary, "objection": fixes.id if fixes else None}
        events = revised(state, [Change(*span, text)], corrects=True, **facts)
        if fixes:
            events.append(fixed(fixes.id, manuscript.number + 1, MODERATOR))
        return events


class RestoreVersion(Command):
    """Its text becomes the newest version, so that nothing is lost."""

    type: Literal["restore_version"] = "restore_version"
    version: VersionNumber
    when_finished = True

    def decide_as(self, actor: str, state: State, now: datetime) -> list[Event]:
        refuse_unless_enough(state, actor, "restore a version")
        manuscript, ledger = opened(state, self.version), state.get(Ledger)
        if (text := manuscript.text_of(self.version)) == manuscript.text:
            raise Conflict(f"The document is the same as version {self.version} already.")
        changes, source = changes_between(manuscript.text, text), None
        if manuscript.versions[self.version - 1].source != manuscript.versions[-1].source:
            source = manuscript.versions[self.version - 1].source
        restored = VersionMade(
            summary=f"version {self.version}, restored",
            changes=tuple(changes),
            source=source,
            found=dict(found_again(ledger, manuscript.text, changes, text)),
        )
        why = Remark(by=MOOT, kind="open", text=f"Version {self.version} is from before its fix.")
        undone = {version.objection for version in manuscript.versions[self.version :]}
        return [
            restored,
            *(
                ObjectionAnswered(objection=objection.id, remark=why, status="open")
                for objection in ledger.standing
                if objection.status == "fixed" and objection.id in undone
            ),
        ]


class ReviseDocument(Command):
    type: Literal["revise_document"] = "revise_document"
    document: Attachment
    when_finished = True

    def attachments(self) -> Sequence[Attachment]:
        return [self.document]

    def decide_as(self, actor: str, state: State, now: datetime) -> list[Event]:
        if state.get(Manuscript).versions:
            refuse_unless_enough(state, actor, "replace the document")
        return shelved(state, [self.document], whole=True)
