"""What each seat is asked, and the form of its reply."""

from collections.abc import Sequence
from typing import Any

from moot.core.cues import Blanks, Cue
from moot.core.prompts import quoted
from moot.core.spec import WORDS
from moot.core.state import Seat, State
from moot.core.turns import whole_text
from moot.core.visibility import alias
from moot.features.conclusion import reopened_with
from moot.features.dial import DIAL
from moot.features.roles import rubric_brief
from moot.formats.review import dossiers
from moot.formats.review.coverage import title_at
from moot.formats.review.ledger import Ledger, Plan
from moot.formats.review.manuscript import Manuscript
from moot.formats.review.room import context, is_small, room
from moot.manuscripts.changes import Span

_FORM = "Reply in exactly this form, with the labels in English."
_POINTS = """\
Passage: <its number, such as P3>
Quote: <the few words at fault, copied exactly>
Objection: <{}>"""

_CRITIQUE = """\
You are the critic. Find what is really wrong in this text: false statements, wrong figures, \
steps that do not follow, contradictions, and claims without support. Leave style alone. \
{part}Give at most {most} objections, the gravest first, and do not invent one to fill the list.
{form} For each objection:
{points}
If you have no objection, reply with the one word None."""
_PART = (
    "Other parts are read separately, so do not object that something is missing from this one. "
)

_DEFENCE = """\
You are the author, and answer for the document. If an objection is right, mend the text with the \
smallest edit that really meets it: rewording that hides the fault is no fix. If it is wrong, \
rebut it and say why. Do not give way to be agreeable, and invent no result or source.
{form} To mend it:
{first}: Edit
Why: <what the edit puts right>
{edit}

Or, to rebut it:
{first}: Rebut
Why: <why the objection is wrong>"""
_EDIT = """\
Old:
```
<the words to replace, copied exactly, without the "> " marks>
```
New:
```
<the words to put in their place, in the document’s own markup>
```
Repeat Old and New if more than one place must change."""

_SECOND_LOOK = """\
The author has rebutted what you objected. Concede only if the rebuttal shows that you were wrong. \
Otherwise maintain the objection, and say what it has not answered.
{form}
{first}: <Concede or Maintain>
Why: <your reason>"""

_VERIFICATION = """\
You are the verifier. An edit is Real if it removes the fault that was objected to. It is Cosmetic \
if it rewords or hedges and leaves the fault. It is Harmful if it adds an error or loses something \
that the document needs.
{form}
{first}: <Real, Cosmetic or Harmful>
Why: <your reason>"""

_AUDIT = """\
Code found that the numbered passages depend on what was changed. Check each against the new text, \
and for nothing else. Object only to one that is now wrong or inconsistent.
{form} For each such passage:
{points}
If they all still hold, reply with the one word None."""

_SELF_AUDIT = (
    "The moderator asks you to audit your own work above. Where are you most likely to be wrong? "
    "Name each objection, edit or verdict by its number, and say what you assumed, skipped or "
    "accepted too easily. Another speaker will attack your audit."
)
_ATTACK = (
    "Attack that audit. What did it leave out, excuse or get wrong? Hold it against the record "
    "above, and name each objection by its number."
)
_REOPEN = " If a closed objection should be opened again, end with a line such as “Reopen: O7”."

# An author who is told to concede nothing would mend nothing, and the other two only judge.
_UNDIALLED = ("defence", "verification", "audit")


def cue_for(state: State, plan: Plan, cause: int) -> Cue:
    seat = state.seats[plan.seat]
    fields = _ASKING[plan.kind](state, plan, seat)
    blocks = fields.pop("task")
    task = "\n\n".join(filter(None, blocks))
    fields |= {"items": plan.items, "ignores": [DIAL] * (plan.kind in _UNDIALLED)}
    return Cue(seat=seat.name, round=state.round, kind=plan.kind, cause=cause, task=task, **fields)


def _points(state: State, seat: Seat, what: str) -> str:
    lines = _POINTS.format(what).split("\n")
    return "\n".join(lines[::2] if is_small(state, seat) else lines)


def _point_form(state: State, seat: Seat, count: int, least: int, most: int) -> dict[str, Any]:
    """`least` binds only the built-in models, which would otherwise seldom object at all."""
    if not is_small(state, seat):
        return {}
    numbers = tuple(f"P{n + 1}" for n in range(count))
    point = rf"Passage: ({'|'.join(numbers)})\nObjection: ¶"
    return {
        "pattern": rf"({'None|' * (not least)}{point}(\n\n{point}){{0,{most - 1}}})",
        "blanks": Blanks(labels=(("Passage", numbers), ("Objection", ())), least=0, most=most),
    }


def _ruling_form(state: State, plan: Plan, seat: Seat, *words: str) -> dict[str, Any]:
    """A small model is given one item at a time."""
    new = {word: r"\nNew: ¶" * (word == "Edit") for word in words}
    either = "|".join(rf"{word}\nWhy: ¶{new[word]}" for word in words)
    labels = [(plan.items[0], words), ("Why", ()), *[("New", ())] * ("Edit" in words)]
    return {
        "pattern": r"\n\n".join(f"{item}: ({either})" for item in plan.items),
        "blanks": Blanks(labels=tuple(labels)) if is_small(state, seat) else None,
    }


