"""A question that code puts to a seat, and whose answer code reads."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from moot.core.cues import Blanks, Cue
from moot.core.drafts import Draft
from moot.core.errors import Conflict
from moot.core.feature import Feature, Move
from moot.core.log import Event
from moot.core.prompts import quoted
from moot.core.state import Action, State, Turn
from moot.core.turns import TurnStopped, awaited
from moot.core.values import Frozen

_BROADCASTS_HEARD = 8


class Menu(Frozen):
    """Options that code has found feasible. The result is `keep`, and up to `take` of them."""

    slot: str
    options: tuple[tuple[str, ...], ...]
    take: int = 1
    keep: tuple[str, ...] = ()
    default: tuple[int, ...] = (0,)  # the solver's choice


class SeatConsulted(Event):
    type: Literal["seat_consulted"] = "seat_consulted"
    cue: Cue
    menus: tuple[Menu, ...] = ()

    def apply(self, state: State, at: datetime) -> State:
        state.seat(self.cue.seat)
        questions = state.get(Questions)
        return state.put(
            Questions({**questions.asked, state.seq: self}, (*questions.open, state.seq))
        )


class ConsultationClosed(Event):
    type: Literal["consultation_closed"] = "consultation_closed"
    consultation: int

    def apply(self, state: State, at: datetime) -> State:
        questions = state.get(Questions)
        still = tuple(seq for seq in questions.open if seq != self.consultation)
        owed = tuple(cue for cue in state.owed if cue.cause != self.consultation)
        return replace(state, owed=owed).put(replace(questions, open=still))


class Broadcast(Event):
    """What one seat tells the others. Code words it, from what was decided."""

    type: Literal["broadcast"] = "broadcast"
    seat: str
    summary: str
    text: str = ""

    def apply(self, state: State, at: datetime) -> State:
        return state

    def action(self, state: State) -> Action:
        return Action(self.summary, text=self.text, by=self.seat)


@dataclass(frozen=True)
class Questions:
    asked: Mapping[int, SeatConsulted] = field(default_factory=dict)  # by seq
    open: tuple[int, ...] = ()


def consult(
    state: State,
    seat: str,
    kind: str,
    task: str,
    menus: Iterable[Menu] = (),
    *,
    words: int | None = None,
    pattern: str | None = None,
    blanks: Blanks | None = None,
    search: bool = False,
) -> SeatConsulted:
    cue = Cue(
        seat=seat,
        round=state.round,
        kind=kind,
        task=task,
        words=words,
        pattern=pattern,
        blanks=blanks if state.profiles[state.seat(seat).model].small else None,
        search=search,
    )
    return SeatConsulted(cue=cue, menus=tuple(menus))


Reader = Callable[[State, SeatConsulted, Turn | None], list[Event]]


def consulted(state: State, read: Reader) -> Move | None:
    """Put every open question at once, and `read` each answer. A turn that failed reads as None."""
    questions, busy = state.get(Questions), {turn.seat for turn in state.under_way}
    if not questions.open:
        return None
    turns = state.turns.values()
    answers = {t.cue.cause: t for t in turns if t.status != "retracted" and not t.cue.continues}
    for seq in questions.open:
        asked, turn = questions.asked[seq], answers.get(seq)
        if not turn and not state.seat(asked.cue.seat).muted:
            if asked.cue.seat not in busy:
                return asked.cue.model_copy(update={"cause": seq})
        elif not turn or not turn.under_way:
            heard = turn if turn and turn.status == "done" else None
            return [ConsultationClosed(consultation=seq), *read(state, asked, heard)]
    return awaited(state)


def unless_under_way(state: State, events: list[Event]) -> list[Event]:
    questions = state.get(Questions)
    under_way = {questions.asked[seq].cue.kind for seq in questions.open}
    if any(isinstance(e, SeatConsulted) and e.cue.kind in under_way for e in events):
        raise Conflict("The seats are doing that already.")
    return events


def called_off(state: State, *kinds: str) -> list[Event]:
    """End the open questions of these kinds, whose facts have changed."""
    questions = state.get(Questions)
    stale = [seq for seq in questions.open if questions.asked[seq].cue.kind in kinds]
    stopped = (TurnStopped(turn=turn.id) for turn in state.under_way if turn.cue.cause in stale)
    return [*stopped, *(ConsultationClosed(consultation=seq) for seq in stale)]


def reopened(state: State, turn: Turn) -> State:
    """For a redo, so that the new answer is read too."""
    questions, seq = state.get(Questions), turn.cue.cause or 0
    if seq not in questions.asked or seq in questions.open:
        return state
    return state.put(replace(questions, open=(*questions.open, seq)))


def without_redo(state: State, turn: Turn) -> State:
    """For a redo of an answer that was acted on, where the format will ask afresh."""
    return replace(state, owed=tuple(cue for cue in state.owed if cue.replaces != turn.id))


def is_settled(state: State, turn: Turn) -> bool:
    questions = state.get(Questions)
    return turn.cue.cause in questions.asked and turn.cue.cause not in questions.open


class Consultations(Feature):
    optional = True
    events = (SeatConsulted, ConsultationClosed, Broadcast)

    def brief(self, state: State, draft: Draft) -> Draft:
        """Earlier turns name options by numbers that no longer hold, so broadcasts stand in."""
        draft = replace(draft, history=tuple(e for e in draft.history if not e.part.turn))
        since = state.round_starts[-2] if state.round > 1 else 0
        news = [f"{a.by} {a.summary}" for a in state.actions if a.by and a.seq > since]
        if not news or draft.cue.continues:
            return draft
        return draft.with_brief(quoted("So far", "\n".join(news[-_BROADCASTS_HEARD:])))
