"""An objection, an edit or a change as a seat is shown it, with only the text that it needs."""

from collections.abc import Iterable

from moot.core.models import estimate_tokens
from moot.core.prompts import quoted
from moot.core.state import Seat, State
from moot.core.visibility import alias
from moot.core.words import clipped
from moot.features.notes import glossed
from moot.formats.review.coverage import title_at
from moot.formats.review.ledger import MODERATOR, Check, Edit, Ledger, Objection, Remark
from moot.formats.review.manuscript import Manuscript
from moot.formats.review.passages import around, overlap
from moot.formats.review.room import is_small
from moot.manuscripts.changes import Span

DID = {
    "edit": "proposed an edit",
    "rebuttal": "rebutted it",
    "conceded": "conceded the rebuttal",
    "maintained": "maintained it",
    "real": "called the edit real",
    "cosmetic": "called the edit cosmetic",
    "harmful": "called the edit harmful",
    "accepted": "accepted the edit",
    "rejected": "rejected the edit",
    "withdrawn": "withdrew that",
    "unanswered": "gave no answer that could be used",
    "note": "said",
    "open": "reopened it",
    "fixed": "marked it as fixed",
    "rebutted": "marked it as rebutted",
    "overruled": "overruled it",
    "retracted": "retracted it",
}
_CHANGES_SHOWN = 4


def _called(state: State, name: str, reader: Seat) -> str:
    if name == reader.name:
        return "You"
    return alias(state, name) if name in state.seats else name[:1].upper() + name[1:]


def _said(state: State, label: str, by: str, text: str) -> str:
    """Only the moderator's words go unquoted."""
    if not text:
        return f"{label}."
    return f"{label}: {glossed(state, text)}" if by == MODERATOR else quoted(label, text)


def _remark(state: State, remark: Remark, reader: Seat) -> str:
    text, edit = remark.text, state.get(Ledger).edits.get(remark.edit or "")
    if remark.kind == "edit" and edit:
        text = f"{text}\nIts new words: {clipped(edit.new, 600)}".strip()
    label = f"{_called(state, remark.by, reader)} {DID[remark.kind]}"
    return _said(state, label, remark.by, text)


def _setting(state: State, span: Span, reader: Seat) -> str:
    manuscript = state.get(Manuscript)
    wider = around(manuscript.text, span, 300 if is_small(state, reader) else 1_500)
    where = title_at(state, span.start)
    return quoted(f"The text around it, in “{where}”", manuscript.of(wider)) * (wider != span)


def of_objection(state: State, objection: Objection, reader: Seat) -> str:
    lines = [f"Objection {objection.id}"]
    if objection.span:
        lines.append(_setting(state, objection.span, reader))
    if span := objection.placed:
        lines.append(quoted("The passage objected to", state.get(Manuscript).of(span)))
    elif objection.quote:
        lines.append(quoted("Its passage, which is not in the document now", objection.quote))
    label = f"{_called(state, objection.by, reader)} objected"
    lines.append(_said(state, label, objection.by, objection.text))
    thread = [remark for remark in objection.thread if remark.kind != "unanswered"]
    lines += [
        _remark(state, each, reader) for each in thread[-3 if is_small(state, reader) else -8 :]
    ]
    return "\n".join(filter(None, lines))


def of_edit(state: State, edit: Edit, reader: Seat) -> str:
    """Without its author's case for it, so that the words are judged and not the pleading."""
    objection = state.get(Ledger).objections[edit.objection]
    lines = [
        f"Edit {edit.id}",
        _setting(state, edit.span, reader),
        quoted("The objection that it must meet", objection.text),
        quoted("Old", edit.old),
        quoted("New", edit.new or "(deleted)"),
        edit.warning,
    ]
    return "\n".join(filter(None, lines))


def of_change(state: State, checks: Iterable[Check], reader: Seat) -> str:
    """What their version changed. Of many changes, those that name what was followed."""
    checks, manuscript = list(checks), state.get(Manuscript)
    version = manuscript.versions[checks[0].version - 1]
    text, keys = manuscript.text_of(version.number), {check.key for check in checks}
    most = 400 if is_small(state, reader) else 3_000
    pairs = []
    for start, end, old in version.undo:
        wider = around(text, Span(start, end), 200)
        before = text[min(wider.start, start) : start] + old + text[end : max(wider.end, end)]
        pairs.append((before, text[wider.start : wider.end]))
    pairs.sort(key=lambda pair: -sum(key in pair[0] or key in pair[1] for key in keys))
    shown = pairs[: 1 if is_small(state, reader) else _CHANGES_SHOWN]
    return "\n\n".join(
        quoted(label, clipped(words, most))
        for pair in shown
        for label, words in zip(("The document said", "It now says"), pair, strict=True)
    )


def of_check(state: State, check: Check, number: int) -> str:
    return quoted(f"[P{number}] ({check.why})", state.get(Manuscript).of(check.span))


def raised_already(state: State, span: Span, reader: Seat, tokens: int) -> str:
    """In the first pass a critic is not told what another has found."""
    ledger = state.get(Ledger)
    lines = [
        f"{each.id} ({each.status}): {clipped(each.text, 200)}"
        for each in reversed(ledger.standing)
        if each.span and overlap(Span(each.span.start, each.span.end + 1), span)
        if ledger.passes > 1 or each.origin != "critique" or each.by == reader.name
    ]
    shown = "\n".join(within(lines, tokens))
    return shown and quoted("Already raised, so do not repeat them", shown)


def within(texts: Iterable[str], tokens: int) -> list[str]:
    """As many as fit, and at least the first."""
    fitting: list[str] = []
    for text in texts:
        tokens -= estimate_tokens(text) + text.count("\n")
        if fitting and tokens < 0:
            break
        fitting.append(text)
    return fitting


def record_of(state: State, seat: str, reader: Seat, tokens: int) -> str:
    """The objections that a seat had a hand in, the latest first."""
    own = [
        objection
        for objection in reversed(state.get(Ledger).standing)
        if seat in (objection.by, *(remark.by for remark in objection.thread))
    ]
    shown = within((of_objection(state, each, reader) for each in own), tokens)
    more = [f"({len(own) - len(shown)} earlier objections are left out.)"] * (len(shown) < len(own))
    return "\n\n".join([*shown, *more])


def standings(state: State, tokens: int) -> str:
    """Every objection in a line, the open ones first."""
    every = sorted(state.get(Ledger).standing, key=lambda each: each.status != "open")
    shown = within((f"{o.id} ({o.status}): {clipped(o.text, 240)}" for o in every), tokens)
    more = [f"and {len(every) - len(shown)} more"] * (len(shown) < len(every))
    return quoted("The objections", "\n".join([*shown, *more]) or "None was raised.")
