"""The shortest way between two places, given the roads that are closed at the time."""

from bisect import bisect_right
from collections import defaultdict
from heapq import heappop, heappush
from itertools import pairwise
from typing import NamedTuple

from moot.scheduling.clock import NEVER, Clock
from moot.scheduling.effort import Effort
from moot.scheduling.problem import Problem


class Route(NamedTuple):
    minutes: int
    stops: tuple[str, ...]


class Drive(NamedTuple):
    start: int
    end: int
    via: tuple[str, ...]


class Roads:
    def __init__(self, problem: Problem, clock: Clock, effort: Effort) -> None:
        self._clock, self._effort = clock, effort
        self.legs: dict[str, dict[str, int]] = {place: {} for place in problem.places}
        for road in problem.travel:
            a, b = road.between
            self.legs[a][b] = self.legs[b][a] = problem.minutes(road.takes)
        self._closed: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
        for closure in problem.closures:
            a, b = closure.between
            for pair in (a, b), (b, a):
                self._closed[pair].append((clock.tick(closure.since), clock.limit(closure.until)))
        spans = [span for spans in self._closed.values() for span in spans]
        self._reopenings = sorted({until for _, until in spans} - {NEVER})
        self._last_change = max((t for span in spans for t in span if t != NEVER), default=0)
        self._timed: dict[tuple[str, int], dict[str, Route]] = {}
        self.usual = {place: self._explore(place, None) for place in self.legs}

    def distance(self, a: str | None, b: str | None) -> int:
        """With every road open, so never more than the truth."""
        route = self.usual[a].get(b) if a and b else None
        return route.minutes if route else 0

    def route(self, a: str, b: str, tick: int) -> Route | None:
        usual = self.usual[a].get(b)
        if usual is None or not self._closed or self.is_open(usual.stops, tick):
            return usual
        key = a, min(tick, self._last_change)
        if key not in self._timed:
            self._effort.spend(sum(map(len, self.legs.values())) // 4)
            self._timed[key] = self._explore(*key)
        return self._timed[key].get(b)

    def drive(self, a: str, b: str, tick: int, *, patient: bool = True) -> Drive | None:
        """The first drive from `tick`. A patient driver waits for a road if that is quicker."""
        best, least = None, self.distance(a, b)
        for start in (tick, *self._reopenings[bisect_right(self._reopenings, tick) :]):
            if best and (not patient or start + least >= best.end):
                break
            self._effort.spend(2)
            route = self.route(a, b, start)
            if route and (morning := self._clock.unbroken(start, route.minutes)) != start:
                start, route = morning, self.route(a, b, morning)
            if route and (not best or start + route.minutes < best.end):
                best = Drive(start, start + route.minutes, route.stops[1:-1])
        return best

    def is_open(self, stops: tuple[str, ...], tick: int) -> bool:
        self._effort.spend(len(stops) // 2)
        for a, b in pairwise(stops):
            if self._shut(a, b, tick):
                return False
            tick += self.legs[a][b]
        return True

    def _shut(self, a: str, b: str, tick: int) -> bool:
        spans = self._closed.get((a, b))
        if not spans:
            return False
        self._effort.spend(len(spans) // 8)
        end = tick + self.legs[a][b]
        return any(tick < until and since < end for since, until in spans)

    def _explore(self, source: str, tick: int | None) -> dict[str, Route]:
        found: dict[str, Route] = {}
        nearest = {source: 0}
        queue: list[tuple[int, tuple[str, ...]]] = [(0, (source,))]
        while queue:
            minutes, stops = heappop(queue)
            if (here := stops[-1]) in found:
                continue
            found[here] = Route(minutes, stops)
            for there, leg in self.legs[here].items():
                if minutes + leg < nearest.get(there, NEVER) and (
                    tick is None or not self._shut(here, there, tick + minutes)
                ):
                    nearest[there] = minutes + leg
                    heappush(queue, (minutes + leg, (*stops, there)))
        return found
