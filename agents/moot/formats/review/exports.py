"""The document as a file again, and the objections in Markdown."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from moot.core.documents import Document
from moot.core.state import State
from moot.core.words import clipped
from moot.formats.review.diffs import hunks
from moot.formats.review.dossiers import DID
from moot.formats.review.ledger import Objection
from moot.formats.review.manuscript import Manuscript, Version, document_of, opened, source_of
from moot.formats.review.outcome import by_status
from moot.manuscripts.changes import Change, applied, changes_between

TEXT_KINDS = ("markdown", "latex", "text")
_LINE_END = re.compile(r"\r\n?")


class File(NamedTuple):
    name: str
    data: bytes


def exported(state: State, blob: Callable[[str], bytes], number: int = 0) -> File:
    """A text file keeps each byte that no edit touched. 0 is the latest version."""
    manuscript = opened(state, number)
    number = number or manuscript.number
    source, document = source_of(state, number), document_of(state, number)
    text, name = manuscript.text_of(number), source.name.rstrip("/").rpartition("/")[2]
    if document.kind in TEXT_KINDS:
        return File(name, _as_it_was_saved(text, document, blob(source.file or "")))
    changes = _changes(text, manuscript.versions[1:number])
    markdown = f"{text.rstrip()}\n\n# Changes made in review\n\n{changes or 'None.'}\n"
    return File(f"{name.rpartition('.')[0] or name}.md", markdown.encode())


def fits_its_encoding(state: State) -> bool:
    """An edit may bring in a character that an old encoding lacks. The file is then UTF-8."""
    with suppress(UnicodeError, LookupError):
        state.get(Manuscript).text.encode(document_of(state).encoding)
        return True
    return False


def _as_it_was_saved(text: str, document: Document, original: bytes) -> bytes:
    if text == document.text:
        return original
    plain = text.replace("\n", document.newline)
    with suppress(UnicodeError, LookupError):
        encoding = _keeping_its_mark(document.encoding, original)
        spliced = _spliced(original.decode(encoding, "replace"), text, document)
        return spliced.encode(encoding) if spliced else plain.encode(document.encoding)
    return plain.encode()


def _keeping_its_mark(encoding: str, original: bytes) -> str:
    """These read a byte-order mark as a character, and so write the same one back."""
    big = original.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    order = "be" if big else "le"
    marked = {"utf-8-sig": "utf-8", "utf-16": f"utf-16-{order}", "utf-32": f"utf-32-{order}"}
    return marked.get(encoding, encoding)


def _spliced(raw: str, text: str, document: Document) -> str | None:
    """The edits, made in the file's own characters, whose lines may end in several ways."""
    if (lead := _LINE_END.sub("\n", raw).find(document.text)) < 0:
        return None
    pairs = [match.start() - n for n, match in enumerate(re.finditer("\r\n", raw))]

    def place(offset: int) -> int:
        return lead + offset + bisect_left(pairs, lead + offset)

    changes = [
        Change(place(start), place(end), new.replace("\n", document.newline))
        for start, end, new in changes_between(document.text, text)
    ]
    return applied(raw, changes)


def _changes(text: str, versions: Sequence[Version]) -> str:
    """`text` is that of the last one."""
    listed = []
    for version in reversed(versions):
        listed.append(_listed(text, version))
        text = applied(text, version.undo)
    return "\n\n".join(reversed(listed))


def _listed(text: str, version: Version) -> str:
    lines = (
        f"- Before: {' '.join(hunk.old.split())}\n\n  After: {' '.join(hunk.new.split())}"
        for hunk in hunks(text, version)
    )
    return "\n\n".join([f"## Version {version.number}: {version.summary}", *lines])


def objections_markdown(state: State) -> str:
    return "\n\n".join(
        "\n\n".join([f"## Objections: {status} ({len(every)})", *map(_entry, every)])
        for status, every in by_status(state).items()
        if every
    )


def _entry(objection: Objection) -> str:
    lines = [f"- **{objection.id}**, from {objection.by}: {' '.join(objection.text.split())}"]
    if objection.quote:
        found = " (not found in the document)" * objection.misquoted
        lines.append(f"  - On “{clipped(objection.quote, 300)}”{found}")
    for remark in objection.thread:
        edit = f" ({remark.edit})" if remark.edit else ""
        said = f"{remark.by} {DID[remark.kind]}{edit}. {' '.join(remark.text.split())}".strip()
        lines.append(f"  - {said[0].upper()}{said[1:]}")
    return "\n".join(lines)
