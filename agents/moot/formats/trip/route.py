"""Where a trip stops, the legs between, and how long each takes."""

import datetime as dt
import heapq
import re
from itertools import pairwise, product
from typing import NamedTuple
from zoneinfo import ZoneInfo

from moot.features.plans.items import BACK
from moot.formats.trip.offers import Offer
from moot.formats.trip.places import same_place, words, zone_of
from moot.formats.trip.stock import Stock

GAP = dt.timedelta(minutes=30)  # to get from one thing to the next

_RETURN = re.compile(r" (return|round ?trip) ")
_OWN_CAR = (" own car ", " self driving ", " self drive ")
_SPLITS_TRIED = 60
_HOUR = dt.timedelta(hours=1)


class Stop(NamedTuple):
    city: str
    arrive: dt.date
    leave: dt.date

    @property
    def nights(self) -> int:
        return (self.leave - self.arrive).days


class Leg(NamedTuple):
    origin: str | None
    destination: str | None
    date: dt.date


class Span(NamedTuple):
    start: dt.datetime
    end: dt.datetime
    timed: bool = True  # False where the offer gives no times, and these are assumed


def is_return(offer: Offer) -> bool:
    return bool(offer.back_departs) or any(map(_RETURN.search, map(words, offer.tags)))


def by_car(offer: Offer) -> bool:
    return any(mark in words(tag) for tag in offer.tags for mark in _OWN_CAR)


def splits(stock: Stock) -> list[tuple[int, ...]]:
    """Ways to share the nights among the cities so that one can go on. The most even is first."""
    request = stock.trip
    if request.nights:
        return [request.nights]
    total, cities = (request.end - request.start).days, len(request.to)
    even = tuple(total // cities + (number < total % cities) for number in range(cities))
    choices, nearest = [], 12 if cities < 6 else 3
    for number, ends in enumerate(pairwise(request.to), 1):
        dates = {offer.date for offer in stock.offers.values() if _joins(offer, *ends)}
        days = {(date - request.start).days for date in dates if date} & set(range(1, total))
        days = days if days and None not in dates else set(range(1, total))
        fair = sum(even[:number])
        choices.append([day for _, day in sorted((abs(day - fair), day) for day in days)[:nearest]])
    ways = (tuple(b - a for a, b in pairwise((0, *cut, total))) for cut in product(*choices))
    every = [way for way in ways if min(way) > 0] or [even]
    return heapq.nsmallest(_SPLITS_TRIED, every, key=lambda s: (s != even, max(s) - min(s), s))


def _joins(offer: Offer, origin: str, destination: str) -> bool:
    ends = (offer.origin, origin), (offer.destination, destination)
    return all(given and same_place(given, place) for given, place in ends)


def travel_time(stock: Stock, leg: Leg, offer: Offer | None) -> Span:
    homeward = leg.date == stock.trip.end
    back = offer is not None and homeward and is_return(offer)
    departs = offer and (offer.back_departs if back else offer.departs)
    arrives = offer and (offer.back_arrives if back else offer.arrives)
    takes = dt.timedelta(minutes=(offer and offer.minutes) or 240)
    start = dt.datetime.combine(leg.date, departs or dt.time(9))
    if not departs and arrives:
        start = max(dt.datetime.combine(leg.date, arrives) - takes, start - 9 * _HOUR)
    elif not departs and homeward:
        start = max(start, start + 9 * _HOUR - takes)
    zones = [zone_of(place, stock.trip.timezones) for place in (leg.origin, leg.destination)]
    clock = start  # at the destination, at the moment of leaving
    if zones[0] and zones[1]:
        clock = start.replace(tzinfo=ZoneInfo(zones[0])).astimezone(ZoneInfo(zones[1]))
    clock = clock.replace(tzinfo=None)
    end = clock + takes
    if offer and arrives:
        end = dt.datetime.combine(leg.date, arrives)
        if offer.days_later is not None and not back:
            end += dt.timedelta(offer.days_later)
        while end < clock and (back or offer.days_later is None):
            end += dt.timedelta(1)
    delay = stock.delays.get(offer.id + BACK * back if offer else "", dt.timedelta())
    return Span(start + delay, end + delay, bool(departs))
