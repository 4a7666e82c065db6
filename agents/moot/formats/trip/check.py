"""The check that every plan passes before a person sees it.

It trusts neither the models nor the planner: it takes only the finished items,
and does its own sums from the offers.
"""

import datetime as dt
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from zoneinfo import ZoneInfo

from moot.features.plans.items import Item, Version
from moot.formats.trip.offers import Offer
from moot.formats.trip.places import same_place
from moot.formats.trip.request import Request
from moot.formats.trip.stock import Stock

CHECKS = (
    "sums and the cap",
    "dates and time zones",
    "overlaps and travel time",
    "a bed each night",
    "occupancy and minimum nights",
    "house rules and exclusions",
    "no repeats",
    "only what is on offer",
)

_BETWEEN = dt.timedelta(minutes=30)


def violations(stock: Stock, plan: Version, past: frozenset[str] = frozenset()) -> list[str]:
    request = stock.trip
    if unknown := [item.name for item in plan.items if item.offer not in stock.offers]:
        return [f"{name} is not on offer" for name in unknown]
    found = [problem for item in plan.items for problem in _alone(stock, item)]
    if request.cap is not None and plan.total > request.cap:
        found.append(f"the total of {request.money(plan.total)} is over the cap")
    visits = [item.offer for item in plan.items if item.kind in ("meal", "activity")]
    found += ["a sight or meal is repeated"] * (len(set(visits)) < len(visits))
    return [*found, *_beds(request, plan), *_times([i for i in plan.items if i.key not in past])]


def _alone(stock: Stock, item: Item) -> Iterator[str]:
    request, offer = stock.trip, stock.offers[item.offer or ""]
    nights = (item.end.date() - item.start.date()).days
    if why := stock.ruled_out.get(offer.id):
        yield f"{item.name} {why}"
    day = request.start + dt.timedelta(item.day - 1)
    if not request.start <= day <= request.end:
        yield f"{item.name} is outside the trip’s dates"
    if (
        offer.date
        and offer.date != day
        and (item.timed or item.kind == "stay")
        and not item.follows
    ):
        yield f"{item.name} is offered for {offer.date}, not {day}"
    if item.kind == "stay" and nights < (offer.min_nights or 1):
        yield f"{item.name} needs at least {offer.min_nights or 1} nights"
    if offer.city and item.kind != "transport" and not same_place(offer.city, item.place):
        yield f"{item.name} is in {offer.city}, not {item.place}"
    spread = offer.per == "night" and item.timed  # a sight by the night has no nights of its own
    if not item.follows and not spread and item.total != _price(request, offer, nights):
        yield f"the total of {item.name} does not follow from its price"


def _price(request: Request, offer: Offer, nights: int) -> Decimal:
    if offer.per == "person":
        return offer.price * request.travellers * (nights if offer.kind == "stay" else 1)
    units = -(-request.travellers // (offer.sleeps or request.travellers))
    return offer.price * units * (nights if offer.per == "night" else 1)


def _beds(request: Request, plan: Version) -> Iterator[str]:
    stays = [item for item in plan.items if item.kind == "stay"]
    for number in range((request.end - request.start).days):
        night = request.start + dt.timedelta(number)
        beds = sum(stay.start.date() <= night < stay.end.date() for stay in stays)
        if beds != 1:
            yield f"the night of {night} has {beds} stays"
    for item in plan.items:
        there = (s for s in stays if s.start.date() <= item.start.date() <= s.end.date())
        if item.kind in ("meal", "activity") and all(s.place != item.place for s in there):
            yield f"{item.name} is on a day when you are not in {item.place}"


def _times(items: list[Item]) -> Iterator[str]:
    """Each thing ends, with time to get to the next, before that one starts in the same place."""
    timed = [item for item in items if item.timed or "→" in item.place]
    for item in timed:
        start, end = item.zones
        if start and end:
            lasts = item.end.replace(tzinfo=ZoneInfo(end)).timestamp()
            if lasts < item.start.replace(tzinfo=ZoneInfo(start)).timestamp():
                yield f"{item.name} ends before it starts"
    for one, other in pairwise(timed):
        if one.end + _BETWEEN > other.start:
            yield f"there is no time to get from {one.name} to {other.name}"
