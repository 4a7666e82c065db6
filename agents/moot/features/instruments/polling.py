"""How a belief is asked for, and how the reply is read."""

import re
from collections.abc import Sequence
from typing import Any

from moot.core import replies, schemas
from moot.core.replies import number_of, records, text_of
from moot.core.schemas import Schema
from moot.core.words import label_key
from moot.features.instruments.measures import normalised

MAX_CANDIDATES = 8  # Past this many, seats are asked to choose and not to add.
_LISTED = 4
_LONGEST = 80
_CHANCE = ("percent_sure", "percent", "probability", "confidence")

_LINE = re.compile(
    r"^[\s*#>|-]{0,40}+(?:\d+[.)] )?(.{1,300}?)[ *]{0,40}+[:：=|(–—][ *]*+"
    r"((?:\d*+[.,])?\d++) ?%?[)*| .]*+$",
    re.M,
)

_HONEST = (
    "Which answer do you now believe, and how sure are you? "
    "Go by the arguments, not by any side that you were given."
)
_PROPOSE = (
    "Name the two to four candidate answers that deserve weight, each in a few words. "
    "They must exclude one another. For a yes-or-no question they are “Yes” and “No”."
)
_ADD = "Use these words for an answer that is among them. Add another only if it truly differs."


def wording(candidates: Sequence[str], *, fixed: bool) -> str:
    if not candidates:
        return f"{_HONEST} {_PROPOSE}"
    listed = "\n".join(f"- {answer}" for answer in candidates)
    return f"{_HONEST} The candidates:\n{listed}" + ("" if fixed else f"\n{_ADD}")


EXAMPLE = (
    '"answer": "<the likeliest>", "percent_sure": <up to 100>, '
    '"others": [{"answer": "<another>", "percent": <its chance>}]'
)


def words_for(candidates: Sequence[str]) -> int:
    """Room for the reply."""
    return 50 + sum(len(answer) // 8 + 4 for answer in candidates)


def fields(candidates: Sequence[str], *, fixed: bool) -> dict[str, Schema]:
    """The best answer comes first. Given a plain list, a small model scores every answer 0."""
    answer = schemas.one_of(candidates) if fixed else schemas.phrase(_LONGEST // 2)
    other = schemas.record(answer=answer, percent=schemas.whole(0, 50))
    others = schemas.several(other, 1, max(len(candidates) - 1, 1) if fixed else _LISTED - 1)
    return {"answer": answer, "percent_sure": schemas.whole(10, 100), "others": others}


def read(text: str, candidates: Sequence[str], *, fixed: bool) -> dict[str, float] | None:
    """None if it cannot be read. A belief is never guessed, or filled in."""
    known = {label_key(answer): answer for answer in candidates}
    data = replies.json_in(text)
    stated = "answer" in data
    pairs = _stated(data) if stated else _table(data) if data else _LINE.findall(text)
    weights: dict[str, float] = {}
    for label, value in pairs:
        name, weight = text_of(label, 300), number_of(value, 0, 100)
        if not name or weight is None or (replies.has_blank(name) and name not in candidates):
            return None
        weights.setdefault(known.setdefault(label_key(name), text_of(name, _LONGEST)), weight)
    if len(weights) > 3 * MAX_CANDIDATES + len(candidates):
        return None
    if fixed and not weights.keys() & set(candidates):
        return None
    if stated:
        return _whole(weights, candidates)
    return (normalised(weights.items()) or None) if data or _adds_up(weights) else None


def _whole(weights: dict[str, float], candidates: Sequence[str]) -> dict[str, float] | None:
    """Normalising "55% sure" with no rival would make it a certainty."""
    (best, sure), *others = weights.items()
    whole = 1 if max(weights.values()) <= 1 else 100
    if not others and len(candidates) == 2 and best in candidates:
        weights = weights | {other: whole - sure for other in candidates if other != best}
    least = 0.6 if any(weight for _, weight in others) else 0.8
    if sum(weights.values()) / whole < least or sure < max(weights.values()):
        return None
    return normalised(weights.items())


def _adds_up(weights: dict[str, float]) -> bool:
    """Prose has other lines of the form "name: number"."""
    total = sum(weights.values())
    return len(weights) > 1 and (0.8 <= total <= 1.2 or 80 <= total <= 120)


def _stated(data: dict[str, Any]) -> list[tuple[Any, Any]]:
    """The form that was asked for."""
    return [_pair(data), *_pairs(data.get("others"))]


def _table(data: dict[str, Any]) -> list[tuple[Any, Any]]:
    """Any plain table of answers and chances, alone or under one key."""
    inner = next((value for value in data.values() if isinstance(value, dict | list)), data)
    return _pairs(inner)


def _pairs(table: object) -> list[tuple[Any, Any]]:
    if isinstance(table, dict) and "answer" not in table:
        return list(table.items())
    return list(map(_pair, records(table)))


def _pair(item: dict[str, Any]) -> tuple[Any, Any]:
    return item.get("answer"), next((item[key] for key in _CHANCE if key in item), None)
