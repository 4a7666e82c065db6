"""Noticing that an error which was corrected has come back."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from moot.core.words import UNSPACED, terms
from moot.manuscripts.changes import Span, changes_between, landings
from moot.manuscripts.paragraphs import Spans, sentences
from moot.manuscripts.quantities import NUMBER, value_of
from moot.manuscripts.quotes import NEGATION, find_quote

_ALIKE = 0.6  # of an error's words, which a rewording of it still has
_TOKEN = re.compile(rf"[^\W\d_{UNSPACED}]+|[{UNSPACED}]|[<>=≤≥≠+%]|(?<!\w)[-−](?=\d)")
_NOT = "¬"


class _Wording(NamedTuple):
    order: tuple[str, ...]
    words: frozenset[str]
    numbers: frozenset[str]
    weighty: frozenset[str]  # without "the" and its like


class _Revision(NamedTuple):
    """Sentences that were rewritten, and those that took their place."""

    old: list[_Wording]
    new: list[tuple[Span, _Wording]]


class _Error(NamedTuple):
    wrong: _Wording
    right: _Wording

    def is_in(self, said: _Wording) -> bool:
        wrong, right = self.wrong, self.right
        if _share(wrong.weighty or wrong.words, said.words) < _ALIKE:
            return False
        removed, added = wrong.words - right.words, right.words - wrong.words
        if _NOT in removed | added and (_NOT in said.words) != (_NOT in wrong.words):
            return False
        if numbers := removed & wrong.numbers:
            return bool(numbers & said.words) and not added & right.numbers & said.words
        if removed:
            telling = removed & wrong.weighty or removed
            mended = _share(added & right.weighty, said.words)
            return _share(telling, said.words) >= _ALIKE and mended < 1
        if added:
            return _share(added & right.weighty or added, said.words) < 0.5
        ours, theirs, its = (set(pairwise(each.order)) for each in (wrong, right, said))
        return len(ours & its) > len(theirs & its)


def returned(wrong: str, corrected: str, before: str, after: str) -> list[Span]:
    """The places in `after` that have the error, where `before` did not."""
    found = set()
    for error in _errors(wrong, corrected):
        revisions = _revised(before, after).alike(error.wrong)
        # Out of its place, a "2" or a "doubled" cannot be told from any other.
        weighty = error.wrong.weighty
        slight = sum(map(len, weighty)) < 3 or not (len(weighty) > 1 or error.wrong.numbers)
        had = [[old for old in each.old if error.is_in(old)] for each in revisions]
        elsewhere = Counter(old.order for olds in had for old in olds)
        for revision, olds in zip(revisions, had, strict=True):
            if slight and not any(error.right.words <= old.words for old in revision.old):
                continue
            for span, said in [new for new in revision.new if error.is_in(new[1])][len(olds) :]:
                elsewhere[said.order] -= 1
                if elsewhere[said.order] < 0:
                    found.add(span)
    return [_narrowed(span, wrong, after) for span in sorted(found)]


@lru_cache(maxsize=4_096)
def _errors(wrong: str, corrected: str) -> list[_Error]:
    return [
        _Error(sentence, _wording(" ".join(corrected[a:b] for (a, b), _ in revision.new)))
        for revision in _revisions(wrong, corrected)
        for sentence in revision.old
    ]


def _narrowed(span: Span, wrong: str, text: str) -> Span:
    exact = find_quote(wrong, text[span.start : span.end])
    return Span(span.start + exact.start, span.start + exact.end) if exact else span


def _revisions(old: str, new: str) -> list[_Revision]:
    changes = changes_between(old, new)
    ours, theirs = sentences(old, Span(0, len(old))), sentences(new, Span(0, len(new)))
    groups: list[tuple[set[int], set[int]]] = []
    for (start, end, text), landed in zip(changes, landings(changes), strict=True):
        if text.strip() or old[start:end].strip():
            was, now = set(ours.touching(Span(start, end))), set(theirs.touching(landed))
            if not (groups and (groups[-1][0] & was or groups[-1][1] & now)):
                groups.append((set(), set()))
            groups[-1][0].update(was)
            groups[-1][1].update(now)
    return [
        _Revision([said for _, said in _read(old, ours, was)], _read(new, theirs, now))
        for was, now in groups
    ]


class _Revised:
    def __init__(self, before: str, after: str) -> None:
        self._revisions = _revisions(before, after)
        self._having: dict[str, set[int]] = defaultdict(set)
        for n, revision in enumerate(self._revisions):
            for said in [*revision.old, *(said for _, said in revision.new)]:
                for word in said.words:
                    self._having[word].add(n)

    def alike(self, wording: _Wording) -> list[_Revision]:
        """Whatever has enough of its words must have one of the rarest."""
        places = [self._having.get(word, set()) for word in wording.weighty or wording.words]
        rarest = sorted(places, key=len)[: len(places) - int(_ALIKE * len(places)) + 1]
        return [self._revisions[n] for n in sorted(set[int]().union(*rarest))]


# Every correction so far is looked for in the same pair of versions.
_revised = lru_cache(maxsize=2)(_Revised)


def _read(text: str, spans: Spans, numbers: set[int]) -> list[tuple[Span, _Wording]]:
    return [(spans[n], _wording(text[spans[n].start : spans[n].end])) for n in sorted(numbers)]


def _wording(sentence: str) -> _Wording:
    numbers = frozenset(map(value_of, NUMBER.finditer(sentence)))
    tokens = _TOKEN.findall(NEGATION.sub(" not ", NUMBER.sub(" 0 ", sentence).replace("- 0", "-0")))
    stems = [_stem(token.casefold()) for token in tokens]
    weighty = numbers | {stem for stem, is_weighty in stems if is_weighty}
    order = (*(stem for stem, _ in stems), *map(value_of, NUMBER.finditer(sentence)))
    return _Wording(order, frozenset(order), numbers, weighty)


@lru_cache(maxsize=20_000)
def _stem(token: str) -> tuple[str, bool]:
    if token == "not":
        return _NOT, True
    stem = re.sub(r"(?<=...)(?:ing|ed|es|e|s|ly)$", "", token)
    return stem, bool(terms(token)) or not (token.isascii() and token.isalpha())


def _share(these: frozenset[str], among: frozenset[str]) -> float:
    return len(these & among) / len(these) if these else 0.0
