"""What code reads in the turns: each seat's rating, and the map of disputes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from moot.core.feature import Feature, Move
from moot.core.log import Event
from moot.core.probes import Finding
from moot.core.replies import has_blank
from moot.core.state import State, Turn
from moot.core.turns import TurnFailed, TurnFinished, whole_text
from moot.core.visibility import with_names
from moot.core.words import clipped, label_key, plain
from moot.features.conclusion import CONCLUSION
from moot.features.instruments import measures, readings
from moot.features.instruments.disputes import Contested, merged
from moot.features.instruments.judging import Dispute, Side
from moot.formats.committee.ratings import read_rating
from moot.formats.committee.seats import CIO
from moot.formats.committee.tasks import map_form

MAP = "map"
RATED = ("opening", "rebuttal", "case", "plan", "proposal", "risk view", "follow-up")

_MOST_DISPUTES = 8
_LONGEST = 500
_NOTHING = ("none", "nothing", "n/a")
_WHY = re.compile(r"[:：(—–]| - |\b(?:because|since|who)\b")


class RatingRead(Finding):
    type: Literal["rating_read"] = "rating_read"
    turn: str
    rating: str | None  # None if it could not be read

    def note(self, state: State) -> State:
        book = state.get(Book)
        return _done(state, replace(book, ratings={**book.ratings, self.turn: self.rating}), self)


class DisputesMapped(Finding):
    type: Literal["disputes_mapped"] = "disputes_mapped"
    turn: str
    disputes: tuple[Dispute, ...] = ()
    unreadable: int = 0

    def note(self, state: State) -> State:
        if any(side.turn not in state.turns for each in self.disputes for side in each.sides):
            raise ValueError("it names a turn that is out of order")
        book = state.get(Book)
        return _done(state, replace(book, maps={**book.maps, self.turn: self}), self)


@dataclass(frozen=True)
class Book:
    due: tuple[str, ...] = ()
    ratings: Mapping[str, str | None] = field(default_factory=dict)  # these two are by turn
    maps: Mapping[str, DisputesMapped] = field(default_factory=dict)


def _done(state: State, book: Book, read: RatingRead | DisputesMapped) -> State:
    due = tuple(turn for turn in book.due if turn != read.turn)
    return state.with_turn(read.turn).put(replace(book, due=due))


class Stand(NamedTuple):
    """Where a seat that gives ratings stands."""

    seat: str
    turn: str  # its latest
    first: str | None
    last: str | None
    believes: str | None  # when it is asked in private
    sure: float | None


def rated(state: State) -> list[Turn]:
    """The turns that were to end with a rating."""
    ratings = state.get(Book).ratings
    return [turn for turn in _heard(state) if turn.id in ratings and turn.cue.kind in RATED]


def unrated(state: State) -> list[Turn]:
    return [turn for turn in rated(state) if not state.get(Book).ratings[turn.id]]


def stands(state: State) -> list[Stand]:
    ratings, beliefs, given = state.get(Book).ratings, readings.last_beliefs(state), rated(state)
    found = []
    for seat in state.seats:
        if own := [turn.id for turn in given if turn.seat == seat]:
            held = measures.ranked(beliefs[seat][1])[0] if seat in beliefs else (None, None)
            found.append(Stand(seat, own[-1], ratings[own[0]], ratings[own[-1]], *held))
    return found


def failed(state: State) -> list[Turn]:
    """Each seat's latest turn, if that failed."""
    latest = {turn.seat: turn for turn in state.turns.values() if turn.status != "retracted"}
    return [turn for turn in latest.values() if turn.status == "failed"]


def _heard(state: State) -> list[Turn]:
    """A turn that was continued is read with its continuation."""
    done = [turn for turn in state.turns.values() if turn.status == "done"]
    continued = {turn.cue.continues for turn in done}
    return sorted((turn for turn in done if turn.id not in continued), key=lambda turn: turn.round)


def maps(state: State) -> list[DisputesMapped]:
    mapped = state.get(Book).maps
    return [mapped[turn.id] for turn in _heard(state) if turn.id in mapped]


