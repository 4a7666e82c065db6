"""Cutting a document into the passages that are searched and cited."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from moot.core.documents import Document
from moot.core.words import UNSPACED

LONGEST = 1000
_DENSE = 0.4  # of that, in a script where each character says about as much as a word

_UNSPACED = re.compile(f"[{UNSPACED}]")
_VISIBLE = re.compile(r"\S")
_PARAGRAPH = re.compile(r"\n[^\S\n]*\n")
_SENTENCE = re.compile(
    r"[.!?](?<=[^\s.]{2}.)(?<!\b(?:Mr|Ms|Dr|St|vs|Eq|No|pp)\.)(?<!\bFig\.)[\"'”’)\]]*\s(?![a-z])"
    r"|[。！？।؟][”’」』）]*"
)
_LINE = re.compile(r"\n")
_CLAUSE = re.compile(r"[;:,]\s|[；，、]")
_WORD = re.compile(r"\s")


def split(document: Document) -> list[tuple[int, int]]:
    """Where each passage starts and ends. Only white space lies between them."""
    bounds = sorted({0, *document.pages, len(document.text)})
    headings = sorted(heading.at for heading in document.headings)
    return [span for page in pairwise(bounds) for span in _passages(document, *page, headings)]


def _passages(
    document: Document, start: int, stop: int, headings: Sequence[int]
) -> Iterator[tuple[int, int]]:
    while visible := _VISIBLE.search(document.text, start, stop):
        start = visible.start()
        end = _cut(document, start, stop, headings)
        yield start, start + len(document.text[start:end].rstrip())
        start = end


def _cut(document: Document, start: int, stop: int, headings: Sequence[int]) -> int:
    text = document.text
    sample = text[start : min(start + 200, stop)]
    dense = len(_UNSPACED.findall(sample)) / len(sample)
    longest = round(LONGEST * (1 - dense * (1 - _DENSE)))
    earliest = start + longest // 4
    latest = min(start + longest, stop)
    if near := headings[bisect_left(headings, earliest) : bisect_right(headings, latest)]:
        return near[0]
    if latest == stop:
        return stop
    latest = min(latest, stop - longest // 4)  # so that a page does not end with a scrap
    preferred = start + longest * 3 // 5
    if document.kind in ("csv", "xlsx"):
        breaks = [(_LINE, start)]
    else:
        breaks = [(_PARAGRAPH, preferred), (_SENTENCE, preferred), (_PARAGRAPH, earliest)]
    breaks += [(pattern, earliest) for pattern in (_SENTENCE, _LINE, _CLAUSE, _WORD)]
    for pattern, since in breaks:
        if found := list(pattern.finditer(text, since, latest)):
            return found[-1].end()
    return latest
