"""Edits to a text: making them, finding them, and keeping a place through them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from moot.core.words import UNSPACED
from moot.manuscripts.alignment import Run, aligned

_TOKEN = re.compile(rf"(\d+(?:[.,]\d+)*|[^\W\d{UNSPACED}]+|\S)")


class Span(NamedTuple):
    start: int
    end: int


class Change(NamedTuple):
    """A list of them is sorted, disjoint, and in the old text's offsets."""

    start: int
    end: int
    text: str


def applied(text: str, changes: Sequence[Change]) -> str:
    pieces, done = [], 0
    for start, end, replacement in changes:
        if not done <= start <= end <= len(text):
            raise ValueError("changes must be sorted, disjoint and inside the text")
        pieces += [text[done:start], replacement]
        done = end
    return "".join([*pieces, text[done:]])


class Moves:
    """Where places in a text are after some changes. A revised file may bring thousands of both."""

    def __init__(self, changes: Sequence[Change]) -> None:
        self._changes = changes
        self._shifts = [0, *accumulate(len(text) - (end - start) for start, end, text in changes)]

    def span(self, span: Span) -> Span:
        """It covers whatever replaced its words, but not what was inserted at its edges."""
        near = self._near(span)
        start, end = (at + self._shifts[near.start] for at in span)
        for n in near:
            begin, stop, _ = self._changes[n]
            if stop <= span.start:
                start = span.start + self._shifts[n + 1]
            elif begin <= span.start:
                start = begin + self._shifts[n]
            if begin < span.end:
                end = max(span.end, stop) + self._shifts[n + 1]
        return Span(start, end if span.start < span.end else start)

    def border(self, at: int) -> int:
        """Between two regions. Text that is put in there goes to the one before."""
        n = self._near(Span(at, at)).start
        while at and n < len(self._changes):
            start, end, _ = self._changes[n]
            if at < start or at == start < end:
                break
            at, n = max(at, end), n + 1
        return at + self._shifts[n]

    def alter(self, span: Span) -> bool:
        near = (self._changes[n] for n in self._near(span))
        return any(start < span.end and span.start < end for start, end, _ in near)

    def _near(self, span: Span) -> range:
        """The numbers of the changes that are in it or at its edges."""
        first = bisect_left(self._changes, span.start, key=lambda change: change.end)
        return range(first, bisect_left(self._changes, span.end + 1, key=lambda each: each.start))


def landings(changes: Sequence[Change]) -> Iterator[Span]:
    """Where the text of each change is afterwards."""
    shift = 0
    for start, end, text in changes:
        yield Span(start + shift, start + shift + len(text))
        shift += len(text) - (end - start)


def changes_between(old: str, new: str) -> list[Change]:
    """Word by word. A change of spacing is one of its own, and a move is a cut and an insertion."""
    if old == new:
        return []
    ours, theirs = _Tokens(old), _Tokens(new)
    changes: list[Change] = []
    i = j = 0
    for run in _slid(aligned(ours.words, theirs.words), ours, theirs):
        changes += _replacing(ours.between(i, run.old), ours.after(i), theirs.between(j, run.new))
        i, j = run.old + run.size, run.new + run.size
        gaps = zip(ours.gaps[run.old + 1 : i], theirs.gaps[run.new + 1 : j], strict=True)
        changes += [
            Change(ours.after(n), ours.after(n) + len(was), now)
            for n, (was, now) in enumerate(gaps, run.old + 1)
            if was != now
        ]
    return changes


def word_diff(old: str, new: str) -> list[tuple[Literal["same", "removed", "added"], str]]:
    """Without what was added, the pieces make the old text. Without what was removed, the new."""
    joined: list[tuple[int, int, list[str]]] = []
    for start, end, text in changes_between(old, new):
        if joined and not (gap := old[joined[-1][1] : start]).strip():
            first, _, texts = joined.pop()
            texts += [gap, text]
            joined.append((first, end, texts))
        else:
            joined.append((start, end, [text]))
    pieces: list[tuple[Literal["same", "removed", "added"], str]] = []
    done = 0
    for start, end, texts in joined:
        pieces += [("same", old[done:start]), ("removed", old[start:end])]
        pieces.append(("added", "".join(texts)))
        done = end
    pieces.append(("same", old[done:]))
    return [piece for piece in pieces if piece[1]]


class _Tokens:
    def __init__(self, text: str) -> None:
        pieces = _TOKEN.split(text)
        self.text = text
        self.gaps, self.words = pieces[::2], pieces[1::2]  # Gap n comes before word n.
        self._offsets = [0, *accumulate(map(len, pieces))]

    def after(self, count: int) -> int:
        """Where the first so many words end."""
        return self._offsets[2 * count]

    def between(self, first: int, stop: int) -> str:
        """These words, with the space on both sides."""
        return self.text[self.after(first) : self._offsets[2 * stop + 1]]

    def pause(self, word: int) -> int:
        """How natural a break there is before it."""
        if word in (0, len(self.words)) or self.gaps[word].count("\n") > 1:
            return 3
        return 2 * (self.words[word - 1] in ".!?。！？") or int("\n" in self.gaps[word])


def _slid(runs: list[Run], ours: _Tokens, theirs: _Tokens) -> list[Run]:
    """Cutting "The dog ran." is also cutting "dog ran. The", which would strand an anchor.

    The last run returned is an empty one, at the end of both texts.
    """
    last = Run(len(ours.words), len(theirs.words), 0)
    slid: list[Run] = []
    for run in [*runs, last]:
        if slid:
            old, new, size = slid[-1]
            back = 0
            if run.new == new + size:
                back = _best_step_back(ours, old + size, run.old, size)
            elif run.old == old + size:
                back = _best_step_back(theirs, new + size, run.new, size)
            slid[-1:] = [Run(old, new, size - back)] if back < size else []
            run = Run(run.old - back, run.new - back, run.size + back)
        slid.append(run)
    return slid if slid[-1] == last else [*slid, last]


def _best_step_back(tokens: _Tokens, first: int, stop: int, most: int) -> int:
    room, most = 0, min(most, stop - first)
    while room < most and tokens.words[first - room - 1] == tokens.words[stop - room - 1]:
        room += 1
    return max(range(room + 1), key=lambda n: tokens.pause(first - n) + tokens.pause(stop - n))


def _replacing(old: str, at: int, new: str) -> Iterator[Change]:
    """The space on each side is changed apart from the words, so no anchor takes it in."""
    was, now = _padded(old), _padded(new)
    if not (was[1] and now[1]):
        if old.endswith(new) and not old.startswith(new):
            was, now = (old.removesuffix(new), new, ""), ("", new, "")
        elif new.endswith(old) and not new.startswith(old):
            was, now = ("", old, ""), (new.removesuffix(old), old, "")
        elif not (old and new):
            was, now = (old, "", ""), (new, "", "")
        else:
            was, now = (was[0], was[1] + was[2], ""), (now[0], now[1] + now[2], "")
    for before, after in zip(was, now, strict=True):
        if before != after:
            yield Change(at, at + len(before), after)
        at += len(before)


def _padded(text: str) -> tuple[str, str, str]:
    lead = len(text) - len(text.lstrip())
    words = text.strip()
    return text[:lead], words, text[lead + len(words) :]
