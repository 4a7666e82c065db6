"""What each critic reads next: a pass over the document, a stretch at a time."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from moot.core.errors import Conflict, Invalid
from moot.core.log import Command, Event
from moot.core.models import IMAGE_TOKENS, estimate_tokens
from moot.core.state import Action, Seat, State
from moot.core.values import NUMERIC, Name
from moot.core.words import listed
from moot.formats.review.casting import critics
from moot.formats.review.coverage import bounds, cells, outline
from moot.formats.review.ledger import ANYONE, Ledger, Picture, Plan, stirred, with_ledger
from moot.formats.review.manuscript import Manuscript, opened
from moot.formats.review.passages import merged, paragraphs_in, without
from moot.formats.review.room import is_small, room
from moot.manuscripts.changes import Span
from moot.manuscripts.paragraphs import LONGEST_PARAGRAPH, sentences

_MOST_IMAGES = 20
_MARKER_TOKENS = 6
_SHORTEST_CITED = 20


def left_for(state: State, seat: str) -> list[Span]:
    manuscript = state.get(Manuscript)
    return [span for span in state.get(Ledger).unread_by(seat) if manuscript.of(span).strip()]


def next_stretch(state: State, seat: Seat) -> Plan | None:
    """As much as the model holds, ending with a section where it can."""
    if not (wanted := left_for(state, seat.name)):
        return None
    start, end = wanted[0]
    text, tokens = state.get(Manuscript).text, room(state, seat)
    for span in wanted[1:]:
        if span.start < end or span.end - start > 3 * tokens:
            break
        end = span.end
    sees = state.profiles[seat.model].sees
    pictures = [each for each in state.get(Ledger).pictures if each.image and sees]
    cut = sentences if is_small(state, seat) else paragraphs_in
    units: list[Span] = []
    for unit in cut(text, Span(start, min(end, start + 4 * tokens + 2 * LONGEST_PARAGRAPH))):
        gap = Span(units[-1].end if units else start, unit.end)
        words = text[gap.start : gap.end]
        tokens -= estimate_tokens(words) + words.count("\n") + _MARKER_TOKENS
        tokens -= IMAGE_TOKENS * len(_pictures_in(pictures, gap))
        if units and (
            tokens < 0 or len(_pictures_in(pictures, Span(start, gap.end))) > _MOST_IMAGES
        ):
            halfway = (start + unit.start) // 2
            starts = (s.start for s in outline(state) if halfway < s.start <= unit.start)
            end = max(starts, default=unit.start)
            break
        units.append(unit)
    else:
        end = units[-1].end if units and text[units[-1].end : end].strip() else end
    units = [Span(unit.start, min(unit.end, end)) for unit in units if unit.start < end]
    cited = [u for u in units if u.end - u.start >= _SHORTEST_CITED and text[u.start] != "#"]
    shown = _pictures_in(pictures, Span(start, end + (end == len(text))))
    shown = shown[: min(room(state, seat) // IMAGE_TOKENS, _MOST_IMAGES)]
    return Plan(
        kind="critique",
        seat=seat.name,
        stretch=Span(start, end),
        numbered=tuple(cited or units),
        images=tuple(each.image or "" for each in shown),
    )


def _pictures_in(pictures: list[Picture], span: Span) -> list[Picture]:
    return [each for each in pictures if span.start <= each.span.start < span.end]


class PassBegun(Event):
    type: Literal["pass_begun"] = "pass_begun"
    unread: dict[str, tuple[Span, ...]]

    def apply(self, state: State, at: datetime) -> State:
        return with_ledger(
            state, passes=state.get(Ledger).passes + 1, unread=self.unread, rewritten=()
        )

    def action(self, state: State) -> Action | None:
        number = state.get(Ledger).passes
        return (
            Action(f"began pass {number} over the document", rewinds=True) if number > 1 else None
        )


def next_pass(state: State) -> PassBegun | None:
    """After the first, only over the sections that changed, unless a critic holds the whole."""
    ledger, text = state.get(Ledger), state.get(Manuscript).text
    everything: tuple[Span, ...] = (Span(0, len(text)),)
    spans = everything
    if ledger.passes >= state.spec.rounds:
        return None
    if ledger.passes and state.spec.stop_early:
        spans = merged(
            bounds(section)
            for section in outline(state)
            if any(s.start < section.end and section.start <= s.end for s in ledger.rewritten)
        )
        if not spans:
            return None
    tokens = estimate_tokens(text)
    whole = {
        seat.name: everything if tokens < room(state, seat) else spans for seat in critics(state)
    }
    return PassBegun(unread={ANYONE: spans, **whole})


class ReadingAsked(Event):
    type: Literal["reading_asked"] = "reading_asked"
    seats: tuple[str, ...]
    spans: tuple[Span, ...]
    what: str

    def apply(self, state: State, at: datetime) -> State:
        return stirred(read_first(state, self.seats, self.spans))

    def action(self, state: State) -> Action:
        return Action(f"asked {listed(self.seats)} to read {self.what} next", rewinds=True)


def read_first(state: State, seats: tuple[str, ...], spans: tuple[Span, ...]) -> State:
    ledger = state.get(Ledger)
    unread = {seat: ledger.unread_by(seat) for seat in seats}
    for span in spans:
        unread = {seat: without(rest, span) for seat, rest in unread.items()}
    return with_ledger(
        state, unread={**ledger.unread, **{s: (*spans, *r) for s, r in unread.items()}}
    )


class ReadNext(Command):
    """With no section: all that nobody has read, or if there is none, the whole again."""

    type: Literal["read_next"] = "read_next"
    section: Annotated[int, Field(ge=1), NUMERIC] | None = None
    seat: Name | None = None
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        whole, every = Span(0, len(opened(state).text)), outline(state)
        if not (seats := tuple(seat.name for seat in critics(state))):
            raise Conflict("No seat is a critic. Unmute one, or give a seat that role.")
        if self.seat and (name := state.find_seat(self.seat, "seat").name) not in seats:
            raise Conflict(f"{name} is not a critic. Give the seat that role first.")
        seats = (name,) if self.seat else seats
        if self.section is None:
            gaps = merged(bounds(cell.section) for cell in cells(state) if not cell.readers)
            what = "what is unread" if gaps else "the whole document"
            return [ReadingAsked(seats=seats, spans=gaps or (whole,), what=what)]
        if self.section > len(every):
            raise Invalid(f"the document has {len(every)} sections", ("section",))
        section = every[self.section - 1]
        return [ReadingAsked(seats=seats, spans=(bounds(section),), what=f"“{section.title}”")]
