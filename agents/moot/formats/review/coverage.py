"""The coverage map: the document's sections, and who has read each."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from moot.core.documents import Kind
from moot.core.state import State
from moot.formats.review.ledger import Ledger, Picture
from moot.formats.review.manuscript import Manuscript, document_of
from moot.formats.review.passages import merged, overlap, size, without
from moot.manuscripts.changes import Span
from moot.manuscripts.sections import Section, headings, sections

_SECTION = 12_000  # characters, at most


@lru_cache(maxsize=8)
def _outline(text: str, kind: Kind) -> tuple[Section, ...]:
    return tuple(sections(text, kind, _SECTION)) or (Section("The text", 0, 0),)


_headings = lru_cache(maxsize=8)(headings)


def outline(state: State) -> tuple[Section, ...]:
    manuscript = state.get(Manuscript)
    return _outline(manuscript.text, document_of(state).kind) if manuscript.versions else ()


def number_at(state: State, offset: int) -> int:
    """Of the section that it is in, from 1."""
    return max(bisect(outline(state), offset, key=lambda section: section.start), 1)


def title_at(state: State, offset: int) -> str:
    """Short sections share a square on the map, but a place goes by its own heading."""
    section = outline(state)[number_at(state, offset) - 1]
    heads = _headings(state.get(Manuscript).text, document_of(state).kind)
    before = heads[: bisect(heads, offset, key=lambda head: head.line.start)][-1:]
    return next((h.readable for h in before if h.line.start > section.start), section.title)


def bounds(section: Section) -> Span:
    return Span(section.start, section.end)


@dataclass(frozen=True)
class Cell:
    """One section on the map."""

    number: int
    section: Section
    readers: tuple[str, ...] = ()  # of all of it
    partly: tuple[str, ...] = ()
    reading: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    open: int = 0  # objections

    @property
    def title(self) -> str:
        return self.section.title


def _read(state: State, *statuses: str) -> dict[str, tuple[Span, ...]]:
    jobs = [job for job in state.get(Ledger).jobs.values() if job.read and job.status in statuses]
    seats = dict.fromkeys(job.plan.seat for job in jobs)
    return {s: merged(span for j in jobs if j.plan.seat == s for span in j.read) for s in seats}


def share_read(state: State) -> float:
    """How much of the text some critic has read."""
    spans = merged(span for spans in _read(state, "done").values() for span in spans)
    return size(spans) / max(len(state.get(Manuscript).text), 1)


def cells(state: State) -> Iterator[Cell]:
    manuscript, ledger = state.get(Manuscript), state.get(Ledger)
    done, reading, failed = (
        _read(state, *s) for s in (["done"], ["open"], ["failed", "unreadable"])
    )
    places = [o.span.start for o in ledger.standing if o.span and o.status == "open"]
    for number, section in enumerate(outline(state), 1):
        whole = bounds(section)

        def touching(read: dict[str, tuple[Span, ...]], whole: Span = whole) -> tuple[str, ...]:
            return tuple(s for s, spans in read.items() if any(overlap(whole, x) for x in spans))

        cell = Cell(number, section, reading=touching(reading))
        for seat in touching(done):
            gaps: tuple[Span, ...] = (whole,)
            for span in done[seat]:
                gaps = without(gaps, span)
            if any(manuscript.of(gap).strip() for gap in gaps):
                cell = replace(cell, partly=(*cell.partly, seat))
            else:
                cell = replace(cell, readers=(*cell.readers, seat))
        yield replace(
            cell,
            failed=tuple(seat for seat in touching(failed) if seat not in cell.readers),
            open=sum(section.start <= at < section.end for at in places),
        )


def figures(state: State) -> list[tuple[Picture, list[str]]]:
    """Each with the seats that were shown it."""
    ledger = state.get(Ledger)
    shown = [job.plan for job in ledger.jobs.values() if job.status == "done" and job.plan.images]
    return [
        (each, list(dict.fromkeys(plan.seat for plan in shown if each.image in plan.images)))
        for each in ledger.pictures
    ]