def disputes(state: State) -> list[Contested]:
    """A map that could not be read settles nothing."""
    return merged(state, (m.disputes for m in maps(state) if m.disputes or not m.unreadable))


def _mapped(state: State, turn: Turn) -> DisputesMapped:
    text = with_names(state, whole_text(state, turn))
    if label_key(text) in _NOTHING:
        return DisputesMapped(turn=turn.id)
    before = (t for t in _heard(state) if t.seat in state.seats and t.round <= turn.round)
    latest = {each.seat: each.id for each in before if each.seat != CIO}
    read = [_dispute(fields, latest) for fields in map_form().read_all(text)[:_MOST_DISPUTES]]
    unreadable = read.count(None) if read else 1
    return DisputesMapped(turn=turn.id, disputes=tuple(filter(None, read)), unreadable=unreadable)


def _dispute(fields: Mapping[str, str], latest: Mapping[str, str]) -> Dispute | None:
    """None unless a seat that spoke holds the claim, and another denies it."""
    held, denied = (_sides(fields.get(label, ""), latest) for label in ("Held by", "Denied by"))
    if not (fields.get("Claim") and held and denied) or held.keys() & denied.keys():
        return None
    sides = (Side(turn=turn, holds=turn in held, why=why) for turn, why in (held | denied).items())
    claim, test = (clipped(plain(fields.get(k, "")), _LONGEST) for k in ("Claim", "Settled by"))
    return Dispute(claim=claim, sides=tuple(sides), settled_by=test if _asks(test, latest) else "")


def _asks(text: str, seats: Iterable[str]) -> bool:
    """A small model fills the line with a full stop, a seat's name or a blank from the form."""
    empty = label_key(text) in (*_NOTHING, *map(label_key, seats))
    return any(map(str.isalpha, text)) and not empty and not has_blank(text)


def _sides(text: str, latest: Mapping[str, str]) -> dict[str, str]:
    """By turn, why. A name counts only before the reason, which may well name a rival."""
    found = {}
    names = "|".join(re.escape(name).replace(r"\ risk", "(?: risk)?") for name in latest)
    for part in re.split(
        rf"(?i)(?:[;\n]|(?<=[.)]),?) *(?:- |and )?(?=(?:{names}) ?[:(])", plain(text)
    ):
        who, *why = _WHY.split(part, maxsplit=1)
        reason = "".join(why).strip()
        reason = reason.rstrip(").") if part[len(who) :].startswith("(") else reason
        for name, turn in latest.items():
            if re.search(rf"(?i)\b{re.escape(name.removesuffix(' risk'))}\b", who):
                found[turn] = clipped(reason, _LONGEST)
    return found


class Minutes(Feature):
    events = (RatingRead, DisputesMapped)

    def observe(self, state: State, event: Event) -> State:
        if not isinstance(event, TurnFinished):
            return state
        book, kind = state.get(Book), state.turns[event.turn].cue.kind
        wanted = kind in (*RATED, MAP, CONCLUSION)
        return state.put(replace(book, due=(*book.due, event.turn))) if wanted else state

    def plan(self, state: State) -> Move | None:
        if not (due := state.get(Book).due):
            return None
        if (turn := state.turns[due[0]]).cue.kind == MAP:
            return _mapped(state, turn)
        rating = read_rating(whole_text(state, turn), state.spec.options)
        events: list[Event] = [RatingRead(turn=turn.id, rating=rating)]
        if turn.cue.kind == CONCLUSION and turn.status == "done" and not rating:
            events.append(_refused(state, turn))
        return events


def _refused(state: State, turn: Turn) -> TurnFailed:
    cut_off = "It was cut off at its length limit. " * turn.cut_off
    error = (
        f"{cut_off}Its rating could not be read, and Moot never assumes one. It needs the line "
        f"“Rating:” with exactly one of {', '.join(state.spec.options)}."
    )
    return TurnFailed(turn=turn.id, error=error, text=turn.text, thinking=turn.thinking)
