"""What PDFium finds on a page: lines of text and drawn things, and where they are."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from moot.readers.documents.writer import tidy

CELL = " | "

# PDFium has a mark of its own for the usual hyphen at the end of a line.
_HYPHEN = re.compile(r"(?:\x02|(?<=[^\W\d])[-\xad\u2010])$")
_LINE = re.compile(r"[^\s\0](?:[^\r\n\x02]*[^\s\0\x02])?\x02?")
_GAP = re.compile(r"(?<=\S) +(?=\S)")
_LEADER = re.compile(r"(?<=[^ .])(?: ?\.){5,} ?(?=[^ .])")  # the dots in a table of contents
_RAISED = re.compile(r"(?<=\d)[-−]?\d+\b")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi|bx\d", re.IGNORECASE)
# Ligatures, Arabic's shaped letters, and radicals that stand in for Chinese characters.
_SHAPED = re.compile("[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
_MEANINGLESS = re.compile("[\0\1\3-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_DEEPEST_FORM = 8


class Box(NamedTuple):
    """In points, from the top left of the page as it is shown."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def __or__(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def touches(self, other: "Box", margin: float = 0) -> bool:
        across = self.left - margin < other.right and other.left < self.right + margin
        return across and self.top - margin < other.bottom and other.top < self.bottom + margin


@dataclass(slots=True)
class Line:
    text: str
    box: Box
    size: float
    bold: bool
    hyphenated: bool


class Drawn(NamedTuple):
    box: Box
    is_picture: bool


