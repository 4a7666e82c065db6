"""Events that change a trip's facts. Each says what that undoes of the plan."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import Literal

from moot.core.log import Event
from moot.core.state import Action, State
from moot.core.words import counted
from moot.features.plans.approvals import Record, approved, latest, outdate
from moot.features.plans.bookings import bookings
from moot.features.plans.items import BACK
from moot.formats.trip.desk import Desk, Mode, booked, local_now, specialist, unsettle
from moot.formats.trip.market import Topic
from moot.formats.trip.offers import Offer
from moot.formats.trip.request import Request
from moot.formats.trip.stock import Source, Stock

_TOPIC: dict[str, Topic] = {"transport": "journey", "stay": "stay"}
_MARKED = {"struck": "struck out {}", "pinned": "pinned {}", "released": "left {} to the seats"}


def in_plan(state: State, offers: Iterable[str]) -> list[str]:
    """The keys of the plan's items that are these offers."""
    plan, wanted = latest(state), set(offers)
    return [item.key for item in plan.items if item.offer in wanted] if plan else []


def _touch(state: State, offers: Iterable[str], reason: str, otherwise: Mode = "") -> State:
    if keys := in_plan(state, offers):
        return unsettle(outdate(state, reason, keys), "repair")
    unfinished = state.get(Desk).stage or state.get(Record).impasse
    return unsettle(state, otherwise or "repair") if otherwise or unfinished else state


class TripUnderstood(Event):
    type: Literal["trip_understood"] = "trip_understood"
    fields: dict[str, str]

    def apply(self, state: State, at: dt.datetime) -> State:
        return state.put(replace(state.get(Stock), understood=self.fields))


class TripDescribed(Event):
    type: Literal["trip_described"] = "trip_described"
    request: Request
    sample: bool = False

    def apply(self, state: State, at: dt.datetime) -> State:
        stock, desk, new = state.get(Stock), state.get(Desk), self.request
        old = stock.request
        if old and (old.to, old.start, old.end) != (new.to, new.start, new.end):
            desk = replace(desk, picks={}, wishes={}, nights=(), sourced=False)
        state = state.put(desk).put(replace(stock, request=new, sample=stock.sample or self.sample))
        return unsettle(outdate(state, "The trip was changed."), "rethink")

    def action(self, state: State) -> Action:
        return Action("set out the trip", text=self.request.in_words())


class CapSet(Event):
    type: Literal["trip_cap_set"] = "trip_cap_set"
    cap: Decimal | None

    def apply(self, state: State, at: dt.datetime) -> State:
        stock, desk, plan = state.get(Stock), state.get(Desk), latest(state)
        old, request = stock.trip.cap, stock.trip.model_copy(update={"cap": self.cap})
        state = state.put(replace(stock, request=request))
        if state.get(Record).impasse:
            settled = (*desk.settled, "No plan fitted. Settled by the moderator, with a new cap.")
            state = state.put(replace(desk, settled=settled))
        if plan and self.cap is not None and plan.total > self.cap:
            state = outdate(state, f"The cap is now {request.money(self.cap)}.")
        raised = old is not None and (self.cap is None or self.cap > old)
        room = raised and (desk.cut or not state.get(Record).approved)
        return unsettle(state, "rethink" if room else "repair")

    def action(self, state: State) -> Action:
        if self.cap is None:
            return Action("removed the cap")
        return Action(f"set the cap to {state.get(Stock).trip.money(self.cap)}")


class OffersAdded(Event):
    """One with a known id replaces that offer. A long list comes as several events."""

    type: Literal["trip_offers_added"] = "trip_offers_added"
    offers: tuple[Offer, ...]
    source: Source
    count: int = 0  # of the whole list, on its last event
    by: str | None = None
    warnings: tuple[str, ...] = ()

    def apply(self, state: State, at: dt.datetime) -> State:
        stock, new = state.get(Stock), {offer.id: offer for offer in self.offers}
        moved = [key for key, offer in new.items() if stock.offers.get(key, offer) != offer]
        sources = {**stock.sources, **dict.fromkeys(new, self.source)}
        state = state.put(replace(stock, offers={**stock.offers, **new}, sources=sources))
        mode: Mode = "repair" if approved(state) or state.get(Record).approved else "rethink"
        return _touch(state, moved, f"{self.source.label} has new terms.", mode)

    def action(self, state: State) -> Action | None:
        summary = f"added {counted(self.count, 'offer')}: {self.source.label}"
        return Action(summary, text="\n".join(self.warnings), by=self.by) if self.count else None


