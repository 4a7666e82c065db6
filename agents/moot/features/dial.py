"""Contentiousness: how hard seats go at each other's arguments (after SocraSynth)."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from moot.core.drafts import Draft
from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.spec import CLERK, DialSetting
from moot.core.state import Action, State

FIRST, LAST = 0.9, 0.3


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


@dataclass(frozen=True)
class Setting:
    chosen: DialSetting | None = None


def setting(state: State) -> DialSetting:
    chosen = state.get(Setting).chosen
    return state.spec.contentiousness if chosen is None else chosen


def contentiousness(state: State, round_: int) -> float:
    """The setting, or on `auto` a straight fall over the rounds that were planned."""
    if (chosen := setting(state)) != "auto":
        return chosen
    progress = min((round_ - 1) / max(state.spec.rounds - 1, 1), 1)
    return round(FIRST - (FIRST - LAST) * max(progress, 0), 2)


class ContentiousnessSet(Event):
    type: Literal["contentiousness_set"] = "contentiousness_set"
    value: DialSetting

    def apply(self, state: State, at: datetime) -> State:
        return state.put(Setting(self.value))

    def action(self, state: State) -> Action:
        value = self.value
        shown = value if value == "auto" else f"{value:g} ({level(value).name.lower()})"
        return Action(f"set contentiousness to {shown}", reaches="seats", setting="dial")


class SetContentiousness(Command):
    type: Literal["set_contentiousness"] = "set_contentiousness"
    value: DialSetting
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        return [] if self.value == setting(state) else [ContentiousnessSet(value=self.value)]


class Dial(Feature):
    optional = True
    events = (ContentiousnessSet,)
    commands = (SetContentiousness,)
    templates = {"panel": "features/dial/panel.html"}

    def brief(self, state: State, draft: Draft) -> Draft:
        if draft.seat.name == CLERK or draft.cue.continues:
            return draft
        value = contentiousness(state, draft.cue.round)
        return draft.with_brief(f"{level(value).instruction} (Contentiousness: {value:g} of 1.)")

    def describe(self, state: State) -> dict[str, Any]:
        value = contentiousness(state, state.round)
        _, name, instruction = level(value)
        dial = {"auto": setting(state) == "auto", "level": name, "instruction": instruction}
        return {"contentiousness": value, "dial": dial}
