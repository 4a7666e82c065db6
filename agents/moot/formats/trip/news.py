"""Changes that a seat reads in a message or finds on a recheck, for the person to confirm."""

import datetime as dt
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from moot.core.errors import Conflict
from moot.core.log import Event
from moot.core.prompts import quoted
from moot.core.spec import CLERK
from moot.core.state import State, Turn
from moot.features.consultations import Broadcast, Menu, SeatConsulted, consult
from moot.features.decisions import DecisionOpened, decisions
from moot.features.plans.approvals import latest
from moot.features.plans.items import Item
from moot.formats.trip.desk import booked, specialist
from moot.formats.trip.facts import OfferChanged, change_to, offer_of
from moot.formats.trip.market import Topic
from moot.formats.trip.stock import Stock

NEWS = "news"
CHANGE = "change"

_BY_HAND = "It can be entered by hand, under “Report a change” on the Plan tab."
_NEWS_FORM = (
    "Reply with a line for each item that has changed, in one of these forms, or with “none”:\n"
    "<number>: price <the new price, in the same unit as above>\n"
    "<number>: cancelled\n"
    "<number>: delayed <minutes>"
)
_NEWS = re.compile(
    r"^\W{0,40}+(\d{1,3})\W{1,40}+(?:price\W{0,3}?([€$£¥₹]?\d[\d.,]*(?: ?(?-i:[A-Z]{3})\b| ?€)?)"
    r"|(cancell?ed)|delayed\D{0,5}(\d{1,4})\b ?(h)?)",
    re.I | re.M,
)


def _purchases(state: State) -> list[Item]:
    if not (plan := latest(state)):
        raise Conflict("There is no plan yet.")
    return list(plan.items)


def _ask_for_news(state: State, seat: str, items: list[Item], task: str, search: bool) -> Event:
    stock, lines = state.get(Stock), []
    for number, item in enumerate(items, 1):
        offer = stock.offers[item.offer or ""]
        link = f" {offer.url}" if search else ""
        price = f"{stock.trip.money(offer.price)} per {offer.per}"
        lines.append(f"{number}. {item.name}, {item.when}, {item.place}, {price}{link}")
    task = "\n\n".join(["The plan has:\n" + "\n".join(lines), task, _NEWS_FORM])
    numbers = "|".join(str(number + 1) for number in range(len(items)))
    pattern = rf"none|({numbers}): (price \d{{1,5}}|cancelled|delayed \d{{1,3}})"
    menu = Menu(slot=NEWS, options=tuple((i.key if i.follows else i.offer or "",) for i in items))
    return consult(state, seat, NEWS, task, [menu], pattern=pattern, search=search)


def read_message(state: State, text: str) -> list[Event]:
    task = f"{quoted('The moderator was sent this message', text)}\n\nWhat does it change?"
    return [_ask_for_news(state, CLERK, _purchases(state), task, search=False)]


def recheck(state: State) -> list[Event]:
    stock, held, events = state.get(Stock), booked(state), list[Event]()
    items = [item for item in _purchases(state) if item.offer not in held and not item.follows]
    kinds: dict[Topic, tuple[str, ...]] = {
        "journey": ("transport",),
        "stay": ("stay",),
        "sights": ("meal", "activity"),
    }
    for topic, own in kinds.items():
        seat = state.seats[specialist(state, topic)]
        mine = [item for item in items if item.kind in own]
        linked = [item for item in mine if stock.offers[item.offer or ""].url]
        linked = linked if state.profiles[seat.model].searches and not stock.sample else []
        if linked:
            task = "Look each one up again on the web. Report only what you find stated there."
            events.append(_ask_for_news(state, seat.name, linked, task, search=True))
        if rest := [f"{item.name} ({item.source})" for item in mine if item not in linked]:
            advice = "That takes a link and a model that can search. Add a newer file instead."
            text = "\n".join([*rest, "Samples have no source." if stock.sample else advice])
            events.append(Broadcast(seat=seat.name, summary="cannot recheck these", text=text))
    return events


@dataclass(frozen=True)
class Suggestions:
    """By decision, each with the fact that it would change."""

    changes: Mapping[str, tuple[OfferChanged, object]] = field(default_factory=dict)


def _fact(state: State, change: OfferChanged) -> object:
    stock, key = state.get(Stock), change.offer
    return stock.offers[key].price if change.price is not None else stock.delays.get(key)


def suggestion(state: State, decision: str) -> OfferChanged | None:
    """Unless something newer is known."""
    change, then = state.get(Suggestions).changes.get(decision, (None, None))
    return change if change and _fact(state, change) == then else None


class ChangeSuggested(Event):
    """A model's reading is not a fact until the person approves it."""

    type: Literal["trip_change_suggested"] = "trip_change_suggested"
    decision: str
    change: OfferChanged

    def apply(self, state: State, at: dt.datetime) -> State:
        entry = self.change, _fact(state, self.change)
        return state.put(Suggestions({**state.get(Suggestions).changes, self.decision: entry}))


def read(state: State, asked: SeatConsulted, turn: Turn | None) -> list[Event]:
    stock, seat, held = state.get(Stock), asked.cue.seat, booked(state)
    offers = {number: key for number, (key,) in enumerate(asked.menus[0].options, 1)}
    source = f"Rechecked by {seat}" if asked.cue.search else "From a pasted message"
    changes, text = {}, turn.text if turn else ""
    unread = len(re.findall(r"^\W{0,40}+\d{1,3}\s*:", text, re.M))
    for number, amount, cancelled, delay, hours in _NEWS.findall(text):
        with suppress(KeyError, ValueError):
            key = offers[int(number)]
            price = stock.trip.amount(amount.rstrip("., ")) if amount else None
            minutes = min(int(delay) * (60 if hours else 1), 2880) if delay else None
            unread -= 1
            offer = stock.offers[offer_of(stock, key)]
            if price is None or (price != offer.price and offer.id not in held):
                change = change_to(state, key, price, False if cancelled else None, minutes)
                changes[change.news] = change.model_copy(update={"source": source})
    events: list[Event] = []
    if unread > 0:
        summary = "gave a change that could not be read"
        events.append(Broadcast(seat=seat, summary=summary, text=_BY_HAND))
    for number, change in enumerate(changes.values(), len(decisions(state)) + 1):
        opened = DecisionOpened(
            decision=f"d{number}",
            subject=CHANGE,
            title="Confirm a change to the facts",
            by=seat,
            source=turn and turn.id,
            proposal={"answer": change.news},
            headings={"answer": f"{source}. Is this right?"},
            editable=False,
            final=True,
        )
        events += [ChangeSuggested(decision=opened.decision, change=change), opened]
    nothing = turn and re.match(r"\W*none\b", turn.text, re.I)
    if events or nothing:
        return events or [Broadcast(seat=seat, summary="found no change")]
    return [Broadcast(seat=seat, summary="gave no change that could be read", text=_BY_HAND)]
