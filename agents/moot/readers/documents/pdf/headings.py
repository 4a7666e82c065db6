"""Telling which paragraphs are headings: by the PDF's outline, or else by their type."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import pypdfium2 as pdfium

from moot.readers.documents.pdf.lines import CELL
from moot.readers.documents.pdf.paragraphs import Paragraph
from moot.readers.documents.writer import is_caption, tidy
from moot.search import fold

_MOST_ENTRIES = 20_000
_LONGEST = 160
_LARGER = 1.12
_NUMBERED = re.compile(r"((?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*)\.?\s+\S")
_LABEL = re.compile(r"(?:chapter|part|appendix|section)?(?:\d*|[a-z]\d*|[ivx]+)")


class Entry(NamedTuple):
    page: int
    level: int
    title: str


def outline(pdf: pdfium.PdfDocument) -> Iterator[Entry]:
    for mark in islice(pdf.get_toc(), _MOST_ENTRIES):
        try:
            title, place = tidy(mark.get_title()), mark.get_dest()
        except UnicodeError:
            continue
        if title and place and (page := place.get_index()) is not None and page < len(pdf):
            yield Entry(page, mark.level + 1, title)


def mark_headings(
    pages: Sequence[list[Paragraph]], entries: Sequence[Entry], body: float
) -> list[Entry]:
    """Gives back the outline's entries that no paragraph on their page matches."""
    if len(entries) < 2:
        _infer([paragraph for page in pages for paragraph in page], body)
        return []
    by_page: defaultdict[int, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_page[entry.page].append(entry)
    return [entry for page, listed in by_page.items() for entry in _match(pages[page], listed)]


def _match(paragraphs: list[Paragraph], entries: list[Entry]) -> Iterator[Entry]:
    short = [each for each in paragraphs if len(each.text) < 2 * _LONGEST]
    keyed = [(_key(each.text), each) for each in sorted(short, key=lambda each: -each.size)]
    for entry in entries:
        title = _key(entry.title)
        same = (each for key, each in keyed if not each.heading and _is_same(key, title))
        if paragraph := next(same, None):
            paragraph.heading = entry.level
        else:
            yield entry


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _is_same(one: str, other: str) -> bool:
    """Either may lack the other's number."""
    short, long = sorted((one, other), key=len)
    return bool(short and long.endswith(short) and _LABEL.fullmatch(long.removesuffix(short)))


def _infer(paragraphs: list[Paragraph], body: float) -> None:
    found = [each for each in paragraphs if _stands_out(each, body)]
    sizes = sorted({round(each.size) for each in found}, reverse=True)
    for each in found:
        numbered = _NUMBERED.match(each.text)
        by_number = numbered[1].count(".") + 1 if numbered else 1
        each.heading = max(sizes.index(round(each.size)) + 1, by_number)


def _stands_out(paragraph: Paragraph, body: float) -> bool:
    text = paragraph.text
    if len(text) > _LONGEST or len(paragraph.lines) > 3 or sum(map(str.isalpha, text)) < 2:
        return False
    if is_caption(text) or text.startswith(("- ", "Table ")) or text[-1] in ".,;。":
        return False
    *cells, _ = text.split(CELL)
    if cells[1:] or (cells and not _LABEL.fullmatch(_key(cells[0]))):  # A gap may follow a number.
        return False
    bold = all(line.bold for line in paragraph.lines) and paragraph.size >= 0.98 * body
    return (bold and text[-1] != ":") or paragraph.size >= _LARGER * body
