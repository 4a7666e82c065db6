"""A Word document as it reads with every tracked change accepted.

The XML is walked here, as python-docx leaves out insertions, footnotes, text boxes and equations.
"""

import re
from collections.abc import Iterator

from moot.readers.documents import refusals
from moot.readers.documents.office import Element, Link, Package, attribute
from moot.readers.documents.word.equations import latex
from moot.readers.documents.word.figures import Figures
from moot.readers.documents.word.styles import Numbering, Styles
from moot.readers.documents.writer import Writer, pipe_table, tidy

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "Fallback", "rt"}
_TRACKED = ("ins", "del", "moveFrom", "moveTo")
_OFF = ("0", "false", "off")
# The Symbol font keeps Greek where other fonts have Latin.
_SYMBOLS = str.maketrans(
    "abcdefghiklmnpqrstuwxyzDFGLPQSWXY\xa3\xb3\xb4\xb9\xbb\xa5\xae\xb7",
    "αβχδεφγηικλμνπθρστυωξψζΔΦΓΛΠΘΣΩΞΨ≤≥×≠≈∞→•",
)


def read_docx(package: Package) -> Writer:
    part = _target(package.links(""), "officeDocument") or "word/document.xml"
    if (body := package.xml(part).find("body")) is None:
        raise refusals.corrupt()
    return _Reader(package, part).read(body)


def _target(links: dict[str, Link], kind: str) -> str:
    return next((link.target for link in links.values() if link.kind == kind), "")


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """Its children of these kinds, through the content controls and such that may wrap them."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, *tags)


class _Reader:
    def __init__(self, package: Package, part: str) -> None:
        self.package, self.links, self.writer = package, package.links(part), Writer("docx")
        self.styles = Styles(self._part("styles"))
        self.numbering = Numbering(self._part("numbering"))
        self.notes = {
            (f"{kind}Reference", attribute(note, "id")): note
            for kind in ("footnote", "endnote")
            for note in self._part(f"{kind}s")
        }
        self.note_count = 0
        self.asides: list[tuple[str, Element]] = []  # notes and text boxes, to follow their block
        self.figures = Figures(package, self.writer)
        self.in_a_list = False

    def _part(self, kind: str) -> Element:
        return self.package.xml(_target(self.links, kind))

    def read(self, body: Element) -> Writer:
        if next(body.iter(*_TRACKED), None) is not None:
            self.writer.warn("It has tracked changes, and was read as if all were accepted.")
        if len(self._part("comments")):
            self.writer.warn("Its comments were not read.")
        if next(body.iter("altChunk", "OLEObject"), None) is not None:
            self.writer.warn("It has embedded objects, such as old-style equations, left unread.")
        self._blocks(body)
        self.figures.settle()
        return self.writer

    def _blocks(self, parent: Element) -> None:
        for block in _within(parent, "p", "tbl"):
            if block.tag == "p":
                self._paragraph(block)
            else:
                self.figures.hold(self.writer.add(pipe_table(self._rows(block))))
                self.in_a_list = False
            asides, self.asides = self.asides, []
            for label, aside in asides:
                if label:
                    self.writer.add(f"{label}: {self._flat(aside)}")
                else:
                    self._blocks(aside)

    def _paragraph(self, paragraph: Element) -> None:
        style = self.styles.of(paragraph)
        deleted = paragraph.find("pPr/rPr/del") is not None
        label = "" if deleted else self.numbering.next_label(style)  # An empty item counts too.
        lines = map(tidy, self._text(paragraph).split("\n"))
        if not (text := "\n".join(filter(None, lines))):
            return self.figures.hold(self.writer.length)
        if style.heading:
            at = self.writer.add_heading(style.heading, f"{label.strip('- ')} {text}")
        elif label:
            at = self.writer.add(f"{label} {text}", "\n" if self.in_a_list else "\n\n")
        else:
            at = self.writer.add(text)
        self.in_a_list = bool(label) and not style.heading
        self.figures.follow(at, f"{label} {text}".strip(), styled=style.caption)

    def _rows(self, table: Element) -> Iterator[list[str]]:
        above: list[str] = []
        for row in _within(table, "tr"):
            if row.find("trPr/del") is None:
                cells = [""] * _columns(row.find("trPr/gridBefore"), 0)
                for cell in _within(row, "tc"):
                    merge = cell.find("tcPr/vMerge")
                    continued = merge is not None and attribute(merge) != "restart"
                    text = "".join(above[len(cells) :][:1]) if continued else self._flat(cell)
                    cells += [text] + [""] * (_columns(cell.find("tcPr/gridSpan"), 1) - 1)
                yield (above := cells)

    def _flat(self, parent: Element) -> str:
        parts = []
        for paragraph in _within(parent, "p"):
            parts += [self.numbering.next_label(self.styles.of(paragraph)), self._text(paragraph)]
        return tidy(" ".join(parts))

    def _text(self, parent: Element) -> str:
        return "".join(self._inline(child) for child in parent if child.tag not in _UNSEEN)

    def _inline(self, element: Element) -> str:
        match element.tag:
            case "t":
                return (element.text or "").replace("\n", " ")
            case "r":
                return self._run(element)
            case "sym":
                code = int(attribute(element, "char") or "0", 16) % 256
                return chr(code).translate(_SYMBOLS) if "Symbol" in element.values() else "□"
            case "oMath":
                fence = "$$" if next(element.iterancestors()).tag == "oMathPara" else "$"
                return f"{fence}{latex(element).strip()}{fence}"
            case "footnoteReference" | "endnoteReference":
                return self._note(element)
            case "drawing" | "pict" | "object":
                return self._drawing(element)
        return _CHARACTERS.get(str(element.tag)) or self._text(element)

    def _run(self, run: Element) -> str:
        if (hidden := run.find("rPr/vanish")) is not None and attribute(hidden) not in _OFF:
            self.writer.warn("It has hidden text, which was left out.")
            return ""
        text = self._text(run)
        # Without a mark, ten to the sixth would read as 106.
        raised = attribute(run.find("rPr/vertAlign")) == "superscript"
        return f"^{text}" if raised and re.match(r"[-−+]?\d", text) else text

    def _note(self, reference: Element) -> str:
        note = self.notes.pop((str(reference.tag), attribute(reference, "id")), None)
        if note is None:
            return ""
        self.note_count += 1
        self.asides.append((label := f"[^{self.note_count}]", note))
        return label

    def _drawing(self, drawing: Element) -> str:
        description = tidy(attribute(drawing.find(".//docPr"), "descr"))
        for source in _within(drawing, "blip", "imagedata", "chart", "relIds", "txbxContent"):
            if source.tag == "txbxContent":
                self.asides.append(("", source))
            else:
                link = self.links.get(attribute(source, "embed") or attribute(source, "id"))
                self.figures.meet(link.target if link else "", description)
        return "[embedded object]" if drawing.find("OLEObject") is not None else ""


def _columns(count: Element | None, default: int) -> int:
    return min(int(attribute(count) or default), 64)
