"""Which words two texts share, in near-linear time. difflib is quadratic on a long one.

Phrases that both texts have equally often pin them together. What lies between the pins is aligned
by shorter phrases, and once it is small, exactly.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

_PHRASES = (8, 4, 2, 1)  # in words
_SMALL = 400
_CHANCE = 2  # So few shared words, amid longer changes, are a coincidence.


class Run(NamedTuple):
    old: int
    new: int
    size: int


def aligned(old: list[str], new: list[str]) -> list[Run]:
    runs: list[Run] = []
    for run in _runs(old, new, 0, 0, _PHRASES):
        if runs and _apart(runs[-1], run) == 0:
            runs[-1] = runs[-1]._replace(size=runs[-1].size + run.size)
        elif run.size:
            runs.append(run)
    around = [Run(0, 0, 0), *runs, Run(len(old), len(new), 0)]
    return [
        run
        for before, run, after in zip(around, runs, around[2:], strict=False)
        if run.size > _CHANCE or min(_apart(before, run), _apart(run, after)) <= 2 * run.size
    ]


def _apart(one: Run, other: Run) -> int:
    return max(other.old - one.old, other.new - one.new) - one.size


def _runs(old: list[str], new: list[str], i: int, j: int, widths: tuple[int, ...]) -> Iterator[Run]:
    """`i` and `j` are where these stretches start in their texts."""
    head = _shared(old, new, 0, 0)
    tail = _shared(old[head:][::-1], new[head:][::-1], 0, 0)
    yield Run(i, j, head)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    i, j = i + head, j + head
    if old and new and widths:
        small = max(len(old), len(new)) <= _SMALL and widths[0] <= _CHANCE
        x = y = 0
        for ours, theirs in _common(old, new) if small else _pins(old, new, widths[0]):
            if ours >= x and theirs >= y:
                if not small:
                    yield from _runs(old[x:ours], new[y:theirs], i + x, j + y, widths[1:])
                size = _shared(old, new, ours, theirs)
                yield Run(i + ours, j + theirs, size)
                x, y = ours + size, theirs + size
        if not small:
            yield from _runs(old[x:], new[y:], i + x, j + y, widths[1:])
    yield Run(i + len(old), j + len(new), tail)


def _shared(old: list[str], new: list[str], i: int, j: int) -> int:
    size, most = 0, min(len(old) - i, len(new) - j)
    while size < most and old[i + size] == new[j + size]:
        size += 1
    return size


def _places(words: list[str], width: int) -> dict[int, list[int]]:
    places = defaultdict(list)
    phrases = zip(*(words[n:] for n in range(width)), strict=False)
    for at, phrase in enumerate(map(hash, phrases)):
        places[phrase].append(at)
    return places


def _pins(old: list[str], new: list[str], width: int) -> list[tuple[int, int]]:
    """The longest series of shared phrases that is in order in both."""
    theirs = _places(new, width)
    pairs = sorted(
        pair
        for phrase, ours in _places(old, width).items()
        if len(ours) == len(theirs.get(phrase, ()))
        for pair in zip(ours, theirs[phrase], strict=True)
    )
    lowest: list[int] = []
    ranks = []
    for _, at in pairs:
        ranks.append(rank := bisect_left(lowest, at))
        lowest[rank : rank + 1] = [at]
    series: list[tuple[int, int]] = []
    for pair, rank in zip(reversed(pairs), reversed(ranks), strict=True):
        if rank == len(lowest) - len(series) - 1:
            series.append(pair)
    return series[::-1]


def _common(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """A longest common subsequence. Each row of the usual table is held as one integer's bits."""
    masks: dict[str, int] = defaultdict(int)
    for at, word in enumerate(new):
        masks[word] |= 1 << at
    rows = [(1 << len(new)) - 1]
    for word in old:
        matched = rows[-1] & masks[word]
        rows.append((rows[-1] + matched | rows[-1] - matched) & rows[0])
    pairs, i, j = [], len(old), len(new)
    while i and j:
        if old[i - 1] == new[j - 1]:
            i, j = i - 1, j - 1
            pairs.append((i, j))
        elif rows[i] >> j - 1 & 1:
            j -= 1
        else:
            i -= 1
    return pairs[::-1]
