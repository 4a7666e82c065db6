"""Which lessons say the same, and which bear on a question. No model is asked."""

import re
from collections.abc import Set

from moot.core.words import likeness, terms

# Both are tuned on the examples in tests/moderator/library/test_matching.py.
ALIKE = 0.45
RELEVANT = 0.2

_SHARED_TO_BE_ALIKE = 2
# Japanese writes its grammar in hiragana, which makes any two sentences look alike.
_GRAMMAR = re.compile("[\u3040-\u309f]+")
# Words that a question or a lesson on any subject may have.
_FILLER = terms(
    """add adopt always bad best better big build buy change choose decide decision first get give
    good idea instead keep last less let like make move need never new next open option per plan
    really right run second start stop switch take thing three time try two use using want way week
    month year worth 導入 検討 必要 来年 今年 場合"""
)


def keywords(text: str) -> frozenset[str]:
    return terms(_GRAMMAR.sub(" ", text)) - _FILLER


def packed(text: str) -> str:
    return " ".join(sorted(keywords(text)))


def overlap(ours: Set[str], theirs: str) -> float:
    """The cosine between keywords and packed keywords."""
    words = theirs.split()
    shared = sum(word in ours for word in words)
    return float(shared / (len(ours) * len(words)) ** 0.5) if shared else 0.0


def relevance(asked: Set[str], lesson: str, topic: str) -> float:
    return overlap(asked, lesson) + overlap(asked, topic)


def sameness(one: str, other: str) -> float:
    """One word in common makes two short texts score high, and shows nothing."""
    if one.casefold() == other.casefold():
        return 1.0 if one else 0.0
    if len(keywords(one) & keywords(other)) < _SHARED_TO_BE_ALIKE:
        return 0.0
    return likeness(_GRAMMAR.sub(" ", one), _GRAMMAR.sub(" ", other))
