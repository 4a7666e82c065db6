"""Turning the readings into moves of the dial, and the ratings into each seat's tone."""

from dataclasses import dataclass, replace

from moot.core.feature import Feature, Move
from moot.core.log import Event
from moot.core.probes import standing
from moot.core.state import State, Turn
from moot.features import dial
from moot.features.dial import DialMoved, Setting
from moot.features.instruments.controller import Signal, steer, tone_for
from moot.features.instruments.ratings import TurnsRated, mean_of
from moot.features.instruments.readings import is_flat, reading, said_in, silenced
from moot.features.instruments.watch import Checked, Vigil
from moot.features.tones import Tone, Tones, ToneSet

_ALARMING: dict[str, Tone] = {"gave_way": "capitulating", "overcorrected": "overcorrecting"}


@dataclass(frozen=True)
class Manners:
    due: tuple[tuple[str, Tone], ...] = ()  # by the turn that calls for it


def signal(state: State, round_: int) -> Signal | None:
    if not (now := reading(state, round_)) or silenced(state, now):
        return None
    lines, before = state.spec.thresholds, reading(state, round_ - 1)
    agreed, hasty = now.is_agreed(lines), ""
    if agreed and round_ == 1:
        hasty = "from the start"
    elif agreed and before and before.divergence >= lines.consensus:
        if any(_tone(state, turn) == "capitulating" for turn in said_in(state, round_)):
            hasty = "because one gave way"
        elif not state.get(Vigil).evidence.get(round_, True):
            hasty = "without new evidence"
        elif round_ == 2 and before.is_apart(lines):
            hasty = "after one exchange"
    return Signal(is_flat(state, round_), agreed, hasty)


def _tone(state: State, turn: Turn) -> Tone | None:
    conduct = None if turn.cue.sealed else mean_of(state, turn.id, "conduct")  # It had no peer.
    return tone_for(conduct, mean_of(state, turn.id, "certainty"), mean_of(state, turn.id, "score"))


class Steering(Feature):
    optional = True

    def observe(self, state: State, event: Event) -> State:
        called: list[tuple[str, Tone | None]]
        match event:
            case TurnsRated() if not event.swapped:
                called = [(r.turn, _tone(state, state.turns[r.turn])) for r in event.ratings]
            case Checked(turn=str(turn)):
                called = [(turn, _ALARMING[a.kind]) for a in event.alarms if a.kind in _ALARMING]
            case ToneSet():
                rest = tuple(each for each in state.get(Manners).due if each[0] != event.turn)
                return state.put(Manners(rest))
            case _:
                return state
        # Only a seat's newest rating counts, even where it calls for nothing.
        called.sort(key=lambda each: state.turns[each[0]].started)
        newest = {state.turns[turn].seat: (turn, tone) for turn, tone in called}
        kept = [each for each in state.get(Manners).due if state.turns[each[0]].seat not in newest]
        told = {tone.turn for _, tone in state.get(Tones).by_seat.values()}
        new = [(turn, tone) for turn, tone in newest.values() if tone and turn not in told]
        return state.put(replace(state.get(Manners), due=(*kept, *new)))

    def plan(self, state: State) -> Move | None:
        if state.closed:
            return None
        for turn, tone in state.get(Manners).due:
            if standing(state, [turn]) and _speaks_again(state, seat := state.turns[turn].seat):
                return ToneSet(seat=seat, turn=turn, tone=tone)
        setting, round_ = state.get(Setting), state.get(Vigil).round
        steered = setting.moves[-1].round if setting.moves else 1
        if dial.setting(state) != "auto" or not steered <= round_ < state.last_round:
            return None
        if not (seen := signal(state, round_)):
            return None
        was = dial.contentiousness(state, round_)
        rises = sum(move.value > move.was for move in setting.moves)
        value, why = steer(was, seen, rises=rises, cooling=dial.cooling(state))
        return DialMoved(round=round_ + 1, was=was, value=value, why=why)


def _speaks_again(state: State, seat: str) -> bool:
    begun = any(t.seat == seat and t.scheduled for t in state.spoken(state.round))
    return state.round < state.last_round or not begun
