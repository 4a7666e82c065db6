"""Times, durations and working hours, as people write them and as they are shown."""

import re
from datetime import date, datetime, time, timedelta
from typing import Annotated

from pydantic import BeforeValidator

from moot.tables.dates import plain_date

DAY = 24 * 60

_CLOCK = re.compile(r"(\d\d?)(?:[:.h](\d\d)(?::\d\d(?:\.\d+)?)?)? ?(?:([ap])\.?m\.?)?")
_DATE = re.compile(
    r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d? [a-z]+ \d{4}|[a-z]+ \d\d? \d{4})"
    r"(?:(?:t| at | )(.+))?"
)
_AMOUNT = r"(?:(\d{1,7}(?:\.\d{1,4})?) ?"
_DURATION = re.compile(
    rf"{_AMOUNT}(?:weeks?|w) ?)?{_AMOUNT}(?:days?|d) ?)?"
    rf"{_AMOUNT}(?:hours?|hrs?|h) ?)?{_AMOUNT}(?:minutes?|mins?|m)?)?"
)


def _tidy(value: object) -> str:
    return " ".join(str(value)[:80].lower().split())


def _minute_of_day(text: str) -> int | None:
    found = _CLOCK.fullmatch({"noon": "12:00", "midnight": "24:00"}.get(text, text))
    if not found:
        return None
    hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
    if minute > 59 or (half and not 1 <= hour <= 12):
        return None
    if half:
        hour = hour % 12 + (12 if half == "p" else 0)
    return hour * 60 + minute if hour * 60 + minute <= DAY else None


def _date(text: str) -> date:
    try:
        return plain_date(text, None)
    except ValueError as error:
        raise ValueError(f"“{text}” {error}") from None


def moment(value: object, day: date | None = None, *, end: bool = False) -> datetime:
    """A bare time is on `day`. A bare date is its first minute, or with `end` its midnight."""
    text = _tidy(str(value).replace(",", " "))
    minute = None
    if dated := _DATE.fullmatch(text):
        day = _date(dated[1])
        if dated[2] and re.search(r"(z|utc|[+-]\d\d:?\d\d)$", dated[2]):
            raise ValueError("give the local time, without a time zone")
        minute = _minute_of_day(dated[2]) if dated[2] else DAY * end
    elif not text.isdigit():  # "6" could be morning or evening.
        minute = _minute_of_day(text)
    if minute is None:
        raise ValueError("should be a time or a date, such as 18:00, 6pm or 2027-06-05 18:00")
    if day is None:
        raise ValueError("give the date too, such as 2027-06-05 09:00")
    when = datetime.combine(day, time()) + timedelta(minutes=minute)
    if not 1970 <= when.year < 2200:  # Of the result, which is stored and must be read again.
        raise ValueError("the year should be from 1970 to 2199")
    return when


def _amounts(text: str) -> list[float]:
    found = _DURATION.fullmatch(re.sub(r"^(\d+):([0-5]\d)$", r"\1h\2", text))
    if not text or not found:
        raise ValueError("should be a duration, such as 90 (minutes), 2h, 1h30 or 3d")
    return [float(amount or 0) for amount in found.groups()]


def _duration(value: object) -> str:
    """Days and weeks stay as written, because their length depends on the working hours."""
    weeks, days, hours, minutes = _amounts(_tidy(value))
    if max(weeks * 7, days, hours / 24, minutes / DAY) > 366:
        raise ValueError("this can be at most a year")
    hours, minutes = divmod(round(hours * 60 + minutes), 60)
    parts = zip((weeks, days, hours, minutes), "wdhm", strict=True)
    return " ".join(f"{amount:.7g}{unit}" for amount, unit in parts if amount) or "0m"


def in_minutes(duration: str, hours: str | None, weekends: bool) -> int:
    weeks, days, whole_hours, minutes = _amounts(duration)
    opens, closes = working_day(hours)
    days += weeks * (7 if weekends else 5)
    return round(days * (closes - opens) + whole_hours * 60 + minutes)


def working_day(hours: str | None) -> tuple[int, int]:
    """The minutes of the day at which work starts and stops."""
    if hours is None:
        return 0, DAY
    ends = [_minute_of_day(part.strip()) for part in re.split("-|–|to", hours)]
    if len(ends) != 2 or ends[0] is None or ends[1] is None:
        raise ValueError("should be two times, such as 09:00-17:00")
    if ends[1] - ends[0] < 60:
        raise ValueError("should end an hour or more after it starts, such as 09:00-17:00")
    return ends[0], ends[1]


def _hours(value: object) -> str:
    return "-".join(f"{end // 60:02}:{end % 60:02}" for end in working_day(_tidy(value)))


def show_time(when: datetime, start: datetime) -> str:
    """The time alone on the plan's first day, and with its date on any other."""
    if when.date() == start.date():
        return f"{when:%H:%M}"
    year = "" if when.year == start.year else f" {when.year}"
    return f"{when:%a} {when.day} {when:%b}{year} {when:%H:%M}"


def show_minutes(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    return " ".join(f"{n} {unit}" for n, unit in ((hours, "h"), (rest, "min")) if n) or "0 min"


Moment = Annotated[datetime, BeforeValidator(lambda value: moment(value))]
End = Annotated[datetime, BeforeValidator(lambda value: moment(value, end=True))]
Duration = Annotated[str, BeforeValidator(_duration)]
Hours = Annotated[str, BeforeValidator(_hours)]
