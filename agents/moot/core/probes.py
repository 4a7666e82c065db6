"""Probes: calls that measure a meeting. No seat hears one, and one that fails stops nothing.

A probe is kept as a `Turn`, apart from the turns, so that it shares their retries, their
budget and their record of what was sent.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import ClassVar, Literal

from moot.core.cues import Call, Cue, Part, Prompt
from moot.core.drafts import Draft, Entry, question_text
from moot.core.feature import Feature, Move
from moot.core.log import Event
from moot.core.state import State, Turn
from moot.core.turns import begun, ended


def next_probe_id(state: State) -> str:
    return f"p{len(state.probes) + 1}"


def _closed(state: State, probe: str | None) -> State:
    return replace(state, unread=tuple(other for other in state.unread if other != probe))


class ProbeStarted(Event):
    type: Literal["probe_started"] = "probe_started"
    probe: str
    cue: Cue
    call: Call
    prompt: Prompt

    def apply(self, state: State, at: datetime) -> State:
        if self.probe != next_probe_id(state):
            raise ValueError("the probe is out of order")
        probe = begun(state, at, self.probe, self.cue, self.call, self.prompt)
        probes, probing = {**state.probes, probe.id: probe}, (*state.probing, probe.id)
        return replace(state, probes=probes, probing=probing, unread=(*state.unread, probe.id))


class ProbeEnded(Event):
    type: Literal["probe_ended"] = "probe_ended"
    probe: str
    text: str = ""
    error: str | None = None
    cut_off: bool = False

    def apply(self, state: State, at: datetime) -> State:
        status: Literal["failed", "done"] = "failed" if self.error else "done"
        probe = state.probes[self.probe].id
        return ended(
            state, probe, at, status, text=self.text, error=self.error, cut_off=self.cut_off
        )


class ProbeDropped(Event):
    """It is no longer wanted, and has no finding."""

    type: Literal["probe_dropped"] = "probe_dropped"
    probe: str

    def apply(self, state: State, at: datetime) -> State:
        return _closed(ended(state, state.probes[self.probe].id, at, "stopped"), self.probe)


class Finding(Event):
    """What code read in a probe's reply. A fold therefore never runs a parser."""

    probe: str | None = None
    about: tuple[str, ...] = ()  # every turn that it rests on

    def apply(self, state: State, at: datetime) -> State:
        if any(turn not in state.turns for turn in self.about):
            raise ValueError("it names a turn that is out of order")
        return self.note(_closed(state, self.probe))

    def note(self, state: State) -> State:
        raise NotImplementedError

    def stands(self, state: State) -> bool:
        return standing(state, self.about)


def standing(state: State, turns: Iterable[str]) -> bool:
    return all(turn in state.turns and state.turns[turn].status == "done" for turn in turns)


def shown(probe: Turn | Draft) -> tuple[str, ...]:
    parts = probe.parts if isinstance(probe, Draft) else probe.prompt.parts
    return tuple(part.turn for part in parts if part.turn)


def probe_draft(
    state: State, cue: Cue, model: str, system: str, parts: Sequence[Part], *, asked: bool = True
) -> Draft:
    """`asked` puts the question first."""
    seat = state.seat(cue.seat)
    seat = replace(seat, model=model, effort="low" if seat.effort and seat.model == model else None)
    parts = [Part("user", question_text(state)), *parts] if asked else parts
    history = tuple(Entry.of_part(state, index, part) for index, part in enumerate(parts))
    return Draft(cue, seat, state.profiles[model], system, history)


class Instrument(Feature):
    """A feature that starts probes in `meanwhile`, and is handed each one that has ended."""

    optional = True
    kinds: ClassVar[tuple[str, ...]]

    def read(self, state: State, probe: Turn) -> Sequence[Event]:
        """They include a `Finding` that names the probe, even if it only says that it failed."""
        raise NotImplementedError

    def wanted(self, state: State, probe: Turn) -> bool:
        return standing(state, (*probe.cue.about, *shown(probe)))

    def plan(self, state: State) -> Move | None:
        for probe in unread(state, *self.kinds):
            if not self.wanted(state, probe):
                return ProbeDropped(probe=probe.id)
            if not probe.under_way:
                return list(self.read(state, probe))
        return None

    def disown(self, state: State) -> Sequence[Event]:
        return [ProbeDropped(probe=probe.id) for probe in unread(state, *self.kinds)]


def unread(state: State, *kinds: str) -> list[Turn]:
    return [probe for name in state.unread if (probe := state.probes[name]).cue.kind in kinds]


class Probes(Feature):
    events = (ProbeStarted, ProbeEnded, ProbeDropped)
