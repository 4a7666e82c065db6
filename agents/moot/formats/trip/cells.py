"""How people spell amounts, dates and times. A `ValueError` here finishes “<the value> …”."""

import datetime as dt
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from moot.formats.trip.currencies import find_sign
from moot.formats.trip.offers import Per


class Number(NamedTuple):
    """Typed as a number at its source, so that 1.234 is not in doubt."""

    value: Decimal
    unit: str = ""

    def __str__(self) -> str:
        return f"{self.value:f} {self.unit}".strip()


Cell = str | Number


class Price(NamedTuple):
    amount: Decimal
    sign: str | None = None
    per: Per | None = None


class Moment(NamedTuple):
    date: dt.date | None = None
    time: dt.time | None = None
    days_later: int | None = None


_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def fold(text: str) -> str:
    """Lower case, without accents, full-width forms or extra spaces."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
        text = unicodedata.normalize("NFC", text).translate(_FULL_WIDTH)
    return " ".join(text.casefold().split())


_NUMBERS = {
    mark: re.compile(
        rf"(\d*|(?!0)\d{{1,3}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}})(?:[{mark}](\d*))?"
    )
    for mark, group in (".,", ",.")
}
_PRICE = re.compile(r"([^\d]*?) ?([.,]?\d(?:[\d.,'’ ]*\d)?)(?:[.,][-–]*)? ?([^\d]*)")
_PLAIN = re.compile(r"\d{1,12}(?:\.\d\d?)?|\d(?:[.,]\d+)?e\+0?\d")
_SHAPE = str.maketrans("23456789", "11111111")
_FREE = ("free", "free entry", "free of charge", "no charge", "gratis", "gratuit", "included")
PER_WORDS: dict[Per, str] = {
    "person": "person|people|pp|p\\.p\\.|pax|head|adult|travell?er|ticket|seat|each",
    "night": "night|nights|nightly|pn|day|daily|room per night|room/night",
    "group": "group|total|party|family|booking|vehicle|car",
}


def split_per(text: str) -> tuple[str, Per | None]:
    """“€90 per night” as “€90” and “night”."""
    for per, words in PER_WORDS.items():
        if found := re.search(rf"(?:/ ?|\b(?:per|an?|in) )?(?<![a-z])(?:{words})$", text):
            return text[: found.start()].strip(), per
    return text, None


def _readings(digits: str) -> dict[str, Decimal]:
    """What the digits would mean with each decimal mark."""
    return {
        mark: Decimal(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0"))
        for mark, pattern in _NUMBERS.items()
        if (found := pattern.fullmatch(digits))
    }


def decimal_mark(column: Iterable[Cell]) -> str | None:
    """The mark that the column's unmistakable numbers agree on."""
    # Only a number's shape matters, and a long column has few shapes.
    shapes = {cell.translate(_SHAPE) for cell in column if isinstance(cell, str)}
    prices = (_PRICE.fullmatch(fold(shape)) for shape in shapes)
    readings = (_readings(found[2]) for found in prices if found)
    marks = {mark for reading in readings if len(reading) == 1 for mark in reading}
    return marks.pop() if len(marks) == 1 else None


def read_price(cell: Cell, mark: str | None = None) -> Price:
    text = fold(str(cell))
    if _PLAIN.fullmatch(text):
        return Price(Decimal(text.replace(",", ".")))
    if text in _FREE:
        return Price(Decimal(0))
    found = _PRICE.fullmatch(text)
    if found and (set(found[1]) & set("-−–") or ("(" in found[1] and ")" in found[3])):
        raise ValueError("is negative. Write 0 or more")
    unreadable = ValueError("is not an amount. Write one number, such as 1234.50")
    if not found or not (readings := _readings(found[2])):
        raise unreadable
    after, per = split_per(found[3]) if len(found[3]) > 1 else (found[3], None)
    units = [unit for unit in (found[1].strip(), after) if unit]
    sign = find_sign(*units)
    if units and not sign:
        raise unreadable
    mark = "." if isinstance(cell, Number) else mark
    if len(values := sorted(set(readings.values()))) > 1 and mark is None:
        raise ValueError(f"could be {values[1]:.0f} or {values[0]:.2f}. Write one of those")
    amount = readings.get(mark or "", values[0])
    if amount > 10**12:
        raise ValueError("is too large. Check the number")
    return Price(amount, sign, per)


def read_amount(text: str) -> Price:
    """One typed amount. Moot itself writes “1,240”, so that is read as it would mean it."""
    try:
        return read_price(cell_text(text), "." if re.search(r"\d,\d{3}\b", text) else None)
    except ValueError as error:
        raise ValueError(f"{quote(text)} {error}") from None


_MONTHS = (
    "january januar janvier enero janeiro gennaio",
    "february februar fevrier febrero fevereiro febbraio",
    "march marz mrz mars marzo marco",
    "april avril abril aprile",
    "may mai mayo maio maggio",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august aout agosto",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre",
)
_WEEKDAY = r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b[., ]*"
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.] ?(\d\d?)[-/.] ?(\d\d?)\.?|(\d\d)(\d\d))")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_TIME = re.compile(
    r"(?:^|(?<=\d)t|,? (?:at )?)(?=\d\d?(?:[:h]| ?[ap]\.?m|\.\d\d(?![\d.])))"
    r"(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?::\d\d(?:\.\d+)?)?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?|h|uhr)?(?P<zone>z| utc|[-+]\d\d:?\d\d)?"
    r"(?: ?\(?(?:\+ ?(?P<days>\d\d?)(?: ?d| days?)?|(?P<next>next day))\)?)?$"
)
_NOT_A_DATE = "is not a date. Write it like 2027-05-03, with the year"


