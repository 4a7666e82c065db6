"""What a trip's templates ask for. Each answer is worked out only if one does."""

from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from moot.core.state import State
from moot.features.plans.approvals import latest
from moot.features.plans.items import Item
from moot.formats.trip.desk import market_of
from moot.formats.trip.items import label
from moot.formats.trip.market import Market, Slot
from moot.formats.trip.offers import Offer
from moot.formats.trip.stock import Stock

_LISTED = 30
_FARE_RISE = Decimal(120)

Choices = list[tuple[str, str]]  # each offer's id and label


class About(NamedTuple):
    offer: Offer
    pinned: bool
    estimate: bool
    swaps: Choices


class TripView:
    def __init__(self, state: State) -> None:
        self._state, self.stock = state, state.get(Stock)

    @property
    def form(self) -> dict[str, str]:
        request = self.stock.request
        return request.as_form() if request else dict(self.stock.understood or {})

    @property
    def marked(self) -> list[tuple[Offer, str]]:
        stock = self.stock
        marks = dict.fromkeys(stock.pinned, "pinned") | dict.fromkeys(stock.struck, "struck out")
        marks |= dict.fromkeys(stock.gone & stock.offers.keys(), "no longer available")
        return [(stock.offers[key], marks[key]) for key in sorted(marks)]

    @property
    def fare_rise(self) -> dict[str, str] | None:
        """For the example's button."""
        plan = latest(self._state) if self.stock.sample else None
        fares = [i.offer for i in plan.items if "→" in i.place and i.offer] if plan else []
        price = fares and self.stock.offers[fares[0]].price + _FARE_RISE
        return {"offer": fares[0], "price": str(price)} if fares else None

    @cached_property
    def unused(self) -> list[tuple[Offer, str]]:
        """Offers that cannot be in the plan, each with why, but for those in `marked`."""
        slots = market_of(self._state).slots.values()
        suiting = {offer.id for slot in slots for offer in slot.offers}
        whys = {key: why for slot in slots for key, why in slot.refused.items()}
        accounted = suiting | self.stock.struck | self.stock.gone
        others = (offer for offer in self.stock.offers.values() if offer.id not in accounted)
        elsewhere = "is not for a city or leg of this trip, or not for its diet"
        return [(offer, whys.get(offer.id, elsewhere)) for offer in others]

    @cached_property
    def additions(self) -> list[tuple[str, Choices]]:
        """By the part of the trip, where it has room for more. The rest is for swapping."""
        market = market_of(self._state)
        with_room = (
            slot
            for slot in market.slots.values()
            if slot.many or not (slot.required or self._taken & {o.id for o in slot.offers})
        )
        spare = ((slot.title, self._spare(market, slot, slot.offers)) for slot in with_room)
        return [(title, choices) for title, choices in spare if choices]

    def get(self, item: Item) -> About:
        market, offer = market_of(self._state), self.stock.offers[item.offer or ""]
        swaps: Choices = []
        for slot in market.slots.values():
            if offer.id in slot.refused or offer in slot.offers:
                others = slot.offers
                if slot.topic == "journey":
                    legs = set(market.legs_of(offer))
                    others = [other for other in others if legs & set(market.legs_of(other))]
                swaps = self._spare(market, slot, others)
        estimate = self.stock.sources[offer.id].kind in ("estimate", "search")
        return About(offer, offer.id in self.stock.pinned, estimate, swaps)

    @cached_property
    def _taken(self) -> set[str | None]:
        plan = latest(self._state)
        return {item.offer for item in plan.items} if plan else set()

    def _spare(self, market: Market, slot: Slot, offers: Iterable[Offer]) -> Choices:
        picks = ((offer.id,) for offer in offers if offer.id not in self._taken)
        return [(p[0], label(market, slot, p)) for p in market.ranked(slot, picks)[:_LISTED]]
