"""Where each line, dot and mark of the charts goes. The templates only draw them."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from math import ceil
from typing import NamedTuple

from moot.core.state import State
from moot.core.transcript import steers
from moot.features.instruments import measures, readings
from moot.features.instruments.answers import candidates
from moot.features.instruments.measures import Belief

HEIGHT = 104
LEFT, RIGHT, TOP, BOTTOM = 30, 220, 16, 86
_APART = 0.045
_MOST_DOTS = 24
_MOST_LABELS = 8
_MOST_MARKS = 40


class Spot(NamedTuple):
    x: str
    y: str
    label: str
    link: str = ""


class Line(NamedTuple):
    seat: str | None
    path: str
    dots: list[Spot]


class Chart(NamedTuple):
    title: str
    lines: list[Line]
    levels: list[Spot]


class Stand(NamedTuple):
    seat: str
    turn: str
    ranked: list[tuple[str, float]]


def _y(value: float) -> str:
    return f"{BOTTOM - value * (BOTTOM - TOP):.1f}"


@dataclass(frozen=True)
class Charts:
    state: State

    @cached_property
    def _beliefs(self) -> dict[float, Mapping[str, Belief]]:
        """By round. What an extra turn then changed, such as a challenge, comes half a round on."""
        held: dict[float, Mapping[str, Belief]] = {}
        for n in range(1, self.state.round + 1):
            own, last = (
                readings.beliefs_in(self.state, n, extras=extras) for extras in (False, True)
            )
            for at, found in [(n, own), *([(n + 0.5, last)] if last != own else [])]:
                held[at] = {seat: belief for seat, (_, belief) in found.items()}
        return {at: beliefs for at, beliefs in held.items() if beliefs}

    @cached_property
    def _span(self) -> int:
        return max(
            self.state.round, *map(ceil, self._beliefs), min(self.state.last_round, _MOST_LABELS), 2
        )

    def _x(self, round_: float) -> str:
        return f"{LEFT + 8 + max(round_ - 1, 0) / (self._span - 1) * (RIGHT - LEFT - 16):.1f}"

    def _line(self, seat: str | None, points: Mapping[float, tuple[float, str]]) -> Line:
        """Each point is a height and its words. A round with no value leaves a gap."""
        path, dots = [], []
        for at, (value, words) in points.items():
            joined = not points.keys().isdisjoint([at - 1, at - 0.5])
            path.append(f"{'L' if joined else 'M'}{self._x(at)} {_y(value)}")
            if self._span <= _MOST_DOTS or at + 1 not in points:
                when = f"After round {at // 1:g}" if at % 1 else f"Round {at}"
                dots.append(Spot(self._x(at), _y(value), f"{when}: {words}"))
        return Line(seat, " ".join(path), dots)

    def _support(self, answer: str) -> Chart:
        """Seats that tie are drawn a little apart, so that none hides another."""
        points: dict[str, dict[float, tuple[float, str]]] = {seat: {} for seat in self.state.seats}
        for at, beliefs in self._beliefs.items():
            taken = Counter[int]()
            for seat, belief in beliefs.items():
                share = belief.get(answer, 0.0)
                nudge = taken[level := round(share * 50)] * (-_APART if share > 0.5 else _APART)
                points[seat][at] = share + nudge, f"{share:.0%}"
                taken[level] += 1
        lines = [self._line(seat, own) for seat, own in points.items()]
        return Chart(answer, lines, _levels((value, f"{value:.0%}") for value in (0, 0.5, 1)))

    @cached_property
    def stands(self) -> list[Stand]:
        """Each seat's latest belief."""
        latest = readings.last_beliefs(self.state).items()
        return [Stand(seat, turn.id, measures.ranked(belief)) for seat, (turn, belief) in latest]

    @property
    def leading(self) -> Chart | None:
        beliefs = [dict(stand.ranked) for stand in self.stands]
        return self._support(measures.ranked(measures.mixture(beliefs))[0][0]) if beliefs else None

    @property
    def each_answer(self) -> list[Chart]:
        return [self._support(answer) for answer in candidates(self.state)] if self._beliefs else []

    @property
    def disagreement(self) -> Chart | None:
        values = {
            at: readings.Reading(int(at), beliefs).divergence
            for at, beliefs in self._beliefs.items()
            if len(beliefs) > 1 and readings.is_read(self.state, int(at))
        }
        line = self._line(None, {at: (value, f"{value:.2f}") for at, value in values.items()})
        lines = self.state.spec.thresholds
        levels = _levels([(1, "1"), (lines.apart, "apart"), (lines.consensus, "agree")])
        return Chart("Disagreement", [line], levels) if values else None

    @cached_property
    def rounds(self) -> list[Spot]:
        step, last = ceil(self._span / _MOST_LABELS), min(self._span, self.state.last_round)
        return [Spot(self._x(n), str(HEIGHT - 4), str(n)) for n in range(1, last + 1, step)]

    @cached_property
    def marks(self) -> list[Spot]:
        """What the moderator did, between the last reading and the one that it could affect."""
        spots = []
        for round_, group in groupby(
            steers(self.state)[-_MOST_MARKS:], lambda a: self._affects(a.seq)
        ):
            actions = list(group)
            for n, action in enumerate(actions, 1):
                x = self._x(min(round_ - 1 + n / (2 * len(actions) + 1), self._span + 0.1))
                spots.append(Spot(x, str(TOP), f"You {action.summary}", f"a{action.seq}"))
        return spots

    def _affects(self, seq: int) -> int:
        round_ = bisect(self.state.round_starts, seq)
        later = any(turn.scheduled and turn.started > seq for turn in self.state.spoken(round_))
        return round_ + (not later)


def _levels(levels: Iterable[tuple[float, str]]) -> list[Spot]:
    return [Spot(str(LEFT), _y(value), label) for value, label in levels]
