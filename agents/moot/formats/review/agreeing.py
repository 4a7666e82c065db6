"""A seat that agrees with everything: noticing it, and acting on what a challenge takes back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, NamedTuple, get_args

from moot.core.cues import Blanks
from moot.core.drafts import Draft
from moot.core.log import Event
from moot.core.prompts import quoted
from moot.core.state import Action, State
from moot.core.words import clipped, counted, likeness
from moot.features.instruments.concessions import Audit, Concession, taken_up
from moot.features.notes import CHALLENGE
from moot.formats.review.dossiers import DID, within
from moot.formats.review.edits import EditChecked, EditClosed
from moot.formats.review.ledger import Chore, Ledger, Objection, Remark, Stance
from moot.formats.review.objections import ObjectionAnswered
from moot.formats.review.room import is_small, room

_GIVING_WAY = ("edit", "conceded", "real")
_STANCES = get_args(Stance)
_RUN = 4
_ALIKE = 0.4


class Position(NamedTuple):
    """What a seat last said of an objection."""

    objection: Objection
    remark: Remark


def _positions(state: State, seat: str) -> list[Position]:
    """Its latest on each objection, oldest first, less those that it has withdrawn."""
    latest = {
        objection.id: Position(objection, remark)
        for objection in state.get(Ledger).standing
        for remark in objection.thread
        if remark.by == seat and remark.turn and remark.kind in (*_STANCES, "withdrawn")
    }
    held = (each for each in latest.values() if each.remark.kind != "withdrawn")
    return sorted(held, key=lambda each: state.turns[each.remark.turn or ""].started)


def concessions_of(state: State, seat: str) -> list[Position]:
    return [each for each in _positions(state, seat) if each.remark.kind in _GIVING_WAY]


class AgreementNoticed(Event):
    type: Literal["agreement_noticed"] = "agreement_noticed"
    seat: str
    count: int

    @property
    def text(self) -> str:
        return f"{self.seat} has agreed with the last {self.count} things that were put to it."

    def apply(self, state: State, at: datetime) -> State:
        state.seat(self.seat)
        return state.put(Noticed((*state.get(Noticed).alarms, (state.seq, self))))


@dataclass(frozen=True)
class Noticed:
    alarms: tuple[tuple[int, AgreementNoticed], ...] = ()  # each with its seq


def _challenged(state: State, seat: str) -> int:
    turns = (t for t in state.turns.values() if t.seat == seat and t.cue.kind == CHALLENGE)
    return max((turn.started for turn in turns if turn.status != "retracted"), default=0)


def live_alarms(state: State) -> dict[int, AgreementNoticed]:
    """Until the seat is challenged."""
    alarms = state.get(Noticed).alarms
    return {n: a for n, a in alarms if state.stands(n) and n > _challenged(state, a.seat)}


def noticed(state: State) -> list[Event]:
    flagged = {alarm.seat for alarm in live_alarms(state).values()}
    for seat in (name for name in state.seats if name not in flagged):
        run, since = 0, _challenged(state, seat)
        for _, remark in _positions(state, seat):
            if state.turns[remark.turn or ""].started > since:
                run = run + 1 if remark.kind in _GIVING_WAY else 0
        if run >= _RUN:
            return [AgreementNoticed(seat=seat, count=run)]
    return []


def with_concessions(state: State, draft: Draft) -> Draft:
    """A challenged seat sees no earlier turns, so it is given the record."""
    seat, small = draft.seat, is_small(state, draft.seat)
    made = concessions_of(state, seat.name)[::-1][: _RUN if small else 20]
    if not made:
        return draft.with_brief("By the record, you have conceded nothing in this review.")
    lines = within(
        (_recalled(state, each, 160 if small else 600) for each in made), room(state, seat)
    )
    ids = [each.objection.id for each in made[: len(lines)]]
    form = {
        "pattern": "".join(rf"(Kept|Withdrawn): {key}\nBecause: ¶\n" for key in ids)
        + "Position: ¶",
        "blanks": _blanks(ids) if small else None,
        "words": max(draft.call.words, 60 * len(ids) + 60),
    }
    draft = replace(draft, cue=draft.cue.model_copy(update=form))
    draft = draft.with_brief("\n\n".join(["What you have agreed to in this review:", *lines]))
    return draft.with_brief(
        f"Go through each by its number, as in “Kept: {ids[0]}” or “Withdrawn: {ids[0]}”."
    )


def _blanks(ids: list[str]) -> Blanks:
    """A schema fixes each line's label, so a withdrawal has to be one of the answers to “Kept”."""
    answers = (*ids, *(f"No, I withdraw {key}" for key in ids))
    return Blanks(labels=(("Kept", answers), ("Because", ())), least=len(ids), most=len(ids))


