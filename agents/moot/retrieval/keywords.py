"""Ranking passages by the words that they share with a query, with BM25."""

import heapq
import math
import re
import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise

from moot.core.words import UNSPACED, terms
from moot.search import fold

_K1, _B = 1.2, 0.75
_MOST_TERMS = 200  # of a query: the rarest are kept
_STEM = 7
_WORDS_REMEMBERED = 8_000  # In Chinese, or in a table of numbers, few come twice.

_PAIRED = f"{UNSPACED}\uac00-\ud7a3"  # Korean has spaces, but joins particles to its words.
_INDIC = "\u0900-\u0963\u0970-\u0dff"  # Their vowel signs are not letters to a regex.
_WORD = re.compile(
    r"[a-z]+(?![^\W\d_])"  # the usual case first, for speed
    r"|(?:\d{1,3}(?: \d{3})+(?!\d)|\d+)(?:[.,'\u066b\u066c]\d+)*"
    rf"|[{_PAIRED}]+|(?:[^\W\d_{_PAIRED}]|[{_INDIC}])+"
)
_IN_PAIRS = re.compile(f"[{_PAIRED}]")
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:([ ,.'])\d{2,3})*?([ ,.'])\d{3})(?:(?!\3)[.,](\d+))?")
_DECIMAL = re.compile(r"(\d+)[.,](\d+)")
_ARABIC_MARKS = str.maketrans("\u066b\u066c", ".,")
_ARTICLE = re.compile("^.?\u0627\u0644(?=..)")
_ENDING = re.compile(
    r"(?<=\w{3})(?:ies|ied|ing|e[ds]|[ey]|(?<![isu])s|[аеиоуыья]{1,2}[вмх]?и?)$"  # English, Russian
)
_SHORT_AND_COMMON = frozenset("a an as at be by do i if in is it of on or s so to we".split())  # noqa: SIM905


class KeywordIndex:
    """Once built it never changes, so threads can share it."""

    def __init__(self, texts: Sequence[str]) -> None:
        # For each term, a text's number and then the term's count in it, and so on.
        postings: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        terms_of, lengths = lru_cache(_WORDS_REMEMBERED)(_terms), []
        for number, text in enumerate(texts):
            counts = Counter(chain.from_iterable(map(terms_of, _words(text))))
            lengths.append(counts.total())
            for term, count in counts.items():
                postings[term].extend((number, count))
        mean = sum(lengths) / len(lengths) if any(lengths) else 1
        self._postings = dict(postings)
        self._damping = [_K1 * (1 - _B + _B * length / mean) for length in lengths]

    def rank(self, query: str, limit: int) -> list[tuple[int, float]]:
        """The texts that have any of its words, best first, each with its score."""
        words = _words(query)
        words = [word for word in words if not _is_common(word)] or words
        wanted = dict.fromkeys(term for word in words for term in _terms(word, asked=True))
        found = (self._postings[term] for term in wanted if term in self._postings)
        scores: defaultdict[int, float] = defaultdict(float)
        for posting in heapq.nsmallest(_MOST_TERMS, found, key=len):
            having = len(posting) // 2
            weight = (_K1 + 1) * math.log(1 + (len(self._damping) - having + 0.5) / (having + 0.5))
            for number, count in zip(posting[::2], posting[1::2], strict=True):
                scores[number] += weight * count / (count + self._damping[number])
        return heapq.nsmallest(limit, scores.items(), key=lambda item: (-item[1], item[0]))


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", fold(text)))


def _is_common(word: str) -> bool:
    return word in _SHORT_AND_COMMON or (len(word) > 2 and word.isalpha() and not terms(word))


def _terms(word: str, *, asked: bool = False) -> tuple[str, ...]:
    """A word counts as itself and as its stem, so that the very word ranks above its relatives."""
    if word[0].isdecimal():
        return tuple(dict.fromkeys(_numbers(word)))
    if _IN_PAIRS.match(word):
        pairs = tuple(map("".join, pairwise(word)))
        return (pairs or (word,)) if asked else (*pairs, *word)
    return word, _ENDING.sub("", _ARTICLE.sub("", word[: 2 * _STEM]))[:_STEM] + "*"


def _numbers(written: str) -> Iterator[str]:
    """Each way to read it: “1.250” is 1250 to some, and 1.25 to others."""
    written = "".join(str(unicodedata.decimal(each, each)) for each in written)
    written = written.translate(_ARABIC_MARKS)
    yield written
    if grouped := _GROUPED.fullmatch(written):
        yield _plain(re.sub(r"\D", "", grouped[1]), grouped[4] or "")
    if decimal := _DECIMAL.fullmatch(written):
        if not (grouped and "," in written):
            yield _plain(decimal[1], decimal[2])
    elif " " in written or not grouped:  # It may be a row of numbers.
        yield from re.split("[ ,]", written)


def _plain(whole: str, fraction: str) -> str:
    return f"{whole}.{fraction}".rstrip("0").removesuffix(".")
