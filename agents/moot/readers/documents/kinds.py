"""Telling what a file is. Its content counts first, then its media type and its name."""

import re
from email.message import Message
from pathlib import PurePath

from moot.core.documents import Kind
from moot.readers.documents import refusals

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PICTURE = ("a picture", "Run it through text recognition (OCR), and add the result.")
_OTHERS = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(?:heic|avif)": _PICTURE,
    rb"ID3[\2-\4]|OggS\0|fLaC\0|RIFF....(?:WAVE|AVI )|\0...ftyp": ("sound or video",),
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh.1AY": ("an archive", "Unpack it first."),
    rb"\{\\rtf": ("an RTF file", "Save it as DOCX or PDF."),
    rb"%!PS": ("a PostScript file", "Save it as PDF."),
    _OLD_OFFICE: ("an old Office file (.doc, .xls or .ppt)", "Save it as DOCX, XLSX or PDF."),
}
_PDF = re.compile(rb"%PDF-\d\.\d[^\r\n]{0,20}[\r\n].{0,200}?\d+ +\d+ +obj", re.DOTALL)

_BY_SUFFIX: dict[Kind, str] = {
    "markdown": ".md .markdown .mdx .rmd .qmd",
    "latex": ".tex .ltx .latex",
    "csv": ".csv .tsv .tab",
    "html": ".html .htm .xhtml",
}
_BY_MEDIA_TYPE: dict[Kind, str] = {
    "markdown": "text/markdown text/x-markdown",
    "latex": "text/x-tex application/x-tex application/x-latex",
    "csv": "text/csv text/tab-separated-values",
    "html": "text/html application/xhtml+xml",
}
_HTML = re.compile(
    r"\s*+(?:<\?xml[^>]*>\s*+)?(?:<!--.*?-->\s*+)*+<(?:!doctype html|html|head|body)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_TAG = re.compile(r"<[a-zA-Z][a-zA-Z\d]*[\s/>]")
_WHOLE_LATEX = re.compile(r"(?:\s++|%.*+)*+\\(?:documentclass|RequirePackage|begin\{document\})")
_LATEX = re.compile(r"^\\(?:documentclass|chapter|(?:sub)*section)\b", re.MULTILINE)
_MARKDOWN = re.compile(r"(?:\A|\n\n)#{1,6} \S.*\n")
_META_CHARSET = re.compile(rb"<meta\s[^<>]*charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_SNIFFED = 20_000


def binary_kind(data: bytes, name: str) -> Kind | None:
    """None for what may be text. A ZIP file counts as a DOCX until it has been opened."""
    if data.startswith((b"PK\3\4", b"PK\5\6")):
        return "docx"
    if data[:1024].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"%PDF-"):
        return "pdf"
    if name.lower().endswith(".pdf") and _PDF.search(data[:1300]):  # It may have a preamble.
        return "pdf"
    if data.startswith(_OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise refusals.encrypted()
    for mark, what in _OTHERS.items():
        if re.match(mark, data, re.DOTALL):
            raise refusals.other_kind(*what)
    return None


def text_kind(text: str, name: str, media_type: str | None) -> Kind:
    start = text[:_SNIFFED]
    if _HTML.match(start):
        return "html"
    if _WHOLE_LATEX.match(start):
        return "latex"
    stated = _find(_BY_MEDIA_TYPE, _header(media_type).get_content_type())
    stated = stated or _find(_BY_SUFFIX, PurePath(name).suffix.lower())
    if stated and (stated != "html" or _TAG.search(start)):
        return stated
    if _MARKDOWN.search(start):
        return "markdown"
    return "latex" if _LATEX.search(start) else "text"


def charset_of(data: bytes, media_type: str | None) -> str | None:
    """The encoding that the server or the page itself names."""
    meta = _META_CHARSET.search(data[:4096])
    return _header(media_type).get_content_charset() or (meta[1].decode() if meta else None)


def _header(media_type: str | None) -> Message:
    header = Message()
    header["Content-Type"] = media_type or ""
    return header


def _find(table: dict[Kind, str], word: str) -> Kind | None:
    return next((kind for kind, words in table.items() if word in words.split()), None)
