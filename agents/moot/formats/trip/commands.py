"""What the person can do to a trip."""

from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field, WithJsonSchema

from moot.core.errors import Conflict, Invalid
from moot.core.log import Command, Event
from moot.core.state import State
from moot.core.values import NUMERIC, Line, Text, suggest
from moot.features.consultations import unless_under_way
from moot.features.plans.approvals import latest
from moot.features.plans.items import BACK
from moot.formats.trip import news, sourcing
from moot.formats.trip.columns import OFFERS
from moot.formats.trip.desk import booked, local_now, market_of
from moot.formats.trip.facts import (
    CapSet,
    OfferMarked,
    OffersAdded,
    TripDescribed,
    change_to,
    offer_of,
    on_the_way_home,
)
from moot.formats.trip.intake import home_of, with_ends
from moot.formats.trip.offers import MAX_OFFERS, Offer
from moot.formats.trip.places import same_place
from moot.formats.trip.request import Request
from moot.formats.trip.rows import Reading, read_offers
from moot.formats.trip.stock import Source, Stock
from moot.tables.fields import Tabular
from moot.tables.sheet import Sheet

_OFFERS_AN_EVENT = 1000


Table = Annotated[Sheet | None, Tabular(OFFERS)]
Typed = Annotated[Line, WithJsonSchema({"type": ["number", "string"]})]  # such as 430 or “€430”


def _amount(request: Request, typed: str | None, field: str) -> Decimal | None:
    try:
        return None if typed is None else request.amount(typed)
    except ValueError as error:
        raise Invalid(str(error), (field,)) from None


def read_for(request: Request, sheet: Sheet | None) -> tuple[Request, Reading]:
    """The offers, and the request with its currency and its home settled."""
    reading = Reading([], request.currency or "EUR", [])
    if sheet and sheet.rows:
        reading = read_offers(sheet, currency=request.currency, rates=request.rates)
        reading = reading._replace(warnings=[*sheet.warnings, *reading.warnings])
    fields = {name: getattr(request, name) for name in Request.model_fields}
    fields |= {"currency": reading.currency, "origin": home_of(request, reading.offers)}
    for city in (city for city in request.to if "," in city):
        if any(o.city and same_place(o.city, city.rpartition(",")[2]) for o in reading.offers):
            raise Invalid(f"“{city}” looks like two cities. Put ; between them", ("to",))
    offers, assumed = with_ends(request, reading.offers)
    reading = reading._replace(offers=offers, warnings=[*reading.warnings, *assumed])
    return Request.model_construct(**fields), reading


def offers_added(reading: Reading, source: Source) -> list[Event]:
    events: list[Event] = []
    offers, warnings = reading.offers, tuple(reading.warnings)
    for start in range(0, len(offers), _OFFERS_AN_EVENT):
        event = OffersAdded(offers=tuple(offers[start : start + _OFFERS_AN_EVENT]), source=source)
        last = start + _OFFERS_AN_EVENT >= len(offers)
        totals = {"count": len(offers), "warnings": warnings}
        events.append(event.model_copy(update=totals) if last else event)
    return events


def given(sheet: Sheet | None, now: datetime) -> Source:
    return Source(kind="given", label=(sheet and sheet.name) or "Entered by hand", seen=now)


def _stocked(state: State, reading: Reading, sheet: Sheet | None, now: datetime) -> list[Event]:
    """What is booked keeps the terms on which it was."""
    stock, held = state.get(Stock), booked(state)
    if stock.sample and reading.offers:
        raise Conflict("This trip is the example, with sample offers. Start your own to add any.")
    if len(stock.offers.keys() | {offer.id for offer in reading.offers}) > MAX_OFFERS:
        raise Invalid(f"a trip holds at most {MAX_OFFERS:,} offers", ("offers",))
    free = [offer for offer in reading.offers if offer.id not in held]
    return offers_added(reading._replace(offers=free), given(sheet, now))


class _TripCommand(Command):
    when_finished = True

    def _stock(self, state: State) -> Stock:
        if (stock := state.get(Stock)).request is None:
            raise Conflict("Confirm the trip’s details first.")
        return stock

    def _offer(self, state: State, key: str, field: str = "offer") -> Offer:
        stock = self._stock(state)
        if offer := stock.offers.get(offer_of(stock, key)):
            return offer
        named = [o for o in stock.offers.values() if o.name.casefold() == key.casefold()]
        if len(named) == 1:
            return named[0]
        plan = latest(state)
        hint = suggest(key, (item.offer or "" for item in plan.items)) if plan else ""
        raise Invalid(f"there is no offer “{key}”. {hint}".strip(), (field,))

    def _still_ahead(self, state: State, key: str, at: datetime, *, whole: bool = True) -> Offer:
        offer, plan, now = self._offer(state, key), latest(state), local_now(state, at)
        items = [item for item in plan.items if item.offer == offer.id] if plan else []
        if items and now and items[-1].end < now:
            raise Conflict(f"{offer.name} is in the past, so it stays as it was.")
        spread = len(items) > 1 or (items and not items[0].timed)
        if whole and spread and now and items[0].start.date() < now.date():
            raise Conflict(f"{offer.name} has begun. To replace the rest of it, start a new trip.")
        return offer

    def _suiting(self, state: State, key: str, field: str) -> Offer:
        offer = self._offer(state, key, field)
        slots = market_of(state).slots.values()
        if offer.id in state.get(Stock).struck or any(offer in slot.offers for slot in slots):
            return offer
        whys = (slot.refused[offer.id] for slot in slots if offer.id in slot.refused)
        raise Conflict(f"{offer.name} {next(whys, 'fits no part of this trip')}.")