def day_comes_first(column: Iterable[Cell]) -> bool | None:
    """The order that the column's unmistakable slashed dates agree on."""
    dates = (_YEAR_LAST.match(re.sub(_WEEKDAY, "", fold(str(cell)))) for cell in column)
    pairs = ((int(found[1]), int(found[3])) for found in dates if found and found[2] != ".")
    orders = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
    return orders.pop() if len(orders) == 1 else None


def _date(text: str, day_first: bool | None) -> dt.date:
    text = re.sub(_WEEKDAY, "", text)
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day = (int(part) for part in found.groups() if part)
    elif found := _YEAR_LAST.fullmatch(text):
        day, month, year = int(found[1]), int(found[3]), int(found[4])
        doubtful = found[2] != "." and day != month and 0 < day <= 12 and 0 < month <= 12
        if doubtful and day_first is None:
            one, other = _day(year, month, day), _day(year, day, month)
            raise ValueError(
                f"could be {one.day} {one:%B} or {other.day} {other:%B}. Write {one} or {other}"
            )
        if (doubtful and not day_first) or (found[2] != "." and month > 12):
            day, month = month, day
    elif re.fullmatch(r"\d{5}(?:\.\d+)?", text):
        raise ValueError("is a spreadsheet's day number. Format the cell as a date")
    else:
        year, month, day = _in_words(text)
    return _day(year, month, day)


def _in_words(text: str) -> tuple[int, int, int]:
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de)\b", " ", text)
    words, numbers = re.findall(r"[^\W\d]+", text), re.findall(r"\d+", text)
    if len(words) == 1 and len(words[0]) >= 3 and len(numbers) == 2:
        months = [at for at, names in enumerate(_MONTHS, 1) if f" {words[0]}" in f" {names}"]
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        if len(months) == 1 and len(year) in (2, 4) and len(day) <= 2:
            return int(year), months[0], int(day)
    raise ValueError(_NOT_A_DATE)


def _day(year: int, month: int, day: int) -> dt.date:
    year += 2000 * (year < 100)
    if not 1970 <= year < 2200:
        raise ValueError(_NOT_A_DATE)
    try:
        return dt.date(year, month, day)
    except ValueError:
        raise ValueError("is not in the calendar. Write it like 2027-05-03") from None


def read_day(cell: Cell, day_first: bool | None = None) -> Moment:
    """A date, perhaps with a time. Midnight is how programs write a date alone."""
    text = fold(str(cell))
    if not (found := _TIME.search(text)):
        return Moment(_date(text, day_first))
    date = _date(text[: found.start()], day_first)
    return Moment(date, None if _time(found) == dt.time() else read_time(cell, day_first).time)


def read_date(text: str) -> dt.date:
    try:
        date = read_day(cell_text(text)).date
    except ValueError as error:
        raise ValueError(f"{quote(text)} {error}") from None
    assert date
    return date


def read_time(cell: Cell, day_first: bool | None = None) -> Moment:
    """A time, perhaps with a date before it or “+1” after it."""
    text = fold(str(cell))
    text = {"noon": "12:00", "midnight": "00:00"}.get(text, text)
    # A number cannot be trusted: 0.25 is a quarter of a day in Excel, and 1110 is 18:30 in YAML.
    if isinstance(cell, Number) or not (found := _TIME.search(text)):
        raise ValueError("is not a time. Write it like 06:10 or 6:10 pm")
    if found["zone"] in ("z", " utc"):
        raise ValueError("is in UTC. Write the local time")
    before = text[: found.start()]
    if found["zone"] and not before:  # 09:00-17:00 is a range, not an offset
        raise ValueError("is not one time. Write it like 06:10, or 06:10+1 for the next day")
    days = int(found["days"]) if found["days"] else 1 if found["next"] else None
    return Moment(_date(before, day_first) if before else None, _time(found), days)


def _time(found: re.Match[str]) -> dt.time:
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    if minute > 59 or hour > (12 if found["half"] else 23):
        raise ValueError("is not a time. Write one from 00:00 to 23:59")
    return dt.time(hour % 12 + 12 * (found["half"] == "p") if found["half"] else hour, minute)


_PART = r"(?:(\d+(?:[.,]\d\d?)?) ?(?:{})\.?(?:,? (?:and )?)?)?"
_DURATION = re.compile(
    "(?:pt?)?"
    + _PART.format("dt?|days?")
    + _PART.format("h|hrs?|hours?|std")
    + r"(?:(\d+)(?:[.,]00?)? ?(?:m|mins?|minutes?|')?\.?)?"
)


def read_minutes(cell: Cell, unit: str = "") -> int:
    """`unit` is what the column's heading says that a bare number counts."""
    text = fold(str(cell))
    if found := re.fullmatch(r"(\d+):([0-5]\d)(?::\d\d)?(?: ?h)?", text):
        return int(found[1]) * 60 + int(found[2])
    found = _DURATION.fullmatch(text + unit if re.fullmatch(r"[\d.,]+", text) else text)
    if not found or not any(found.groups()):
        raise ValueError("is not a duration. Write it like 90 or 1h30")
    days, hours, minutes = (Decimal((part or "0").replace(",", ".")) for part in found.groups())
    return round(days * 1440 + hours * 60 + minutes)


_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\0-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
)


def cell_text(text: str) -> str:
    """Without the invisible characters that come along with a paste."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
        text = text.encode(errors="replace").decode()  # JSON can hold half a surrogate pair
    return text.strip()


def quote(value: object) -> str:
    text = " ".join(str(value).split())
    return f"“{text[:60]}…”" if len(text) > 60 else f"“{text}”"
