"""The files and pages of a session, from being added until they are read and indexed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from moot.core.attachments import Attachment
from moot.core.documents import MAX_FILE_BYTES, Digest, Document
from moot.core.drafts import Draft
from moot.core.errors import Conflict, Invalid
from moot.core.feature import Due, Feature
from moot.core.log import Command, Event
from moot.core.retrospect import Passage
from moot.core.spec import MAX_SOURCES, Spec
from moot.core.state import Action, Hold, State
from moot.core.steps import Step
from moot.core.transcript import Row
from moot.core.values import Frozen, Link, Name
from moot.core.words import counted
from moot.features.evidence.errands import IN_A_COPY, Errand, errand

MAX_SESSION_BYTES = 150_000_000
MAX_PASSAGES = 40_000  # Their index is in memory.
MAX_WHOLE_CHARACTERS = 2_000_000

SourceStatus = Literal["reading", "ready", "failed", "removed"]


class Contents(Frozen):
    """What is known of a source without opening its blobs."""

    file: Digest
    size: int
    text: Digest  # of the `Document` and the bounds of its passages
    images: tuple[Digest, ...] = ()
    kind: str
    pages: int
    passages: int
    tokens: int
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Source:
    id: str
    name: str
    url: str | None
    file: str | None
    size: int
    whole: bool
    added: int  # these two are seqs
    changed: int
    computed: bool = False
    status: SourceStatus = "reading"
    error: str = ""  # if it is ready, why it is searched by keyword alone
    contents: Contents | None = None
    document: Document | None = None  # where it is `whole`
    attempt: int = 1
    vectors: tuple[str, ...] = ()  # a blob for each batch of passages
    embedded: int = 0

    @property
    def passages(self) -> int:
        return self.contents.passages if self.contents else 0

    @property
    def told(self) -> str:
        """How it stands, in a few words."""
        if self.status != "ready" or not self.contents:
            return {"reading": "being read", "removed": "withdrawn"}.get(self.status, self.error)
        pages = self.contents.pages
        return counted(pages, "page") if pages else counted(self.passages, "passage")

    @property
    def by_meaning(self) -> bool:
        return self.embedded >= self.passages > 0


@dataclass(frozen=True)
class Shelf:
    sources: Mapping[str, Source] = field(default_factory=dict)


def sources(state: State) -> Mapping[str, Source]:
    return state.get(Shelf).sources


def evidence(state: State) -> list[Source]:
    """What the seats may be given passages of."""
    return [s for s in sources(state).values() if s.status == "ready" and not s.whole]


def require_evidence(state: State) -> None:
    if not evidence(state):
        raise Conflict("This session has no evidence to search. Add a file first.")


def is_a_speaker(due: Due) -> bool:
    """As against a call that only fills in a form, which need not wait for the evidence."""
    return isinstance(due, Draft) and not due.cue.form


def passage_count(state: State) -> int:
    return sum(source.passages for source in evidence(state))


def with_source(state: State, source_id: str, **changes: Any) -> State:
    source = replace(sources(state)[source_id], changed=state.seq, **changes)
    return state.put(Shelf({**sources(state), source_id: source}))


class SourceAdded(Event):
    type: Literal["source_added"] = "source_added"
    source: str
    name: str
    url: Link | None = None
    file: Digest | None = None
    size: int = 0
    whole: bool = False  # a format works on it, so its text goes into the log
    computed: bool = False  # Moot wrote it, and every seat is given it before any other

    def apply(self, state: State, at: datetime) -> State:
        if self.source != f"S{len(sources(state)) + 1}":
            raise ValueError("the source is out of order")
        fields = self.model_dump(exclude={"type", "source"})
        source = Source(id=self.source, added=state.seq, changed=state.seq, **fields)
        return state.put(Shelf({**sources(state), source.id: source}))


class SourceRead(Event):
    type: Literal["source_read"] = "source_read"
    source: str
    contents: Contents
    document: Document | None = None

    def apply(self, state: State, at: datetime) -> State:
        read = {"contents": self.contents, "document": self.document, "size": self.contents.size}
        return with_source(state, self.source, status="ready", file=self.contents.file, **read)


class SourceFailed(Event):
    type: Literal["source_failed"] = "source_failed"
    source: str
    error: str

    def apply(self, state: State, at: datetime) -> State:
        status = "ready" if sources(state)[self.source].contents else "failed"
        return with_source(state, self.source, status=status, error=self.error)


class SourceRetried(Event):
    type: Literal["source_retried"] = "source_retried"
    source: str

    def apply(self, state: State, at: datetime) -> State:
        source = sources(state)[self.source]
        status = "ready" if source.contents else "reading"
        return with_source(state, source.id, status=status, error="", attempt=source.attempt + 1)


class SourceRemoved(Event):
    type: Literal["source_removed"] = "source_removed"
    source: str

    def apply(self, state: State, at: datetime) -> State:
        return with_source(state, self.source, status="removed")

    def action(self, state: State) -> Action:
        return Action(f"withdrew {sources(state)[self.source].name}")


def check_size(state: State, more: int) -> None:
    if more and more + sum(s.size for s in sources(state).values()) > MAX_SESSION_BYTES:
        raise Conflict(f"A session’s files may come to {MAX_SESSION_BYTES // 10**6} MB in all.")


def check_passages(state: State, more: int) -> None:
    if more + passage_count(state) > MAX_PASSAGES:
        raise Conflict(
            f"It has {more:,} passages, and a session’s evidence may have {MAX_PASSAGES:,} in all. "
            "Split it, or withdraw another source."
        )


def shelved(
    state: State, attachments: Sequence[Attachment], *, whole: bool = False, computed: bool = False
) -> list[Event]:
    """A file that is too large fails alone, and the others go on."""
    known = sources(state)
    if len(known) + len(attachments) > MAX_SOURCES:
        raise Conflict(f"A session takes {MAX_SOURCES} files and pages in all.")
    check_size(state, sum(len(each.data) for each in attachments if each.digest))
    events: list[Event] = []
    for number, each in enumerate(attachments, len(known) + 1):
        size = len(each.data) if each.digest else 0
        added = SourceAdded(
            source=f"S{number}",
            name=each.title,
            url=each.url,
            file=each.digest,
            size=size,
            whole=whole,
            computed=computed,
        )
        events.append(added)
        if not (each.url or each.digest):
            error = f"It is too large: a file may be at most {MAX_FILE_BYTES // 10**6} MB."
            events.append(SourceFailed(source=added.source, error=error))
    return events


def find_source(state: State, source_id: str) -> Source:
    if source := sources(state).get(source_id.upper()):
        return source
    raise Invalid(f"there is no source “{source_id}” in this session", ("source",))


class AddEvidence(Command):
    type: Literal["add_evidence"] = "add_evidence"
    evidence: tuple[Attachment, ...] = Field(min_length=1, max_length=MAX_SOURCES)
    when_finished = True

    def attachments(self) -> Sequence[Attachment]:
        return self.evidence

    def decide(self, state: State, now: datetime) -> list[Event]:
        here = (s for s in sources(state).values() if s.status in ("reading", "ready"))
        have = {source.file for source in here if source.file and not source.whole}
        return shelved(state, [each for each in self.evidence if each.digest not in have])


class RemoveEvidence(Command):
    type: Literal["remove_evidence"] = "remove_evidence"
    source: Name

    def decide(self, state: State, now: datetime) -> list[Event]:
        source = find_source(state, self.source)
        if source.whole and source.status == "ready":
            raise Conflict(f"{source.name} is the document that this session works on.")
        return [] if source.status == "removed" else [SourceRemoved(source=source.id)]


class Reread(Command):
    type: Literal["reread"] = "reread"
    source: Name

    def decide(self, state: State, now: datetime) -> list[Event]:
        source = find_source(state, self.source)
        if source.status == "removed" or not (source.error and (source.url or source.file)):
            raise Conflict(f"There is nothing of {source.name} to read again.")
        return [SourceRetried(source=source.id)]


class ReadReport(Command):
    type: Literal["read_report"] = "read_report"
    source: str
    attempt: int
    contents: Contents | None = None
    document: Document | None = None
    error: str = ""
    permission = "work"
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        source = sources(state)[self.source]
        if source.status != "reading" or source.attempt != self.attempt:
            return []
        if self.contents:
            return [SourceRead(source=source.id, contents=self.contents, document=self.document)]
        return [SourceFailed(source=source.id, error=self.error)]


@dataclass(frozen=True)
class Read(Errand):
    source: Source

    def crashed(self, cause: str) -> Command:
        return self.report(error=cause)

    def report(self, **result: Any) -> ReadReport:
        return ReadReport(source=self.source.id, attempt=self.source.attempt, **result)


def being_read(state: State) -> list[Source]:
    """In the order of asking, so that one which is read again takes no other's place."""
    reading = (source for source in sources(state).values() if source.status == "reading")
    return sorted(reading, key=lambda source: source.changed)


