"""The choices that a trip consists of, and the feasible options for each."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from math import ceil
from typing import Literal

from moot.core.money import ZERO, cents
from moot.formats.trip.offers import Offer
from moot.formats.trip.places import same_place
from moot.formats.trip.request import RULES, Request
from moot.formats.trip.route import GAP, Leg, Stop, by_car, is_return, splits, travel_time
from moot.formats.trip.rules import serves
from moot.formats.trip.stock import Stock

Pick = tuple[str, ...]  # offers, by id
Picks = Mapping[str, Pick]  # by slot
Topic = Literal["journey", "local", "stay", "food", "sights", "meals"]

_SHORTLIST = 3


@dataclass(frozen=True)
class Slot:
    key: str
    topic: Topic
    stop: Stop
    offers: Sequence[Offer]  # those that suit
    refused: Mapping[str, str]  # the others, with why

    @property
    def many(self) -> bool:
        return self.topic in ("sights", "meals")

    @property
    def required(self) -> bool:
        return self.topic in ("journey", "stay")

    @property
    def name(self) -> str:
        names = {"local": "getting around", "stay": "the stay", "food": "daily food"}
        name = names.get(self.topic, self.topic)
        return "the journey" if self.topic == "journey" else f"{name} in {self.stop.city}"

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]


def quantities(request: Request, offer: Offer, nights: int) -> list[tuple[int, str]]:
    """What its price is multiplied by."""
    unit = {"stay": "room", "transport": "vehicle"}.get(offer.kind, "group")
    units = (ceil(request.travellers / offer.sleeps) if offer.sleeps else 1, unit)
    if offer.per == "person":
        return [(request.travellers, "person")] + [(nights, "night")] * (offer.kind == "stay")
    return [(nights, "night"), units] if offer.per == "night" else [units]


class Market:
    def __init__(
        self, stock: Stock, nights: tuple[int, ...], kept: frozenset[str], fees: Decimal
    ) -> None:
        """`kept` is what is booked or past. Like a pin, it stays for as long as it suits."""
        self.stock, self.request, self.nights, self.fees = stock, stock.trip, nights, fees
        self._costs: dict[tuple[str, Pick], Decimal] = {}
        self.fixed = kept | stock.pinned
        days = [self.request.start + dt.timedelta(sum(nights[:n])) for n in range(len(nights) + 1)]
        self.stops = [
            Stop(c, *span) for c, span in zip(self.request.to, pairwise(days), strict=True)
        ]
        places = pairwise([self.request.origin, *self.request.to, self.request.origin])
        self.legs = [Leg(*ends, day) for ends, day in zip(places, days, strict=True)]

    @cached_property
    def slots(self) -> dict[str, Slot]:
        placed: dict[tuple[Topic, int], list[Offer]] = {}
        for offer in self.stock.offers.values():
            if place := self._place(offer):
                placed.setdefault(place, []).append(offer)
        topics: list[Topic] = ["journey", "local", "stay", "food", "sights", "meals"]
        slots = [
            self._slot(topic, number, placed.get((topic, number), []))
            for topic in topics
            for number in range(len(self.stops))
            if topic == "stay" or (topic, number) in placed
        ]
        return {slot.key: slot for slot in slots}

    @cached_property
    def unplaced(self) -> list[Offer]:
        slots = self.slots.values()
        known = {key for slot in slots for key in (*slot.refused, *(o.id for o in slot.offers))}
        return [o for o in self.stock.offers.values() if o.id not in known and not self._place(o)]

    def _place(self, offer: Offer) -> tuple[Topic, int] | None:
        topic: Topic = "stay"
        if offer.kind == "transport":
            routed = offer.origin or offer.destination
            if routed and offer.per != "night" and any(self.runs(offer, leg) for leg in self.legs):
                return "journey", 0
            if routed and not offer.city:
                return None
            topic = "local"
        elif offer.kind != "stay":
            meal: Topic = "food" if offer.per == "night" else "meals"
            topic = meal if offer.kind == "meal" else "sights"
        if not offer.city:
            return (topic, 0) if len(self.stops) == 1 else None
        here = [n for n, stop in enumerate(self.stops) if same_place(offer.city, stop.city)]
        on_the_day = (n for n in here if offer.date and offer.date <= self.stops[n].leave)
        return (topic, next(on_the_day, here[0])) if here else None

    def _slot(self, topic: Topic, number: int, offers: list[Offer]) -> Slot:
        stop = self.stops[number]
        if topic == "stay" and not offers:  # A city that is visited twice has the same stays.
            offers = [o for o in self.stock.offers.values() if self._stay_in(o, stop.city)]
        refused = {o.id: why for o in offers if (why := self._refusal(o, topic, stop))}
        nightly = {o.name for o in offers if o.date and stop.arrive < o.date < stop.leave}
        for offer in (o for o in offers if topic == "stay" and o.date and o.name in nightly):
            refused[offer.id] = "is priced night by night, and needs one price for the stay"
        fitting = [offer for offer in offers if offer.id not in refused]
        if topic == "meals" and self.request.diet:
            fitting = [offer for offer in fitting if serves(offer, self.request.diet)] or fitting
        return Slot(f"{topic} {number}", topic, stop, fitting, refused)

    @staticmethod
    def _stay_in(offer: Offer, city: str) -> bool:
        return offer.kind == "stay" and offer.city is not None and same_place(offer.city, city)

    def _refusal(self, offer: Offer, topic: Topic, stop: Stop) -> str | None:
        if why := self.stock.ruled_out.get(offer.id):
            return why
        if topic == "journey":
            return None if self.legs_of(offer) else f"does not run on the day ({offer.date})"
        if (offer.min_nights or 0) > stop.nights:
            return f"needs at least {offer.min_nights} nights"
        last = stop.arrive if topic == "stay" else stop.leave
        return (
            f"is for {offer.date}" if offer.date and not stop.arrive <= offer.date <= last else None
        )

    def runs(self, offer: Offer, leg: Leg) -> bool:
        ends = (offer.origin, leg.origin), (offer.destination, leg.destination)
        if is_return(offer) and (leg != self.legs[0] or len(self.stops) > 1):
            return False
        return all(not given or (place and same_place(given, place)) for given, place in ends)

    def legs_of(self, offer: Offer) -> list[Leg]:
        fitting = (leg for leg in self.legs if offer.date in (None, leg.date))
        leg = next((leg for leg in fitting if self.runs(offer, leg)), None)
        return [] if leg is None else self.legs if is_return(offer) else [leg]

    @cached_property
    def gaps(self) -> list[Leg]:
        """Legs that no offer is about, on any day. The plan goes on without them, and says so."""
        slot = self.slots.get("journey 0")
        offers = [*slot.offers, *(self.stock.offers[key] for key in slot.refused)] if slot else []
        if any(map(is_return, offers)):
            return []
        return [leg for leg in self.legs if not any(self.runs(offer, leg) for offer in offers)]

    def total(self, offer: Offer, slot: Slot) -> Decimal:
        amount = offer.price
        for count, _ in quantities(self.request, offer, slot.stop.nights):
            amount *= count
        return cents(amount)

    def cost(self, slot: Slot, pick: Pick) -> Decimal:
        if (found := self._costs.get((slot.key, pick))) is None:
            found = sum((self.total(self.stock.offers[key], slot) for key in pick), ZERO)
            self._costs[slot.key, pick] = found
        return found

    def cost_of(self, picks: Picks) -> Decimal:
        return sum((self.cost(self.slots[key], pick) for key, pick in picks.items()), self.fees)

    def merit(self, pick: Pick) -> float:
        """About 0 to 1. Ratings may be out of 5, 10 or 100, and an hour's travel costs a little."""
        scores = []
        for offer in (self.stock.offers[key] for key in pick):
            rating = 3.0 if offer.rating is None else offer.rating
            score = rating / (5 if rating <= 5 else 10 if rating <= 10 else 100)
            scores.append(score - (offer.minutes or 0) / 3000 * (offer.kind == "transport"))
        return sum(scores) / len(scores) if scores else 0

    def ranked(self, slot: Slot, picks: Iterable[Pick], by: str | None = None) -> list[Pick]:
        """Best first under a rule. The person's own rule is for the seats to apply."""
        cheap_first = (by or self.request.priority) == "cost"

        def rank(pick: Pick) -> tuple[Decimal | float, Decimal | float]:
            cost, merit = self.cost(slot, pick), -self.merit(pick)
            return (cost, merit) if cheap_first else (merit, cost)

        return sorted(picks, key=rank)

    def kept_in(self, slot: Slot) -> Pick:
        return tuple(offer.id for offer in slot.offers if offer.id in self.fixed)

    def options(self, slot: Slot, current: Pick = ()) -> list[Pick]:
        """Single offers, or for the journey a set of them that covers every leg."""
        if slot.topic == "journey":
            return list(filter(self._connects, dict.fromkeys(self._journeys(slot, current))))
        if slot.many:
            return [(offer.id,) for offer in slot.offers if offer.id not in self.fixed]
        return [(key,) for key in self.kept_in(slot) or (offer.id for offer in slot.offers)]

    def _connects(self, journey: Pick) -> bool:
        """A night train or a delay can run into the next leg."""
        offers = [self.stock.offers[key] for key in journey]
        spans = (travel_time(self.stock, leg, o) for o in offers for leg in self.legs_of(o))
        return all(one.end + GAP <= other.start for one, other in pairwise(spans))

    @cached_property
    def _ways(self) -> dict[tuple[bool, Leg | None], list[Pick]]:
        """By whether the own car is used, and by leg. A return ticket is under None."""
        ways: dict[tuple[bool, Leg | None], list[Pick]] = {}
        for offer in self.slots["journey 0"].offers:
            leg = None if is_return(offer) else self.legs_of(offer)[0]
            ways.setdefault((by_car(offer), leg), []).append((offer.id,))
        return ways

    @cached_property
    def _shortlists(self) -> dict[tuple[bool, Leg | None, str], list[Pick]]:
        slot = self.slots["journey 0"]
        kept = set(self.kept_in(slot))
        return {
            (car, leg, rule): self.ranked(slot, [w for w in ways if w[0] in kept] or ways, rule)
            for (car, leg), ways in self._ways.items()
            for rule in RULES
        }

    def _journeys(self, slot: Slot, current: Pick) -> Iterator[Pick]:
        kept = set(self.kept_in(slot))
        for car in (False, True):  # An own car cannot be left behind.
            yield from (way for way in self._ways.get((car, None), ()) if kept <= set(way))
            legs = [leg for leg in self.legs if leg not in self.gaps]
            lists = [self._shortlists.get((car, leg, "cost"), []) for leg in legs]
            if not lists or not all(lists):
                continue
            cheap = [ways[:_SHORTLIST] for ways in lists]
            good = [self._shortlists[car, leg, "experience"][:_SHORTLIST] for leg in legs]
            as_now = [[way for way in ways if way[0] in current] for ways in lists]
            for base in (as_now, cheap, good):
                keys = [(ways or spare)[0][0] for ways, spare in zip(base, cheap, strict=True)]
                for number, others in enumerate(zip(as_now, cheap, good, strict=True)):
                    for (other,) in (way for ways in others for way in ways):
                        journey = (*keys[:number], other, *keys[number + 1 :])
                        if kept <= set(journey):
                            yield journey

    @cached_property
    def cheapest(self) -> dict[str, Pick | None]:
        """The least that a valid plan holds. None where a slot must be filled and cannot be."""
        return {
            key: min(self.options(slot), key=lambda p: self.cost(slot, p), default=None)
            if slot.required
            else self.kept_in(slot)[: None if slot.many else 1]
            for key, slot in self.slots.items()
        }

    @cached_property
    def floor(self) -> Decimal | None:
        picks = {key: pick for key, pick in self.cheapest.items() if pick is not None}
        return self.cost_of(picks) if len(picks) == len(self.cheapest) else None

    @property
    def feasible(self) -> bool:
        cap = self.request.cap
        return self.floor is not None and (cap is None or self.floor <= cap)


def best_market(
    stock: Stock, nights: tuple[int, ...], kept: frozenset[str], fees: Decimal
) -> Market:
    """With the nights shared as they are if that can be done, or else as near to evenly."""
    ways, tried = splits(stock), []
    ways.sort(key=lambda way: way != nights)
    for way in ways[: max(3, 60_000 // (len(stock.offers) + 1))]:
        market: Market = stock.memo.setdefault((way, kept, fees), Market(stock, way, kept, fees))
        if market.feasible:
            return market
        tried.append(market)
    return min(tried, key=lambda market: (market.floor is None, market.floor or 0))
