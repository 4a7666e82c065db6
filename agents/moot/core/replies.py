"""Reading JSON from a reply, or what a model sends in its place."""

import json
import math
import re
from typing import Any

from moot.core.words import clipped, storable

_NUMBER = re.compile(r"\s*(\d{1,9}(?:[.,]\d+)?|\.\d+)\s*+(%|/\s*(?:10|7))?\s*")
_BLANK = re.compile(r"<[a-z ]+>")
_TRIES = 20


def whole_json(text: str) -> Any:
    """The reply, if all of it is JSON, fenced or not. Else None."""
    try:
        return _all_storable(json.loads(text.strip().strip("`").removeprefix("json")))
    except (ValueError, RecursionError):
        return None


def json_in(text: str) -> dict[str, Any]:
    """The last object in a reply, whatever prose is around it. Empty if there is none."""
    found: dict[str, Any] = {}
    start = 0
    for _ in range(_TRIES):
        if (start := text.find("{", start)) < 0:
            break
        try:
            value, start = json.JSONDecoder().raw_decode(text, start)
            found = _all_storable(value)
        except json.JSONDecodeError as error:
            if text[start + 1 :].lstrip().startswith('"'):
                return {}  # It is broken or cut off, and a part must not pass for the whole.
            start = max(error.pos, start + 1)
        except (ValueError, RecursionError):
            return {}
    return found


def records(value: object) -> list[dict[str, Any]]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, dict)]


def _all_storable(value: Any) -> Any:
    """JSON's escapes can spell what the runner has already taken out of the reply's own text."""
    if isinstance(value, dict):
        return {storable(key): _all_storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_all_storable, value))
    return storable(value) if isinstance(value, str) else value


def text_of(value: object, most: int = 400) -> str:
    plain = isinstance(value, str | int | float) and not isinstance(value, bool)
    return clipped(storable(str(value)), most) if plain else ""


def has_blank(text: str) -> bool:
    """A weak model may copy a form's “<the answer>”, and not fill it in."""
    return bool(_BLANK.search(text))


def number_of(value: object, least: float, most: float) -> float | None:
    """None for anything else, and for a number off the scale."""
    if isinstance(value, str) and (match := _NUMBER.fullmatch(value)):
        value = float(match[1].replace(",", "."))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if least <= value <= most and math.isfinite(value) else None
