"""Matching names as people write them, and finding a city's time zone."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from zoneinfo import available_timezones


@lru_cache(maxsize=4096)
def words(text: str) -> str:
    """Without case, accents or punctuation, and with a space at each end."""
    if not text.isascii():
        text = "".join(
            c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
        )
    return f" {' '.join(re.findall(_WORD, text.casefold()))} "


_WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=4096)
def same_place(one: str, other: str) -> bool:
    """“Lisbon” is also “Lisbon Airport” and “LIS”, but “York” is not “New York”."""
    for code, name in ((one, other), (other, one)):
        if re.fullmatch("[A-Z]{3}", code) and name.upper().startswith(code):
            return True
    return words(one).startswith(words(other)) or words(other).startswith(words(one))


@cache
def _zones() -> dict[str, list[str]]:
    by_city: dict[str, list[str]] = {}
    for name in sorted(available_timezones()):
        by_city.setdefault(words(name.rpartition("/")[2]), []).append(name)
    return by_city


def known_zone(name: str) -> str:
    for zone in _zones().get(words(name.rpartition("/")[2]), ()):
        if zone.casefold() == name.casefold():
            return zone
    raise ValueError(f"“{name}” is not a time zone. Write one such as Europe/Lisbon")


def zone_of(city: str | None, stated: Mapping[str, str]) -> str | None:
    """The stated zone, or the one that is named after the city. Otherwise it is unknown."""
    if not city:
        return None
    named = (zone for zone in _zones().get(words(city), ()) if "/" in zone)
    return next(
        (zone for name, zone in stated.items() if same_place(name, city)), next(named, None)
    )
