"""Reading a seat's labelled lines, however a model or a chat product has dressed them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

_LABEL = re.compile(
    r"[\s*_#>-]{0,12}(?:\d{1,2}[.)] +)?[*_]{0,2}"
    r"(?:(?:objection |edit )?\[?(?P<id>[OE]\d{1,6})\]?[*_ ]{0,4}(?:[:：–—-]|$)"
    r"|(?P<name>passage|quote|objection|why|because|reason|old|new|reopen)(?: #?\d{1,2})?"
    r"[*_ ]{0,4}[:：])(?:[*_]{1,2}(?=\s|$))? *",
    re.IGNORECASE,
)
_SAME = {"because": "why", "reason": "why"}
_FENCE = re.compile(r"\s*(`{3,}|~{3,})[\w+-]*\s*")
_NONE = re.compile(r"^\W*(none|no objections?)\W*$|\A\W*(none|no objections?)\s*[.:,]", re.I | re.M)
_NUMBER = re.compile(r"\W*(?:P|paragraph |sentence )?(\d{1,5})\b", re.IGNORECASE)
_MARKER = re.compile(r"\[P\d+\] ?")
_FIRST_WORD = re.compile(r"\W*(?:(?:verdict|answer)\W+)?(\w+)\W*", re.IGNORECASE)
_QUOTES = {'"': '"', "“": "”", "「": "」", "`": "`"}


class Field(NamedTuple):
    label: str
    text: str
    fenced: bool  # it was in a block that was closed, so it is whole and exact


class Point(NamedTuple):
    """An objection, as a reply gives it."""

    number: int | None
    quote: str
    text: str


@dataclass
class Ruling:
    word: str | None  # None if it is not one that was asked for
    why: str = ""
    edits: list[tuple[Field | None, Field]] = field(default_factory=list)  # old, and new


def _blocks(text: str) -> Iterator[tuple[str, list[str]]]:
    label, fence = "", ""
    lines: list[str] = []
    for line in text.replace("\r\n", "\n").split("\n"):
        if not fence and (match := _LABEL.match(line)):
            yield label, lines
            name = (match["name"] or "").lower()
            label, lines, line = (
                (match["id"] or "").upper() or _SAME.get(name, name),
                [],
                line[match.end() :],
            )
        if mark := _FENCE.fullmatch(line):
            closes = fence and line.strip().startswith(fence)
            fence = "" if closes else fence or (mark[1] if label else "")
        lines.append(line)
    yield label, lines


def fields(text: str) -> list[Field]:
    found = []
    for label, lines in _blocks(text):
        lines = "\n".join(lines).strip().split("\n")
        marks = [n for n, line in enumerate(lines) if _FENCE.fullmatch(line)]
        closing = [n for n in marks[1:] if lines[n].strip().startswith(lines[0].strip()[:3])]
        if fenced := bool(marks[:1] == [0] and closing):
            lines = lines[1 : closing[-1]]
        elif len(marks) % 2:  # It was cut off in a block, or the whole reply was in one.
            del lines[marks[-1]]
        found.append(Field(label, "\n".join(lines).strip(), fenced))
    return found


def bare(text: str) -> str:
    """Without the marks that the prompt put on the document's lines."""
    lines = _MARKER.sub("", text).split("\n")
    if all(line.startswith(">") for line in lines if line):
        lines = [line.removeprefix(">").removeprefix(" ") for line in lines]
    return "\n".join(lines).strip()


def unquoted(text: str) -> str:
    wrapped = len(text) > 1 and _QUOTES.get(text[0]) == text[-1] and text[0] not in text[1:-1]
    return text[1:-1].strip() if wrapped else text


def points(text: str) -> list[Point] | None:
    """None if it neither lists an objection nor says that there is none."""
    records: list[dict[str, str]] = []
    for label, body, _ in fields(text):
        if label == "why" and records and "objection" in records[-1]:
            records[-1]["objection"] += f" {body}"
        elif body and (label := label.replace("why", "objection")) in (
            "passage",
            "quote",
            "objection",
        ):
            if not records or label in records[-1] or _is_complete(records[-1], label):
                records.append({})
            records[-1][label] = body
    found = [_point(each) for each in records if not _NONE.fullmatch(each.get("objection", "none"))]
    denied = _NONE.search(text) or any("objection" in each for each in records)
    return found or ([] if denied else None)


def _is_complete(record: Mapping[str, str], label: str) -> bool:
    """Where a reply puts the passage first, the next one starts another objection."""
    return label == "passage" and "objection" in record and next(iter(record)) != "objection"


def _point(record: Mapping[str, str]) -> Point:
    passage = record.get("passage", "")
    number = _NUMBER.match(passage)
    if (
        number
        and passage[number.end() :].strip("[] .")
        and not passage.lstrip("[*").startswith("P")
    ):
        number = None  # It is a quotation that starts with a figure.
    quote = record.get("quote") or ("" if number else passage)
    return Point(
        number and int(number[1]), unquoted(bare(quote)), record["objection"].rstrip("-\n ")
    )


def rulings(text: str, items: Sequence[str], words: Mapping[str, str]) -> dict[str, Ruling]:
    """By item. `words` maps each word that may be used to its meaning."""
    found: dict[str, Ruling] = {}
    every = fields(text)
    if len(items) == 1 and not any(each.label[1:].isdecimal() for each in every):
        every[0] = every[0]._replace(label=items[0])
    ruling, old = Ruling(None), None
    for each in every:
        if each.label[1:].isdecimal():
            first = _FIRST_WORD.match(each.text)
            said = first[1].lower() if first else ""
            word = None if each.text.startswith("<") else words.get(said)  # "<" copies the form.
            ruling, old = (
                Ruling(word, each.text[first.end() :] if first and word else each.text),
                None,
            )
            if each.label in items and (word or each.label not in found):
                found[each.label] = ruling
        elif each.label == "why":
            ruling.why = each.text.rstrip("-\n ")
        elif each.label == "old":
            old = each
        elif each.label == "new":
            ruling.edits.append((old, each))
            old = None
    return found


def reopened(text: str) -> list[str]:
    lines = (each.text.partition("\n")[0] for each in fields(text) if each.label == "reopen")
    named = (line for line in lines if not _NONE.match(line))
    return list(dict.fromkeys(re.findall(r"\bO\d+\b", " ".join(named).upper())))