class Page:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page
        self.box = Box(0, 0, *page.get_size())
        left, bottom, right, top = page.get_bbox()
        self._shown = {
            0: pdfium.PdfMatrix(1, 0, 0, -1, -left, top),
            90: pdfium.PdfMatrix(0, 1, 1, 0, -bottom, -left),
            180: pdfium.PdfMatrix(-1, 0, 0, 1, right, -bottom),
            270: pdfium.PdfMatrix(0, -1, -1, 0, top, right),
        }[page.get_rotation()]
        self._rectangle, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._font = ctypes.create_string_buffer(128)

    def lines(self) -> list[Line] | None:
        """In the order of drawing. None if its fonts do not say what their letters are."""
        self._text = self._page.get_textpage()
        handle, code = self._text.raw, raw.FPDFText_GetUnicode
        # One at a time, as only then do places in the string match PDFium's.
        codes = [code(handle, at) for at in range(self._text.count_chars())]
        text = "".join(map(chr, codes if max(codes, default=0) < 0x110000 else []))
        if len(_MEANINGLESS.findall(text)) > 5 + len(text) / 3:
            return None
        lines: list[Line] = []
        for found in _LINE.finditer(text):
            if not (line := self._line(text, *found.span())).text:
                continue
            if lines and _runs_on(lines[-1], line):
                _extend(lines[-1], line)
            else:
                lines.append(line)
        return lines

    def _line(self, text: str, start: int, end: int) -> Line:
        box = self._box(start) | self._box(end - 1)
        middle = (start + end) // 2
        while text[middle].isspace():
            middle -= 1
        sampled = (start, middle, end - 1)
        size = sorted(map(self._size, sampled))[1] or box.height or 1
        marks = (
            dict(self._cells(text, start, end, size))
            if self._sparse(box, end - start, size)
            else {}
        )
        marks |= dict(self._powers(text, start, end))
        words = text[start:end]
        for at in sorted(marks, reverse=True):
            words = words[: at - start] + marks[at] + words[at - start :]
        bold, hyphenated = all(map(self._is_bold, sampled)), bool(_HYPHEN.search(words[-2:]))
        words = _readable(words[:-1] if hyphenated else words)
        return Line(words, box, round(size, 1), bold, hyphenated)

    @staticmethod
    def _sparse(box: Box, characters: int, size: float) -> bool:
        return box.width > 0.55 * size * characters

    def _cells(self, text: str, start: int, end: int, size: float) -> Iterator[tuple[int, str]]:
        """A gap far wider than a space lies between a table's cells."""
        gaps = {
            gap.start(): self._box(gap.end()).left - self._box(gap.start() - 1).right
            for gap in _GAP.finditer(text, start, end)
        }
        # Justifying a narrow column widens every space alike.
        if len(gaps) < 2 or not max(gaps.values()) < min(3 * size, min(gaps.values()) + size / 4):
            yield from ((at, CELL) for at, width in gaps.items() if width > 1.2 * size)

    def _powers(self, text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
        """Without a mark, ten to the sixth would read as 106, and so would 10 with footnote 6."""
        for digits in _RAISED.finditer(text, start, end):
            full = self._size(digits.start() - 1)
            if self._size(digits.end() - 1) < 0.9 * full:
                yield next(at for at in range(*digits.span()) if self._size(at) < 0.9 * full), "^"

    def _box(self, at: int) -> Box:
        raw.FPDFText_GetLooseCharBox(self._text.raw, at, box := self._rectangle)
        return Box(*self._shown.on_rect(box.left, box.bottom, box.right, box.top))

    def _size(self, at: int) -> float:
        raw.FPDFText_GetMatrix(self._text.raw, at, self._matrix)
        scale = math.hypot(self._matrix.c, self._matrix.d)
        return abs(float(raw.FPDFText_GetFontSize(self._text.raw, at))) * scale

    def _is_bold(self, at: int) -> bool:
        self._font.value = b""
        raw.FPDFText_GetFontInfo(self._text.raw, at, self._font, len(self._font), None)
        return bool(_BOLD.search(self._font.value))

    def drawn(self) -> Iterator[Drawn]:
        page = self._page.raw
        count = raw.FPDFPage_CountObjects(page)
        return self._drawn((raw.FPDFPage_GetObject(page, n) for n in range(count)), self._shown)

    def _drawn(
        self, objects: Iterator[Any], shown: pdfium.PdfMatrix, depth: int = 0
    ) -> Iterator[Drawn]:
        sides = [ctypes.c_float() for _ in range(4)]
        for each in objects:
            kind = raw.FPDFPageObj_GetType(each)
            if kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                raw.FPDFPageObj_GetMatrix(each, self._matrix)
                placed = pdfium.PdfMatrix.from_raw(self._matrix).multiply(shown)
                count = raw.FPDFFormObj_CountObjects(each)
                inner = [raw.FPDFFormObj_GetObject(each, n) for n in range(count)]
                yield from self._drawn(iter(inner), placed, depth + 1)
            elif kind != raw.FPDF_PAGEOBJ_TEXT and raw.FPDFPageObj_GetBounds(each, *sides):
                box = Box(*shown.on_rect(*(side.value for side in sides)))
                if box.touches(self.box):
                    box = Box(*map(max, box[:2], self.box[:2]), *map(min, box[2:], self.box[2:]))
                    yield Drawn(box, kind == raw.FPDF_PAGEOBJ_IMAGE)


def _readable(words: str) -> str:
    if not words.isascii():
        words = words.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        words = _SHAPED.sub(lambda run: unicodedata.normalize("NFKC", run[0]), words)
        words = re.sub("^[\uf0a7\uf0b7]", "•", words)  # Word's bullets
    return _LEADER.sub(CELL, tidy(words))


def _runs_on(line: Line, piece: Line) -> bool:
    """PDFium also ends a line at some superscripts and subscripts."""
    shared = min(line.box.bottom, piece.box.bottom) - max(line.box.top, piece.box.top)
    level = shared > min(line.box.height, piece.box.height) / 3
    return level and -line.size < piece.box.left - line.box.right < line.size


def _extend(line: Line, piece: Line) -> None:
    joint = " " * (piece.box.left - line.box.right > line.size / 6)
    if not joint and piece.size < 0.9 * line.size and line.text[-1].isdigit():
        joint = "^"
    joint = "-" if line.hyphenated else joint
    if len(piece.text) > len(line.text):
        line.size, line.bold = piece.size, piece.bold
    line.text, line.box = line.text + joint + piece.text, line.box | piece.box
    line.hyphenated = piece.hyphenated