class OfferChanged(Event):
    type: Literal["trip_offer_changed"] = "trip_offer_changed"
    offer: str
    news: str
    price: Decimal | None = None
    available: bool | None = None
    delay: int | None = None  # minutes, from its first time
    back: bool = False  # the delay is of a return ticket's way home
    source: str = "Reported by hand"

    def apply(self, state: State, at: dt.datetime) -> State:
        stock, key = state.get(Stock), self.offer
        if self.price is not None:
            offer = stock.offers[key].model_copy(update={"price": self.price, "quoted": None})
            # A sample stays unconfirmed at any price, so that no webhook is ever sent it.
            source = Source(
                kind="sample" if stock.sample else "corrected", label=self.source, seen=at
            )
            offers, sources = {**stock.offers, key: offer}, {**stock.sources, key: source}
            stock = stock.amended(offers=offers, sources=sources)
        if self.available is not None:
            stock = stock.amended(gone=stock.gone - {key} if self.available else stock.gone | {key})
        if self.available is False:
            made = (b for b in bookings(state) if b.status == "booked" and b.item.offer == key)
            state = state.put(replace(state.get(Desk), lost=frozenset(b.id for b in made)))
        if self.delay is not None:
            stock = stock.amended(
                delays={**stock.delays, key + BACK * self.back: dt.timedelta(minutes=self.delay)}
            )
        return _touch(state.put(stock), [key], self.news)

    def action(self, state: State) -> Action:
        kind = state.get(Stock).offers[self.offer].kind
        seat = specialist(state, _TOPIC.get(kind, "sights"))
        return Action(f"tells everyone: {self.news}", text=f"{self.source}.", by=seat)


def offer_of(stock: Stock, key: str) -> str:
    return key if key in stock.offers else key.removesuffix(BACK)


def on_the_way_home(state: State, key: str) -> bool:
    """Whether a delay of this offer is about a return ticket whose first half is over."""
    if key not in state.get(Stock).offers:
        return True
    now, plan = local_now(state), latest(state)
    halves = [item for item in plan.items if item.offer == key] if plan else []
    return now is not None and any(item.follows for item in halves) and halves[0].end < now


def change_to(
    state: State, key: str, price: Decimal | None, available: bool | None, delay: int | None
) -> OfferChanged:
    """`key` is an offer, or with `BACK` the way home of a return ticket."""
    stock, back = state.get(Stock), on_the_way_home(state, key)
    key = offer_of(stock, key)
    offer, money, news = stock.offers[key], stock.trip.money, []
    if price is not None:
        verb = "rose" if price > offer.price else "fell"
        moved = f"{verb} from {money(offer.price)} to {money(price)}"
        news.append(moved if price != offer.price else f"does cost {money(price)}")
    if available is not None:
        news.append("is available again" if available else "is no longer available")
    if delay is not None:
        news.append(
            (f"is delayed by {delay} minutes" if delay else "is on time")
            + " on the way home" * back
        )
    told = f"{offer.name} {' and '.join(news)}."
    return OfferChanged(
        offer=key, news=told, price=price, available=available, delay=delay, back=back
    )


class OfferMarked(Event):
    type: Literal["trip_offer_marked"] = "trip_offer_marked"
    offer: str
    mark: Literal["struck", "pinned", "released"]

    def apply(self, state: State, at: dt.datetime) -> State:
        stock, this = state.get(Stock), {self.offer}
        struck = stock.struck | this if self.mark == "struck" else stock.struck - this
        pinned = stock.pinned | this if self.mark == "pinned" else stock.pinned - this
        state = state.put(stock.amended(struck=struck, pinned=pinned))
        if self.mark == "struck":
            return _touch(state, this, f"{stock.offers[self.offer].name} was struck out.")
        wanted = (self.mark == "pinned" or self.offer in booked(state)) and not in_plan(state, this)
        if wanted and self.mark == "released":
            state = outdate(state, f"{stock.offers[self.offer].name} was restored.")
        return _touch(state, [], "", "repair" if wanted else "")

    def action(self, state: State) -> Action:
        return Action(_MARKED[self.mark].format(state.get(Stock).offers[self.offer].name))
