"""A file as Moot has read it: one text, and the places in it."""

from bisect import bisect
from hashlib import sha256
from typing import Annotated, Literal

from pydantic import Field

from moot.core.values import Frozen

Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Kind = Literal["pdf", "docx", "markdown", "latex", "text", "csv", "xlsx", "html"]

MAX_FILE_BYTES = 50_000_000


def digest_of(data: bytes) -> str:
    """A blob's name."""
    return sha256(data).hexdigest()


class Heading(Frozen):
    at: int
    level: int
    title: str


class Figure(Frozen):
    at: int
    caption: str = ""
    image: Digest | None = None  # of a PNG or a JPEG, where the file holds the picture itself


class Document(Frozen):
    """Every place is an offset into `text`, in code points.

    For Markdown, LaTeX and plain text, `text` is the file itself, with "\\n" for each line's end.
    For the other kinds it is Markdown.
    """

    kind: Kind
    text: str
    pages: tuple[int, ...] = ()  # where each begins; none in a kind that has no pages
    headings: tuple[Heading, ...] = ()
    figures: tuple[Figure, ...] = ()
    warnings: tuple[str, ...] = ()
    encoding: str = "utf-8"  # with `newline`, how a text file was saved
    newline: Literal["\n", "\r\n", "\r"] = "\n"

    def page_at(self, offset: int) -> int | None:
        return bisect(self.pages, offset) or None
