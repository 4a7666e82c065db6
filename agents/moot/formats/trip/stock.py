"""The facts of a trip: the request, the offers, and what the person has said about them."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from pydantic import AwareDatetime

from moot.core.values import Frozen
from moot.formats.trip.offers import Offer
from moot.formats.trip.places import same_place, words
from moot.formats.trip.request import Request
from moot.formats.trip.rules import objection


class Source(Frozen):
    kind: Literal["given", "corrected", "search", "estimate", "sample"]
    label: str
    seen: AwareDatetime

    @property
    def confirmed(self) -> bool:
        return self.kind in ("given", "corrected")


@dataclass(frozen=True)
class Stock:
    request: Request | None = None
    understood: Mapping[str, str] | None = None  # from plain words, until the person confirms it
    sample: bool = False
    offers: Mapping[str, Offer] = field(default_factory=dict)
    sources: Mapping[str, Source] = field(default_factory=dict)
    delays: Mapping[str, dt.timedelta] = field(default_factory=dict)
    gone: frozenset[str] = frozenset()
    struck: frozenset[str] = frozenset()
    pinned: frozenset[str] = frozenset()

    @property
    def trip(self) -> Request:
        if self.request is None:
            raise LookupError("the trip")
        return self.request

    @cached_property
    def memo(self) -> dict[Any, Any]:
        """For what is slow to work out from these facts, and so lasts as long as they do."""
        return {}

    @cached_property
    def unsuitable(self) -> dict[str, str]:
        objections = ((key, objection(self.trip, offer)) for key, offer in self.offers.items())
        return {key: why for key, why in objections if why}

    def amended(self, **changes: Any) -> "Stock":
        """For a change to prices or marks alone, after which the same offers suit."""
        stock = replace(self, **changes)
        vars(stock)["unsuitable"] = self.unsuitable
        return stock

    @cached_property
    def ruled_out(self) -> dict[str, str]:
        """Why, by offer."""
        displaced = dict.fromkeys(self._displaced(), "is an estimate, where there are real offers")
        struck = dict.fromkeys(self.struck, "was struck out")
        gone = dict.fromkeys(self.gone, "is no longer available")
        return self.unsuitable | displaced | struck | gone

    def _displaced(self) -> list[str]:
        if not (guesses := [key for key, s in self.sources.items() if s.kind == "estimate"]):
            return []
        offers, sources = self.offers, self.sources.items()
        real = {self._niche(offers[key]) for key, s in sources if s.kind in ("given", "search")}
        if {"there", "home"} <= real:
            real.add("there and back")
        return [key for key in guesses if self._niche(offers[key]) in real - {None}]

    def _niche(self, offer: Offer) -> str | None:
        """What a real offer displaces estimates for. A made-up bargain must not beat it."""
        if offer.kind == "stay":
            return f"stay{words(offer.city or self.trip.to[0])}"
        if offer.kind != "transport":
            return None
        if offer.destination and same_place(offer.destination, self.trip.to[0]):
            return "there and back" if "return" in offer.tags or offer.back_departs else "there"
        last = offer.origin and same_place(offer.origin, self.trip.to[-1])
        return "home" if last else None
