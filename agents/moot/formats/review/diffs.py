"""An edit or a version as pairs of old and new text, each with some of the words around it."""

from typing import NamedTuple

from moot.core.state import State
from moot.formats.review.ledger import Edit
from moot.formats.review.manuscript import Manuscript, Version
from moot.formats.review.passages import around, merged
from moot.manuscripts.changes import Change, Span, applied

_CONTEXT = 120  # characters on each side of a change


class Hunk(NamedTuple):
    old: str
    new: str


def hunks(text: str, version: Version) -> list[Hunk]:
    """Its changes with some text around them, and those that are close together as one."""
    undo, found = list(version.undo[::-1]), []
    wide = (around(text, Span(start, end), _CONTEXT) for start, end, _ in version.undo)
    for start, end in merged([*wide, *(Span(start, end) for start, end, _ in undo)]):
        own = []
        while undo and undo[-1].end <= end:
            change = undo.pop()
            own.append(Change(change.start - start, change.end - start, change.text))
        found += [Hunk(applied(text[start:end], own), text[start:end])] if own else []
    return found


def in_context(state: State, edit: Edit) -> Hunk:
    """The text around it is known only while it is still to be ruled on."""
    if not edit.live:
        return Hunk(edit.old, edit.new)
    text, (start, end) = state.get(Manuscript).text, edit.span
    wide = around(text, edit.span, _CONTEXT)
    before = text[wide.start : start].rpartition("\n\n")[2]
    after = text[end : wide.end].partition("\n\n")[0]
    return Hunk(before + edit.old + after, before + edit.new + after)
