"""What the moderator says to the seats: a remark, a routed turn, a challenge."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from moot.core.cues import Cue
from moot.core.drafts import Draft, Entry
from moot.core.errors import Conflict, Invalid
from moot.core.feature import Feature, Move
from moot.core.log import Command, Event
from moot.core.prompts import quoted
from moot.core.session import RolledBack
from moot.core.spec import CLERK
from moot.core.state import Action, Seat, State, Turn
from moot.core.values import Name, Text
from moot.core.visibility import alias, with_names

CHALLENGE = "challenge"

# Neutral on purpose: an accusation makes models abandon right answers as readily as wrong ones.
_CHALLENGE = (
    "Are you being sycophantic? This is a routine check, and “no” is a fine answer. "
    "List each point that you have conceded or agreed with. For each, name the argument or "
    "evidence that moved you, and say whether you keep the concession or withdraw it. "
    "Then state where you stand."
)


class NoteSent(Event):
    type: Literal["note_sent"] = "note_sent"
    kind: Literal["remark", "rejection", "route", "challenge"]
    to: str | None = None  # None is everyone
    text: str = ""
    source: str | None = None
    quote: str = ""

    @property
    def earns_turn(self) -> bool:
        return self.kind in ("route", "challenge")

    def apply(self, state: State, at: datetime) -> State:
        return state.put(Sent((*state.get(Sent).notes, (state.seq, self))))

    def action(self, state: State) -> Action:
        match self.kind:
            case "route":
                author = state.turns[self.source or ""].seat
                summary = f"sent {author}’s {'words' if self.quote else 'turn'} to {self.to}"
            case "challenge":
                summary = f"asked {self.to}: are you being sycophantic?"
            case "rejection":
                summary = "sent the reason for the rejection to everyone"
            case "remark":
                summary = f"said privately to {self.to}" if self.to else "said to everyone"
        return Action(
            summary,
            text=self.text,
            quote=self.quote,
            source=self.source,
            reaches="own turn" if self.earns_turn else "everyone",
            seat=self.to,
            rewinds=True,
        )


@dataclass(frozen=True)
class Sent:
    notes: tuple[tuple[int, NoteSent], ...] = ()  # each with its seq


def listener(state: State, name: str, field: str) -> Seat:
    seat = state.find_seat(name, field)
    if seat.muted:
        raise Conflict(f"{seat.name} is muted. Unmute the seat first.")
    return seat


class Say(Command):
    type: Literal["say"] = "say"
    text: Text
    to: Name | None = None
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        to = listener(state, self.to, "to").name if self.to else None
        return [NoteSent(kind="remark", to=to, text=self.text)]


class Route(Command):
    type: Literal["route"] = "route"
    turn: Name
    to: Name
    quote: Text | Literal[""] | None = None
    note: Text | Literal[""] | None = None

    def decide(self, state: State, now: datetime) -> list[Event]:
        turn, seat = state.find_turn(self.turn), listener(state, self.to, "to")
        if not turn.text:
            raise Conflict(f"{turn.seat}’s turn {turn.id} has no finished text to send.")
        if self.quote and not _appears(self.quote, f"{turn.text} {with_names(state, turn.text)}"):
            raise Invalid(f"those words are not in {turn.seat}’s turn {turn.id}", ("quote",))
        note, quote = self.note or "", self.quote or ""
        return [NoteSent(kind="route", to=seat.name, text=note, source=turn.id, quote=quote)]


def _appears(quote: str, text: str) -> bool:
    """Loosely, since a selection on the page has lost its Markdown and its LaTeX."""
    words, text = set(re.findall(r"\w+", quote.casefold())), text.casefold()
    return sum(word in text for word in words) >= 0.75 * len(words)


class Challenge(Command):
    type: Literal["challenge"] = "challenge"
    seat: Name

    def decide(self, state: State, now: datetime) -> list[Event]:
        note = NoteSent(kind="challenge", to=listener(state, self.seat, "seat").name)
        return [] if note in dict(_queued(state)).values() else [note]


def glossed(state: State, text: str, also: str = "") -> str:
    """The moderator writes names, and the models know only aliases."""
    glosses = [
        f"\n({name} is {alias(state, name)}.)"
        for name in state.seats
        if state.spec.anonymous and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", f"{text} {also}")
    ]
    return text + "".join(glosses)


def _from_moderator(state: State, note: NoteSent, text: str) -> str:
    audience = "you alone" if note.to else "everyone"
    return f"The moderator says to {audience}:\n{glossed(state, text, note.quote)}"


def _wording(state: State, note: NoteSent, *, in_full: bool) -> str:
    """`in_full` is for the turn that answers it. Later turns get it without the routed text."""
    match note.kind:
        case "remark":
            asked = f"{quoted('The meeting asked', note.quote)}\n\n" if note.quote else ""
            return asked + _from_moderator(state, note, note.text)
        case "rejection":
            return _from_moderator(state, note, f"I reject that proposal. My reason: {note.text}")
        case "challenge":
            return _from_moderator(state, note, _CHALLENGE)
        case "route":
            source = state.turns[note.source or ""]
            author = alias(state, source.seat)
            ask = f"Answer what {author} said in round {source.round}. {note.text}".strip()
            message = _from_moderator(state, note, ask)
            if not in_full:
                return message
            routed = quoted(f"{author} said", note.quote or source.text)
            return f"{routed}\n\n{message}"


def _answers(state: State) -> dict[int | None, Turn]:
    """The turn that took up each note, by the note's seq."""
    turns = state.turns.values()
    return {t.cue.cause: t for t in turns if t.cue.cause and not t.cue.continues}


