"""Reading a seat's labelled lines, however a model or a chat product has dressed them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

_LABEL = re.compile(
    r"[\s*_#>-]{0,12}(?:\d{1,2}[.)] +)?[*_]{0,2}"
    r"(?:(?:objection |edit )?\[?(?P<id>[OE]\d{1,6})\]?(?: \([^()]{1,60}\)(?=\W{0,4}:))?"
    r"[*_ ]{0,4}(?:[:：–—-]|$)"
    r"|(?P<name>passage|quote|objection|why|because|reason|old|new|reopen)(?P<nth> #?\d{1,2})?"
    r"[*_ ]{0,4}[:：])(?:[*_]{1,2}(?=\s|$))? *",
    re.IGNORECASE,
)
_SAME = {"because": "why", "reason": "why"}
_FENCE = re.compile(r"\s*(`{3,}|~{3,})([\w+-]*)\s*")
_INLINE_FENCE = re.compile(r"```(.+)```")
_NONE = re.compile(
    r"\W*(?:none|n/a|no (?:objections?|issues?)(?: found)?)"
    r"(?:[\W_]*$|[*_ ]*(?:[.:,;(—–]|- )(?!.*\b(?:but|however|except)\b))",
    re.IGNORECASE,
)
_DIVIDER = re.compile(r"|[-*_=]{3,}|#{1,6} .*|\*\*[^*]*[^*.!?。]\*\*")
_NUMBER = re.compile(r"\W*(?:P|paragraph |sentence )?(\d{1,5})\b", re.IGNORECASE)
_MARKER = re.compile(r"\[P\d+\] ?")
_FIRST_WORD = re.compile(r"\W*(?:(?:verdict|answer|I)\W+)?(\w+)\W*", re.IGNORECASE)
_BLANK = re.compile(r"<[a-z,’']+(?: [a-z,’']+){2,}>", re.IGNORECASE)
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


def _label(match: re.Match[str]) -> str:
    name = (match["name"] or "").lower()
    if name == "objection" and match["nth"]:
        return "title"
    return (match["id"] or "").upper() or _SAME.get(name, name)


def _blocks(text: str) -> Iterator[tuple[str, list[str]]]:
    label, fence = "", ""
    lines: list[str] = []
    for line in text.replace("\r\n", "\n").split("\n"):
        if not fence and (match := _LABEL.match(line)):
            yield label, lines
            label, lines, line = _label(match), [], line[match.end() :]
        if mark := _FENCE.fullmatch(line):
            closes = fence and line.strip().startswith(fence)
            fence = "" if closes else fence or (mark[1] if label else "")
        lines.append(line)
    yield label, lines


def fields(text: str) -> list[Field]:
    blocks = list(_blocks(text))
    return [
        _field(label, "\n".join(lines).strip().split("\n"), followed=n < len(blocks))
        for n, (label, lines) in enumerate(blocks, 1)
    ]


def _field(label: str, lines: list[str], *, followed: bool) -> Field:
    marks = [n for n, line in enumerate(lines) if _FENCE.fullmatch(line)]
    if marks[:1] == [0] and (end := _closing(lines, marks[1:])):
        return Field(label, "\n".join(lines[1:end]).strip(), True)
    if inline := _INLINE_FENCE.fullmatch(lines[0]):
        return Field(label, inline[1].strip(), True)
    if len(marks) % 2:  # It was cut off in a block, or the whole reply was in one.
        del lines[marks[-1]]
    while followed and lines[1:] and _DIVIDER.fullmatch(lines[-1].strip()):
        lines.pop()  # It is a rule, or the heading of the next answer.
    return Field(label, "\n".join(lines).strip(), False)


def _closing(lines: list[str], marks: list[int]) -> int | None:
    """The line that closes the first line's block, which may hold blocks or be followed by one."""
    fence = "".join(re.findall("[`~]", lines[0]))
    marks = [n for n in marks if lines[n].strip().startswith(fence)]
    for n in marks[:-2:2]:
        opens_another = lines[n].strip("`~ ") or lines[n + 1].strip()
        if not opens_another:
            return n
    return marks[::2][-1] if marks else None


