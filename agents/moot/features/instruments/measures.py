"""Arithmetic on beliefs (after EVINCE), and on paired scores.

An answer that a belief leaves out has probability 0.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, combinations
from math import fsum, log2, sqrt
from statistics import fmean

Belief = Mapping[str, float]

_TIE = 1e-9


def normalised(weights: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Repeated answers add up. It is empty if nothing has any weight."""
    summed: dict[str, float] = {}
    for answer, weight in weights:
        summed[answer] = summed.get(answer, 0.0) + weight
    total = fsum(summed.values())
    return {answer: weight / total for answer, weight in summed.items()} if total else {}


def mixture(beliefs: Sequence[Belief], weights: Sequence[float] = ()) -> dict[str, float]:
    weighted = zip(beliefs, _shares(beliefs, weights), strict=True)
    return normalised((a, p * share) for belief, share in weighted for a, p in belief.items())


def leader(belief: Belief) -> str | None:
    """The likeliest answer, or None in a tie."""
    best = max(belief.values(), default=0.0)
    leaders = [answer for answer, p in belief.items() if p > best - _TIE]
    return leaders[0] if len(leaders) == 1 else None


def ranked(belief: Belief) -> list[tuple[str, float]]:
    return sorted(belief.items(), key=lambda item: -item[1])


def entropy(belief: Belief) -> float:
    """In bits."""
    return max(0.0, -fsum(p * log2(p) for p in belief.values() if p > 0))


def mutual_information(beliefs: Sequence[Belief], weights: Sequence[float] = ()) -> float:
    """Between seat and answer, in bits. With equal weights it is the Jensen-Shannon divergence."""
    shares = _shares(beliefs, weights)
    within = fsum(share * entropy(belief) for belief, share in zip(beliefs, shares, strict=True))
    return max(0.0, entropy(mixture(beliefs, weights)) - within)


def distance(one: Belief, other: Belief, scale: Sequence[str] = ()) -> float:
    """Wasserstein: in steps along `scale` if all answers lie on it, else the total variation."""
    gaps = {answer: one.get(answer, 0.0) - other.get(answer, 0.0) for answer in {**one, **other}}
    if gaps.keys() <= set(scale):
        return fsum(map(abs, accumulate(gaps.get(answer, 0.0) for answer in scale)))
    return fsum(map(abs, gaps.values())) / 2


def mean_distance(beliefs: Sequence[Belief], scale: Sequence[str] = ()) -> float:
    return fmean(distance(one, other, scale) for one, other in combinations(beliefs, 2))


def brier(belief: Belief, right: str) -> float:
    return fsum((p - (answer == right)) ** 2 for answer, p in {right: 0.0, **belief}.items())


def paired_gap(gaps: Sequence[float], imagined: float) -> tuple[float, float]:
    """Their mean and its standard error, with one more gap of this size imagined on each side.

    Without those, a few pairs that happen to agree would give an error of 0.
    """
    padded = [*gaps, imagined, -imagined]
    return (mean := fmean(padded)), sqrt(fmean((gap - mean) ** 2 for gap in padded) / len(padded))


def _shares(beliefs: Sequence[Belief], weights: Sequence[float]) -> list[float]:
    """Equal, where there are no weights or all are zero."""
    total = fsum(weights)
    return [weight / total for weight in weights] if total else [1 / len(beliefs)] * len(beliefs)
