"""When no plan fits: which constraint binds, and the smallest change that would help."""

from collections import Counter
from dataclasses import replace

from moot.core.words import counted
from moot.features.plans.approvals import PlanImpossible
from moot.features.plans.items import day_name
from moot.formats.trip.items import unplaced
from moot.formats.trip.market import Market, Slot
from moot.formats.trip.stock import Stock

_REASONS_LISTED = 3


def explain(market: Market) -> PlanImpossible:
    for key, pick in market.cheapest.items():
        if pick is None:
            return _nothing_fits(market, market.slots[key])
    request, floor = market.request, market.floor
    assert floor is not None
    assert request.cap is not None
    parts = [
        f"{market.slots[key].name} {request.money(cost)}"
        for key, pick in market.cheapest.items()
        if (cost := market.cost(market.slots[key], pick or ()))
    ]
    parts += [f"cancellation fees {request.money(market.fees)}"] * bool(market.fees)
    extras = "only what is pinned or booked" if market.fixed else "nothing optional"
    reason = (
        f"No plan fits the cap of {request.money(request.cap)}: the cheapest costs "
        f"{request.money(floor)} ({', '.join(parts)}), with {extras}."
    )
    remedy = f"Raise the cap by {request.money(floor - request.cap)}{_or_relent(market)}."
    return PlanImpossible(reason=reason, remedy=remedy, cap=floor)


def _or_relent(market: Market) -> str:
    stock, booked = market.stock, market.fixed - market.stock.pinned

    def helps(eased: Stock, kept: frozenset[str] = booked) -> bool:
        return Market(eased, market.nights, kept, market.fees).feasible

    if stock.pinned and helps(replace(stock, pinned=frozenset())):
        return ", or unpin what is pinned"
    if stock.struck and helps(replace(stock, struck=frozenset())):
        return ", or restore what was struck out"
    if booked and helps(stock, frozenset()):
        return ", or strike out something that is booked"
    return ""


def _nothing_fits(market: Market, slot: Slot) -> PlanImpossible:
    offers, refused = market.stock.offers, slot.refused
    what = f"bed in {slot.stop.city} for {counted(slot.stop.nights, 'night')}"
    if slot.topic == "journey":
        covered = {leg for offer in slot.offers for leg in market.legs_of(offer)}
        leg = next((leg for leg in market.legs if leg not in {*covered, *market.gaps}), None)
        if leg is None:
            return PlanImpossible(
                reason="The journey’s offers do not go together. Each leg must arrive before the "
                "next leaves, an own car must do them all, and what is pinned or booked must stay.",
                remedy="Add an offer for one of the legs, or strike one out.",
            )
        what = f"way from {leg.origin or 'home'} to {leg.destination or 'home'}"
        what += f" on {day_name(leg.date)}"
        refused = {
            key: why for key, why in refused.items() if market.runs(offers[key], leg)
        } or refused
    if not refused:
        reason = f"There is no offer of a {what}. {unplaced(market) if market.unplaced else ''}"
        return PlanImpossible(reason=reason.strip(), remedy="Add one.")
    counts = Counter(refused.values()).most_common(_REASONS_LISTED)
    whys = "; ".join(f"{why} ({counted(count, 'offer')})" for why, count in counts)
    open_to_change = [offers[key] for key in refused if key not in market.stock.gone]
    remedy = "Add an offer."
    if open_to_change:
        nearest = min(open_to_change, key=lambda o: (o.min_nights or 0, market.total(o, slot)))
        remedy = f"Add an offer, or allow for {nearest.name}, which {refused[nearest.id]}."
    return PlanImpossible(reason=f"There is no {what}. What is on offer {whys}.", remedy=remedy)
