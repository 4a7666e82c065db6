"""The specialists look for offers: on the web if their models can, or else by estimate."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from moot.core.errors import Invalid
from moot.core.log import Event
from moot.core.money import ZERO
from moot.core.state import State, Turn
from moot.core.values import parse
from moot.core.words import counted
from moot.features.consultations import Broadcast, SeatConsulted, consult
from moot.features.plans.items import day_name
from moot.formats.trip.desk import specialist
from moot.formats.trip.facts import OffersAdded
from moot.formats.trip.market import Market, Topic
from moot.formats.trip.offers import Offer
from moot.formats.trip.route import splits
from moot.formats.trip.rules import UNKNOWN
from moot.formats.trip.stock import Source, Stock

SOURCING = "search"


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
        events.append(
            consult(state, seat.name, SOURCING, task, words=words, pattern=pattern, search=True)
        )
    return events


def read(state: State, asked: SeatConsulted, turn: Turn | None) -> list[Event]:
    """Only a line with a link, from a turn that did search, counts as more than an estimate."""
    seat = asked.cue.seat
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
        some = f"gave {counted(unread, 'offer')} that could not be read"
        events.append(Broadcast(seat=seat, summary=some if unread else "gave no usable offers"))
    return events
