"""Spans of a text: widening them, and their sums and differences."""

from collections.abc import Iterable

from moot.manuscripts.changes import Span
from moot.manuscripts.paragraphs import paragraphs


def trimmed(text: str, span: Span) -> Span:
    words = text[span.start : span.end]
    start = span.start + len(words) - len(words.lstrip())
    return Span(start, start + len(words.strip()))


def paragraphs_in(text: str, span: Span) -> list[Span]:
    found = paragraphs(text[span.start : span.end])
    return [Span(span.start + start, span.start + end) for start, end in found]


def around(text: str, span: Span, reach: int) -> Span:
    """With whole paragraphs on each side, or failing that whole words, within `reach`."""
    low, high = max(span.start - reach, 0), min(span.end + reach, len(text))
    starts = (text.find(gap, low, span.start) for gap in ("\n\n", ". ", " "))
    ends = (text.rfind(gap, span.end - 1, high) for gap in ("\n\n", ". ", " "))
    start = low and next((at + 1 for at in starts if at >= 0), low)
    end = high if high == len(text) else next((at + 1 for at in ends if at >= 0), high)
    return trimmed(text, Span(start, max(end, span.end)))


def overlap(one: Span, other: Span) -> int:
    return max(min(one.end, other.end) - max(one.start, other.start), 0)


def size(spans: Iterable[Span]) -> int:
    return sum(span.end - span.start for span in spans)


def without(spans: Iterable[Span], cut: Span) -> tuple[Span, ...]:
    """In the order that they had."""
    pieces = (
        piece
        for start, end in spans
        for piece in (Span(start, min(end, cut.start)), Span(max(start, cut.end), end))
    )
    return tuple(piece for piece in pieces if piece.start < piece.end)


def merged(spans: Iterable[Span], gap: int = 0) -> tuple[Span, ...]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1].end + gap:
            joined[-1] = Span(joined[-1].start, max(end, joined[-1].end))
        else:
            joined.append(Span(start, end))
    return tuple(joined)