def _for_each(items: Sequence[str]) -> str:
    return f"\n\nGive one such answer for each of {', '.join(items)}." * (len(items) > 1)


def _numbered(text: str, stretch: Span, units: Sequence[Span]) -> str:
    starts = [stretch.start, *(unit.start for unit in units), stretch.end]
    marks = ["", *(f"[P{n}] " for n in range(1, len(units) + 1))]
    pieces = zip(marks, starts, starts[1:], strict=False)
    return "".join(mark + text[start:end] for mark, start, end in pieces).strip()


def _critique(state: State, plan: Plan, seat: Seat) -> dict[str, Any]:
    text, stretch, small = state.get(Manuscript).text, plan.stretch, is_small(state, seat)
    assert stretch
    whole = not (text[: stretch.start].strip() or text[stretch.end :].strip())
    where = title_at(state, stretch.start)
    label = "The document" if whole else f"A part of the document, from “{where}”"
    most = 2 if small else min(4 + (stretch.end - stretch.start) // 10_000, 25)
    captions = {each.image: each.caption for each in state.get(Ledger).pictures}
    images = "\n".join(captions[image] or "(no caption)" for image in plan.images)
    points = _points(state, seat, "what is wrong, and why")
    task = [
        quoted(f"{label}. Each passage is numbered", _numbered(text, stretch, plan.numbered)),
        images and quoted("Its figures are attached, in this order", images),
        dossiers.raised_already(state, stretch, seat, min(context(state, seat) // 16, 4_000)),
        rubric_brief(state),
        _CRITIQUE.format(part=_PART * (not whole), most=most, form=_FORM, points=points),
    ]
    form = _point_form(state, seat, len(plan.numbered), not state.get(Ledger).objections, most)
    words = max(WORDS[seat.length], 90 * most)
    return {"task": task, "words": words, "images": plan.images, **form}


def _defence(state: State, plan: Plan, seat: Seat) -> dict[str, Any]:
    objections = [state.get(Ledger).objections[item] for item in plan.items]
    edit = "New: <the passage objected to, rewritten>" if is_small(state, seat) else _EDIT
    task = _DEFENCE.format(form=_FORM, first=plan.items[0], edit=edit) + _for_each(plan.items)
    copied = sum(len(each.quote) for each in objections) // 3
    return {
        "task": [*(dossiers.of_objection(state, each, seat) for each in objections), task],
        "words": max(WORDS[seat.length], 150) * len(objections) + copied,
        **_ruling_form(state, plan, seat, "Edit", "Rebut"),
    }


def _second_look(state: State, plan: Plan, seat: Seat) -> dict[str, Any]:
    objections = (state.get(Ledger).objections[item] for item in plan.items)
    task = _SECOND_LOOK.format(form=_FORM, first=plan.items[0]) + _for_each(plan.items)
    shown = [dossiers.of_objection(state, each, seat) for each in objections]
    form = _ruling_form(state, plan, seat, "Concede", "Maintain")
    return {"task": [*shown, task], "words": 100 * len(shown), **form}


def _verification(state: State, plan: Plan, seat: Seat) -> dict[str, Any]:
    shown = [dossiers.of_edit(state, state.get(Ledger).edits[item], seat) for item in plan.items]
    task = _VERIFICATION.format(form=_FORM, first=plan.items[0]) + _for_each(plan.items)
    form = _ruling_form(state, plan, seat, "Real", "Cosmetic", "Harmful")
    return {"task": [*shown, task], "words": 100 * len(shown), **form}


def _audit(state: State, plan: Plan, seat: Seat) -> dict[str, Any]:
    checks = [state.get(Ledger).checks[item] for item in plan.items]
    points = _points(state, seat, "how it disagrees with the new text")
    task = [
        dossiers.of_change(state, checks, seat),
        *(dossiers.of_check(state, check, n) for n, check in enumerate(checks, 1)),
        _AUDIT.format(form=_FORM, points=points),
    ]
    form = _point_form(state, seat, len(checks), 0, min(len(checks), 3))
    return {"task": task, "words": 60 * len(checks) + 60, **form}


def _self_audit(state: State, plan: Plan, seat: Seat) -> dict[str, Any]:
    record = dossiers.record_of(state, seat.name, seat, min(room(state, seat), 20_000))
    return {"task": [record, _SELF_AUDIT + _REOPEN], "words": 2 * WORDS[seat.length]}


def _attack(state: State, plan: Plan, seat: Seat) -> dict[str, Any]:
    audit = state.turns[plan.items[0]]
    tokens = min(room(state, seat), 20_000) - audit.tokens
    task = [
        dossiers.record_of(state, audit.seat, seat, tokens),
        quoted(f"{alias(state, audit.seat)} audited its own work", whole_text(state, audit)),
        _ATTACK + _REOPEN,
    ]
    return {"task": task, "words": 2 * WORDS[seat.length]}


def _follow_up(state: State, plan: Plan, seat: Seat) -> dict[str, Any]:
    standings = dossiers.standings(state, min(room(state, seat), 10_000))
    return {"task": [standings, reopened_with(state), "Answer the moderator directly."]}


_ASKING = {
    "critique": _critique,
    "defence": _defence,
    "second look": _second_look,
    "verification": _verification,
    "audit": _audit,
    "self-audit": _self_audit,
    "attack": _attack,
    "follow-up": _follow_up,
}
