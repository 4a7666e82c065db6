"""A PDF's text, page by page, with its headings and figures."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import Literal

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from moot.core.errors import Invalid
from moot.core.words import clipped
from moot.readers.documents import refusals
from moot.readers.documents.pdf.figures import covers, find_figures, grouped, photograph
from moot.readers.documents.pdf.headings import mark_headings, outline
from moot.readers.documents.pdf.lines import CELL, Box, Drawn, Line, Page
from moot.readers.documents.pdf.margins import strip_margins
from moot.readers.documents.pdf.paragraphs import Joiner, Paragraph, body_size
from moot.readers.documents.writer import Writer, heading, is_caption

MAX_PAGES = 5000

_STAMP = 40  # A scanner may add this many characters to a page.
_LOGO = 3  # A picture in the same place on more pages than this is no figure.
_RIGHT_TO_LEFT = re.compile("[\u05d0-\u05ea\u0620-\u06d3]{3}")
_FAULTS = {
    "scanned": "scanned, with no text layer",
    "garbled": "in a font that does not say what its letters are",
    "damaged": "damaged",
}


@dataclass
class _Sheet:
    box: Box
    lines: list[Line] = field(default_factory=list)
    groups: list[Drawn] = field(default_factory=list)
    fault: Literal["scanned", "garbled", "damaged"] | None = None


def read_pdf(data: bytes) -> Writer:
    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise refusals.encrypted() from None
        raise (refusals.corrupt() if error.err_code else refusals.empty()) from None
    with pdf:
        if len(pdf) > MAX_PAGES:
            raise refusals.too_large(f"a PDF may have at most {MAX_PAGES:,} pages")
        sheets = [_survey(pdf, number) for number in range(len(pdf))]
        _refuse_if_unreadable(sheets)
        writer = _Typist(pdf, sheets).write()
        if pdf.get_formtype():
            writer.warn("What was typed into its form fields was not read. Print it to PDF first.")
    for fault, problem in _FAULTS.items():
        if numbers := [n for n, sheet in enumerate(sheets, 1) if sheet.fault == fault]:
            writer.warn(f"{_named(numbers)} {problem}, and could not be read.")
    if any(_RIGHT_TO_LEFT.search(line.text) for sheet in sheets for line in sheet.lines):
        writer.warn("It has right-to-left text, which may be out of order. A DOCX reads better.")
    if b"%%EOF" not in data[-2048:]:
        writer.warn("The file seems to have been cut short, so its end may be missing.")
    return writer


def _survey(pdf: pdfium.PdfDocument, number: int) -> _Sheet:
    try:
        with closing(pdf[number]) as opened:
            page = Page(opened)
            lines, drawn = page.lines(), list(page.drawn())
    except pdfium.PdfiumError:
        return _Sheet(Box(0, 0, 1, 1), fault="damaged")
    if lines is None:
        return _Sheet(page.box, fault="garbled")
    groups = grouped(drawn, page.box)
    # A scan may be one picture or many strips, and some printers turn each letter into a drawing.
    pictured = any(each.is_picture and covers(each.box, page.box) for each in (*drawn, *groups))
    stamped = sum(len(line.text) for line in lines) <= _STAMP
    if pictured and stamped and not any(is_caption(line.text) for line in lines):
        return _Sheet(page.box, lines, fault="scanned")
    if not lines and (len(drawn) > 100 or any(each.is_picture for each in drawn)):
        return _Sheet(page.box, fault="scanned")
    return _Sheet(page.box, lines, groups)


def _refuse_if_unreadable(sheets: list[_Sheet]) -> None:
    if any(sheet.lines and not sheet.fault for sheet in sheets):
        return
    faults = {sheet.fault for sheet in sheets}
    if "garbled" in faults:
        raise Invalid(
            "It has no usable text layer: its fonts do not say what their letters are. "
            "Run it through text recognition (OCR), and add the result."
        )
    if "scanned" in faults:
        raise refusals.scanned()
    raise refusals.corrupt() if "damaged" in faults else refusals.empty()


def _named(numbers: Sequence[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    spans = ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"Pages {clipped(spans, 300)} are" if numbers[1:] else f"Page {spans} is"


class _Typist:
    def __init__(self, pdf: pdfium.PdfDocument, sheets: list[_Sheet]) -> None:
        self.pdf, self.sheets, self.writer = pdf, sheets, Writer("pdf")
        lines = [sheet.lines for sheet in sheets]
        self.body = body_size(lines)
        strip_margins(lines, [sheet.box.height for sheet in sheets], self.body)
        self.joiner = Joiner(lines)
        self.places = Counter(_rounded(each.box) for sheet in sheets for each in sheet.groups)

    def write(self) -> Writer:
        pages = [list(self.joiner.paragraphs(sheet.lines)) for sheet in self.sheets]
        unmatched = mark_headings(pages, list(outline(self.pdf)), self.body)
        for number, paragraphs in enumerate(pages):
            starts = self._text(paragraphs, pages[number - 1] if number else [])
            self._figures(number, paragraphs, starts)
        for page, level, title in unmatched:
            self.writer.headings.append(heading(self.writer.pages[page], level, title))
        return self.writer

    def _text(self, paragraphs: list[Paragraph], before: list[Paragraph]) -> list[int]:
        """Where each paragraph begins."""
        joint = None
        if paragraphs and before:
            joint = self.joiner.across_pages(before[-1], paragraphs[0])
        starts: list[int] = []
        for each in paragraphs:
            if each.heading:
                starts.append(self.writer.add_heading(each.heading, each.text.replace(CELL, " ")))
            else:
                starts.append(
                    self.writer.add(each.text, "\n\n" if starts or joint is None else joint)
                )
        start = starts[0] if starts else self.writer.length
        if joint is not None and before[-1].lines[-1].hyphenated:
            start += paragraphs[0].text.find(" ") + 1  # A word belongs to the page where it begins.
        self.writer.pages.append(start if self.writer.pages else 0)
        return starts

    def _figures(self, number: int, paragraphs: list[Paragraph], starts: list[int]) -> None:
        sheet, top = self.sheets[number], self.writer.pages[number]
        if sheet.fault in ("scanned", "garbled"):
            caption = f"Page {number + 1}, whose text could not be read"
            self.writer.add_figure(top, caption, self._image(number, sheet.box))
        for described, area in find_figures(paragraphs, sheet.groups, self.body):
            if described:
                at = starts[paragraphs.index(described)]
                self.writer.add_figure(at, described.text, area and self._image(number, area))
            elif area and self.places[_rounded(area)] <= _LOGO:
                below = (
                    at for at, p in zip(starts, paragraphs, strict=True) if p.box.top > area.top
                )
                self.writer.add_figure(
                    next(below, max([top, *starts])), "", self._image(number, area)
                )

    def _image(self, number: int, area: Box) -> str | None:
        with closing(self.pdf[number]) as page:
            return self.writer.keep_image(partial(photograph, page, area))


def _rounded(box: Box) -> tuple[int, ...]:
    return tuple(map(round, box))