class Sources(Feature):
    events = (SourceAdded, SourceRead, SourceFailed, SourceRetried, SourceRemoved)
    commands = (AddEvidence, RemoveEvidence, Reread, ReadReport)
    templates = {
        "head": "features/evidence/head.html",
        "side": "features/evidence/side.html",
        "report": "features/evidence/report.html",
        "dialog:add-evidence": "features/evidence/add.html",
        "dialog:evidence": "features/evidence/search.html",
    }

    def opening(self, state: State, spec: Spec, now: datetime) -> list[Event]:
        return shelved(state, spec.evidence)

    def hold(self, state: State, due: Due) -> Hold | None:
        """No seat speaks without what the moderator has just brought."""
        return Hold("running") if is_a_speaker(due) and being_read(state) else None

    def steps(self, state: State) -> list[Step]:
        return [
            Read(source=source, **errand(state, f"read {source.id}.{source.attempt}"))
            for source in being_read(state)[:2]  # Each may take much memory.
        ]

    def rows(self, state: State) -> list[Row]:
        template = "features/evidence/source_row.html"
        return [
            Row(s.id, s.added, s.changed, template, s, f"{s.id}, {s.name}: {s.told}")
            for s in sources(state).values()
        ]

    def blobs(self, state: State) -> Iterator[str]:
        for source in sources(state).values():
            yield from filter(None, [source.file])
            if source.contents:
                yield from (source.contents.text, *source.contents.images, *source.vectors)

    def disown(self, state: State) -> list[Event]:
        return [SourceFailed(source=source.id, error=IN_A_COPY) for source in being_read(state)]

    def view(self, state: State) -> dict[str, Any]:
        shown = [s for s in sources(state).values() if s.status != "removed" and not s.whole]
        return {"sources": shown, "searchable": bool(evidence(state))}

    def passages(self, state: State) -> list[Passage]:
        return [Passage(s.id, "note", "Evidence", s.name) for s in sources(state).values()]

    def describe(self, state: State) -> dict[str, Any]:
        return {"evidence": [_described(source) for source in sources(state).values()]}


def _described(source: Source) -> dict[str, Any]:
    contents = source.contents
    return {
        "id": source.id,
        "name": source.name,
        "url": source.url,
        "status": source.status,
        "error": source.error or None,
        "pages": (contents and contents.pages) or None,
        "passages": contents and contents.passages,
        "search": ("meaning" if source.by_meaning else "keyword") if contents else None,
        "warnings": list(contents.warnings) if contents else [],
    }