def bare(text: str, replacing: str = "") -> str:
    """Without the marks that the prompt put on the document's lines, unless they are its own."""
    lines = (text if _MARKER.search(replacing) else _MARKER.sub("", text)).split("\n")
    mark = "> >" if replacing.startswith(">") else ">"
    if all(line.startswith(mark) for line in lines if line):
        lines = [line.removeprefix(">").removeprefix(" ") for line in lines]
    return "\n".join(lines).strip()


def is_blank(text: str) -> bool:
    """A weak model may copy the form, as in “<what is wrong, and why>”, and not fill it in."""
    return bool(_BLANK.fullmatch(text))


def unquoted(text: str) -> str:
    wrapped = len(text) > 1 and _QUOTES.get(text[0]) == text[-1] and text[0] not in text[1:-1]
    return text[1:-1].strip() if wrapped else text


def points(text: str) -> list[Point] | None:
    """None if it neither lists an objection nor says that there is none."""
    records: list[dict[str, str]] = []
    for label, body, _ in _untitled(fields(text)):
        if label == "why" and records and "objection" in records[-1]:
            records[-1]["objection"] += f" {body}"
        elif body and label in ("passage", "quote", "objection", "why"):
            label = "objection" if label == "why" else label
            if not records or label in records[-1] or _is_complete(records[-1], label):
                records.append({})
            records[-1][label] = body
    if answered := [
        each for each in records if "objection" in each and not is_blank(each["objection"])
    ]:
        return [_point(each) for each in answered if not _NONE.match(each["objection"])]
    lines = text.strip().split("\n")
    return [] if _NONE.match(lines[0]) or any(map(_NONE.fullmatch, lines)) else None


def _untitled(every: list[Field]) -> Iterator[Field]:
    """“Objection 2: The toll” is only a heading where an “Objection:” follows it."""
    for n, each in enumerate(every):
        if each.label != "title":
            yield each
            continue
        section = takewhile(lambda later: later.label != "title", every[n + 1 : n + 4])
        if all(later.label != "objection" for later in section):
            yield each._replace(label="objection")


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
    every = fields(text)
    if len(items) == 1 and not any(each.label[1:].isdecimal() for each in every):
        every[0] = every[0]._replace(label=items[0])
    found: dict[str, Ruling] = {}
    for item, ruling in _each_ruling(every, words):
        earlier = found.get(item)
        if item in items and (not earlier or _replaces(ruling, earlier)):
            found[item] = ruling
    return found


def _replaces(later: Ruling, earlier: Ruling) -> bool:
    """A change of mind does, and a summary at the end does not."""
    if later.edits:
        return True
    unexplained = not (earlier.why or earlier.edits)
    return bool(later.word) and (later.word != earlier.word or unexplained)


def _each_ruling(every: list[Field], words: Mapping[str, str]) -> list[tuple[str, Ruling]]:
    listed, old = [("", Ruling(None))], None
    for each in every:
        _, ruling = listed[-1]
        if each.label[1:].isdecimal():
            listed.append((each.label, _ruling(each.text, words)))
            old = None
        elif each.label == "why":
            ruling.why = each.text.rstrip("-\n ")
        elif each.label == "old":
            old = each
        elif each.label == "new":
            ruling.edits.append((old, each))
            old = None
    return listed


def _ruling(text: str, words: Mapping[str, str]) -> Ruling:
    first = None if text.startswith("<") else _FIRST_WORD.match(text)  # "<" copies the form.
    word = first and words.get(first[1].lower())
    return Ruling(word, text[first.end() :]) if first and word else Ruling(None, text)


def reopened(text: str) -> list[str]:
    lines = (each.text.partition("\n")[0] for each in fields(text) if each.label == "reopen")
    named = (line for line in lines if not _NONE.match(line))
    return list(dict.fromkeys(re.findall(r"\bO\d+\b", " ".join(named).upper())))
