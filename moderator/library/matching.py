"""Which lessons say the same, and which bear on a question. No model is asked."""

import re
from collections.abc import Set

from moot.core.words import likeness, terms

# These are tuned on the examples in tests/moderator/library/test_matching.py.
ALIKE = 0.45
RELEVANT = 0.2
_FEW_WORDS, _ALIKE_ON_FEW = 2, 0.75

# What Moot writes when nobody words a lesson. It recurs because it is a form, and teaches no rule.
_STOCK = re.compile(
    r"^(That line of argument |The case made for “).*|^The decision on “[^”]*”.*?: "
)
# Japanese writes its grammar in hiragana, which makes any two sentences look alike.
_GRAMMAR = re.compile(r"[\u3040-\u309f]+|(?<=[a-z]{4})(?:ing|ed)\b")
# Words that a question or a lesson on any subject may have, and those of “Review FILE”.
_FILLER = terms(
    """add adopt always bad best better big build buy change choose decide decision first get give
    good high idea instead keep large last less let like long low make month move need never new
    next old open option per plan real really right run second start stop switch take thing
    three time try two use using want way week without worth year 導入 検討 必要 来年 今年 場合
    review pdf docx tex txt"""
)


def _gist(text: str) -> str:
    return _GRAMMAR.sub(" ", _STOCK.sub("", text, count=1))


def keywords(text: str) -> frozenset[str]:
    return terms(_gist(text)) - _FILLER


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
    """Short texts score high on a word or two, which may be no more than their subject."""
    score = likeness(_gist(one), _gist(other))
    few = len(keywords(one) & keywords(other)) <= _FEW_WORDS
    return 0.0 if few and score < _ALIKE_ON_FEW else score
