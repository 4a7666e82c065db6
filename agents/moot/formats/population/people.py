"""The personas and who knows whom. They are stored, so a better generator changes no old session.

A persona's *place* is its index. Neighbours mostly have places close together, so a run of places
is a neighbourhood.
"""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import chain
from math import exp
from statistics import NormalDist
from typing import Literal, NamedTuple

from moot.core.errors import Invalid
from moot.core.log import Event
from moot.core.lots import lot, shuffled
from moot.core.state import State
from moot.core.values import suggest
from moot.core.words import label_key
from moot.features.checkpoints import marked_by_the_format
from moot.formats.population.design import MAX_PERSONAS, MAX_VARIANTS, Design, Segment

_AN_EVENT = 1_000
_CIRCLE = 8  # personas of one segment who sit together
_FAR_TIES = 0.1
_INCOME_SPREAD = 0.35  # the standard deviation of its logarithm
_TRAITS_EACH = 2
_TEMPERS = (
    "tries new things early",
    "waits until others have tried it",
    "compares prices",
    "buys on impulse",
    "distrusts adverts",
    "sticks to habits",
    "talks to everyone",
    "keeps opinions private",
)


class Persona(NamedTuple):
    id: str
    segment: str
    income: float | None
    traits: str
    neighbours: tuple[int, ...] = ()  # their places
    name: str = ""

    @property
    def title(self) -> str:
        return self.name or f"Persona {self.id}"


@dataclass(frozen=True)
class Society:
    design: Design = field(default_factory=Design)
    seed: int = 0
    remarks: tuple[str, ...] = ()  # on how the file of personas was read
    people: tuple[Persona, ...] = ()

    @cached_property
    def segments(self) -> Mapping[str, Sequence[int]]:
        """The places in each, the largest first."""
        places: dict[str, list[int]] = {}
        for place, persona in enumerate(self.people):
            places.setdefault(persona.segment, []).append(place)
        return dict(sorted(places.items(), key=lambda pair: (-len(pair[1]), pair[0])))

    @cached_property
    def _places(self) -> Mapping[str, int]:
        return {label_key(persona.id): place for place, persona in enumerate(self.people)}

    def place_of(self, persona_id: str) -> int:
        if (place := self._places.get(label_key(persona_id))) is None:
            raise Invalid(f"no persona has the id “{persona_id}”", ("persona",))
        return place

    @property
    def names(self) -> list[str]:
        """Of the variants."""
        return [variant.name for variant in self.design.variants]

    def variant_named(self, name: str) -> int:
        return self.names.index(_among(name, self.names, "variant"))

    def segment_named(self, name: str) -> str:
        return _among(name, list(self.segments), "segment")


def _among(name: str, names: Sequence[str], field: str) -> str:
    if found := next((each for each in names if label_key(each) == label_key(name)), None):
        return found
    raise Invalid(f"there is no {field} “{name}”. {suggest(name, names)}", (field,))


class StudyDesigned(Event):
    type: Literal["study_designed"] = "study_designed"
    design: Design
    seed: int
    remarks: tuple[str, ...] = ()

    def apply(self, state: State, at: datetime) -> State:
        if state.get(Society).names or not 2 <= len(self.design.variants) <= MAX_VARIANTS:
            raise ValueError("the study is out of order")
        return marked_by_the_format(state).put(Society(self.design, self.seed, self.remarks))


class PersonasAdded(Event):
    type: Literal["personas_added"] = "personas_added"
    people: tuple[Persona, ...]

    def apply(self, state: State, at: datetime) -> State:
        society = state.get(Society)
        people, size = society.people + self.people, society.design.size
        known = chain.from_iterable(persona.neighbours for persona in self.people)
        if len(people) > min(size, MAX_PERSONAS) or not all(0 <= n < size for n in known):
            raise ValueError("it names a persona who is not there")
        return state.put(replace(society, people=people))


def added(people: Sequence[Persona]) -> list[Event]:
    starts = range(0, len(people), _AN_EVENT)
    return [PersonasAdded(people=tuple(people[n : n + _AN_EVENT])) for n in starts]


def generated(segments: Sequence[Segment], design: Design, seed: int) -> list[Persona]:
    members = [
        _drawn(segment, seed, f"{index} {number}")
        for index, (segment, count) in enumerate(_apportioned(segments, design.size))
        for number in range(count)
    ]
    placed = enumerate(in_a_small_world(members, design.neighbours, seed), 1)
    return [persona._replace(id=str(number)) for number, persona in placed]


def _apportioned(segments: Sequence[Segment], size: int) -> list[tuple[Segment, int]]:
    """By the largest remainder."""
    total = sum(segment.share for segment in segments)
    exact = [size * segment.share / total for segment in segments]
    by_remainder = sorted(range(len(exact)), key=lambda n: -(exact[n] % 1))
    extra = Counter(by_remainder[: size - sum(map(int, exact))])
    return [(segment, int(exact[n]) + extra[n]) for n, segment in enumerate(segments)]


def _drawn(segment: Segment, seed: int, who: str) -> Persona:
    income = segment.income
    if income:
        spread = NormalDist(0, _INCOME_SPREAD).inv_cdf(lot(seed, "income", who))
        income = float(f"{income * exp(spread):.2g}")
    traits = shuffled(segment.traits, seed, "traits", who)[:_TRAITS_EACH]
    temper = _TEMPERS[int(lot(seed, "temper", who) * len(_TEMPERS))]
    return Persona("", segment.name, income, "; ".join([*traits, temper]))


def in_a_small_world(people: Sequence[Persona], degree: int, seed: int) -> list[Persona]:
    """A ring of circles of the like-minded, with a few far ties (after Watts and Strogatz)."""
    alike = sorted(shuffled(people, seed, "order"), key=lambda persona: persona.segment)
    circles = (alike[start : start + _CIRCLE] for start in range(0, len(alike), _CIRCLE))
    ring = list(chain.from_iterable(shuffled(circles, seed, "circles")))
    ties: list[set[int]] = [set() for _ in ring]
    for place in range(len(ring)):
        for step in range(1, (degree + place % 2) // 2 + 1):
            other = (place + step) % len(ring)
            if lot(seed, "far", place, step) < _FAR_TIES:
                other = int(lot(seed, "tie", place, step) * len(ring))
            ties[place].add(other)
            ties[other].add(place)
    return [p._replace(neighbours=tuple(sorted(ties[n] - {n}))) for n, p in enumerate(ring)]


def in_neighbourhoods(people: Sequence[Persona], ties: Sequence[set[int]]) -> list[Persona]:
    """A network that was given, put in breadth-first order. `ties` are mutual, and by row."""
    places: dict[int, int] = {}
    for first in range(len(people)):
        waiting = deque([first])
        while waiting:
            if (row := waiting.popleft()) not in places:
                places[row] = len(places)
                waiting.extend(sorted(ties[row]))
    return [
        people[row]._replace(neighbours=tuple(sorted(places[other] for other in ties[row])))
        for row in places
    ]
