"""The numbers in a text, by value, with the words that say what each is a number of."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from moot.core.words import UNSPACED, terms
from moot.manuscripts.changes import Span

_SPELT = """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen twenty""".split()  # noqa: SIM905
_SCALES = {"thousand": 3, "k": 3, "million": 6, "billion": 9, "bn": 9, "万": 4, "亿": 8}
_GROUP = r"(?:[,'’ \xa0\u2009\u202f]|\{,\}|\\,)"
NUMBER = re.compile(
    r"(?=[\d.]|\b(?ai:t[ehw]|f[io]|s[ei]|e[il]|ni))"  # This passes over most words quickly.
    rf"(?<![^\W{UNSPACED}])(?<!\d[.,])(?:(?P<grouped>[1-9]\d{{0,2}}(?:{_GROUP}\d{{3}}){{1,6}}"
    r"(?:\.\d{1,12})?)|(?P<dotted>[1-9]\d{0,2}(?:(?:\.\d{3}){2,6}(?:,\d{1,9})?|\.\d{3},\d{1,9}))"
    r"|(?P<plain>\d{1,20}(?:[.,]\d{1,12})?|\.\d{1,12})"
    rf"|(?P<spelt>(?ai:{'|'.join(_SPELT)}))\b)(?!\.?\d)"
    r"(?: ?(?P<scale>(?:thousand|million|billion|bn|k)\b|[万亿]))?"
)
_UNIT = re.compile(rf"(?:[\s~$}}*-]|\\[, ]){{0,3}}\\?(%|per ?cent|[{UNSPACED}]|[^\W\d_]{{1,30}})")
_NAME = re.compile(r"([^\W\d]{1,30}|[$€£¥])(?:\s?[=<>≤≥]\s?|(?<=[$€£¥]))$")
_NO_UNIT = re.compile(r"a[nst]?|and|are|by|for|i[fns]|o[fnr]|the|to|w(?:as|ere|ith)|[的和是]")
_NEAR = 50


class Quantity(NamedTuple):
    span: Span  # with its unit
    shown: str
    value: str
    unit: str  # the word after it
    name: str  # as in "n = 12" and "$12"

    @property
    def digits(self) -> int:
        """How many tell it from other numbers. Any two things may share a year."""
        if re.fullmatch(r"(?:19|20)\d\d", self.shown):
            return 2
        return max(len(self.value.replace(".", "").strip("0")), 2 * (len(self.value) > 2))


def value_of(number: re.Match[str]) -> str:
    """The same for 1,250 and 1250.0 and 1.25 thousand."""
    if number["spelt"]:
        digits = str(_SPELT.index(number["spelt"].lower()) + 2)
    elif number["grouped"]:
        digits = re.sub(r"[^\d.]", "", number["grouped"])
    else:
        digits = (number["plain"] or number["dotted"].replace(".", "")).replace(",", ".")
    value = Decimal(unicodedata.normalize("NFKC", digits)).scaleb(_SCALES.get(number["scale"], 0))
    return f"{value.normalize():f}"


def quantities(text: str) -> Iterator[Quantity]:
    for number in NUMBER.finditer(text):
        start, end = number.span()
        unit = name = ""
        if (after := _UNIT.match(text, end)) and not _NO_UNIT.fullmatch(after[1].lower()):
            unit = "%" if after[1].endswith("cent") else after[1].lower()
            unit, end = unit.removesuffix("s") or unit, after.end()
        if before := _NAME.search(text, max(0, start - 12), start):
            name = before[1]
        yield Quantity(Span(start, end), number[0], value_of(number), unit, name)


def marks(quantity: Quantity, text: str) -> set[str]:
    """Numbers that share one are likely the same fact. A plain number needs more in common."""
    value, (start, end) = quantity.value, quantity.span
    found = {f"{value} {word}" for word in (quantity.unit, quantity.name) if word}
    if quantity.digits > 2:
        found.add(value)
    elif quantity.digits == 2:
        before = text[max(0, start - _NEAR) : start].rpartition("\n\n")[2]
        after = text[end : end + _NEAR].partition("\n\n")[0]
        percent = "%" * (quantity.unit == "%")
        found |= {f"{value}{percent} near {word}" for word in terms(f"{before} {after}")}
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", quantity.shown):  # In German, it is thousands.
        found.add(quantity.shown.replace(".", ""))
    return found
