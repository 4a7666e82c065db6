"""Checking each turn and each round for alarms, once its beliefs are in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from moot.core.feature import Feature, Move
from moot.core.log import Event
from moot.core.probes import standing
from moot.core.session import RolledBack
from moot.core.spec import CLERK
from moot.core.state import State
from moot.core.transcript import Row
from moot.core.turns import TurnFinished
from moot.features.instruments import alarms, beliefs
from moot.features.instruments.alarms import Alarm
from moot.features.instruments.readings import is_read, said_in


@dataclass(frozen=True)
class Raised:
    id: str
    seq: int
    round: int
    alarm: Alarm


@dataclass(frozen=True)
class Vigil:
    due: tuple[str, ...] = ()  # turns to check
    evidence: Mapping[int, bool] = field(default_factory=dict)  # by checked round: any was new
    raised: tuple[Raised, ...] = ()

    @property
    def round(self) -> int:
        """The last that was checked."""
        return len(self.evidence)


class Checked(Event):
    """Of one turn, or with no `turn`, of a whole round."""

    type: Literal["checked"] = "checked"
    round: int
    turn: str | None = None
    alarms: tuple[Alarm, ...] = ()
    evidence: bool = False

    def apply(self, state: State, at: datetime) -> State:
        vigil, seq = state.get(Vigil), state.seq
        if any(t and t not in state.turns for a in self.alarms for t in (a.turn, a.like)):
            raise ValueError("it names a turn that is out of order")
        if not (self.turn or self.round == vigil.round + 1) or self.round < 1:
            raise ValueError("the round is out of order")
        new = (Raised(f"w{seq}-{n}", seq, self.round, a) for n, a in enumerate(self.alarms))
        evidence = vigil.evidence if self.turn else {**vigil.evidence, self.round: self.evidence}
        due = tuple(turn for turn in vigil.due if turn != self.turn)
        return state.put(Vigil(due, evidence, (*vigil.raised, *new)))


def is_live(state: State, raised: Raised) -> bool:
    if turn := raised.alarm.turn:
        return standing(state, [turn])
    return raised.round <= state.round and state.round_starts[raised.round - 1] < raised.seq


def live_alarms(state: State) -> list[Raised]:
    return [raised for raised in state.get(Vigil).raised if is_live(state, raised)]


class Watch(Feature):
    optional = True
    events = (Checked,)

    def observe(self, state: State, event: Event) -> State:
        vigil = state.get(Vigil)
        if isinstance(event, TurnFinished):
            turn = state.turns[event.turn]
            if turn.seat != CLERK and not turn.cue.sealed:
                return state.put(replace(vigil, due=(*vigil.due, turn.id)))
        if isinstance(event, RolledBack):
            kept = {n: new for n, new in vigil.evidence.items() if n <= event.round}
            return state.put(replace(vigil, evidence=kept))
        return state

    def plan(self, state: State) -> Move | None:
        if state.closed:
            return None
        vigil, unpolled = state.get(Vigil), {turn.id for turn in beliefs.awaited(state)}
        for turn in (state.turns[name] for name in vigil.due if name not in unpolled):
            found = alarms.of_turn(state, turn) if turn.status == "done" else []
            return Checked(round=turn.round, turn=turn.id, alarms=tuple(found))
        round_ = vigil.round + 1
        if not is_read(state, round_):
            return None
        said = said_in(state, round_)
        if not said and round_ == state.round:  # It failed, and may be retried.
            return None
        since = max((turn.started for turn in said_in(state, round_ - 1)), default=0)
        told = bool(said) and alarms.was_told(state, since, said[-1].started)
        new = told or bool(said and alarms.new_evidence(state, said))
        return Checked(round=round_, alarms=tuple(alarms.of_round(state, round_)), evidence=new)

    def rows(self, state: State) -> list[Row]:
        last_rollback = state.rolled_back[-1].stop if state.rolled_back else 0
        return [
            Row(
                raised.id,
                raised.seq,
                max(raised.seq, last_rollback),
                "features/instruments/alarm.html",
                raised,
                f"> **Moot noticed:** {raised.alarm.text}",
            )
            for raised in state.get(Vigil).raised
        ]

    def view(self, state: State) -> dict[str, Any]:
        return {"live_alarms": {raised.id for raised in live_alarms(state)}}

    def describe(self, state: State) -> dict[str, Any]:
        return {"alarms": [{"round": r.round, **r.alarm.model_dump()} for r in live_alarms(state)]}
