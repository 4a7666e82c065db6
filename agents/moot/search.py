"""What a search matches, whatever the database: its index only narrows down where to look.

An *atom* is a word, a symbol, or one character of a script without spaces. Atoms that touch are
also indexed in pairs, so one rule finds both "C++" and "東京".
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from moot.core.errors import Invalid
from moot.core.words import UNSPACED

MAX_QUERY = 300
_LONGEST_TOKEN = 40
_SHORTEST_STEM = 3
_MOST_SPANS = 30  # of one word in one text
_BEFORE, _EXCERPT = 60, 220

_LETTER = rf"[^\W_{UNSPACED}]"
_ATOM = re.compile(rf"{_LETTER}+|\S")
_AL = "\u0627\u0644"  # Arabic joins its article to the word, after one other letter at most.
_ARTICLE = re.compile(f"^.?{_AL}")
_PLURAL = re.compile(r"^([a-z]{3,}[^\W\disu])s$")
_NOT_PLAIN = re.compile(r"[^ -~]+")
# Accents, Hebrew and Arabic vowels, kana's voicing marks, and what is invisible.
_IGNORED = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670\u3099\u309a"
    "\xad\u200b-\u200f\ufe0f]"
)
_RESPELT = str.maketrans("øłđħı‘’“”„–—‐−", 'oldhi\'\'"""----') | {ord("æ"): "ae", ord("œ"): "oe"}
_AROUND_A_WORD = "\"'()[]{},;:!?.«»「」『』、。¿¡"
# Folded text has no full-width forms, so a symbol can borrow its own and mean nothing to an index.
_INERT = {code: code + 0xFEE0 for code in range(33, 127) if not chr(code).isalnum()}


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        cased = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(code)).casefold())
        unprintable = unicodedata.category(chr(code)) in ("Cc", "Cs")
        self[code] = " " if unprintable else _IGNORED.sub("", cased).translate(_RESPELT)
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Without case or accents. Each character folds alone, so a match can be traced back."""
    return _NOT_PLAIN.sub(lambda run: run[0].translate(_FOLDING), text).lower()


def _token(atoms: str) -> str:
    return atoms[:_LONGEST_TOKEN].translate(_INERT)


def tokens(text: str) -> set[str]:
    """For an index. They hold no ASCII but letters and digits."""
    found: set[str] = set()
    for chunk in set(fold(text).split()):
        atoms = _ATOM.findall(chunk)
        found.update(atoms, map("".join, pairwise(atoms)))
        found.update(filter(None, (_ARTICLE.sub("", atom) for atom in atoms if not atom.isascii())))
    return set(map(_token, found))


class Lookup(NamedTuple):
    token: str
    is_prefix: bool


class Piece(NamedTuple):
    text: str
    match: bool


class Query:
    """Every word must be there. Nothing in it is an operator."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_QUERY:
            raise Invalid(f"a search may be at most {MAX_QUERY} characters", ("q",))
        words = [_PLURAL.sub(r"\1", word.strip(_AROUND_A_WORD)) for word in fold(text).split()]
        self._words = list(dict.fromkeys(filter(None, words) if any(words) else fold(text).split()))
        self._patterns = [_pattern(word) for word in self._words]

    def __len__(self) -> int:
        return len(self._words)

    @property
    def lookups(self) -> list[Lookup]:
        """The `tokens` of any text that matches include all of these."""
        return list(dict.fromkeys(lookup for word in self._words for lookup in _lookups(word)))

    def found_in(self, text: str) -> frozenset[int]:
        """Which of the words it has."""
        folded = fold(text)
        return frozenset(n for n, pattern in enumerate(self._patterns) if pattern.search(folded))

    def matches(self, text: str) -> bool:
        return len(self.found_in(text)) == len(self)

    def excerpt(self, text: str) -> list[Piece]:
        """The stretch of the text with the most of the words."""
        spans = sorted(self._spans(text))
        start, stop = _window(text, spans)
        pieces, done = [Piece("…" * (start > 0), False)], start
        for begin, end, _ in spans:
            if done < end and start <= begin < stop:
                begin = max(begin, done)
                pieces += [Piece(text[done:begin], False), Piece(text[begin:end], True)]
                done = end
        pieces.append(Piece(text[done:stop] + "…" * (max(stop, done) < len(text)), False))
        return [piece for piece in pieces if piece.text]

    def _spans(self, text: str) -> Iterator[tuple[int, int, int]]:
        folded, ends = fold(text), _ends(text)
        for number, pattern in enumerate(self._patterns):
            for match in islice(pattern.finditer(folded), _MOST_SPANS):
                last = ends[bisect_left(ends, match.end())]  # with any accents that trail it
                yield bisect_right(ends, match.start()), bisect_right(ends, last), number


def _ends(text: str) -> Sequence[int]:
    """Where each character ends, once folded."""
    lengths = {character: len(_FOLDING[ord(character)]) for character in set(text)}
    if set(lengths.values()) == {1}:
        return range(1, len(text) + 1)
    return list(accumulate(map(lengths.__getitem__, text)))


def _is_stem(word: str) -> bool:
    """“cost” finds “costs”, but “10” must not find “100”, nor “a” everything."""
    return len(word) >= _SHORTEST_STEM and bool(re.match(_LETTER, word[-1])) and word[-1].isalpha()


def _pattern(word: str) -> re.Pattern[str]:
    literal = re.escape(word)  # It comes first, so that the regex engine can skip ahead to it.
    starts = f"(?<!{_LETTER}{literal})" if re.match(_LETTER, word) else ""
    if word.isalpha() and not word.isascii() and _ATOM.fullmatch(word) and starts:
        joined = (f"(?<=(?<!{_LETTER}){lead}{_AL}{literal})" for lead in ("", _LETTER))
        starts = f"(?:{'|'.join([starts, *joined])})"
    ends = f"{_LETTER}*" if _is_stem(word) else f"(?!{_LETTER})"
    return re.compile(literal + starts + (ends if re.match(_LETTER, word[-1]) else ""))


def _lookups(word: str) -> list[Lookup]:
    atoms = _ATOM.findall(word)
    *first, last = list(map("".join, pairwise(atoms))) or atoms
    return [*(Lookup(_token(each), False) for each in first), Lookup(_token(last), _is_stem(word))]


def _window(text: str, spans: list[tuple[int, int, int]]) -> tuple[int, int]:
    def words_near(first: int) -> int:
        near = spans[first : first + 8]
        return len({word for begin, _, word in near if begin < near[0][0] + _EXCERPT - _BEFORE})

    first = spans[max(range(len(spans)), key=words_near)][0] if spans else 0
    start = max(min(first - _BEFORE, len(text) - _EXCERPT), 0)
    if start and (space := text.find(" ", start, first)) >= 0:
        start = space + 1
    stop = start + _EXCERPT
    if stop < len(text) and (space := text.rfind(" ", stop - 20, stop)) >= 0:
        stop = space
    return start, stop
