"""Comparing and phrasing texts without a model."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

# Thai and Lao, Burmese, Khmer, kana, and Chinese characters.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f"
_TERM = re.compile(rf"(?=([{UNSPACED}]{{2}}))|([^\W_{UNSPACED}]{{3,}})")
_STEM = 6
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_COMMON = frozenset(
    """about after again against all also and any are because been before being both but can could
    did does doing each even for from had has have her here him his how into its just may might more
    most much must not now off once one only other our out over own same she should some speaker
    such than that the their them then there these they this those through too under until very was
    were what when where which while who whom why will with would yes yet
    you your""".split()  # noqa: SIM905
)
_MARKED = re.compile(
    r"^```\w*$|^#+ |(?<!`)`++([^`\n]+)`+|(?<![A-Za-z0-9])\*\*(?=\S)(.{1,500}?)(?<=\S)\*\*",
    re.MULTILINE,
)
_BULLET = re.compile(r"^\s*(?:[-*+•>]|\d{1,2}[.)])\s+")
# Not after an initial, "e.g." or a title, nor before a small letter.
_SENTENCE_END = re.compile(
    r"(?<=[^\s.]{2}[.!?])(?<!\b(?:Mr|Ms|Dr|St|vs)\.)\s+(?![a-z])|(?<=[。！？])"
)
_OUR_NUMBERS = re.compile(r"(?im)\bround \d+|^\W{0,40}+\d+[.)] ")
_EVIDENCE = re.compile(
    r"https?://[^\s)>]+|(?<![A-Za-z\d])\d+(?:[.,]\d+)*|[“\"「][^”\"」\n]{12,300}[”\"」]"
)


def label_key(label: str) -> str:
    """The same for labels that differ only in case, spacing or the marks around them."""
    folded = "".join(unicodedata.normalize("NFKC", label).casefold().split())
    return folded.strip("*_`\"'“”").rstrip(".。") or folded


@lru_cache(maxsize=512)
def terms(text: str) -> frozenset[str]:
    """Its words that carry meaning, crudely stemmed. Scripts without spaces give pairs."""
    found = (pair or word for pair, word in _TERM.findall(text.casefold()))
    return frozenset(word.removesuffix("s")[:_STEM] for word in found if word not in _COMMON)


def likeness(one: str, other: str) -> float:
    """From 0 to 1: the cosine between their sets of terms."""
    return cosine(terms(one), terms(other))


def cosine(ours: frozenset[str], theirs: frozenset[str]) -> float:
    return float(len(ours & theirs) / (len(ours) * len(theirs)) ** 0.5) if ours and theirs else 0.0


@lru_cache(maxsize=512)
def evidence(text: str) -> frozenset[str]:
    """The figures, links and quotations in it."""
    return frozenset(_EVIDENCE.findall(_OUR_NUMBERS.sub("", text)))


def storable(text: str) -> str:
    """PostgreSQL takes no NUL, and UTF-8 no lone surrogate."""
    return _UNSTORABLE.sub("\ufffd", text)


def clipped(text: str, most: int) -> str:
    """On one line, and no longer than this."""
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def counted(count: int, noun: str) -> str:
    """As in "1 page" and "1,200 pages"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Sequence[str], last: str = "and") -> str:
    """As in "Ada, Ben and Cy"."""
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def plain(text: str) -> str:
    """Markdown without its emphasis, heading and code marks. "2**10" has none."""
    return _MARKED.sub(lambda match: match[1] or (match[2] or "").replace("`", ""), text)


def sentences(text: str) -> list[str]:
    """Each line and each sentence, as plain text and without a list's bullets."""
    lines = (_BULLET.sub("", line).strip() for line in plain(text).splitlines())
    found = (sentence.strip() for line in lines for sentence in _SENTENCE_END.split(line))
    return [sentence for sentence in found if any(map(str.isalnum, sentence))]
