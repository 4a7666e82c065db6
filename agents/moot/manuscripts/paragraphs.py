"""A text in paragraphs and in sentences, as spans."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from moot.manuscripts.changes import Span
from moot.manuscripts.sections import pieces

LONGEST_PARAGRAPH = 1_500
_LONGEST_SENTENCE = 600
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_FULL_STOP = re.compile(
    r"(?m)^#{1,6} .*"  # A heading is one piece, even if it starts with "2."
    r"|[.!?](?<!\b[A-Za-z]\.)(?<!\b(?:Eq|Dr|Mr|Ms|vs|al|cf|No)\.)(?<!\b(?:Fig|Sec|Thm|Eqs)\.)"
    r"[\"”')*]{0,3}\s(?!\s{0,9}[a-z])|[。！？]|\n[ \t]*\n|\n(?=[-*|#] |\\item)"
)


class Spans(list[Span]):
    """In order, and disjoint."""

    def touching(self, span: Span) -> range:
        """The numbers of those that overlap it, or that an empty span is in or beside."""
        slack = span.start == span.end
        first = bisect_right(self, span.start - slack, key=lambda each: each.end)
        return range(first, bisect_left(self, span.end + slack, key=lambda each: each.start))


def paragraphs(text: str, cuts: Iterable[int] = ()) -> Spans:
    """A long one comes in pieces, since a PDF's text may have no blank line for pages."""
    edges = {0, len(text), *cuts, *(match.end() for match in _BLANK_LINE.finditer(text))}
    return Spans(_between(text, sorted(edges), LONGEST_PARAGRAPH))


def sentences(text: str, within: Span) -> Spans:
    stops = (match.end() for match in _FULL_STOP.finditer(text, *within))
    return Spans(_between(text, [within.start, *stops, within.end], _LONGEST_SENTENCE))


def _between(text: str, edges: list[int], most: int) -> Iterator[Span]:
    for edge in pairwise(edges):
        for start, end in pieces(text, Span(*edge), most):
            if words := text[start:end].lstrip():
                yield Span(end - len(words), end - len(words) + len(words.rstrip()))
