"""The review's four panes. A place in the page's address picks one, and what it shows."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any, NamedTuple

from moot.core.state import State
from moot.formats.review import coverage
from moot.formats.review.diffs import hunks
from moot.formats.review.ledger import STATUSES, Ledger, Objection
from moot.formats.review.manuscript import Manuscript
from moot.formats.review.passages import overlap, paragraphs_in
from moot.manuscripts.changes import Span

ROUTES = r"^(review|edits|objections|document|versions)\b|^(in-)?[OE]\d+$|^at-\d|^v\d+$"
_PAGE = 40
_MOST_FOUND = 50


class Piece(NamedTuple):
    text: str
    objection: Objection | None
    found: bool


class Paragraph(NamedTuple):
    span: Span
    pieces: list[Piece]
    objections: list[Objection]  # that start in it


class Hit(NamedTuple):
    span: Span
    section: str
    before: str
    words: str
    after: str


def pane(state: State, place: str) -> tuple[str, dict[str, Any]]:
    """Its name, and what its template needs. A place that is not there gives the nearest."""
    ledger, numbers = state.get(Ledger), [int(n[:9]) for n in re.findall(r"[0-9]+", place)]
    first = numbers[0] if numbers else 0
    if not state.get(Manuscript).versions:
        return "waiting", {}
    if place.startswith("in-"):
        pointed = ledger.objections.get(place[3:]) or ledger.edits.get(place[3:])
        span = (pointed and pointed.span) or Span(0, 0)
        return "document", _section(state, coverage.number_at(state, span.start), span)
    if place.startswith("at-"):
        span = Span(first, numbers[-1] if numbers else 0)
        return "document", _section(state, coverage.number_at(state, first), span)
    if place.startswith("document"):
        return "document", _section(state, first, Span(0, 0))
    if place.startswith("v"):
        return "versions", _versions(state.get(Manuscript), first)
    if place.startswith(("O", "objections")):
        return "objections", _objections(ledger, place, first)
    return "edits", _edits(ledger, place)


def _edits(ledger: Ledger, place: str) -> dict[str, Any]:
    live = sorted((e for e in ledger.edits.values() if e.live), key=lambda e: e.status != "pending")
    asked = [e for e in ledger.edits.values() if place in (e.id, e.decision)]
    shown = [*(edit for edit in asked if edit not in live[:_PAGE]), *live[:_PAGE]]
    return {
        "edits": shown,
        "later": max(len(live) - _PAGE, 0),
        "pointed": asked[0].id if asked else "",
        "selectable": sum(edit.status == "pending" for edit in shown),
    }


def _objections(ledger: Ledger, place: str, page: int) -> dict[str, Any]:
    groups: dict[str, list[Objection]] = {
        status: [each for each in ledger.objections.values() if each.status == status]
        for status in (*STATUSES, "retracted")
    }
    status = next((status for status in groups if status in place), "open")
    if pointed := ledger.objections.get(place):
        status, page = pointed.status, groups[pointed.status].index(pointed) // _PAGE + 1
    pages = range(1, (len(groups[status]) - 1) // _PAGE + 2)
    page = page if page in pages else 1
    return {
        "groups": {key: len(every) for key, every in groups.items() if every or key in STATUSES},
        "status": status,
        "objections": groups[status][(page - 1) * _PAGE : page * _PAGE],
        "page": page,
        "pages": pages,
        "pointed": place,
    }


def _section(state: State, number: int, found: Span) -> dict[str, Any]:
    cells, text = list(coverage.cells(state)), state.get(Manuscript).text
    cell = cells[min(max(number, 1), len(cells)) - 1]
    spans = paragraphs_in(text, coverage.bounds(cell.section))
    edges = [cell.section.start, *(span.start for span in spans[1:]), cell.section.end]
    placed = [(each, each.span) for each in state.get(Ledger).standing if each.span]
    paragraphs = [
        Paragraph(
            span,
            list(_pieces(text, span, [(o, at) for o, at in placed if overlap(at, span)], found)),
            [each for each, at in placed if start <= at.start < end],
        )
        for span, (start, end) in zip(spans, pairwise(edges), strict=False)
    ]
    return {"cells": cells, "cell": cell, "paragraphs": paragraphs}


def _pieces(
    text: str, span: Span, anchors: list[tuple[Objection, Span]], found: Span
) -> Iterator[Piece]:
    anchors.sort(key=lambda anchor: (anchor[0].status != "open", anchor[1].end - anchor[1].start))
    cuts = {*span, *found, *(edge for _, at in anchors for edge in at)}
    for edges in pairwise(sorted(cut for cut in cuts if span.start <= cut <= span.end)):
        piece = Span(*edges)
        objection = next((each for each, at in anchors if overlap(at, piece)), None)
        yield Piece(text[piece.start : piece.end], objection, overlap(found, piece) > 0)


def _versions(manuscript: Manuscript, number: int) -> dict[str, Any]:
    version = manuscript.versions[min(number, manuscript.number) - 1]
    changes = hunks(manuscript.text_of(version.number), version)
    return {"shown": version, "hunks": changes[:200], "more": max(len(changes) - 200, 0)}


def search(state: State, query: str) -> tuple[list[Hit], bool]:
    """In any case and spacing. Also whether there are more."""
    text, words = state.get(Manuscript).text, query[:200].split()
    matches = re.finditer(r"\s+".join(map(re.escape, words)), text, re.IGNORECASE) if words else ()
    spans = [Span(*match.span()) for match in islice(matches, _MOST_FOUND + 1)]
    hits = [
        Hit(
            Span(start, end),
            coverage.title_at(state, start),
            text[max(start - 50, 0) : start],
            text[start:end],
            text[end : end + 70],
        )
        for start, end in spans[:_MOST_FOUND]
    ]
    return hits, len(spans) > _MOST_FOUND
