"""What seats find out for a trip: the request, offers, and news of changes."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from moot.core.drafts import AGAIN
from moot.core.errors import Conflict, Invalid
from moot.core.log import Event
from moot.core.money import ZERO
from moot.core.prompts import quoted
from moot.core.spec import CLERK
from moot.core.state import Cue, State, Turn
from moot.core.values import parse
from moot.features.consultations import Agenda, Broadcast, Menu, SeatConsulted
from moot.features.decisions import DecisionOpened, decisions
from moot.features.plans.approvals import latest
from moot.features.plans.items import Item, day_name
from moot.formats.trip.desk import booked, specialist
from moot.formats.trip.facts import OfferChanged, OffersAdded, TripUnderstood, change_to, offer_of
from moot.formats.trip.market import Market, Topic
from moot.formats.trip.offers import Offer
from moot.formats.trip.route import splits
from moot.formats.trip.rules import UNKNOWN
from moot.formats.trip.stock import Source, Stock

READING, SOURCING, NEWS = "reading", "search", "news"
CHANGE = "change"

_DATE, _TEXT = r"\d{4}-\d\d-\d\d|none", r"[^\n:]{2,50}"
_REQUEST = {  # field: label, what goes there, and its form
    "from": ("From", "the city they leave from", _TEXT),
    "to": ("To", "the cities to visit, with ; between", _TEXT),
    "start": ("Start", "YYYY-MM-DD", _DATE),
    "end": ("End", "YYYY-MM-DD", _DATE),
    "travellers": ("Travellers", "how many, children included", r"\d{1,2}"),
    "children": ("Children", "their ages", r"\d{1,2}(, \d{1,2}){0,5}|none"),
    "cap": ("Budget", "for everything, as a number", r"\d{2,6}|none"),
    "currency": ("Currency", "such as EUR", "[A-Z]{3}"),
    "priority": ("Priority", "cost or experience", "cost|experience"),
    "pace": ("Pace", "relaxed, moderate or packed", "relaxed|moderate|packed"),
    "diet": ("Diet", "such as vegetarian", _TEXT),
    "mobility": ("Mobility", "any limits", _TEXT),
    "needs": ("Stay", "what it must allow or be, such as pets or entire home", _TEXT),
    "avoid": ("Avoid", "sights or kinds of transport that they do not want", _TEXT),
}
_NOTHING = re.compile(
    r"(none|unknown|n/?a|not (stated|given|specified|mentioned))\b.*|no|<.*|-*", re.I
)
_NEWS_FORM = (
    "Reply with a line for each item that has changed, in one of these forms, or with “none”:\n"
    "<number>: price <the new price, in the same unit as above>\n"
    "<number>: cancelled\n"
    "<number>: delayed <minutes>"
)
_NEWS = re.compile(
    r"^\W*(\d{1,3})\W+(?:price\W{0,3}?([€$£¥₹]?\d[\d.,]*(?: ?(?-i:[A-Z]{3})\b| ?€)?)"
    r"|(cancell?ed)|delayed\D{0,5}(\d{1,4})\b ?(h)?)",
    re.I | re.M,
)


def unless_under_way(state: State, events: list[Event]) -> list[Event]:
    agenda = state.get(Agenda)
    under_way = {agenda.asked[seq].cue.kind for seq in agenda.open}
    if any(isinstance(e, SeatConsulted) and e.cue.kind in under_way for e in events):
        raise Conflict("The seats are doing that already.")
    return events


def understand(state: State) -> SeatConsulted:
    form = "\n".join(f"{label}: <{hint}>" for label, hint, _ in _REQUEST.values())
    task = (
        f"Today is {state.at:%A %Y-%m-%d}. Fill in this form from the question, which asks for a "
        f"trip. Write “none” where it does not say. Reply with the form alone:\n\n{form}"
        + f"\n\n{AGAIN} {state.spec.question}"
        * (len(state.spec.question) < 1000)
    )
    pattern = r"\n".join(f"{label}: ({shape})" for label, _, shape in _REQUEST.values())
    cue = Cue(seat=CLERK, round=state.round, kind=READING, task=task, pattern=pattern, words=150)
    return SeatConsulted(cue=cue)


def _understood(text: str) -> TripUnderstood:
    fields = {}
    for key, (label, _, _) in _REQUEST.items():
        found = re.search(rf"^\W*{label}[*_ ]*[:：][*_ ]*(.*)", text, re.I | re.M)
        if found and not _NOTHING.fullmatch(value := found[1].strip(" *_.\r")[:300]):
            fields[key] = value.lower() if key in ("pace", "priority") else value
    return TripUnderstood(fields=fields)


class _Want(NamedTuple):
    topic: Topic
    what: str
    most: int
    fields: dict[str, Any]


def _wants(state: State, seat: str) -> list[_Want]:
    return [want for want in _all_wants(state) if specialist(state, want.topic) == seat]


def _all_wants(state: State) -> Iterator[_Want]:
    stock = state.get(Stock)
    market = Market(stock, splits(stock)[0], frozenset(), ZERO)
    single = len(market.stops) == 1
    for origin, destination, day in market.legs[: 1 if single else None]:
        if origin and destination:
            way = f"{'A return ticket' if single else 'Travel'} from {origin} to {destination}"
            fields = {"kind": "transport", "per": "person", "tags": ["return"] * single}
            fields |= {"origin": origin, "destination": destination}
            yield _Want("journey", f"{way} on {day_name(day)}: the price for one person", 2, fields)
    for stop in market.stops:
        all_of_us = "the price for the whole party"
        wants: list[tuple[Topic, str, int, str, str]] = [
            ("local", f"Getting around for the whole stay: {all_of_us}", 1, "transport", "group"),
            ("stay", f"A place to sleep: {all_of_us} for one night", 3, "stay", "night"),
            ("food", f"Food: {all_of_us} for one day", 1, "meal", "night"),
            (
                "sights",
                "A sight: the price for one person",
                min(stop.nights + 2, 12),
                "activity",
                "person",
            ),
        ]
        for topic, what, most, kind, per in wants:
            tags = [UNKNOWN] * (topic == "stay")
            fields = {"kind": kind, "per": per, "city": stop.city, "tags": tags}
            yield _Want(topic, f"In {stop.city}. {what}", most, fields)


def look_for_offers(state: State) -> list[Event]:
    request, events = state.get(Stock).trip, list[Event]()
    for seat in list(state.seats.values())[:-1]:
        wants = _wants(state, seat.name)
        searches = state.profiles[seat.model].searches
        how = "Search the web for real prices" if searches else "Estimate typical prices"
        lines = [f"{n}. {want.what} (up to {want.most})" for n, want in enumerate(wants, 1)]
        form = (
            "<its number above> | <name of the place or service> | <price, in digits>"
            + " | <link>" * searches
        )
        task = "\n\n".join(
            [
                request.in_words(),
                f"{how}, in {request.currency}, for:\n" + "\n".join(lines),
                f"Reply with one line for each offer, in exactly this form:\n{form}",
            ]
        )
        rows = [
            rf"{number} \| \p{{L}}[^\n|,0-9]{{2,40}} \| \d{{1,3}}"
            for number, want in enumerate(wants, 1)
            for _ in range(min(want.most, 4))
        ]
        pattern = r"\n".join(rows)
        words = 60 + sum(want.most for want in wants) * (40 if searches else 10)
        cue = Cue(seat=seat.name, round=state.round, kind=SOURCING, task=task, words=words)
        events.append(
            SeatConsulted(cue=cue.model_copy(update={"pattern": pattern, "search": True}))
        )
    return events


def _found(state: State, seat: str, turn: Turn | None) -> list[Event]:
    """Only a line with a link, from a turn that did search, counts as more than an estimate."""
    request, wants, unread = state.get(Stock).trip, _wants(state, seat), 0
    found: dict[bool, dict[str, Offer]] = {True: {}, False: {}}
    for number, line in enumerate(turn.text.splitlines()[:200] if turn else ()):
        cells = [cell.strip(" *_`") for cell in line.strip(" |-*").split("|")]
        if len(cells) < 3 or not cells[0].rstrip(".").isdecimal() or not turn:
            continue
        link = (
            re.search(r"https?://[^\s)>\]]+", " ".join(cells[3:])) if turn.usage.searches else None
        )
        try:
            want = dict(enumerate(wants, 1))[int(cells[0].rstrip("."))]
            fields = {"id": f"{turn.id}-{number + 1}", "name": cells[1], "url": link and link[0]}
            offer = parse(Offer, want.fields | fields | {"price": request.amount(cells[2])})
            found[bool(link)].setdefault(f"{want.what} {offer.name.casefold()}", offer)
        except (Invalid, ValueError, KeyError):
            unread += 1
    events: list[Event] = []
    for searched, offers in found.items():
        label = f"{'Web search' if searched else 'Estimate'} by {seat}"
        source = Source(kind="search" if searched else "estimate", label=label, seen=state.at)
        if listed := tuple(offers.values()):
            events.append(OffersAdded(offers=listed, source=source, count=len(listed), by=seat))
    if unread or not events:
        summary = f"gave {unread} offers that could not be read" if unread else "gave no offers"
        events.append(Broadcast(seat=seat, summary=summary))
    return events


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
    number_ = "|".join(str(number + 1) for number in range(len(items)))
    pattern = rf"none|({number_}): (price \d{{1,5}}|cancelled|delayed \d{{1,3}})"
    cue = Cue(seat=seat, round=state.round, kind=NEWS, task=task, pattern=pattern, search=search)
    menu = Menu(slot=NEWS, options=tuple((i.key if i.follows else i.offer or "",) for i in items))
    return SeatConsulted(cue=cue, menus=(menu,))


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
        return state.put(
            Suggestions(
                {
                    **state.get(Suggestions).changes,
                    self.decision: (self.change, _fact(state, self.change)),
                }
            )
        )


def _news(state: State, asked: SeatConsulted, turn: Turn | None) -> list[Event]:
    stock, seat, held = state.get(Stock), asked.cue.seat, booked(state)
    offers = {number: key for number, (key,) in enumerate(asked.menus[0].options, 1)}
    source = f"Rechecked by {seat}" if asked.cue.search else "From a message that you pasted"
    changes, text = {}, turn.text if turn else ""
    unread = len(re.findall(r"^\W*\d{1,3}\s*:", text, re.M))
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
        summary = "gave a change that could not be read. Look at its reply, and report it yourself"
        events.append(Broadcast(seat=seat, summary=summary))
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
    summary = "found no change" if nothing else "gave no change that could be read"
    return events or [Broadcast(seat=seat, summary=summary)]


def read(state: State, asked: SeatConsulted, turn: Turn | None) -> list[Event]:
    if asked.cue.kind == READING:
        return [_understood(turn.text if turn else "")]
    return (
        _found(state, asked.cue.seat, turn)
        if asked.cue.kind == SOURCING
        else _news(state, asked, turn)
    )
