"""Turning each reply into events. What cannot be read or placed is recorded as such."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from moot.core.log import Event
from moot.core.state import State, Turn
from moot.core.turns import whole_text
from moot.core.words import clipped
from moot.formats.review import replies
from moot.formats.review.audits import errors_back
from moot.formats.review.edits import MAX_ANSWERS, EditChecked, EditProposed, next_edit_id
from moot.formats.review.ledger import Chore, Job, Ledger, Objection, Remark, queued, with_ledger
from moot.formats.review.manuscript import Manuscript
from moot.formats.review.objections import ObjectionAnswered, ObjectionRaised, next_objection_id
from moot.formats.review.passages import around, overlap
from moot.formats.review.replies import Field, Point, Ruling
from moot.manuscripts.changes import Span
from moot.manuscripts.quotes import find_quote

_DEFENCES = {"edit": "edit", **dict.fromkeys(["rebut", "rebuttal", "rebutted"], "rebuttal")}
_SECOND_LOOKS = {
    **dict.fromkeys(["concede", "conceded"], "conceded"),
    **dict.fromkeys(["maintain", "maintained"], "maintained"),
}
_VERDICTS = {word: word for word in ("cosmetic", "harmful", "real")}
_MOST_POINTS, _MOST_EDITS = 200, 20  # in one reply, and for one objection


class ReplyHeard(Event):
    type: Literal["reply_heard"] = "reply_heard"
    job: int
    status: Literal["done", "unreadable", "failed"]
    taken: int = 0
    flagged: tuple[str, ...] = ()  # checks

    def apply(self, state: State, at: datetime) -> State:
        ledger = state.get(Ledger)
        job = replace(ledger.jobs[self.job], status=self.status, taken=self.taken)
        turn, checks = state.turns[job.turn], dict(ledger.checks)
        if not turn.cut_off:  # Else the rest of the reply may yet name them.
            job = replace(job, plan=job.plan.model_copy(update={"numbered": ()}))
        for item in job.plan.items if job.plan.kind == "audit" else ():
            passed = self.status == "done" and not turn.cut_off
            found = item in self.flagged or checks[item].status == "flagged"
            status: Any = "flagged" if found else "consistent" if passed else "unchecked"
            checks[item] = replace(checks[item], status=status)
        state = with_ledger(
            state.with_turn(turn.id), jobs={**ledger.jobs, self.job: job}, checks=checks
        )
        attacked = job.plan.kind == "self-audit" and self.status == "done"
        return queued(state, [Chore(kind="attack", item=turn.id)] * attacked, first=True)


def heard(state: State) -> list[Event]:
    """The next reply that has ended, and was not read yet."""
    for key, job in state.get(Ledger).jobs.items():
        if job.status == "open" and not (turn := state.turns[job.turn]).under_way:
            if job.plan.kind in ("critique", "audit"):
                return _objections(state, key, job, turn)
            events = list(_HEARING[job.plan.kind](state, job, turn))
            return [
                *events,
                ReplyHeard(job=key, status="done" if turn.status == "done" else "failed"),
            ]
    return []


def _text(state: State, turn: Turn) -> str:
    return whole_text(state, turn) if turn.status == "done" else ""


def _objections(state: State, key: int, job: Job, turn: Turn) -> list[Event]:
    if turn.status != "done":
        begun = turn.cue.continues
        return [ReplyHeard(job=key, status="done" if begun else "failed", taken=job.taken)]
    points = replies.points(_text(state, turn))
    if points is None or len(points) > _MOST_POINTS:
        return [ReplyHeard(job=key, status="unreadable", taken=job.taken)]
    checks = [state.get(Ledger).checks[item] for item in job.plan.items]
    events: list[Event] = []
    flagged = []
    for later, point in enumerate(points[job.taken :]):
        span, misquoted = _placed(state, job, point)
        check = next((each for each in checks if span and overlap(each.span, span)), None)
        flagged += [check.id] if check else []
        raised = ObjectionRaised(
            objection=next_objection_id(state, later),
            by=turn.seat,
            origin="audit" if checks else "critique",
            text=point.text,
            quote=state.get(Manuscript).of(span) if span and not misquoted else point.quote,
            span=span,
            misquoted=misquoted,
            turn=turn.id,
            depth=checks[0].depth if checks else 0,
            key=check.key if check else "",
        )
        events.append(raised)
    return [*events, ReplyHeard(job=key, status="done", taken=len(points), flagged=tuple(flagged))]


def _placed(state: State, job: Job, point: Point) -> tuple[Span | None, bool]:
    """Its passage, and whether the words that it quotes are not in the document."""
    text, numbered = state.get(Manuscript).text, job.plan.numbered
    unit = numbered[point.number - 1] if point.number and point.number <= len(numbered) else None
    if not point.quote:
        return unit, False
    near = unit or job.plan.stretch or Span(0, 0)
    found = _found(text, point.quote, near)
    return found or unit, not found


def _found(text: str, quote: str, near: Span) -> Span | None:
    for within in (near, around(text, near, 1_500)):
        if span := find_quote(quote, text[within.start : within.end], near.start - within.start):
            return Span(within.start + span.start, within.start + span.end)
    return find_quote(quote, text, near.start)


def _silence(turn: Turn, rulings: Mapping[str, Ruling], item: str) -> Remark:
    left_out = rulings and item not in rulings
    why = "Its reply left this out." if left_out else "Its reply did not keep to the form."
    if turn.status != "done":
        why = f"Its turn {'failed' if turn.status == 'failed' else 'was stopped'}."
    elif turn.cut_off:
        why = "Its reply was cut off."
    edit = item if turn.cue.kind == "verification" else None
    return Remark(by=turn.seat, kind="unanswered", text=why, turn=turn.id, edit=edit)


def _unanswered(state: State, job: Job) -> Iterator[Objection]:
    """Those that are still open, and that the first part of a continued reply did not answer."""
    turn = state.turns[job.turn]
    earlier = {t.id for t in state.turns.values() if t.cue.cause == turn.cue.cause}
    for item in job.plan.items:
        objection = state.get(Ledger).objections[item]
        answered = any(r.turn in earlier and r.kind != "unanswered" for r in objection.thread)
        if objection.status == "open" and not answered:
            yield objection


def _defences(state: State, job: Job, turn: Turn) -> Iterator[Event]:
    rulings, proposed = replies.rulings(_text(state, turn), job.plan.items, _DEFENCES), 0
    last = next(reversed(rulings.values()), None)
    for objection in _unanswered(state, job):
        ruling = rulings.get(objection.id)
        whole = ruling and not (turn.cut_off and ruling is last)
        if ruling and ruling.word == "rebuttal" and ruling.why:
            remark = Remark(by=turn.seat, kind="rebuttal", text=ruling.why, turn=turn.id)
            critic = objection.by if objection.by in state.seats.keys() - {turn.seat} else None
            then = Chore(kind="second look", item=objection.id, seat=critic) if critic else None
            yield ObjectionAnswered(objection=objection.id, remark=remark, then=then)
        elif ruling and whole and 0 < len(ruling.edits) <= _MOST_EDITS:
            for old, new in ruling.edits:
                event = _edit(state, objection, turn, old, new, ruling.why, proposed)
                proposed += isinstance(event, EditProposed)
                yield event
        else:
            yield ObjectionAnswered(
                objection=objection.id, remark=_silence(turn, rulings, objection.id)
            )


def _edit(
    state: State, to: Objection, turn: Turn, old: Field | None, new: Field, why: str, later: int
) -> Event:
    manuscript = state.get(Manuscript)
    quote = replies.bare(old.text) if old else ""
    span = _found(manuscript.text, quote, to.span or Span(0, 0)) if quote else to.placed
    words = replies.bare(new.text, manuscript.of(span) if span else "")
    if span and not new.fenced and replies.unquoted(manuscript.of(span)) == manuscript.of(span):
        words = replies.unquoted(words)
    stale = to.altered > turn.started and not (quote and span)
    copied = replies.is_blank(words) and not (span and replies.is_blank(manuscript.of(span)))
    if span and not (stale or copied) and words != manuscript.of(span) and (words or new.fenced):
        back = next(errors_back(state, manuscript.of(span), words), None)
        return EditProposed(
            edit=next_edit_id(state, later),
            objection=to.id,
            turn=turn.id,
            span=span,
            new=words,
            why=why,
            warning=f"It brings back what version {back[0].number} corrected." if back else "",
        )
    problem = "Its edit changes nothing."
    if stale:
        problem = "The passage was changed while it wrote its edit."
    elif copied:
        problem = "It copied the form, and wrote no new words."
    elif not span:
        problem = f"Its edit replaces words that are not in the document: “{clipped(quote, 200)}”."
        problem = problem if quote else "Its edit does not say which words it replaces."
    text = f"{problem} It proposed: “{clipped(words, 600)}”" if words else problem
    remark = Remark(by=turn.seat, kind="unanswered", text=text, turn=turn.id)
    again = Chore(kind="defence", item=to.id) if stale else None
    return ObjectionAnswered(objection=to.id, remark=remark, then=again)


def _second_looks(state: State, job: Job, turn: Turn) -> Iterator[Event]:
    rulings = replies.rulings(_text(state, turn), job.plan.items, _SECOND_LOOKS)
    for objection in _unanswered(state, job):
        if not (ruling := rulings.get(objection.id)) or not ruling.word:
            yield ObjectionAnswered(
                objection=objection.id, remark=_silence(turn, rulings, objection.id)
            )
            continue
        conceded = ruling.word == "conceded"
        again = not conceded and objection.answers < MAX_ANSWERS
        yield ObjectionAnswered(
            objection=objection.id,
            remark=Remark(by=turn.seat, kind=ruling.word, text=ruling.why, turn=turn.id),
            status="rebutted" if conceded else None,
            then=Chore(kind="defence", item=objection.id) if again else None,
        )


def _verdicts(state: State, job: Job, turn: Turn) -> Iterator[Event]:
    rulings = replies.rulings(_text(state, turn), job.plan.items, _VERDICTS)
    for item in job.plan.items:
        edit, ruling = state.get(Ledger).edits[item], rulings.get(item)
        if ruling and ruling.word and edit.live and edit.verdict == "unverified":
            check = Remark(by=turn.seat, kind=ruling.word, text=ruling.why, turn=turn.id, edit=item)
            yield from [EditChecked(edit=item, check=None)] * bool(edit.decision)
            yield EditChecked(edit=item, check=check)
        elif edit.status == "checking":
            yield EditChecked(edit=item, check=_silence(turn, rulings, item))


def _reopenings(state: State, job: Job, turn: Turn) -> Iterator[Event]:
    """What the moderator has settled, only the moderator reopens."""
    for name in replies.reopened(_text(state, turn)):
        objection = state.get(Ledger).objections.get(name)
        if objection and objection.status in ("fixed", "rebutted") and not objection.ruled:
            lines = (line for line in turn.text.splitlines() if re.search(rf"\b{name}\b", line))
            why = clipped(" ".join(line for line in lines if not replies.reopened(line)), 1_000)
            remark = Remark(by=turn.seat, kind="open", text=why, turn=turn.id)
            again = Chore(kind="defence", item=name)
            yield ObjectionAnswered(objection=name, remark=remark, status="open", then=again)


_HEARING = {
    "defence": _defences,
    "second look": _second_looks,
    "verification": _verdicts,
    "self-audit": _reopenings,
    "attack": _reopenings,
    "follow-up": _reopenings,
}
