"""Embedding each source's passages, a batch to a step. Nothing waits for it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from moot.core.documents import Digest
from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.state import State
from moot.core.steps import Step
from moot.features.evidence.errands import IN_A_COPY, Errand, errand
from moot.features.evidence.sources import Source, SourceFailed, evidence, sources, with_source

BATCH = 128


class PassagesEmbedded(Event):
    type: Literal["passages_embedded"] = "passages_embedded"
    source: str
    upto: int
    vectors: Digest

    def apply(self, state: State, at: datetime) -> State:
        vectors = (*sources(state)[self.source].vectors, self.vectors)
        return with_source(state, self.source, vectors=vectors, embedded=self.upto)


class EmbedReport(Command):
    type: Literal["embed_report"] = "embed_report"
    source: str
    start: int
    vectors: Digest | None = None
    error: str = ""
    permission = "work"
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        source = sources(state)[self.source]
        if source not in _unfinished(state) or source.embedded != self.start:
            return []
        if not self.vectors:
            return [SourceFailed(source=source.id, error=self.error)]
        upto = min(self.start + BATCH, source.passages)
        return [PassagesEmbedded(source=source.id, upto=upto, vectors=self.vectors)]


@dataclass(frozen=True)
class Embed(Errand):
    source: Source

    def crashed(self, cause: str) -> Command:
        return EmbedReport(source=self.source.id, start=self.source.embedded, error=cause)


def _unfinished(state: State) -> list[Source]:
    return [s for s in evidence(state) if s.embedded < s.passages and not s.error]


class Indexing(Feature):
    events = (PassagesEmbedded,)
    commands = (EmbedReport,)

    def steps(self, state: State) -> list[Step]:
        return [
            Embed(source=s, **errand(state, f"embed {s.id}.{s.attempt}.{s.embedded}"))
            for s in _unfinished(state)[:1]
        ]

    def disown(self, state: State) -> list[Event]:
        return [SourceFailed(source=source.id, error=IN_A_COPY) for source in _unfinished(state)]
