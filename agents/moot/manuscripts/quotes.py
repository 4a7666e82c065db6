"""Finding a quotation in its source. What honest copying changes is forgiven, and nothing else.

A text's *skeleton* has none of the characters that copying may change, so a plain search of it
gives the candidates. Each is then compared by its *shape*, which keeps those that carry meaning.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from heapq import merge
from itertools import accumulate, islice
from typing import NamedTuple

from moot.core.words import UNSPACED
from moot.manuscripts.changes import Span

MAX_OMITTED = 300  # characters, at one ellipsis
NEGATION = re.compile(
    r"(?i)\b(?:not?|never|neither|nor|none|nothing|nobody|cannot|without|hardly|scarcely|unable"
    r"|unlikely|fail(?:s|ed)? to|nicht|kein\w{0,2}|pas|jamais|nunca|não|не)\b"
    r"|n['’]t\b|[不没沒未无無]"
)
_EFFORT = 500_000  # characters compared for one quotation, however many near misses there are
_BLOCK = 128
_WORTH_KEEPING = 5_000

_SOFT = "\xad"  # a hyphen at the end of a line, which may or may not belong to the word
_LETTER = rf"[^\W\d_{UNSPACED}]"
_WORD = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f])"
_NUMERAL = "[〇零一二两三四五六七八九十百千万亿]"
_RESPELT = str.maketrans(
    '‘’‚‛“”„‟«»「」『』"′‐‑‒–−―。、', "''''''''''''''''-----—.,", "\u200b\u200c\u200d\u2060\ufeff"
)
_LOOSE = re.compile(rf"[\s\-—'`*_~\\>{_SOFT}]")
_ELLIPSIS = re.compile(r"[\[(]?(?:\.(?: ?\.){2,3}|…{1,2})[\])]?")
_SHAPING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\n(?: ?>)+", "\n"),
        (rf"{_SOFT}\s*", ""),
        (r"\\(?=[%&$#_*])", ""),
        (r"``|(?<!\b\w)''", "'"),
        (r"(?<=[a-z\d)] )\*(?= )|(?<=[a-z\d)])\*(?=[a-z\d(])", "\0"),
        (r"(?<=\d)\*\*(?=\d)", "\0\0"),
        (r"(?<=[a-z\d])_(?=[a-z\d])", "\1"),
        (r"[*_`]", ""),
        (rf"(?<={_LETTER})-[ \t]*\n\s*(?={_LETTER})", _SOFT),
        (r"(?<=[^\s\d(])~|\s+", " "),
        (r"[-—]+", "-"),
        (rf"(?<={_LETTER}) +(?={_LETTER})|(?:(?<=\d)|(?<=\d[.,])) +(?=\d)", "\2"),
        (" ", ""),
    ]
]
# These read the few characters on each side of a match's edge, which is marked by a NUL.
_INSIDE = re.compile(
    rf"{_WORD}(?:\0{_WORD}|['-]\0{_WORD}|\0['-]{_WORD})"
    rf"|{_LETTER}(?:[-{_SOFT}] ?\n *\0|{_SOFT}\0|\0[-{_SOFT}] ?\n *|\0{_SOFT}){_LETTER}"
    rf"|\d(?:[.,:/]\0|\0[.,:/])\d|(?<!\w)(?<!\.)\.\0\d|\d\0\\?%|{_NUMERAL}\0{_NUMERAL}"
)
_NEGATED = re.compile(rf"[不没沒非无無未]\0[{UNSPACED}]")
_SIGN = re.compile(r"(?:(?<!-)-|[+±<>≤≥]|(?<!\w)~)(?=\0[$€£¥.]?\d)")


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        if unicodedata.category(character) != "No":  # 10² is not 102.
            character = unicodedata.normalize("NFKD", character.translate(_RESPELT))
        self[code] = character.casefold().translate(_RESPELT) if code > 2 else " "
        return self[code]


class _Bones(dict[int, str | None]):
    def __missing__(self, code: int) -> str | None:
        self[code] = _LOOSE.sub("", _FOLDING[code]) or None
        return self[code]


_FOLDING, _BONES = _Folding(), _Bones()


class _Source:
    def __init__(self, text: str) -> None:
        blocks = [text[at : at + _BLOCK].translate(_BONES) for at in range(0, len(text), _BLOCK)]
        self.text = text
        self.skeleton = "".join(blocks)
        self._starts = [0, *accumulate(map(len, blocks))]

    def in_skeleton(self, offset: int) -> int:
        offset = max(0, min(offset, len(self.text)))
        block, rest = divmod(offset, _BLOCK)
        return self._starts[block] + len(self.text[offset - rest : offset].translate(_BONES))

    def in_text(self, bone: int) -> int:
        block = bisect_right(self._starts, bone) - 1
        characters = self.text[block * _BLOCK : (block + 1) * _BLOCK]
        ends = list(accumulate(len(_BONES[ord(each)] or "") for each in characters))
        return block * _BLOCK + bisect_right(ends, bone - self._starts[block])

    def span(self, bone: int, size: int) -> Span:
        return Span(self.in_text(bone), self.in_text(bone + size - 1) + 1)

    def forwards(self, bones: str, start: int, stop: int | None = None) -> Iterator[Span]:
        while (start := self.skeleton.find(bones, start, stop)) >= 0:
            yield self.span(start, len(bones))
            start += 1

    def backwards(self, bones: str, start: int) -> Iterator[Span]:
        # `rfind` is quadratic at its worst, which `find` is not.
        stop = start
        while stop > 0:
            first = max(0, stop - max(20_000, len(bones)))
            found, at = [], first
            while (at := self.skeleton.find(bones, at, stop + len(bones) - 1)) >= 0:
                found.append(at)
                at += 1 + len(bones) // 8
            yield from (self.span(at, len(bones)) for at in reversed(found))
            stop = first


_kept_source = lru_cache(maxsize=16)(_Source)


class _Part(NamedTuple):
    """A stretch of a quotation, apart from the marks at its ends that it may do without."""

    head: str
    bones: str
    shape: str
    tail: str
    sign: str


def find_quote(quote: str, text: str, near: int = 0) -> Span | None:
    """The occurrence nearest to `near`."""
    source = _kept_source(text) if len(text) > _WORTH_KEEPING else _Source(text)
    found = _find([quote], source, near)
    if found is None and len(pieces := _ELLIPSIS.split(quote)) > 1:
        return _find(pieces, source, near)
    return found


def _find(pieces: list[str], source: _Source, near: int) -> Span | None:
    parts = [part for piece in pieces if (part := _part(piece))]
    if not parts:
        return None
    first, middle = parts[0], source.in_skeleton(near)
    candidates = merge(
        source.forwards(first.bones, middle),
        source.backwards(first.bones, middle),
        key=lambda span: abs(span.start - near),
    )
    cost = sum(len(part.bones) + _BLOCK for part in parts) + MAX_OMITTED * (len(parts) - 1)
    for span in islice(candidates, 1 + _EFFORT // cost):
        if _fits(first, source.text, span) and (end := _rest(parts[1:], source, span.end)):
            return _widened(Span(span.start, end), first.head, parts[-1].tail, source.text)
    return None


def _rest(parts: list[_Part], source: _Source, end: int) -> int | None:
    """Where the parts after an ellipsis end, if each follows closely and no denial is left out."""
    for part in parts:
        stop = source.in_skeleton(end + MAX_OMITTED) + len(part.bones)
        spans = source.forwards(part.bones, source.in_skeleton(end), stop)
        span = next((span for span in spans if _fits(part, source.text, span)), None)
        if span is None or NEGATION.search(source.text[end : span.start]):
            return None
        end = span.end
    return end


def _part(piece: str) -> _Part | None:
    piece = piece.strip()
    solid = [at for at, each in enumerate(piece) if (_BONES[ord(each)] or "").strip(".,;:!?")]
    if not solid:
        return None
    start, end = solid[0], solid[-1] + 1
    if re.search(r"(?<!\.)\.\0\d", _edge(piece, start)):
        start -= 1
    core = piece[start:end]
    return _Part(
        piece[:start], core.translate(_BONES), _shape(core), piece[end:], _sign(piece, start)
    )


def _fits(part: _Part, text: str, span: Span) -> bool:
    opening = _edge(text, span.start)
    if _INSIDE.search(_edge(text, span.end)) or _NEGATED.search(opening):
        return False
    if _sign(text, span.start) != part.sign or (_INSIDE.search(opening) and not part.sign):
        return False
    return _alike(part.shape, _shape(text[span.start : span.end]))


def _edge(text: str, at: int) -> str:
    sides = text[max(0, at - 8) : at], text[at : at + 8]
    return "\0".join(side.translate(_FOLDING).replace("**", "") for side in sides)


def _sign(text: str, at: int) -> str:
    return sign[0] if (sign := _SIGN.search(_edge(text, at))) else ""


def _shape(text: str) -> str:
    text = text.translate(_FOLDING)
    for pattern, replacement in _SHAPING:
        text = pattern.sub(replacement, text)
    return text


def _alike(one: str, other: str) -> bool:
    if _SOFT not in one and _SOFT not in other:
        return one == other
    i = j = 0
    while i < len(one) and j < len(other):
        if one[i] == other[j] or {one[i], other[j]} == {_SOFT, "-"}:
            i, j = i + 1, j + 1
        elif _SOFT in (one[i], other[j]):
            i, j = i + (one[i] == _SOFT), j + (other[j] == _SOFT)
        else:
            return False
    return (i, j) == (len(one), len(other))


def _widened(span: Span, head: str, tail: str, text: str) -> Span:
    """With as many of the quotation's outer marks as the text has too."""
    before = text[max(0, span.start - len(head)) : span.start]
    after = text[span.end : span.end + len(tail)]
    return Span(span.start - _agreed(head[::-1], before[::-1]), span.end + _agreed(tail, after))


def _agreed(one: str, other: str) -> int:
    same = [_FOLDING[ord(a)] == _FOLDING[ord(b)] for a, b in zip(one, other, strict=False)]
    return [*same, False].index(False)
