"""Fitting offers as they were given to the trip, and saying what had to be assumed."""

import re
from collections import Counter
from collections.abc import Sequence

from moot.formats.trip.offers import Offer
from moot.formats.trip.places import same_place, words
from moot.formats.trip.request import Request
from moot.formats.trip.route import is_return

_LOCAL = re.compile(
    r" (transfers?|local|pass(es)?|metro|shuttle|hire|rental|taxis?|trams?|cards?|parking) "
)
_FAR = re.compile(r" (flights?|fly|plane|airfares?|fares?|trains?|rail|coach|ferry|round ?trip) ")
_OUT = re.compile(r" (out|outbound|outward) ")
_HOME = re.compile(r" (home|back|inbound|homeward) ")
_LISTED = 5


def home_of(request: Request, offers: Sequence[Offer]) -> str | None:
    """Where the request says, or else where most offers to the first city leave from."""
    starts = Counter(
        offer.origin
        for offer in offers
        if offer.origin
        and offer.destination
        and same_place(offer.destination, request.to[0])
        and not any(same_place(offer.origin, city) for city in request.to)
    )
    return request.origin or next((place for place, _ in starts.most_common(1)), None)


def with_ends(request: Request, offers: Sequence[Offer]) -> tuple[list[Offer], list[str]]:
    """Transport that names neither end is for getting around, unless it reads as the journey."""
    transport = [offer for offer in offers if offer.kind == "transport"]
    texts = {
        offer.id: words(" ".join([offer.name, *offer.tags]))
        for offer in transport
        if not (offer.origin or offer.destination or offer.per == "night")
    }
    texts = {key: text for key, text in texts.items() if not _LOCAL.search(text)}
    far = [offer for offer in transport if _FAR.search(texts.get(offer.id, ""))]
    if not far and not any(offer.origin or offer.destination for offer in transport):
        far = [o for o in transport if o.id in texts and not o.city and o.per == "person"]
    homeward = {o.id for o in far if o.date == request.end or _HOME.search(texts[o.id])}
    if any(_OUT.search(texts[offer.id]) for offer in far):
        homeward |= {offer.id for offer in far if " return " in words(offer.name)}

    placed, notes = {}, []
    for offer in far:
        one_way = homeward and not is_return(offer)
        if offer.id in homeward:
            changes, taken = {"origin": request.to[-1]}, "the way home"
        elif one_way or _OUT.search(texts[offer.id]):
            changes, taken = {"destination": request.to[0]}, "the way there"
        else:
            changes, taken = {"destination": request.to[0]}, "a ticket there and back"
        tags = [tag for tag in offer.tags if tag != "return"] + ["return"] * ("back" in taken)
        placed[offer.id] = offer.model_copy(update={**changes, "tags": tuple(tags)})
        notes.append(f"{offer.name} has no “from” or “to”, so it is taken as {taken}.")
    more = [f"So are {len(notes) - _LISTED} more."] * (len(notes) > _LISTED)
    return [placed.get(offer.id, offer) for offer in offers], [*notes[:_LISTED], *more]
