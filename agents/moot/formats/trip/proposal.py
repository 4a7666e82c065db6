"""The finished draft as a plan, once it has passed the check."""

from collections.abc import Iterator

from moot.core.log import Event
from moot.core.state import State
from moot.features.consultations import Broadcast
from moot.features.plans import bookings
from moot.features.plans.approvals import PlanImpossible, PlanProposed, latest
from moot.features.plans.items import Credit, Version
from moot.formats.trip.check import CHECKS, violations
from moot.formats.trip.days import lay_out
from moot.formats.trip.desk import Desk, FeesFound, OffersPicked, begun, coordinator, local_now
from moot.formats.trip.items import caveats, items, label
from moot.formats.trip.market import Market, Picks
from moot.formats.trip.route import Span


def propose(state: State, market: Market) -> list[Event]:
    desk, stock, last = state.get(Desk), market.stock, latest(state)
    before = {item.key: Span(item.start, item.end) for item in last.items} if last else {}
    spans = lay_out(market, desk.picks, desk.wishes, before, local_now(state))
    events: list[Event] = []
    for key, pick in desk.picks.items():
        if market.slots[key].many and (late := [offer for offer in pick if offer not in spans]):
            names = ", ".join(stock.offers[offer].name for offer in late)
            events.append(OffersPicked(slot=key, pick=tuple(o for o in pick if o in spans)))
            events.append(Broadcast(seat=coordinator(state), summary=f"found no time for {names}"))
    pinned = dict.fromkeys(stock.pinned, Credit(by="The moderator", why="It was pinned."))
    plan = items(market, desk.picks, spans, {**pinned, **desk.credits})
    missing = sorted(stock.offers[key].name for key in stock.pinned - {i.offer for i in plan})
    fees = bookings.fees(state, bookings.dropped_by(state, plan))
    if fees > market.fees:
        return [FeesFound(amount=fees - market.fees)]
    version = Version(
        title=market.request.title,
        items=tuple(plan),
        currency=market.request.currency or "EUR",
        cap=market.request.cap,
        fees=fees,
        by=coordinator(state),
        checks=CHECKS,
        caveats=(
            *caveats(market, plan),
            *(f"{name} is pinned, but does not fit." for name in missing),
        ),
        alternatives=tuple(_alternatives(market, desk.picks)),
        settled=desk.settled,
        dissent=desk.dissent,
    )
    if problems := violations(stock, version, begun(state)):
        reason = f"The plan failed Moot’s check: {'; '.join(problems[:3])}."
        return [*events, PlanImpossible(reason=reason, remedy="Strike or swap what it names.")]
    return [*events, PlanProposed(version=version)]


def _alternatives(market: Market, picks: Picks) -> Iterator[str]:
    for key, pick in picks.items():
        slot = market.slots[key]
        others = [option for option in market.options(slot, pick) if option != pick]
        if slot.required and others:
            rivals = (market.ranked(slot, others, rule)[0] for rule in ("experience", "cost"))
            names = (label(market, slot, rival, brief=True) for rival in dict.fromkeys(rivals))
            yield f"{slot.title}: {'; or '.join(names)}"
