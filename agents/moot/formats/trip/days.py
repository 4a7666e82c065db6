"""Laying the chosen offers out in time."""

import datetime as dt
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from moot.formats.trip.market import Market, Picks, Slot
from moot.formats.trip.offers import Offer
from moot.formats.trip.places import words
from moot.formats.trip.route import GAP, Leg, Span, Stop, travel_time

SIGHTS_A_DAY = {"relaxed": 1, "moderate": 2, "packed": 3}

_MEALS = {"dinner": dt.time(19, 30), "lunch": dt.time(12, 30), "breakfast": dt.time(8, 30)}
_MINUTES = {"meal": 60, "activity": 120}
_OPENS, _CLOSES = dt.time(10), dt.time(19)
_HOUR = dt.timedelta(hours=1)


class Ride(NamedTuple):
    leg: Leg
    offer: Offer | None
    span: Span


def rides(market: Market, picks: Picks) -> list[Ride]:
    offers = [market.stock.offers[key] for key in picks.get("journey 0", ())]
    by_leg = {leg: offer for offer in offers for leg in market.legs_of(offer)}
    return [
        Ride(leg, by_leg.get(leg), travel_time(market.stock, leg, by_leg.get(leg)))
        for leg in market.legs
    ]


class Diary:
    """The free time of a trip, as sights and meals are put into it."""

    def __init__(self, market: Market, picks: Picks, not_before: dt.datetime | None = None) -> None:
        self._market, self._rides = market, rides(market, picks)
        self._not_before = not_before or dt.datetime.min  # noqa: DTZ901
        self.spans: dict[str, Span] = {}

    def days(self, stop: Stop) -> list[dt.date]:
        return [stop.arrive + dt.timedelta(day) for day in range(stop.nights + 1)]

    def room(self, slot: Slot, only: dt.date | None = None) -> int:
        """How many of a usual length would fit, in the whole stop or on one day."""
        start, end = self._window(slot.stop)
        count = 0
        for day in [only] if only else self.days(slot.stop):
            if slot.topic == "meals":
                times = (dt.datetime.combine(day, _MEALS[name]) for name in ("lunch", "dinner"))
                count += sum(start <= time <= end - _HOUR for time in times)
            else:
                first = max(start, dt.datetime.combine(day, _OPENS))
                hours = (min(end, dt.datetime.combine(day, _CLOSES)) - first) / _HOUR
                count += max(min(SIGHTS_A_DAY[self._market.request.pace], int(hours / 2.5)), 0)
        return count

    def keep(self, offer: Offer, slot: Slot, span: Span) -> bool:
        """Where it was, if it is past or still fits there."""
        still = span in self._spans(offer, span.start.date()) and self._free(slot, span)
        if still or span.start < self._not_before:
            self.spans[offer.id] = span
        return offer.id in self.spans

    def add(self, offer: Offer, slot: Slot, wish: dt.date | None = None) -> bool:
        days = [offer.date] if offer.date else self.days(slot.stop)
        days.sort(key=lambda day: (day != wish, self._count(day, offer.kind)))
        most = SIGHTS_A_DAY[self._market.request.pace] if offer.kind == "activity" else len(_MEALS)
        for day in days:
            if self._count(day, offer.kind) < most or offer.id in self._market.fixed:
                for span in self._spans(offer, day):
                    if span.start >= self._not_before and self._free(slot, span):
                        self.spans[offer.id] = span
                        return True
        return False

    def _count(self, day: dt.date, kind: str) -> int:
        offers = self._market.stock.offers
        return sum(s.start.date() == day and offers[k].kind == kind for k, s in self.spans.items())

    def _window(self, stop: Stop) -> tuple[dt.datetime, dt.datetime]:
        number = self._market.stops.index(stop)
        inward, onward = self._rides[number : number + 2]
        flying = onward.offer and " flight " in words(
            " ".join([onward.offer.name, *onward.offer.tags])
        )
        return inward.span.end + _HOUR, onward.span.start - (3 if flying else 1) * _HOUR

    def _free(self, slot: Slot, span: Span) -> bool:
        start, end = self._window(slot.stop)
        clash = any(
            span.start < s.end + GAP and s.start < span.end + GAP for s in self.spans.values()
        )
        return start <= span.start and span.end <= end and not clash

    def _spans(self, offer: Offer, day: dt.date) -> Iterator[Span]:
        """With a duration, `departs` and `arrives` are opening hours, and else its time."""
        if offer.date not in (None, day):
            return
        delay = self._market.stock.delays.get(offer.id, dt.timedelta())
        length = dt.timedelta(minutes=offer.minutes or _MINUTES[offer.kind])
        first = dt.datetime.combine(day, offer.departs or _OPENS) + delay
        last = dt.datetime.combine(day, offer.arrives or _CLOSES) + delay
        if offer.departs and offer.arrives and last <= first:
            last += dt.timedelta(1)
        if offer.departs and not (offer.arrives and offer.minutes):
            yield Span(first, last if offer.arrives else first + length)
        elif offer.kind == "meal" and not offer.departs:
            named = [name for name in _MEALS if name in offer.tags] or ["dinner", "lunch"]
            for start in (dt.datetime.combine(day, _MEALS[name]) + delay for name in named):
                yield Span(start, start + length)
        else:
            last = last if offer.arrives else max(last, first + length)
            while first + length <= last:
                yield Span(first, first + length)
                first += GAP


def lay_out(
    market: Market,
    picks: Picks,
    wishes: Mapping[str, dt.date],
    before: Mapping[str, Span],
    now: dt.datetime | None,
) -> dict[str, Span]:
    """The time of each sight and meal. One that fits nowhere is left out."""
    diary, offers = Diary(market, picks, now), market.stock.offers
    slots = [slot for slot in market.slots.values() if slot.many]
    chosen = [(offers[key], slot) for slot in slots for key in picks.get(slot.key, ())]
    for fixed in (True, False):
        group = [pair for pair in chosen if (pair[0].id in market.fixed) == fixed]
        staying = {
            offer.id
            for offer, slot in group
            if (span := before.get(offer.id))
            and (fixed or wishes.get(offer.id, span.start.date()) == span.start.date())
            and diary.keep(offer, slot, span)
        }
        group.sort(key=lambda p: (not p[0].departs, p[0].kind != "meal", p[0].id not in wishes))
        for offer, slot in group:
            if offer.id not in staying:
                diary.add(offer, slot, wishes.get(offer.id))
    return diary.spans