class DescribeTrip(_TripCommand):
    type: Literal["describe_trip"] = "describe_trip"
    trip: Request
    offers: Table = None

    def decide(self, state: State, now: datetime) -> list[Event]:
        stock, request = state.get(Stock), self.trip
        if stock.offers and (currency := stock.trip.currency):
            if request.currency not in (None, currency):
                raise Conflict(f"This trip’s offers are in {currency}, so its currency is fixed.")
            request = request.model_copy(update={"currency": currency})
        request, reading = read_for(request, self.offers)
        described = [] if request == stock.request else [TripDescribed(request=request)]
        return [*described, *_stocked(state, reading, self.offers, now)]


class AddOffers(_TripCommand):
    type: Literal["add_offers"] = "add_offers"
    offers: Table

    def decide(self, state: State, now: datetime) -> list[Event]:
        _, reading = read_for(self._stock(state).trip, self.offers)
        if not reading.offers:
            raise Invalid("there are no rows", ("offers",))
        return _stocked(state, reading, self.offers, now)


class SetCap(_TripCommand):
    type: Literal["set_cap"] = "set_cap"
    cap: Typed | None

    def decide(self, state: State, now: datetime) -> list[Event]:
        request = self._stock(state).trip
        cap = _amount(request, self.cap, "cap")
        return [] if cap == request.cap else [CapSet(cap=cap)]


class ReportChange(_TripCommand):
    type: Literal["report_change"] = "report_change"
    offer: Line
    price: Typed | None = None
    available: bool | None = None
    delay: Annotated[int, Field(ge=0, le=2880), NUMERIC] | None = None

    def decide(self, state: State, now: datetime) -> list[Event]:
        stock, whole = self._stock(state), (self.price, self.available) != (None, None)
        offer = self._still_ahead(state, self.offer, now, whole=whole)
        state, price = replace(state, at=now), _amount(stock.trip, self.price, "price")
        if (self.price, self.available, self.delay) == (None, None, None):
            raise Invalid("give a price, a delay in minutes, or available: false")
        if self.price is not None and offer.id in booked(state):
            raise Conflict(f"{offer.name} is booked, so its price no longer moves.")
        if self.delay and offer.kind == "stay":
            raise Invalid("a stay cannot be delayed", ("delay",))
        known = price == offer.price and stock.sources[offer.id].kind not in ("estimate", "search")
        price = None if known else price
        available = None if self.available == (offer.id not in stock.gone) else self.available
        key = self.offer if self.offer == offer.id + BACK else offer.id
        leg = offer.id + BACK * on_the_way_home(state, key)
        late = stock.delays[leg].total_seconds() / 60 if leg in stock.delays else 0
        delay = None if self.delay == late else self.delay
        if (price, available, delay) == (None, None, None):
            return []
        return [change_to(state, key, price, available, delay)]


class Strike(_TripCommand):
    type: Literal["strike"] = "strike"
    offer: Line

    def decide(self, state: State, now: datetime) -> list[Event]:
        key = self._still_ahead(state, self.offer, now).id
        return [] if key in self._stock(state).struck else [OfferMarked(offer=key, mark="struck")]


class Pin(_TripCommand):
    type: Literal["pin"] = "pin"
    offer: Line

    def decide(self, state: State, now: datetime) -> list[Event]:
        key = self._suiting(state, self.offer, "offer").id
        return [] if key in self._stock(state).pinned else [OfferMarked(offer=key, mark="pinned")]


class Release(_TripCommand):
    """Undo a strike or a pin."""

    type: Literal["release"] = "release"
    offer: Line

    def decide(self, state: State, now: datetime) -> list[Event]:
        stock, key = self._stock(state), self._offer(state, self.offer).id
        return [OfferMarked(offer=key, mark="released")] * (key in stock.struck | stock.pinned)


class Swap(_TripCommand):
    type: Literal["swap"] = "swap"
    offer: Line
    to: Line

    def decide(self, state: State, now: datetime) -> list[Event]:
        old, new = self._still_ahead(state, self.offer, now), self._suiting(state, self.to, "to")
        if old == new or old.kind != new.kind:
            raise Invalid(f"choose another {old.kind}", ("to",))
        return [OfferMarked(offer=old.id, mark="struck"), OfferMarked(offer=new.id, mark="pinned")]


class FindOffers(_TripCommand):
    type: Literal["find_offers"] = "find_offers"

    def decide(self, state: State, now: datetime) -> list[Event]:
        if self._stock(state).sample:
            raise Conflict("This trip is the example, with sample offers. Start your own.")
        return unless_under_way(state, sourcing.look_for_offers(state))


class Recheck(_TripCommand):
    type: Literal["recheck"] = "recheck"

    def decide(self, state: State, now: datetime) -> list[Event]:
        return unless_under_way(state, news.recheck(state))


class ReadMessage(_TripCommand):
    type: Literal["read_message"] = "read_message"
    text: Text

    def decide(self, state: State, now: datetime) -> list[Event]:
        return news.read_message(state, self.text)
