"""A Word document's pictures, and the captions that go with them."""

import io
from contextlib import suppress
from warnings import catch_warnings

from PIL import Image, ImageOps

from moot.readers.documents.office import Package
from moot.readers.documents.writer import LONGEST_SIDE, Writer, is_caption

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
_ICON = 48  # pixels
_MOST_PIXELS = 40_000_000
_UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)


class Figures:
    """A caption goes with the pictures just above it, or else with those just below."""

    def __init__(self, package: Package, writer: Writer) -> None:
        self._package, self._writer = package, writer
        self._images: dict[str, str | None] = {}
        self._met: list[tuple[str, str | None]] = []  # in the block that is being read
        self._held: list[tuple[int, str, str | None]] = []
        self._caption: tuple[int, str] | None = None

    def meet(self, part: str, description: str) -> None:
        """A chart, or a picture in a format such as EMF, is a figure without an image."""
        if part not in self._images:
            image = None
            with suppress(*_UNREADABLE), catch_warnings(action="ignore"):
                image = Image.open(io.BytesIO(self._package.read(part) or b""), formats=_FORMATS)
            if image and max(image.size) < _ICON:
                return
            self._images[part] = self._writer.keep_image(lambda: image and _loaded(image))
        self._met.append((description, self._images[part]))

    def hold(self, at: int) -> None:
        """The block has ended, and its pictures wait for a caption."""
        self._held += [(at, *picture) for picture in self._met]
        self._met = []

    def follow(self, at: int, text: str, *, styled: bool) -> None:
        """The block has ended, and it has words."""
        pictured = bool(self._held or self._met)
        captions = is_caption(text) or (styled and pictured and not text.startswith("Tab"))
        if self._caption or not captions:
            self.settle()
        self.hold(at)
        if captions:
            self._caption = at, text
            if self._held:
                self.settle()

    def settle(self) -> None:
        if self._caption and not self._held:
            self._writer.add_figure(*self._caption)
        for at, description, image in self._held:
            self._writer.add_figure(*(self._caption or (at, description)), image)
        self._held, self._caption = [], None


def _loaded(image: Image.Image) -> Image.Image | None:
    with suppress(*_UNREADABLE), catch_warnings(action="ignore"):
        image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
        if image.width * image.height <= _MOST_PIXELS:
            return ImageOps.exif_transpose(image)
    return None
