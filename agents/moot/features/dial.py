"""Contentiousness: how hard seats go at each other's arguments (after SocraSynth)."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

from moot.core.drafts import Draft
from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.session import RolledBack
from moot.core.spec import CLERK, DialSetting
from moot.core.state import Action, State
from moot.core.turns import TurnFinished
from moot.features.tones import ToneSet, nudge_for, tone_spent

DIAL = "dial"
AUTO_DIAL = "automatic dial"  # for `Cue.ignores`, where there is no other view to contest yet
FIRST, LAST = 0.9, 0.3
STEP = 0.2


class Level(NamedTuple):
    value: float
    name: str
    instruction: str


# Each is about how to treat the other side's argument, so that a low dial never means "agree".
LEVELS = (
    Level(
        0.9,
        "Attack",
        "Attack the assumptions behind the opposing view. Bring counter-examples and "
        "alternatives, and concede nothing that has not been proved.",
    ),
    Level(0.7, "Press", "Press your case, granting only what is plainly right in the other view."),
    Level(0.5, "Weigh", "Weigh both sides evenly, and say where the balance falls and why."),
    Level(
        0.3,
        "Build",
        "Build on the points that have held up, check their details, and name what is still "
        "open. Keep any objection that has not been met.",
    ),
    Level(
        0.0,
        "Consolidate",
        "Consolidate what has been established and tighten its wording. Open no new line of "
        "attack, but state any disagreement that you still hold.",
    ),
)


def level(value: float) -> Level:
    return min(LEVELS, key=lambda level: round(abs(level.value - value), 6))


class DialMoved(Event):
    """The automatic dial's value from this round on."""

    type: Literal["dial_moved"] = "dial_moved"
    round: int
    was: float
    value: float
    why: str

    @property
    def summary(self) -> str:
        if self.value == self.was:
            return f"held contentiousness at {self.value:g}: {self.why}"
        verb = "raised" if self.value > self.was else "lowered"
        return f"{verb} contentiousness from {self.was:g} to {self.value:g}: {self.why}"

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Setting), moves=(*state.get(Setting).moves, self)))

    def action(self, state: State) -> Action:
        if self.value == cooled(self.was, cooling(state)):
            # It is what a speaker who did not wait was sent.
            return Action(self.summary, rewinds=True)
        return Action(self.summary, reaches="seats", setting=DIAL, rewinds=True)


@dataclass(frozen=True)
class Setting:
    chosen: DialSetting | None = None
    moves: tuple[DialMoved, ...] = ()
    lap: int | None = None


def lapped(state: State, lap: int) -> State:
    """For a format whose rounds come in passes. The dial cools by pass, and not by round."""
    return state.put(replace(state.get(Setting), lap=lap))


def setting(state: State) -> DialSetting:
    chosen = state.get(Setting).chosen
    return state.spec.contentiousness if chosen is None else chosen


def cooling(state: State) -> float:
    """A round's share of a straight fall over the rounds that were planned."""
    return (FIRST - LAST) / max(state.spec.rounds - 1, 1)


def cooled(value: float, by: float) -> float:
    return round(min(value, max(value - by, LAST)), 2)


def contentiousness(state: State, round_: int) -> float:
    """The setting. On `auto`, the last move, cooled for each round since that had no reading."""
    if (chosen := setting(state)) != "auto":
        return chosen
    round_ = state.get(Setting).lap or round_
    moves = (move for move in reversed(state.get(Setting).moves) if move.round <= round_)
    since, value = next(((move.round, move.value) for move in moves), (1, FIRST))
    return cooled(value, cooling(state) * (round_ - since))


class ContentiousnessSet(Event):
    type: Literal["contentiousness_set"] = "contentiousness_set"
    value: DialSetting

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Setting), chosen=self.value))

    def action(self, state: State) -> Action:
        value = self.value
        shown = value if value == "auto" else f"{value:g} ({level(value).name.lower()})"
        return Action(f"set contentiousness to {shown}", reaches="seats", setting=DIAL)


class SetContentiousness(Command):
    type: Literal["set_contentiousness"] = "set_contentiousness"
    value: DialSetting
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        return [] if self.value == setting(state) else [ContentiousnessSet(value=self.value)]


class Dial(Feature):
    optional = True
    events = (ContentiousnessSet, DialMoved, ToneSet)
    commands = (SetContentiousness,)
    templates = {"panel": "features/dial/panel.html"}

    def observe(self, state: State, event: Event) -> State:
        """A setting by hand outlives a rollback. The automatic moves follow their readings."""
        if isinstance(event, RolledBack):
            now = state.get(Setting)
            moves = tuple(move for move in now.moves if move.round <= event.round + 1)
            return state.put(replace(now, moves=moves))
        if isinstance(event, TurnFinished):
            return tone_spent(state, state.turns[event.turn])
        return state

    def brief(self, state: State, draft: Draft) -> Draft:
        if draft.seat.name == CLERK or draft.cue.continues or DIAL in draft.cue.ignores:
            return draft
        if AUTO_DIAL in draft.cue.ignores and setting(state) == "auto":
            return draft
        value = contentiousness(state, draft.cue.round)
        nudge = nudge_for(state, draft.cue)
        if nudge and nudge.eases and setting(state) == "auto":
            value = round(max(value - STEP, 0), 2)
        draft = draft.with_brief(f"{level(value).instruction} (Contentiousness: {value:g} of 1.)")
        return draft.with_brief(nudge.instruction) if nudge else draft

    def view(self, state: State) -> dict[str, Any]:
        first = next(state.calls, None)
        return {"levels": LEVELS, "dial_by_hand": first and AUTO_DIAL in first.cue.ignores}

    def describe(self, state: State) -> dict[str, Any]:
        moves = state.get(Setting).moves
        value = contentiousness(state, max(state.round, moves[-1].round if moves else 0))
        _, name, instruction = level(value)
        dial: dict[str, Any] = {
            "auto": setting(state) == "auto",
            "level": name,
            "instruction": instruction,
        }
        current = moves and moves[-1].round >= state.round
        dial["last_move"] = moves[-1].summary if current and dial["auto"] else None
        return {"contentiousness": value, "dial": dial}
