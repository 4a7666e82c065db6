"""The rules of a trip."""

from dataclasses import replace
from datetime import datetime
from typing import Any, Self

from pydantic import PrivateAttr, field_validator, model_validator

from moot.core.errors import Invalid
from moot.core.feature import Format, Move
from moot.core.log import Event
from moot.core.session import RoundStarted
from moot.core.spec import SeatSpec
from moot.core.state import Hold, State, Turn
from moot.core.turns import TurnRetracted, awaited
from moot.features.consultations import (
    Consultations,
    SeatConsulted,
    called_off,
    consulted,
    is_settled,
    reopened,
    without_redo,
)
from moot.features.decisions import DecisionApproved, DecisionWithdrawn, pending
from moot.features.notes import NoteSent
from moot.features.plans.approvals import (
    Approvals,
    PlanImpossible,
    PlanProposed,
    approved,
    at_rest,
    latest,
)
from moot.features.plans.bookings import BookingMoved, Bookings, Ledger, dropped_by, fees, held
from moot.features.plans.showing import Showing
from moot.features.plans.spec import PlanningSpec
from moot.formats.trip import commands, desk, facts, negotiation, news, sourcing, understanding
from moot.formats.trip.desk import Desk, PassBegun, market_of, unsettle
from moot.formats.trip.impasse import explain
from moot.formats.trip.proposal import propose
from moot.formats.trip.request import Request
from moot.formats.trip.rows import Reading
from moot.formats.trip.stock import Source, Stock
from moot.formats.trip.view import TripView

_ERRANDS = {
    understanding.READING: understanding.read,
    sourcing.SOURCING: sourcing.read,
    news.NEWS: news.read,
}
_SEATS = (
    SeatSpec(name="Transport", expertise="getting there and getting around"),
    SeatSpec(name="Stays", expertise="where to sleep"),
    SeatSpec(name="Sights", expertise="sights and meals"),
    SeatSpec(name="Coordinator", expertise="settling conflicts and building the days"),
)


class TripBlock(Request):
    offers: commands.Table = None
    sample: bool = False
    _read: tuple[Request, Reading] = PrivateAttr()

    @model_validator(mode="after")
    def _read_the_offers(self) -> Self:
        try:
            self._read = commands.read_for(self, self.offers)
        except Invalid as error:
            raise ValueError(str(error) if error.path else f"offers: {error}") from None
        return self


class TripSpec(PlanningSpec):
    seats: tuple[SeatSpec, ...] = _SEATS
    trip: TripBlock | None = None

    @field_validator("seats")
    @classmethod
    def _four(cls, seats: tuple[SeatSpec, ...]) -> tuple[SeatSpec, ...]:
        if len(seats) != len(_SEATS):
            raise ValueError("a trip has four seats: transport, stays, sights and a coordinator")
        return seats


class Trip(Format):
    name = "trip"
    purpose = "Plan a trip to a budget"
    examples = ("lisbon",)
    spec = TripSpec
    uses = (Consultations, Approvals, Bookings, Showing)
    fixed_seats = True
    events = (
        *(facts.TripUnderstood, facts.TripDescribed, facts.CapSet),
        *(facts.OffersAdded, facts.OfferChanged, facts.OfferMarked, news.ChangeSuggested),
        desk.FeesFound,
        *(PassBegun, desk.DraftSurveyed, desk.OffersPicked, desk.ConflictSettled, desk.DaysWished),
    )
    commands = (
        *(commands.DescribeTrip, commands.SetCap, commands.AddOffers, commands.FindOffers),
        *(commands.Strike, commands.Pin, commands.Release, commands.Swap),
        *(commands.ReportChange, commands.ReadMessage, commands.Recheck),
    )
    templates = {
        place: f"formats/trip/{name}.html"
        for place, name in {
            "notice": "notice",
            "tools": "tools",
            "item": "item",
            "dialog:details": "details",
            "dialog:cap": "cap",
            "dialog:add": "add",
            "dialog:offers": "offers",
            "dialog:message": "message",
        }.items()
    }

    def opening(self, state: State, spec: TripSpec, now: datetime) -> list[Event]:
        events = [RoundStarted(round=1), *spec.opening()]
        if not spec.trip:
            return events
        request, reading = spec.trip._read
        source = commands.given(spec.trip.offers, now)
        if spec.trip.sample:
            source = Source(kind="sample", label="Sample", seen=now)
        described = facts.TripDescribed(request=request, sample=spec.trip.sample)
        return [*events, described, *commands.offers_added(reading, source)]

    def plan(self, state: State) -> Move:
        return (
            _drop_what_is_stale(state)
            or consulted(state, _read)
            or _get_the_facts(state)
            or _negotiate(state)
            or awaited(state)
            or at_rest(state)
        )

    def observe(self, state: State, event: Event) -> State:
        stock, draft = state.get(Stock), state.get(Desk)
        match event:
            case NoteSent() if not event.earns_turn:
                waiting = state.put(replace(stock, understood=None))
                return unsettle(state, "rethink") if stock.request else waiting
            case TurnRetracted() if is_settled(state, turn := state.turns[event.turn]):
                return _redone(state, turn)
            case SeatConsulted() if event.cue.kind == sourcing.SOURCING:
                return state.put(replace(draft, sourced=True))
            case PlanProposed() | PlanImpossible():
                planned = draft.planned_at or state.at
                return state.put(replace(draft, mode="", stage="", planned_at=planned))
            case DecisionApproved() if change := _suggested(state, event.decision):
                return change.apply(state, state.at)
            case DecisionApproved() if approved(state):
                return state.put(replace(draft, settled=(), dissent=()))
            case BookingMoved(status="failed"):
                offer = state.get(Ledger).bookings[event.booking].item.offer or ""
                return unsettle(state.put(replace(stock, gone=stock.gone | {offer})), "repair")
            case BookingMoved() if event.fee is not None and _fees_moved(state):
                return unsettle(state, "repair")
        return state

    def view(self, state: State) -> dict[str, Any]:
        return {"trip": TripView(state)}

    def describe(self, state: State) -> dict[str, Any]:
        stock = state.get(Stock)
        request = stock.request and stock.request.model_dump(mode="json")
        marks = {"struck": sorted(stock.struck), "pinned": sorted(stock.pinned)}
        return {"trip": request and request | marks, "understood": stock.understood}


