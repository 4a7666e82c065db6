"""The chosen offers as the items of a plan."""

import datetime as dt
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote_plus

from moot.core.money import ZERO
from moot.core.words import counted
from moot.features.plans.items import BACK, Credit, Item, day_name
from moot.formats.trip.days import rides
from moot.formats.trip.market import Market, Pick, Picks, Slot, quantities
from moot.formats.trip.offers import Offer
from moot.formats.trip.places import zone_of
from moot.formats.trip.route import Span, by_car
from moot.formats.trip.rules import UNKNOWN, serves

_SEARCH = "https://duckduckgo.com/?q="
_TAGS_SHOWN = 5


def items(
    market: Market, picks: Picks, spans: Mapping[str, Span], credits: Mapping[str, Credit]
) -> list[Item]:
    found, zones = [], market.request.timezones
    journey = rides(market, picks)
    for leg, offer, span in journey:
        if offer:
            ends = zone_of(leg.origin, zones), zone_of(leg.destination, zones)
            place = f"{leg.origin or offer.origin or 'Home'} → {leg.destination or 'home'}"
            item = _item(market, offer, market.slots["journey 0"], span, credits)
            changes: dict[str, Any] = {"zones": ends, "place": place, "bookable": not by_car(offer)}
            changes["day"] = (leg.date - market.request.start).days + 1
            dates = " ".join(str(covered.date) for covered in market.legs_of(offer))
            changes["booked_for"] = f"{dates} {market.request.travellers}"
            if leg != market.legs_of(offer)[0]:
                changes |= {"key": offer.id + BACK, "follows": True, "bookable": False}
                changes |= {"total": ZERO, "sum": "", "reservation": False}
            found.append(item.model_copy(update=changes))
    for key, pick in picks.items():
        slot = market.slots[key]
        inward = journey[market.stops.index(slot.stop)]
        arrive, leave = (dt.datetime.combine(day, dt.time()) for day in slot.stop[1:])
        whole_stop = Span(arrive, leave, timed=False)
        for offer in (market.stock.offers[offer] for offer in pick if slot.topic != "journey"):
            if not slot.many or offer.id in spans:
                item = _item(market, offer, slot, spans.get(offer.id, whole_stop), credits)
                needs = (inward.offer.id,) if slot.topic == "local" and inward.offer else ()
                again = any(other.key == item.key for other in found)
                name = f"{item.key}:{item.day}" if again else item.key
                found.append(item.model_copy(update={"needs": needs, "key": name}))
    arrivals = {ride.leg.date: ride.span.start for ride in journey}

    def order(item: Item) -> tuple[int, dt.datetime, bool]:
        whole = item.start.time() == dt.time() and not item.timed
        return item.day, arrivals[item.start.date()] if whole else item.start, whole

    return sorted(found, key=order)


def _item(
    market: Market, offer: Offer, slot: Slot, span: Span, credits: Mapping[str, Credit]
) -> Item:
    request, source = market.request, market.stock.sources[offer.id]
    zone, url = zone_of(slot.stop.city, request.timezones), offer.url
    if source.kind == "estimate":
        url = _SEARCH + quote_plus(f"{offer.name} {slot.stop.city} price")[:1500]
    counts = [
        f"{count} {'people' if unit == 'person' else f'{unit}s'}"
        for count, unit in quantities(request, offer, slot.stop.nights)
        if count > 1
    ]
    price = request.money(offer.price) + (f" ({offer.quoted})" if offer.quoted else "")
    nights = 0 if span.timed else slot.stop.nights
    return Item(
        key=offer.id,
        offer=offer.id,
        kind=offer.kind,
        name=offer.name,
        day=(span.start.date() - request.start).days + 1,
        **span._asdict(),
        zones=(zone, zone),
        total=market.total(offer, slot),
        sum=" × ".join([*counts, price]) if offer.price and (counts or offer.quoted) else "",
        place=slot.stop.city,
        source=source.label,
        seen=source.seen,
        confirmed=source.confirmed,
        url=url,
        credit=credits.get(offer.id, Credit()),
        party=request.travellers,
        children=request.children,
        booked_for=f"{span.start.date()} {nights} {request.travellers}",
        bookable=offer.reservation or slot.topic in ("stay", "local"),
        reservation=offer.reservation,
        cancel_fee=offer.cancel_fee or ZERO,
    )


def label(market: Market, slot: Slot, pick: Pick, *, brief: bool = False) -> str:
    """An option in a line, with what it costs the whole party."""
    names = []
    for offer in (market.stock.offers[key] for key in pick):
        facts = [
            offer.departs and f"{offer.departs:%H:%M}",
            offer.minutes and f"{offer.minutes / 60:.2g} h",
            offer.rating is not None and f"rated {offer.rating:g}",
            *offer.tags[:_TAGS_SHOWN],
        ]
        detail = ", ".join(str(fact) for fact in facts if fact)
        names.append(f"{offer.name} ({detail})" if detail and not brief else offer.name)
    cost = market.request.money(market.cost(slot, pick))
    return f"{(', ' if slot.many else ' + ').join(names)}: {cost}" if names else "nothing"


def unplaced(market: Market) -> str:
    names, count = [], len(market.unplaced)
    for offer in market.unplaced[:3]:
        way = " → ".join(filter(None, [offer.origin, offer.destination]))
        names.append(f"{offer.name} ({way or offer.city or 'no city'})")
    listed = ", ".join(names) + f" and {count - 3:,} more" * (count > 3)
    return f"These offers fit no city or leg of the trip, and were not used: {listed}."


def caveats(market: Market, plan: list[Item]) -> Iterator[str]:
    """What the reader must know, whether or not a seat says it."""
    stock, request = market.stock, market.request
    if stock.sample:
        yield "These offers are samples. Their prices are made up."
    elif guessed := sum(not item.confirmed and not item.follows for item in plan):
        yield f"The budget is unconfirmed: {guessed} of its prices come from a model."
    if market.unplaced:
        yield unplaced(market)
    for phrase in request.avoid:
        if not any(why.endswith(f"avoid {phrase}”") for why in stock.unsuitable.values()):
            yield f"No offer matches “avoid {phrase}”, so it ruled nothing out."
    for leg in market.gaps:
        if leg.origin and leg.destination:
            way = f"{leg.origin} to {leg.destination} on {day_name(leg.date)}"
            yield f"No offer covers {way}, so that leg is not in the plan or its total."
    meals = [stock.offers[item.offer] for item in plan if item.kind == "meal" and item.offer]
    if not meals:
        yield "The total includes no food."
    elif all(meal.per != "night" for meal in meals) and len(meals) < sum(market.nights):
        yield f"The total includes only {counted(len(meals), 'meal')}."
    if not all(serves(meal, request.diet) for meal in meals):
        yield f"Not every meal is marked {' and '.join(request.diet)}. Ask before you go."
    if request.mobility:
        yield "Access is not verified. Moot leaves out only what is tagged as having stairs."
    if request.needs and any(UNKNOWN in stock.offers[item.offer or ""].tags for item in plan):
        yield f"Nobody has checked that the stay suits: {', '.join(request.needs)}."
