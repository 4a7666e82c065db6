"""A log made ready for replay: its moments, its turning points, and its state at any of them."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from moot.catalog import ENGINE
from moot.core.log import SYSTEM, Record
from moot.core.retrospect import TurningPoint
from moot.core.state import State
from moot.core.words import clipped

_KEPT_STATES = 64
_QUOTED = 70


class Stop(NamedTuple):
    moment: int
    round: int
    actor: str
    at: datetime
    point: TurningPoint


def moments_in(records: Sequence[Record]) -> list[int]:
    """The last seq of each change. Between these, nobody ever saw the session."""
    return [*(one.seq for one, later in pairwise(records) if one.at != later.at), records[-1].seq]


class Reel:
    """It keeps states at even steps, so that a jump folds only the events since the last."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._records, self.moments = records, moments_in(records)
        self._step = len(records) // _KEPT_STATES + 1
        self._kept: list[State | None] = [None]
        self.stops: list[Stop] = []
        state = None
        for record in records:
            state = ENGINE.fold([record], state)
            if record.seq % self._step == 0:
                self._kept.append(state)
            if point := _turning_point(state, record):
                stop = Stop(self.moment(record.seq), state.round, record.actor, record.at, point)
                self.stops.append(stop)

    def moment(self, seq: int) -> int:
        """The one that this event belongs to."""
        return self.moments[min(bisect_left(self.moments, seq), len(self.moments) - 1)]

    def state_at(self, seq: int) -> State:
        moment = self.moment(seq)
        nearest = moment // self._step
        return ENGINE.fold(self._records[nearest * self._step : moment], self._kept[nearest])


def _turning_point(state: State, record: Record) -> TurningPoint | None:
    for feature in ENGINE.features(state):
        if point := feature.turning_point(state, record.event):
            return point
    if record.actor != SYSTEM and state.actions and state.actions[-1].seq == record.seq:
        action = state.actions[-1]
        summary = ": ".join(
            filter(None, [action.summary.rstrip("."), clipped(action.text, _QUOTED)])
        )
        return TurningPoint("moderator", summary, f"a{record.seq}", action.by)
    return None
