"""Building a document's Markdown block by block, and noting where things are."""

import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from moot.core.documents import Document, Figure, Heading, Kind, digest_of
from moot.core.words import clipped
from moot.readers.documents import refusals

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 1568  # Models scale down anything larger.
MAX_IMAGES = 500
MAX_IMAGE_BYTES = 50_000_000  # together

_LARGEST_PNG = 300_000
_INVISIBLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ufffe\uffff]")
# "Figure 3. Costs" and "Figure 3 Costs", but not "Figure 3 shows".
_CAPTION = re.compile(
    r"(?i:fig(?:ure|ura)?|abb(?:ildung)?|exhibit|chart|рис(?:унок)?|[图圖図]|그림)\.?\s*"
    r"[A-Z]?\d++(?:[.\-–]\d+)*+[a-z]?(?:\s*[.:：|—–-]|\s+[^\sa-zа-я(,]|$)"
)
_LISTED = re.compile(r"(?:\||\. ?\. ?\.) ?\d+$")  # with its page, in a list of figures


def tidy(text: str) -> str:
    """On one line, with its accents composed, and without what cannot be seen."""
    visible = _INVISIBLE.sub("", " ".join(text.split()))
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def is_caption(text: str) -> bool:
    return bool(_CAPTION.match(text)) and not _LISTED.search(text[-20:])


def heading(at: int, level: int, title: str) -> Heading:
    return Heading(at=at, level=min(max(level, 1), 6), title=clipped(title, 300))


def pipe_table(rows: Iterable[Sequence[str]]) -> str:
    cells = [[tidy(cell).replace("|", r"\|") for cell in row] for row in rows]
    if not (cells := [row for row in cells if any(row)]):
        return ""
    width = max(map(len, cells))
    header = cells[0] + [""] * (width - len(cells[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * width, *cells[1:]])


class Writer:
    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.length = 0
        self.pages: list[int] = []
        self.headings: list[Heading] = []
        self.figures: list[Figure] = []
        self._parts: list[str] = []
        self._warnings: dict[str, None] = {}
        self._images: dict[str, bytes] = {}

    def add(self, text: str, after: str = "\n\n") -> int:
        """Where the text begins."""
        if not text:
            return self.length
        self._parts += [after if self.length else "", text]
        self.length += len(self._parts[-2]) + len(text)
        if self.length > refusals.MAX_CHARACTERS:
            raise refusals.too_long()
        return self.length - len(text)

    def add_heading(self, level: int, title: str) -> int:
        if not (title := tidy(title)):
            return self.length
        at = self.add(f"{'#' * min(max(level, 1), 6)} {title}")
        self.headings.append(heading(at, level, title))
        return at

    def add_figure(self, at: int, caption: str, image: str | None = None) -> None:
        self.figures.append(Figure(at=at, caption=clipped(caption, 1000), image=image))

    def warn(self, warning: str) -> None:
        self._warnings[warning] = None

    def keep_image(self, draw: Callable[[], "Image | None"]) -> str | None:
        """Its digest. It is drawn only if there is room for it."""
        used = sum(map(len, self._images.values()))
        if len(self._images) >= MAX_IMAGES or used >= MAX_IMAGE_BYTES:
            self.warn("It has too many figures to keep, so the later ones have no picture.")
            return None
        if (image := draw()) is None:
            return None
        data = _compressed(image)
        self._images[digest := digest_of(data)] = data
        return digest

    def finish(self) -> tuple[Document, list[bytes]]:
        if not self.length:
            raise refusals.scanned() if self.figures and self.kind != "html" else refusals.empty()
        document = Document(
            kind=self.kind,
            text="".join(self._parts),
            pages=tuple(self.pages),
            headings=tuple(sorted(self.headings, key=lambda each: each.at)),
            figures=tuple(sorted(self.figures, key=lambda each: each.at)),
            warnings=tuple(self._warnings),
        )
        return document, list(self._images.values())


def _compressed(image: "Image") -> bytes:
    """A drawing as a PNG and a photograph as a JPEG, on white."""
    from PIL import Image

    if image.mode not in ("RGB", "L"):
        image = image.convert("RGBA")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    if image.getcolors(4096):
        image.save(saved := io.BytesIO(), "PNG", compress_level=3)
        if saved.tell() <= _LARGEST_PNG:
            return saved.getvalue()
    image.save(saved := io.BytesIO(), "JPEG", quality=85)
    return saved.getvalue()