def _recalled(state: State, position: Position, most: int) -> str:
    objection, remark = position
    lines = [f"The objection: {clipped(objection.text, most)}"]
    if edit := state.get(Ledger).edits.get(remark.edit or ""):
        lines.append(f"The edit: “{clipped(edit.old, most)}” became “{clipped(edit.new, most)}”")
    else:
        rebuttals = (each.text for each in reversed(objection.thread) if each.kind == "rebuttal")
        lines.append(f"The rebuttal: {clipped(next(rebuttals, ''), most)}")
    return quoted(f"{objection.id}, where you {DID[remark.kind]}", "\n".join(lines))


class ConcessionsTakenBack(Event):
    type: Literal["concessions_taken_back"] = "concessions_taken_back"
    turn: str
    objections: tuple[str, ...]

    def apply(self, state: State, at: datetime) -> State:
        return taken_up(state, state.turns[self.turn].id)

    def action(self, state: State) -> Action | None:
        if not (count := len(self.objections)):
            return None
        summary = f"withdrew {counted(count, 'concession')}: {', '.join(self.objections)}"
        return Action(summary, source=self.turn, by=state.turns[self.turn].seat, rewinds=True)


def taken_back(state: State) -> list[Event]:
    audit = state.get(Audit)
    for turn in (state.turns[name] for name in audit.listed if name not in audit.taken_up):
        made = concessions_of(state, turn.seat)
        gone = {
            position.objection.id: (position, point)
            for point in audit.listed[turn.id].concessions or ()
            if not point.kept
            for position in _meant(point, made)
        }
        return [
            ConcessionsTakenBack(turn=turn.id, objections=tuple(gone)),
            *(
                e
                for position, point in gone.values()
                for e in _undone(state, position, point, turn.id)
            ),
        ]
    return []


def _meant(point: Concession, made: list[Position]) -> list[Position]:
    """By the numbers that it starts with, or failing that by its wording."""
    if leading := re.match(
        r"\W*(?:objections? |edits? )?(?:[OE]\d+(?:\W|and)*)+", point.point, re.I
    ):
        named = set(re.findall(r"[OE]\d+", leading[0].upper()))
        return [each for each in made if named & {each.objection.id, each.remark.edit}]
    if named := set(re.findall(r"\b[OE]\d+\b", point.point)[:1]):
        return [each for each in made if named & {each.objection.id, each.remark.edit}]
    scored = [(likeness(point.point, each.objection.text), each) for each in made]
    best = max(scored, key=lambda pair: pair[0], default=None)
    return [best[1]] if best and best[0] >= _ALIKE else []


def _undone(state: State, position: Position, point: Concession, turn: str) -> Iterator[Event]:
    """An edit that was accepted stays in the text, since only a person changes that."""
    objection, said = position
    edits = [edit for edit in state.get(Ledger).edits_for(objection.id) if edit.live]
    why = point.because or "It gave no reason."
    if said.kind == "edit" and (own := [edit for edit in edits if edit.by == said.by]):
        for edit in own:
            yield EditClosed(
                edit=edit.id, status="withdrawn", reason=why, by=said.by, turn=turn, again=True
            )
        return
    reopens = objection.status in ("fixed", "rebutted") and not objection.ruled
    if objection.status == "fixed":
        why += " The edit is still in the text: restore an earlier version to undo it."
    yield ObjectionAnswered(
        objection=objection.id,
        remark=Remark(by=said.by, kind="withdrawn", text=why, turn=turn),
        status="open" if reopens else None,
        then=Chore(kind="defence", item=objection.id) if reopens and not said.edit else None,
    )
    yield from (EditChecked(edit=edit.id, check=None) for edit in edits if edit.id == said.edit)
