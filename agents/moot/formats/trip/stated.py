"""What a request in English plainly states. Code reads this better than a small model does."""

import re
from contextlib import suppress
from datetime import date

from moot.formats.trip.cells import read_amount, read_date

_LONGEST = 1000
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = rf"\b(\d\d?|{'|'.join(_NUMBERS)})"
_PLACE = r"[A-ZÀ-Þ][\w-]+(?: [A-ZÀ-Þ][\w-]+)*"
_UNTIL = r" ?(?:to|until|[-–]) ?"
_DAY, _MONTH = r"(\d\d?)(?:st|nd|rd|th)?\b", r"([A-Z][a-z]{2,8})\b"
_YEAR = r"(?:,? (20\d\d)\b)?"
_DAYS_FIRST = re.compile(rf"\b{_DAY}(?: {_MONTH})?{_UNTIL}{_DAY} {_MONTH}{_YEAR}")
_MONTH_FIRST = re.compile(rf"\b{_MONTH} {_DAY}{_UNTIL}(?:{_MONTH} )?{_DAY}{_YEAR}")
_AGES = re.compile(r"(?:child|children|kids?),? (?:of|aged) (\d\d?(?:(?:, | and )\d\d?)*)\b")
_CAP = re.compile(
    r"(?:at most|under|up to|no more than|budget(?: of| is)?) ([€£$]\d[\d,.]*\d)"
    r"(?![,.]?\w| ?/| (?:an?|per|each|pp)\b)",
    re.I,
)


def stated(text: str, today: date) -> dict[str, str]:
    """By the form's fields. What is in doubt is left out."""
    text = " ".join(text[:_LONGEST].split())
    return _places(text) | _dates(text, today) | _party(text) | _cap(text)


def _places(text: str) -> dict[str, str]:
    fields = {}
    for key, before in (("from", "from"), ("to", "to|in|visit")):
        lists = re.findall(rf"\b(?i:{before}) ({_PLACE}(?:(?:, {_PLACE})* and {_PLACE})?)", text)
        if places := [each for each in lists if not _is_a_time(each.split()[0])]:
            fields[key] = re.sub(", | and ", "; ", places[0])
    return fields


def _is_a_time(word: str) -> bool:
    with suppress(ValueError):
        return bool(word.endswith("day") or read_date(f"1 {word} 2000"))
    return False


def _dates(text: str, today: date) -> dict[str, str]:
    """With no year, they are the next such days."""
    if found := _DAYS_FIRST.search(text):
        first, its_month, last, month, year = found.groups()
    elif found := _MONTH_FIRST.search(text):
        its_month, first, month, last, year = found.groups()
    else:
        return {}
    for ending in [int(year)] if year else range(today.year, today.year + 3):
        with suppress(ValueError):
            end = read_date(f"{last} {month or its_month} {ending}")
            start = read_date(f"{first} {its_month or month} {ending}")
            if start.month > end.month:
                start = start.replace(year=ending - 1)
            if start <= end and (year or today <= start):
                return {"start": str(start), "end": str(end)}
    return {}


def _party(text: str) -> dict[str, str]:
    text = text.lower()
    aged = _AGES.search(text)
    ages = re.findall(r"\d+", aged[1]) if aged else []
    fields = {"children": ", ".join(ages)} if ages else {}
    everyone = _count(rf"family of {_COUNT}\b", text) or _count(
        rf"{_COUNT} (?:people|travell?ers|of us)", text
    )
    adults = _count(rf"{_COUNT} adults?", text)
    if adults and not everyone and (ages or not re.search("child|kid|bab[yi]|teen", text)):
        everyone = adults + len(ages)
    return fields | ({"travellers": str(everyone)} if everyone else {})


def _count(pattern: str, text: str) -> int:
    if not (found := re.search(pattern, text)):
        return 0
    return int(found[1]) if found[1].isdigit() else _NUMBERS.index(found[1]) + 1


def _cap(text: str) -> dict[str, str]:
    if found := _CAP.search(text):
        with suppress(ValueError):
            amount, sign, _ = read_amount(found[1])
            return {"cap": f"{amount.normalize():f}"} | (
                {"currency": sign} if sign and sign.isalpha() else {}
            )
    return {}
