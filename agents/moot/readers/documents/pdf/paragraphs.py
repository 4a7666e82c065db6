"""Joining a page's lines into paragraphs, and mending the words that were broken between them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import or_

from moot.core.words import UNSPACED
from moot.readers.documents.pdf.lines import CELL, Box, Line
from moot.readers.documents.writer import is_caption

_ENDED = re.compile(r"[.!?:。！？：][\"'”’)\]」』]*\d{0,2}$")
_BULLET = re.compile(r"[•◦▪■‣●○]\s*")
_ITEM = re.compile(rf"{_BULLET.pattern}|(?:[-–*]|\(?(?:\d{{1,2}}|[a-z])[.)]|\[\d+\])\s")
_UNSPACED = re.compile(f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_JOINED = ("well", "self", "non", "long", "short", "high", "low", "half", "cross", "one", "two")
_NEIGHBOURS = 4


@dataclass(eq=False)
class Paragraph:
    lines: list[Line]
    text: str
    full: bool  # Its last line reaches the margin, so it may go on elsewhere.
    heading: int = 0  # its level

    @property
    def box(self) -> Box:
        return reduce(or_, (line.box for line in self.lines))

    @property
    def size(self) -> float:
        return self.lines[0].size


def body_size(pages: Sequence[list[Line]]) -> float:
    sizes: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=10)


class Joiner:
    """It learns the document's line spacing and its spelling first."""

    def __init__(self, pages: Sequence[list[Line]]) -> None:
        self._words: set[str] = set()
        pitches: Counter[float] = Counter()
        broken = False
        for lines in pages:
            for line in lines:
                words = _WORD.findall(line.text.lower())
                self._words.update(words[broken : len(words) - line.hyphenated])
                broken = line.hyphenated
            pairs = (pair for pair in pairwise(lines) if not _ENDED.search(pair[0].text))
            pitches.update(round(_pitch(*pair), 1) for pair in pairs if len(pair[0].text) > 30)
        usual = (pitch for pitch, _ in pitches.most_common() if 0.9 < pitch < 2.6)
        self._pitch = next(usual, 1.3)

    def paragraphs(self, lines: list[Line]) -> Iterator[Paragraph]:
        current: Paragraph | None = None
        for at, line in enumerate(lines):
            near = lines[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1]
            full = _is_full(line, near, lines[at + 1] if at + 1 < len(lines) else None)
            if current and (joint := self._joint(current, line)) is not None:
                current.lines.append(line)
                current.text, current.full = current.text + joint + line.text, full
            else:
                if current:
                    yield current
                bullet = _BULLET.match(line.text)
                text = f"- {line.text[bullet.end() :]}" if bullet else line.text
                current = Paragraph([line], text, full)
        if current:
            yield current

    def across_pages(self, paragraph: Paragraph, following: Paragraph) -> str | None:
        """What joins the two, if they are one paragraph."""
        last, first = paragraph.lines[-1], following.lines[0]
        if paragraph.heading or following.heading or not _alike(last, first):
            return None
        return self._between(last, first) if _goes_on(paragraph, first) else None

    def _joint(self, paragraph: Paragraph, line: Line) -> str | None:
        """What goes before the line, or None if it begins another paragraph."""
        last = paragraph.lines[-1]
        pitch, ended = _pitch(last, line), bool(_ENDED.search(last.text))
        if CELL in last.text and CELL in line.text and 0 < pitch < 3:
            return "\n"
        if not _alike(last, line) or _BULLET.match(line.text):
            return None
        if pitch < -1:  # at the top of the next column
            return self._between(last, line) if _goes_on(paragraph, line) else None
        # A superscript or a formula can push two lines of a sentence apart.
        slack = 0.6 if paragraph.full and not ended and line.text[0].islower() else 0.05
        if pitch > 1.2 * self._pitch + slack:
            return None
        indented = line.box.left > last.box.left + 0.8 * line.size
        if ended and (not paragraph.full or (indented and not _ITEM.match(last.text))):
            return None
        if (ended or not paragraph.full) and is_caption(line.text):
            return None
        wrapped = last.hyphenated or (paragraph.full and not (ended and _ITEM.match(line.text)))
        if CELL in last.text or CELL in line.text:
            return "\n"
        return self._between(last, line) if wrapped or line.text[0].islower() else "\n"

    def _between(self, last: Line, line: Line) -> str:
        if last.hyphenated:
            return "-" if self._keeps_its_hyphen(last.text, line.text) else ""
        if _UNSPACED.match(last.text[-1]) or _UNSPACED.match(line.text):
            return ""
        return "" if re.search(r"\w[-‐–—/]$", last.text[-2:]) else " "

    def _keeps_its_hyphen(self, before: str, after: str) -> bool:
        """As in “long-term”, going by how the document spells it elsewhere."""
        head, tail = _WORD.findall(before[-40:].lower())[-1:], _WORD.match(after.lower())
        if not (head and tail) or (after[0].isupper() and not before[-1].isupper()):
            return True
        if head[0] + tail[0] in self._words:
            return False
        if f"{head[0]}-{tail[0]}" in self._words or "-" in head[0] + tail[0] or head[0] in _JOINED:
            return True
        return all(len(part) > 3 and part in self._words for part in (head[0], tail[0]))


def _pitch(above: Line, below: Line) -> float:
    return (below.box.bottom - above.box.bottom) / max(below.size, 0.1)


def _alike(one: Line, other: Line) -> bool:
    if one.hyphenated:
        return abs(one.size - other.size) <= 0.1 * one.size
    emphasis = one.bold == other.bold or other.text[0].islower()
    return emphasis and abs(one.size - other.size) <= 0.07 * one.size


def _goes_on(paragraph: Paragraph, line: Line) -> bool:
    last = paragraph.lines[-1]
    if CELL in last.text or CELL in line.text or is_caption(line.text) or _ITEM.match(line.text):
        return False
    if last.hyphenated:
        return True
    unfinished = paragraph.full and not _ENDED.search(last.text)
    return unfinished and (line.text[0].islower() or len(paragraph.lines) > 1)


def _is_full(line: Line, near: list[Line], following: Line | None) -> bool:
    """Whether the next word would not have fitted before the column's edge."""
    reach = 4 * line.size
    edge = max(each.box.right for each in near if abs(each.box.left - line.box.left) <= reach)
    word = following.text.partition(" ")[0] if following else "average"
    letters = 2 if _UNSPACED.match(word) else len(word)
    wide = line.box.width > 12 * line.size
    return wide and line.box.right + (letters + 3) * 0.55 * line.size > edge
