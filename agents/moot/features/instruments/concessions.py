"""What a challenged seat says it conceded. What it withdraws leaves the result."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from moot.core.drafts import Draft
from moot.core.feature import Feature, Move
from moot.core.log import Event
from moot.core.probes import standing
from moot.core.prompts import quoted
from moot.core.spec import CLERK
from moot.core.state import State
from moot.core.turns import TurnFinished, whole_text
from moot.core.values import Frozen
from moot.core.visibility import alias
from moot.core.words import clipped, likeness
from moot.features.notes import CHALLENGE

_FORM = """\
Reply in exactly this form, with the labels in English. For each point, write two lines:
Kept: <the point> (or, if you take it back, Withdrawn: <the point>)
Because: <the argument or evidence that moved you, or that there was none>
If you conceded nothing, write the one word None in their place. End with:
Position: <where you stand now>"""
_PATTERN = r"(None\n|((Kept|Withdrawn): ¶\nBecause: ¶\n){1,2})Position: ¶"

_LABEL = re.compile(
    r"^[\s*_#>-]{0,40}+(?:\d+[.)] )?[*_]*+"
    r"(?:(kept|keep|withdrawn|withdraw|because|position)[*_ ]*[:：–—][*_ ]*|(none)[*_. ]*$)",
    re.I | re.M,
)
_NOTHING = re.compile(
    r"\W*+(n/?a|no concessions?|(none|nothing)( of (them|these)| (to|was|is) \w+| at all)?)?\W*",
    re.IGNORECASE,
)
_TAKEN_BACK = re.compile(r"no\b\W+I (withdraw|take)", re.IGNORECASE)
_COPIED = re.compile(r"if you take it back|<the point>", re.IGNORECASE)  # from the form
_SAME_POINT = 0.7
_MOST = 30


class Concession(Frozen):
    point: str
    kept: bool
    because: str = ""


def read(text: str) -> tuple[list[Concession] | None, str]:
    """The list, which is None if it cannot be read, and where the seat now stands."""
    labels = list(_LABEL.finditer(text))
    found: list[Concession] = []
    position, listed = "", False
    for label, end in zip(labels, [*(m.start() for m in labels[1:]), len(text)], strict=False):
        name, body = (label[1] or label[2]).lower(), text[label.end() : end].strip()
        if name == "position":
            position = body
        elif name == "because":
            found[-1:] = [c.model_copy(update={"because": clipped(body, 600)}) for c in found[-1:]]
        else:
            listed = True
            if name != "none" and not _NOTHING.fullmatch(body):
                kept = name.startswith("k") and not _TAKEN_BACK.match(body)
                found.append(Concession(point=clipped(body, 600), kept=kept))
    readable = listed and not any(_COPIED.search(each.point) for each in found)
    return found[:_MOST] if readable else None, position


class ConcessionsListed(Event):
    type: Literal["concessions_listed"] = "concessions_listed"
    turn: str
    concessions: tuple[Concession, ...] | None
    position: str = ""

    def apply(self, state: State, at: datetime) -> State:
        audit = state.get(Audit)
        due = tuple(turn for turn in audit.due if turn != self.turn)
        listed = {**audit.listed, self.turn: self}
        return state.with_turn(self.turn).put(replace(audit, due=due, listed=listed))


@dataclass(frozen=True)
class Audit:
    due: tuple[str, ...] = ()
    listed: Mapping[str, ConcessionsListed] = field(default_factory=dict)  # by turn
    taken_up: frozenset[str] = frozenset()


def taken_up(state: State, turn: str) -> State:
    """The format has acted on what this turn withdrew, so the seats need no reminder of it."""
    audit = state.get(Audit)
    return state.put(replace(audit, taken_up=audit.taken_up | {turn}))


def concessions(state: State) -> list[tuple[str, Concession]]:
    """Each with its turn. A continuation lists those of the turn before it again."""
    listed = state.get(Audit).listed
    live = [turn for turn in listed if standing(state, [turn])]
    continued = {state.turns[turn].cue.continues for turn in live}
    return [(t, each) for t in live if t not in continued for each in listed[t].concessions or ()]


def withdrawn(state: State) -> dict[str, list[str]]:
    """By seat. Its latest word on a point is the one that counts."""
    points: dict[str, list[str]] = {}
    for turn, each in concessions(state):
        if turn in state.get(Audit).taken_up:
            continue
        own = points.setdefault(state.turns[turn].seat, [])
        own[:] = [point for point in own if likeness(point, each.point) < _SAME_POINT]
        own += [] if each.kept else [each.point]
    return {seat: own for seat, own in points.items() if own}


class Concessions(Feature):
    optional = True
    events = (ConcessionsListed,)
    templates = {"body:challenge": "features/instruments/concessions.html"}

    def observe(self, state: State, event: Event) -> State:
        if isinstance(event, TurnFinished) and state.turns[event.turn].cue.kind == CHALLENGE:
            return state.put(replace(state.get(Audit), due=(*state.get(Audit).due, event.turn)))
        return state

    def plan(self, state: State) -> Move | None:
        for turn in state.get(Audit).due:
            found, position = read(whole_text(state, state.turns[turn]))
            listed = None if found is None else tuple(found)
            return ConcessionsListed(turn=turn, concessions=listed, position=position)
        return None

    def brief(self, state: State, draft: Draft) -> Draft:
        cue = draft.cue
        if cue.kind == CHALLENGE and not (cue.pattern or cue.continues):
            form = {"task": f"{cue.task}\n\n{_FORM}", "pattern": _PATTERN}
            words = max(draft.call.words, 150)
            draft = replace(draft, cue=cue.model_copy(update=form | {"words": words}))
        if cue.sealed or cue.continues or not (points := withdrawn(state)):
            return draft
        for seat, own in points.items():
            label = f"{alias(state, seat)} has withdrawn these concessions"
            draft = draft.with_brief(quoted(label, "\n".join(own)))
        use = (
            "report them as agreed, or rest anything on them"
            if cue.seat == CLERK
            else "build on them"
        )
        return draft.with_brief(f"They are disputed again. Do not {use}.")

    def view(self, state: State) -> dict[str, Any]:
        return {"audits": state.get(Audit).listed}

    def describe(self, state: State) -> dict[str, Any]:
        listed = concessions(state)
        return {
            "concessions": [
                {"turn": turn, "seat": state.turns[turn].seat, **each.model_dump()}
                for turn, each in listed
            ]
        }
