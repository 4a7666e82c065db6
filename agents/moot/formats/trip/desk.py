"""The draft that the seats are working on, and the passes in which they do."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Literal
from zoneinfo import ZoneInfo

from moot.core.log import Event
from moot.core.money import ZERO
from moot.core.state import State
from moot.features.plans import bookings
from moot.features.plans.approvals import Record, latest
from moot.features.plans.items import Credit
from moot.formats.trip.market import Market, Pick, Picks, Topic, best_market
from moot.formats.trip.places import zone_of
from moot.formats.trip.stock import Stock

Mode = Literal["", "repair", "rethink"]  # a repair opens only what no longer holds
Stage = Literal["", "survey", "choose", "days"]

_SEAT_OF: dict[Topic, int] = {
    "journey": 0,
    "local": 0,
    "stay": 1,
    "food": 2,
    "sights": 2,
    "meals": 2,
}


@dataclass(frozen=True)
class Desk:
    due: Mode = ""  # a pass that has yet to begin
    mode: Mode = ""
    stage: Stage = ""
    passes: int = 0
    sourced: bool = False
    cut: bool = False  # something was given up to keep to the cap
    more_fees: Decimal = ZERO  # for bookings that only the finished draft was seen to drop
    lost: frozenset[str] = frozenset()  # bookings that the seller has cancelled
    planned_at: dt.datetime | None = None
    nights: tuple[int, ...] = ()
    picks: Picks = field(default_factory=dict)
    credits: Mapping[str, Credit] = field(default_factory=dict)
    wishes: Mapping[str, dt.date] = field(default_factory=dict)
    settled: tuple[str, ...] = ()
    dissent: tuple[str, ...] = ()


def specialist(state: State, topic: Topic) -> str:
    return list(state.seats)[_SEAT_OF[topic]]


def coordinator(state: State) -> str:
    return list(state.seats)[-1]


def unsettle(state: State, mode: Mode) -> State:
    desk = state.get(Desk)
    return state.put(replace(desk, due=max(mode, desk.due, desk.mode, key=len)))


def local_now(state: State, now: dt.datetime | None = None) -> dt.datetime | None:
    """None for a trip that had begun before it was first planned: nothing of that is history."""
    request, planned = state.get(Stock).trip, state.get(Desk).planned_at
    if not planned or planned.date() > request.start or not state.get(Record).approved:
        return None
    zone = zone_of(request.to[0], request.timezones)
    return (now or state.at).astimezone(ZoneInfo(zone) if zone else dt.UTC).replace(tzinfo=None)


def begun(state: State) -> frozenset[str]:
    """The offers in the plan whose time has come."""
    now, plan = local_now(state), latest(state)
    items = plan.items if plan and now else ()
    return frozenset(item.offer for item in items if item.offer and now and item.start < now)


def booked(state: State) -> frozenset[str]:
    return frozenset(b.item.offer for b in bookings.held(state).values() if b.item.offer)


def market_of(state: State) -> Market:
    stock, held = state.get(Stock), booked(state)
    struck = (b for b in bookings.held(state).values() if b.item.offer in stock.ruled_out)
    fees = bookings.fees(state, struck) + state.get(Desk).more_fees
    return best_market(stock, state.get(Desk).nights, held | begun(state), fees)


class PassBegun(Event):
    type: Literal["trip_pass_begun"] = "trip_pass_begun"

    def apply(self, state: State, at: dt.datetime) -> State:
        desk = state.get(Desk)
        desk = replace(desk, more_fees=ZERO, dissent=() if desk.due == "rethink" else desk.dissent)
        return state.put(replace(desk, due="", mode=desk.due, stage="survey", passes=state.round))


class DraftSurveyed(Event):
    type: Literal["trip_draft_surveyed"] = "trip_draft_surveyed"
    nights: tuple[int, ...]
    picks: dict[str, Pick]

    def apply(self, state: State, at: dt.datetime) -> State:
        desk = state.get(Desk)
        desk = replace(desk, cut=desk.cut and desk.mode != "rethink")
        return state.put(replace(desk, stage="choose", nights=self.nights, picks=self.picks))


class OffersPicked(Event):
    type: Literal["trip_offers_picked"] = "trip_offers_picked"
    slot: str
    pick: Pick
    credits: dict[str, Credit] = {}

    def apply(self, state: State, at: dt.datetime) -> State:
        desk = state.get(Desk)
        picks, credits = {**desk.picks, self.slot: self.pick}, {**desk.credits, **self.credits}
        return state.put(replace(desk, picks=picks, credits=credits))


class ConflictSettled(Event):
    type: Literal["trip_conflict_settled"] = "trip_conflict_settled"
    how: str
    dissent: tuple[str, ...] = ()

    def apply(self, state: State, at: dt.datetime) -> State:
        desk = state.get(Desk)
        settled, dissent = (*desk.settled, self.how), (*desk.dissent, *self.dissent)
        return state.put(replace(desk, settled=settled, dissent=dissent, cut=True))


class FeesFound(Event):
    type: Literal["trip_fees_found"] = "trip_fees_found"
    amount: Decimal

    def apply(self, state: State, at: dt.datetime) -> State:
        desk = state.get(Desk)
        return state.put(replace(desk, more_fees=desk.more_fees + self.amount))


class DaysWished(Event):
    type: Literal["trip_days_wished"] = "trip_days_wished"
    wishes: dict[str, dt.date]

    def apply(self, state: State, at: dt.datetime) -> State:
        return state.put(replace(state.get(Desk), stage="days", wishes=self.wishes))
