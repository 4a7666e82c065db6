"""Reading a turn for what can be checked: its citations, its quotations and its figures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from moot.core.words import UNSPACED, sentences

_LABEL = r"S(\d{1,3})(?:\.(\d{1,6}))?"
CITATION = re.compile(rf"[\[【(（]\s*(?={_LABEL}\b)[^\[\]【】()（）\n]{{2,120}}[\]】)）]")
_INSIDE = r'(?:[^"“”\n]|\n(?!\n)|(?<=\s)["“][^"“”\n]{1,80}["”](?!\w)){1,4000}'
_QUOTATION = re.compile(
    rf'(?:“|(?<![A-Za-z\d])")({_INSIDE})(?:”|"(?![A-Za-z\d]))'
    r"|„([^“”\n]{1,4000})[“”]|«([^«»]{1,4000})»|「([^「」]{1,4000})」|『([^『』]{1,4000})』"
    r"|(?<!\w)['‘]((?:[^'‘’\n]|(?<=\w)['’](?=\w)){8,2000})['’](?=[.,]? ?[\[(]S\d)"
)
_BLOCK = re.compile(r"^> ?(?![\"“])([^\n]+?)\s*(?:[-—–]\s*)?(?=[\[(]S\d)", re.MULTILINE)
_STAND_IN = re.compile("\ue000M(\\d+)\ue001")
_TRAILING = re.compile(r"([.!?。]) ?((?:\ue000M\d+\ue001 ?)+)")
_FIGURE = re.compile(r"(?<![A-Za-z\d.])\d{1,3}(?:,\d{3})+(?:\.\d+)?|(?<![A-Za-z\d.])\d+(?:\.\d+)?")
_NOT_FIGURES = re.compile(r"(?i)\b(?:round|point|step|option|page|p\.) ?\d+|\bS\d+\.\d+")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_LONG_WORDS = 4


class Label(NamedTuple):
    source: str
    number: int | None  # None cites the source as a whole

    def __str__(self) -> str:
        return f"{self.source}.{self.number}" if self.number is not None else self.source


class Quotation(NamedTuple):
    words: str
    labels: tuple[Label, ...]
    attached: bool  # a citation follows it directly


@dataclass(frozen=True)
class Sentence:
    text: str
    labels: tuple[Label, ...]
    quotations: tuple[Quotation, ...]
    figures: frozenset[Decimal]  # outside its quotations


def labels_in(citation: str) -> tuple[Label, ...]:
    found = re.findall(rf"\b{_LABEL}\b", citation)
    return tuple(Label(f"S{int(source)}", int(n) if n else None) for source, n in found)


def figures_in(text: str) -> frozenset[Decimal]:
    found = _FIGURE.findall(_NOT_FIGURES.sub("", text))
    return frozenset(Decimal(figure.replace(",", "")) for figure in found if len(figure) < 28)


def checkable(text: str) -> Iterator[Sentence]:
    """Quotations and citations are set aside first, since a full stop in one ends no sentence."""
    marks: list[re.Match[str]] = []

    def set_aside(match: re.Match[str]) -> str:
        marks.append(match)
        return f"\ue000M{len(marks) - 1}\ue001"

    def cited(stand_in: re.Match[str]) -> bool:
        return marks[int(stand_in[1])].re is CITATION

    def before_the_stop(match: re.Match[str]) -> str:
        moved = all(map(cited, _STAND_IN.finditer(match[2])))
        return f" {match[2].strip()}{match[1]} " if moved else match[0]

    text = _BLOCK.sub(r"“\1” ", re.sub("[\ue000\ue001]", "", text))
    text = CITATION.sub(set_aside, _QUOTATION.sub(set_aside, text))
    for line in sentences(_TRAILING.sub(before_the_stop, text)):
        sentence = _read(line, marks)
        if sentence.labels or sentence.quotations or sentence.figures:
            yield sentence


def _read(line: str, marks: list[re.Match[str]]) -> Sentence:
    places = [(place, marks[int(place[1])]) for place in _STAND_IN.finditer(line)]
    citations = [(place, labels_in(mark[0])) for place, mark in places if mark.re is CITATION]
    labels = [label for _, cited in citations for label in cited]
    quotations = []
    for place, mark in places:
        if mark.re is CITATION:
            continue
        words = next(filter(None, mark.groups()))
        inside = labels_in(" ".join(each[0] for each in CITATION.finditer(words)))
        words = CITATION.sub("", words).strip()
        after = next(((p, cited) for p, cited in citations if p.start() >= place.end()), None)
        attached = bool(
            inside or (after and not line[place.end() : after[0].start()].strip(" .,;—–-*_。"))
        )
        labels += inside
        if attached or len(words.split()) + len(_UNSPACED.findall(words)) // 2 >= _LONG_WORDS:
            own = inside or (after[1] if after and attached else tuple(labels))
            quotations.append(Quotation(words, own, attached))
    whole = _STAND_IN.sub(lambda place: marks[int(place[1])][0], line)
    figures = figures_in(_STAND_IN.sub(" ", line))
    return Sentence(whole, tuple(dict.fromkeys(labels)), tuple(quotations), figures)
