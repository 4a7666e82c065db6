"""What a paragraph's style makes it, and the numbers that Word puts before it but never stores."""

import re
from collections import defaultdict
from typing import NamedTuple

from moot.readers.documents.office import Element, attribute

_LEVELS = 9
_ROMAN = dict(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)
_CHINESE = ("", *"一二三四五六七八九")


class Style(NamedTuple):
    heading: int = 0  # its level
    caption: bool = False
    list_id: str = ""
    depth: int = 0


class Styles:
    def __init__(self, root: Element) -> None:
        self._defined = {attribute(style, "styleId"): style for style in root.iterfind("style")}
        self._known: dict[str, Style] = {}

    def of(self, paragraph: Element) -> Style:
        return _changed(self._named(attribute(paragraph.find("pPr/pStyle"))), paragraph)

    def _named(self, key: str) -> Style:
        if key not in self._known:
            self._known[key] = style = Style()  # in case it is based on itself
            name = key.lower()
            if (defined := self._defined.get(key)) is not None:
                style = _changed(self._named(attribute(defined.find("basedOn"))), defined)
                name = attribute(defined.find("name")).lower()  # English, in any edition of Word
            if found := re.fullmatch(r"heading ?([1-9])|title", name):
                style = style._replace(heading=int(found[1] or 1))
            self._known[key] = style._replace(caption=style.caption or name == "caption")
        return self._known[key]


def _changed(style: Style, holder: Element) -> Style:
    if (outline := attribute(holder.find("pPr/outlineLvl"))).isdecimal():
        style = style._replace(heading=int(outline) + 1 if int(outline) < _LEVELS else 0)
    if (depth := attribute(holder.find("pPr/numPr/ilvl"))).isdecimal():
        style = style._replace(depth=min(int(depth), _LEVELS - 1))
    return style._replace(list_id=attribute(holder.find("pPr/numPr/numId")) or style.list_id)


class Numbering:
    """Lists that share a definition count on from each other, unless one says to start again."""

    def __init__(self, root: Element) -> None:
        self._lists = {attribute(each, "numId"): each for each in root.iterfind("num")}
        self._definitions = {
            attribute(each, "abstractNumId"): each for each in root.iterfind("abstractNum")
        }
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._levels: dict[str, dict[int, Element]] = {}

    def next_label(self, style: Style) -> str:
        """Such as “2.1”, “(a)” or “-”, with its indent. Empty for a paragraph in no list."""
        if (listed := self._lists.get(style.list_id)) is None:
            return ""
        key = attribute(listed.find("abstractNumId"))
        counts = self._counts[key]
        if style.list_id not in self._levels:
            sources = (self._definitions.get(key, listed), listed)
            self._levels[style.list_id] = {
                _number(level, "ilvl"): level for source in sources for level in source.iter("lvl")
            }
            for override in listed.iterfind("lvlOverride[startOverride]"):
                counts[_number(override, "ilvl")] = _number(override.find("startOverride")) - 1
        levels = self._levels[style.list_id]
        if (level := levels.get(style.depth)) is None:
            return ""
        counts[style.depth] = counts.get(style.depth, _number(level.find("start")) - 1) + 1
        for deeper in range(style.depth + 1, _LEVELS):
            counts.pop(deeper, None)

        def spelt(found: re.Match[str]) -> str:
            outer = levels.get(depth := int(found[1]) - 1, level)
            form = "" if level.find("isLgl") is not None else attribute(outer.find("numFmt"))
            return _spelt(counts.get(depth, _number(outer.find("start"))), form)

        label = re.sub(r"%([1-9])", spelt, attribute(level.find("lvlText"))[:100]).strip()
        if attribute(level.find("numFmt")) == "bullet":
            label = "-"
        return "  " * style.depth + label if label else ""


def _number(element: Element | None, name: str = "val") -> int:
    written = attribute(element, name)
    return int(written[:6]) if written.isdecimal() else 0


def _spelt(number: int, form: str) -> str:
    text = "" if form == "none" else str(number)
    if form.endswith("Letter") and 0 < number < 800:
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif form.endswith("Roman") and 0 < number < 4000:
        text = ""
        for value, letters in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    elif "Counting" in form and 0 < number < 100:
        tens, units = divmod(number, 10)
        text = _CHINESE[tens] * (tens > 1) + "十" * (tens > 0) + _CHINESE[units]
    elif form == "decimalZero":
        text = text.zfill(2)
    return text.upper() if form.startswith("upper") else text
