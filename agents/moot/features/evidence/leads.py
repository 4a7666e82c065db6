"""Where a figure may have come from, when its seat cited nothing for it.

A lead is for the moderator to follow. It changes no mark, since the figure may be misused.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from moot.core.feature import Feature
from moot.core.state import State
from moot.core.words import listed, sentences, terms
from moot.features.evidence.citations import Statement
from moot.features.evidence.claims import figures_in
from moot.features.evidence.excerpts import Excerpt
from moot.features.evidence.searches import retrieved

_UNITS = terms("thousand million billion trillion percent")  # They fit any figure.


class Place(NamedTuple):
    excerpt: Excerpt
    sentence: str


class Lead(NamedTuple):
    figures: str  # as in “14 and 86”
    place: Place | None


@lru_cache(maxsize=512)
def _figures_by_sentence(text: str) -> list[tuple[Decimal, str]]:
    return [(figure, each) for each in sentences(text) for figure in figures_in(each)]


@dataclass(frozen=True)
class Finder:
    """By statement, among the passages that were retrieved for the seats."""

    state: State

    def get(self, statement: Statement) -> list[Lead]:
        by_place: defaultdict[Place | None, list[str]] = defaultdict(list)
        for figure in statement.loose:
            by_place[self._likeliest(figure, statement.text)].append(figure)
        nowhere = by_place.pop(None, [])
        leads = [Lead(listed(figures), place) for place, figures in by_place.items()]
        return [*leads, Lead(listed(nowhere, "or"), None)] if nowhere else leads

    def _likeliest(self, figure: str, said: str) -> Place | None:
        """The sentence must share a word too, since a small number is in many."""
        subject = {term for term in terms(said) - _UNITS if not term.isdecimal()}
        places = (place for value in figures_in(figure) for place in self._places.get(value, ()))
        most, likeliest = 0, None
        for place in places:
            if (shared := len(subject & self._terms(place.sentence))) > most:
                most, likeliest = shared, place
        return likeliest

    @cached_property
    def _terms(self) -> Callable[[str], frozenset[str]]:
        """A year is in every row of a table, which is more sentences than `terms` remembers."""
        return cache(terms)

    @cached_property
    def _places(self) -> dict[Decimal, list[Place]]:
        places = defaultdict(list)
        for excerpt in retrieved(self.state):
            for figure, sentence in _figures_by_sentence(excerpt.text):
                places[figure].append(Place(excerpt, sentence))
        return places


class Leads(Feature):
    def view(self, state: State) -> dict[str, Any]:
        return {"leads": Finder(state)}
