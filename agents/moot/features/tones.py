"""A word to one seat about its manner, which the dial adds to that seat's next turn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from moot.core.cues import Cue
from moot.core.log import Event
from moot.core.state import Action, State, Turn

Tone = Literal["capitulating", "stonewalling", "overconfident", "evasive", "overcorrecting"]


class Nudge(NamedTuple):
    aim: str
    instruction: str
    eases: bool = False  # the automatic dial is a step lower for that turn


NUDGES: dict[Tone, Nudge] = {
    "capitulating": Nudge(
        "hold its ground",
        "You have been quick to give way. Concede a point only if you can name what proved it.",
    ),
    "stonewalling": Nudge(
        "engage with the other side",
        "Begin by stating the other side’s best point fairly, and then answer that very point.",
        eases=True,
    ),
    "overconfident": Nudge(
        "claim no more than it has shown",
        "Claim no more certainty than your reasons carry, and say what would change your mind.",
    ),
    "evasive": Nudge("commit to a view", "Commit to an answer, and say how sure you are."),
    "overcorrecting": Nudge(
        "keep what it had reasons for",
        "A challenge is no rebuke. Keep every position that you had good reasons for.",
        eases=True,
    ),
}


class ToneSet(Event):
    """For the seat's next turn in a round. It would bias a challenge."""

    type: Literal["tone_set"] = "tone_set"
    seat: str
    turn: str  # that called for it
    tone: Tone

    def apply(self, state: State, at: datetime) -> State:
        tones = {**state.get(Tones).by_seat, state.seats[self.seat].name: (state.seq, self)}
        return state.put(Tones(tones))

    def action(self, state: State) -> Action:
        summary = f"asked {self.seat} to {NUDGES[self.tone].aim}: it was {self.tone}"
        setting = f"tone {self.seat}"
        return Action(
            summary,
            source=self.turn,
            reaches="next round",
            seat=self.seat,
            setting=setting,
            rewinds=True,
        )


@dataclass(frozen=True)
class Tones:
    by_seat: Mapping[str, tuple[int, ToneSet]] = field(default_factory=dict)  # each with its seq


def nudge_for(state: State, cue: Cue) -> Nudge | None:
    _, tone = state.get(Tones).by_seat.get(cue.seat, (0, None))
    due = tone and cue.cause is None and state.turns[tone.turn].status == "done"
    return NUDGES[tone.tone] if tone and due else None


def tone_spent(state: State, turn: Turn) -> State:
    """Once the turn that it was for has finished."""
    tones = state.get(Tones).by_seat
    if turn.seat in tones and tones[turn.seat][0] < turn.started and turn.scheduled:
        return state.put(Tones({seat: t for seat, t in tones.items() if seat != turn.seat}))
    return state