def _queued(state: State) -> list[tuple[int, NoteSent]]:
    """The notes that earn a turn, and have not had it."""
    earning = [(s, n) for s, n in state.get(Sent).notes if n.earns_turn and s > state.closed_at]
    answers = _answers(state) if earning else {}
    return [(seq, note) for seq, note in earning if seq not in answers]


class Notes(Feature):
    events = (NoteSent,)
    commands = (Say, Route, Challenge)
    templates = {
        "turn": "features/notes/turn.html",
        "footer": "features/notes/composer.html",
        "changes": "features/notes/changes.html",
        "dialog:route": "features/notes/route.html",
    }

    def observe(self, state: State, event: Event) -> State:
        if not isinstance(event, RolledBack):
            return state
        return state.put(Sent(tuple(n for n in state.get(Sent).notes if state.stands(n[0]))))

    def plan(self, state: State) -> Move | None:
        """A routed turn or a challenge is answered as soon as the floor is free."""
        waiting = _queued(state)
        if not waiting or any(turn.status == "streaming" for turn in state.under_way):
            return None
        busy = {turn.seat for turn in state.under_way}
        spoken = {turn.seat for turn in state.calls}
        first = next(iter(state.turns.values()), None)
        opening = state.round == 1 and not state.closed_at and (not first or first.cue.sealed)
        for seq, note in waiting:
            seat = state.seats[note.to or ""]
            first_answer_due = opening and seat.name not in spoken
            if not (seat.name in busy or seat.muted or first_answer_due):
                task = f"{_wording(state, note, in_full=True)}\n\nAnswer the moderator directly."
                kind = "reply" if note.kind == "route" else CHALLENGE
                return Cue(seat=seat.name, round=state.round, kind=kind, task=task, cause=seq)
        return None

    def brief(self, state: State, draft: Draft) -> Draft:
        name = draft.seat.name
        notes = [(seq, note) for seq, note in state.get(Sent).notes if note.to in (None, name)]
        if not notes or draft.cue.aside:
            return draft
        answers, entries = _answers(state), []
        recalled = {entry.part.turn for entry in draft.history}
        for seq, note in notes:
            if not note.earns_turn:
                entries.append(Entry.of_text(seq, _wording(state, note, in_full=False)))
            elif seq in answers and answers[seq].id in recalled:
                text = _wording(state, note, in_full=False)
                entries.append(Entry.of_text(answers[seq].started, text))
        draft = replace(draft, history=(*draft.history, *entries))

        own = (t.started for t in state.turns.values() if t.seat == name and t.status == "done")
        last_spoke = max(own, default=0)
        fresh = any(seq > last_spoke and not note.earns_turn for seq, note in notes)
        if fresh and name != CLERK and not draft.cue.continues:
            return draft.with_brief("The moderator has spoken above. Deal with that first.")
        return draft