def _fees_moved(state: State) -> bool:
    plan = latest(state)
    return plan is not None and plan.fees != fees(state, dropped_by(state, plan.items))


def _suggested(state: State, decision: str) -> facts.OfferChanged | None:
    change = news.suggestion(state, decision)
    locked = change and change.price is not None and change.offer in desk.booked(state)
    return None if locked else change


def _redone(state: State, turn: Turn) -> State:
    """An errand is run again. A choice was acted on, so the seats think again from here."""
    if turn.cue.kind not in negotiation.KINDS:
        return reopened(state, turn)
    return unsettle(without_redo(state, turn), "rethink")


def _read(state: State, asked: SeatConsulted, turn: Turn | None) -> list[Event]:
    return _ERRANDS.get(asked.cue.kind, negotiation.read)(state, asked, turn)


def _drop_what_is_stale(state: State) -> list[Event]:
    events: list[Event] = []
    for booking in held(state).values():
        if booking.id in state.get(Desk).lost and booking.status == "booked":
            note = "It is no longer available."
            events.append(BookingMoved(booking=booking.id, status="failed", note=note))
    for card in pending(state, news.CHANGE):
        if not news.suggestion(state, card.id):
            events.append(
                DecisionWithdrawn(decision=card.id, reason="That offer has changed since.")
            )
    if state.get(Desk).due:
        events += called_off(state, understanding.READING, *negotiation.KINDS)
        for choice in pending(state, negotiation.CHOICE):
            events.append(DecisionWithdrawn(decision=choice.id, reason="The facts changed."))
    return events


def _get_the_facts(state: State) -> Move | None:
    stock = state.get(Stock)
    if stock.request:
        if stock.offers:
            return None
        if not state.get(Desk).sourced:
            return sourcing.look_for_offers(state)
        looked = {t.seat: t.status for t in state.turns.values() if t.cue.kind == sourcing.SOURCING}
        failed = Hold("failed", "turns", "No seat could look for offers.")
        return awaited(state) or (failed if set(looked.values()) == {"failed"} else None)
    if stock.understood is None:
        return understanding.understand(state)
    reason = "Check what was understood of the trip."
    if not stock.understood:
        reason = "The model could not read a trip in those words. Fill in its details."
    return awaited(state) or Hold("waiting", "details", reason)


def _negotiate(state: State) -> Move | None:
    draft = state.get(Desk)
    if draft.due:
        return RoundStarted(round=state.round + 1) if draft.passes == state.round else PassBegun()
    if not draft.stage or pending(state, negotiation.CHOICE):
        return None
    market = market_of(state)
    if not market.feasible:
        return explain(market)
    if draft.stage == "survey":
        return negotiation.open_the_pass(state, market)
    if market.request.cap is not None and market.cost_of(draft.picks) > market.request.cap:
        return negotiation.settle(state, market)
    return (
        negotiation.build_days(state, market) if draft.stage == "choose" else propose(state, market)
    )
