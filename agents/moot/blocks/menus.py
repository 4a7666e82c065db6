"""Putting numbered options to a seat, and reading which it chose."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from moot.core.cues import Blanks
from moot.core.replies import whole_json
from moot.core.words import clipped
from moot.features.consultations import Menu

_CHOICE = re.compile(
    r"^\W{0,40}+(?:(?:yes|sure|ok)\W{1,3})?(?:my |final )?choices?\W{0,3}[:：=]"
    r"([^\n]*(?:\n[ \t]*(?:[-*] )?\d+[ \t,]*$)*)",
    re.I | re.M,
)
_PICK = re.compile(r"^Choice \d{1,3}: (\d{1,3})$", re.M)
_LEADING = re.compile(
    r"(?:^|[,;&/\n]|\band\b|(?<=\d) )[\s*_#\[(<-]{0,40}+(?:options? )?(\d{1,3})(?![\d:]|\.\d)", re.I
)
_ASIDE = re.compile(r"\(\d*+[^\d)][^)\n]{0,300}+\)|[€$£][\d,.]+")
_ALL_IN_BRACKETS = re.compile(r"[\s*]*+\(\d{1,3}(?:, \d{1,3})++\)[\s*.]*+\Z")
_MENTION = re.compile(
    r"(?<!not )\b(?:choose|pick|take|select|recommend|go with) \W{0,2}option #?(\d{1,3})\b", re.I
)
_REASONS = re.compile(r"\b(?:reasons?|why)\W{0,3}[:：][*_\s]*(.+)", re.I | re.S)
_LONGEST_REASON = 600


class Answer(NamedTuple):
    chosen: list[tuple[int, ...] | None]  # for each menu; None where it is invalid or unreadable
    why: str


def wording(menus: Sequence[Menu], titles: Sequence[str], labels: Sequence[Sequence[str]]) -> str:
    """Numbers run on from one menu to the next, so that a reply is a single list."""
    blocks = []
    for menu, numbers, title, lines in zip(menus, _numbers(menus), titles, labels, strict=True):
        how_many = "one" if menu.take == 1 else f"up to {menu.take}"
        options = (f"{number}. {line}" for number, line in zip(numbers, lines, strict=True))
        blocks.append("\n".join([f"{title}. Choose {how_many}:", *options]))
    single = len(menus) == 1 and menus[0].take == 1
    form = "the number of your option" if single else "your options’ numbers, with commas between"
    reply = f"Choice: <{form}>\nReasons: <why, in a sentence or two>"
    return "\n\n".join([*blocks, f"Reply in exactly this form:\n{reply}"])


def pattern(menus: Sequence[Menu]) -> str:
    parts = []
    for menu, numbers in zip(menus, _numbers(menus), strict=True):
        one = f"({'|'.join(map(str, numbers))})"
        parts.append(f"{one}(, {one}){{{menu.take - 1}}}")
    return f"Choice: {', '.join(parts)}\\nReasons: ¶"


def blanks(menus: Sequence[Menu]) -> Blanks:
    """One for each pick, since a schema cannot hold each part of one list to its own menu."""
    own = zip(menus, _numbers(menus), strict=True)
    picks = [tuple(map(str, numbers)) for menu, numbers in own for _ in range(menu.take)]
    labels = [f"Choice {n}" for n in range(1, len(picks) + 1)] if picks[1:] else ["Choice"]
    return Blanks(labels=(*zip(labels, picks, strict=True), ("Reasons", ())))


def read(text: str, menus: Sequence[Menu]) -> Answer:
    """The stated choice counts, not the prose around it. Too many is invalid, never cut down."""
    text = _from_json(text)
    if _PICK.match(text):
        numbers = _PICK.findall(text)
    elif stated := _CHOICE.findall(text):
        listed = re.split(r"(?i)\breasons?\b", stated[-1])[0]
        numbers = _LEADING.findall(
            listed if _ALL_IN_BRACKETS.match(listed) else _ASIDE.sub("", listed)
        )
    else:
        bare = re.fullmatch(r"[\d,. ]+", text.strip())
        numbers = re.findall(r"\d{1,3}", text) if bare else _MENTION.findall(text)
    given = list(dict.fromkeys(map(int, numbers)))
    chosen = []
    for menu, own in zip(menus, _numbers(menus), strict=True):
        indices = tuple(number - own.start for number in given if number in own)
        chosen.append(indices if 0 < len(indices) <= menu.take else None)
    return Answer(chosen, reasons(text))


def stated_reasons(text: str) -> str:
    stated = _REASONS.search(text)
    return stated[1] if stated else ""


def reasons(text: str) -> str:
    said = stated_reasons(text) or _CHOICE.sub("", text)
    return clipped(said, _LONGEST_REASON) if any(map(str.isalpha, said)) else ""


def _numbers(menus: Sequence[Menu]) -> list[range]:
    ranges = [range(1, 1)]
    for menu in menus:
        ranges.append(range(ranges[-1].stop, ranges[-1].stop + len(menu.options)))
    return ranges[1:]


def _from_json(text: str) -> str:
    data = whole_json(text)
    lines = (f"{key}: {value}" for key, value in data.items()) if isinstance(data, dict) else [text]
    return "\n".join(lines)
