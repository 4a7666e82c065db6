"""Opening a ZIP file, which may be a Word document, a workbook or neither."""

import io
import posixpath
import zipfile
import zlib
from typing import NamedTuple

from lxml import etree

from moot.readers.documents import refusals
from moot.readers.documents.writer import Writer

MAX_UNZIPPED = 300_000_000

Element = etree._Element

_OTHERS = {
    "ppt/presentation.xml": ("a presentation", "Save it as PDF."),
    "xl/workbook.bin": ("a binary workbook (.xlsb)", "Save it as XLSX."),
    "content.xml": ("an OpenDocument file", "Save it as DOCX, XLSX or PDF."),
    "META-INF/container.xml": ("an EPUB book", "Save it as PDF or text."),
    "Index/Document.iwa": ("a Pages, Numbers or Keynote file", "Export it as DOCX, XLSX or PDF."),
}
_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)


class Link(NamedTuple):
    kind: str  # the last word of its type, such as "styles" or "image"
    target: str  # a part's name, or an address


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._parts = {name.replace("\\", "/").lower(): name for name in archive.namelist()}

    def read(self, part: str) -> bytes | None:
        name = self._parts.get(part.lower())
        return self._archive.read(name) if name else None

    def xml(self, part: str) -> Element:
        """Empty if there is no such part. Names lose their namespaces, which differ by edition."""
        root = etree.fromstring(self.read(part) or b"<missing/>", _PARSER)
        for element in root.iter(etree.Element):
            element.tag = etree.QName(element).localname
        return root

    def links(self, part: str) -> dict[str, Link]:
        folder, name = posixpath.split(part)
        links = {}
        for link in self.xml(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = link.get("Target", "")
            if link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            links[link.get("Id", "")] = Link(link.get("Type", "").rpartition("/")[2], target)
        return links


def attribute(element: Element | None, name: str = "val") -> str:
    """In whichever namespace."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")


def read_office(data: bytes) -> Writer:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _read(archive, data)
    except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, EOFError, ValueError, OSError):
        raise refusals.corrupt() from None
    except (NotImplementedError, RecursionError):  # an unknown compression, or a loop of styles
        raise refusals.corrupt() from None


def _read(archive: zipfile.ZipFile, data: bytes) -> Writer:
    names = archive.namelist()
    if any(part.flag_bits & 1 for part in archive.infolist()):
        raise refusals.encrypted()
    for part, what in _OTHERS.items():
        if part in names:
            raise refusals.other_kind(*what)
    # zipfile never returns more than a part's stated size, so the sum can be trusted.
    if sum(part.file_size for part in archive.infolist()) > MAX_UNZIPPED:
        raise refusals.too_large(f"unzipped, a file may be at most {MAX_UNZIPPED // 10**6} MB")
    if any(name.startswith("xl/") for name in names):
        from moot.readers.documents.sheets import read_xlsx

        return read_xlsx(data)
    if not any(name.lower().startswith(("word/", "word\\")) for name in names):
        raise refusals.other_kind("a ZIP archive", "Unpack it, and add its files.")
    from moot.readers.documents.word import read_docx

    return read_docx(Package(archive))
