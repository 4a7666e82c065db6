"""The document through its versions. Only the latest text is held: the rest are undone from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import Field

from moot.core.documents import Document
from moot.core.errors import Conflict, Invalid
from moot.core.state import State
from moot.core.values import NUMERIC
from moot.features.evidence.sources import Source, sources
from moot.manuscripts.changes import Change, Span, applied, landings

VersionNumber = Annotated[int, Field(ge=1), NUMERIC]


@dataclass(frozen=True)
class Version:
    number: int
    source: str  # the file that it descends from
    changes: tuple[Change, ...]
    undo: tuple[Change, ...]
    seq: int
    at: datetime
    summary: str
    by: str
    corrects: bool  # what it replaced was an error, which must not come back
    objection: str | None  # that it was made for

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each passage, before and after."""
        return [(old.text, new.text) for old, new in zip(self.undo, self.changes, strict=True)]


@dataclass(frozen=True)
class Manuscript:
    text: str = ""
    versions: tuple[Version, ...] = ()
    taken: frozenset[str] = frozenset()  # the files that were made versions, rolled back or not

    @property
    def number(self) -> int:
        return len(self.versions)

    def of(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def text_of(self, number: int) -> str:
        text = self.text
        for version in reversed(self.versions[number:]):
            text = applied(text, version.undo)
        return text


def undoing(text: str, changes: Sequence[Change]) -> tuple[Change, ...]:
    places = zip(landings(changes), changes, strict=True)
    return tuple(Change(*landed, text[old.start : old.end]) for landed, old in places)


def opened(state: State, version: int = 0) -> Manuscript:
    """For a command that needs the text, or that names a version of it."""
    if not (manuscript := state.get(Manuscript)).versions:
        raise Conflict("The document has not been read yet.")
    if version > manuscript.number:
        raise Invalid(f"the latest version is {manuscript.number}", ("version",))
    return manuscript


def source_of(state: State, number: int = 0) -> Source:
    """0 is the latest version."""
    return sources(state)[state.get(Manuscript).versions[number - 1].source]


def document_of(state: State, number: int = 0) -> Document:
    """The file as it was read, for its kind and its encoding."""
    document = source_of(state, number).document
    assert document
    return document
