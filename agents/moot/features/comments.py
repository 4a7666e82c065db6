"""What people say to each other about a session. No model is ever sent it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from moot.core.errors import Conflict
from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.retrospect import Passage
from moot.core.state import Action, State
from moot.core.values import Name, Text
from moot.core.visibility import with_names
from moot.core.words import clipped, plain

MAX_COMMENTS = 2_000
_QUOTED = 120


@dataclass(frozen=True)
class Margin:
    seqs: frozenset[int] = frozenset()


def comments(state: State) -> list[Action]:
    seqs = state.get(Margin).seqs
    return [action for action in state.actions if action.seq in seqs] if seqs else []


class Commented(Event):
    type: Literal["commented"] = "commented"
    text: str
    turn: str | None = None

    def apply(self, state: State, at: datetime) -> State:
        return state.put(Margin(state.get(Margin).seqs | {state.seq}))

    def action(self, state: State) -> Action:
        if not self.turn:
            return Action("commented", self.text)
        turn = state.turns[self.turn]
        quote = clipped(plain(with_names(state, turn.text)), _QUOTED)
        return Action(f"commented on {turn.seat}’s turn", self.text, quote, source=turn.id)


class Comment(Command):
    """On the session, or on one `turn`. It is for people: no model is sent it."""

    type: Literal["comment"] = "comment"
    text: Text
    turn: Name | None = None
    permission = "comment"
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        if len(state.get(Margin).seqs) >= MAX_COMMENTS:
            raise Conflict(f"This session has reached its limit of {MAX_COMMENTS:,} comments.")
        return [Commented(text=self.text, turn=self.turn and state.find_turn(self.turn).id)]


class Comments(Feature):
    events = (Commented,)
    commands = (Comment,)
    templates = {
        "side": "features/comments/side.html",
        "action": "features/comments/mark.html",
        "turn_for_all": "features/comments/turn.html",
        "footer_for_all": "features/comments/composer.html",
        "dialog:comment": "features/comments/dialog.html",
    }

    def view(self, state: State) -> dict[str, Any]:
        return {"comment_seqs": state.get(Margin).seqs}

    def passages(self, state: State) -> list[Passage]:
        return [
            Passage(f"a{c.seq}", "note", f"{c.actor} {c.summary}", c.text) for c in comments(state)
        ]

    def describe(self, state: State) -> dict[str, Any]:
        return {
            "comments": [
                {
                    "id": f"a{c.seq}",
                    "by": c.actor,
                    "at": c.at.isoformat(),
                    "turn": c.source,
                    "text": c.text,
                }
                for c in comments(state)
            ]
        }
