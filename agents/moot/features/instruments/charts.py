"""Where each line, dot and mark of the charts goes. The templates only draw them."""

from bisect import bisect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from moot.core.log import SYSTEM
from moot.core.state import State, Turn
from moot.features.instruments import measures, readings
from moot.features.instruments.answers import candidates
from moot.features.instruments.measures import Belief

WIDTH, HEIGHT = 228, 104
LEFT, RIGHT, TOP, BOTTOM = 30, 220, 16, 86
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
    def _beliefs(self) -> dict[int, Mapping[str, Belief]]:
        """A seat's dot appears as soon as its belief does, before the round's reading."""
        rounds = ((n, readings.stands(self.state, n)) for n in range(1, self.state.round + 1))
        return {n: {seat: held[1] for seat, held in found.items()} for n, found in rounds if found}

    @cached_property
    def _span(self) -> int:
        return max(self.state.round, min(self.state.last_round, _MOST_LABELS), 2)

    def _x(self, round_: float) -> str:
        return f"{LEFT + 8 + max(round_ - 1, 0) / (self._span - 1) * (RIGHT - LEFT - 16):.1f}"

    def _line(self, seat: str | None, values: Mapping[int, float], words: str) -> Line:
        """A round with no value leaves a gap."""
        path = " ".join(
            f"{'L' if n - 1 in values else 'M'}{self._x(n)} {_y(value)}"
            for n, value in values.items()
        )
        dotted = (n for n in values if self._span <= _MOST_DOTS or n + 1 not in values)
        dots = [
            Spot(self._x(n), _y(values[n]), f"Round {n}: {words.format(values[n])}") for n in dotted
        ]
        return Line(seat, path, dots)

    def _support(self, answer: str) -> Chart:
        lines = []
        for seat in self.state.seats:
            held = {n: by[seat].get(answer, 0.0) for n, by in self._beliefs.items() if seat in by}
            lines.append(self._line(seat, held, "{:.0%}"))
        return Chart(answer, lines, _levels((value, f"{value:.0%}") for value in (0, 0.5, 1)))

    @cached_property
    def stands(self) -> list[Stand]:
        """Each seat's latest belief."""
        latest: dict[str, tuple[Turn, Belief]] = {}
        for round_ in list(self._beliefs)[-3:]:
            latest |= readings.stands(self.state, round_)
        return [Stand(seat, t.id, measures.ranked(belief)) for seat, (t, belief) in latest.items()]

    @property
    def leading(self) -> Chart | None:
        beliefs = [dict(stand.ranked) for stand in self.stands]
        return self._support(measures.ranked(measures.mixture(beliefs))[0][0]) if beliefs else None

    @property
    def each_answer(self) -> list[Chart]:
        return [self._support(answer) for answer in candidates(self.state)] if self._beliefs else []

    @property
    def disagreement(self) -> Chart | None:
        values = {each.round: each.divergence for each in readings.readings(self.state)}
        lines = self.state.spec.thresholds
        levels = _levels([(1, "1"), (lines.apart, "apart"), (lines.consensus, "agree")])
        return (
            Chart("Disagreement", [self._line(None, values, "{:.2f}")], levels) if values else None
        )

    @cached_property
    def rounds(self) -> list[Spot]:
        step = -(-self._span // _MOST_LABELS)
        return [Spot(self._x(n), str(HEIGHT - 4), str(n)) for n in range(1, self._span + 1, step)]

    @cached_property
    def marks(self) -> list[Spot]:
        """What the moderator did, between the last reading and the one that it could affect."""
        state = self.state
        steered = [
            action
            for action in state.actions
            if action.actor != SYSTEM and action.reaches != "nobody" and state.stands(action.seq)
        ]
        spots = []
        for round_, group in groupby(steered[-_MOST_MARKS:], lambda a: self._affects(a.seq)):
            actions = list(group)
            for n, action in enumerate(actions, 1):
                x = self._x(min(round_ - 1 + n / (len(actions) + 1), self._span))
                spots.append(Spot(x, str(TOP), f"You {action.summary}", f"a{action.seq}"))
        return spots

    def _affects(self, seq: int) -> int:
        round_ = bisect(self.state.round_starts, seq)
        later = any(turn.started > seq for turn in self.state.spoken.get(round_, ()))
        return round_ + (not later)


def _levels(levels: Iterable[tuple[float, str]]) -> list[Spot]:
    return [Spot(str(LEFT), _y(value), label) for value, label in levels]
