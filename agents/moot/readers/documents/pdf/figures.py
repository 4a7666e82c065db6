"""Finding a page's figures, be they pictures or drawings, and photographing them."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from moot.readers.documents.pdf.lines import CELL, Box, Drawn
from moot.readers.documents.pdf.paragraphs import Paragraph
from moot.readers.documents.writer import LONGEST_SIDE, is_caption

if TYPE_CHECKING:
    from PIL.Image import Image

_NEAR = 12  # points
_SMALLEST = 60
_MOST_GROUPS = 60
_BACKGROUND = 0.7  # of the page
_SCALE = 2.5


def covers(box: Box, page: Box) -> bool:
    return box.width * box.height > _BACKGROUND * page.width * page.height


def grouped(drawn: Iterable[Drawn], page: Box) -> list[Drawn]:
    """Things that lie close together, as one. A page's background is no part of any."""
    groups: list[Drawn] = []
    for box, is_picture in drawn:
        if covers(box, page):
            continue
        is_picture = is_picture and min(box.width, box.height) >= _SMALLEST
        reach = _NEAR if len(groups) < _MOST_GROUPS else page.height
        while near := [group for group in groups if group.box.touches(box, reach)]:
            groups = [group for group in groups if group not in near]
            box = reduce(or_, (group.box for group in near), box)
            is_picture = is_picture or any(group.is_picture for group in near)
        groups.append(Drawn(box, is_picture))
    return groups


def find_figures(
    paragraphs: list[Paragraph], groups: list[Drawn], body: float
) -> Iterator[tuple[Paragraph | None, Box | None]]:
    """Each caption with what it describes, and each picture that has no caption."""
    captions = [each for each in paragraphs if not each.heading and is_caption(each.text)]
    text = {*captions, *(each for each in paragraphs if each.heading or _is_prose(each, body))}
    labels = [each.box for each in paragraphs if each not in text]
    walls = [each.box for each in text]
    free = list(groups)
    areas: dict[int, Box] = {}
    for above in (True, False):  # Captions are usually below their figures.
        for number, caption in enumerate(captions):
            own = [each for each in free if _belongs(each.box, caption.box, walls, above=above)]
            area = reduce(or_, (each.box for each in own), own[0].box) if own else None
            if number not in areas and area and min(area.width, area.height) > 2 * _NEAR:
                free = [each for each in free if each not in own]
                areas[number] = reduce(or_, (b for b in labels if b.touches(area, _NEAR)), area)
    yield from ((caption, areas.get(number)) for number, caption in enumerate(captions))
    yield from ((None, each.box) for each in free if each.is_picture)


def _is_prose(paragraph: Paragraph, body: float) -> bool:
    text = paragraph.text
    wordy = sum(map(str.isalpha, text)) > 50 or text.endswith((".", "。"))
    return wordy and paragraph.size >= 0.9 * body and CELL not in text


def _belongs(drawing: Box, caption: Box, walls: list[Box], *, above: bool) -> bool:
    """It is on that side of the caption, and no other text comes between."""
    upper, lower = (drawing, caption) if above else (caption, drawing)
    framed = drawing.touches(caption) and above
    if not framed and (upper.bottom > lower.top + _NEAR / 2 or drawing.height < 2):
        return False
    both = drawing | caption
    return not any(w != caption and w.touches(both, -2) and not w.touches(drawing) for w in walls)


def photograph(page: pdfium.PdfPage, area: Box) -> "Image | None":
    width, height = page.get_size()
    margins = (area.left, height - area.bottom, width - area.right, area.top)
    scale = min(_SCALE, LONGEST_SIDE / (max(area.width, area.height) + 8))
    try:
        image: Image = page.render(scale, crop=[max(each - 2, 0) for each in margins]).to_pil()
    except (pdfium.PdfiumError, ValueError):
        return None
    return image
