"""95% intervals for scores from 0 to 1, one to a question."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean

from moot.core.values import Frozen
from moot.features.instruments.measures import paired_gap

_Z = NormalDist().inv_cdf(0.975)


class Estimate(Frozen):
    value: float
    low: float
    high: float
    questions: int


def share(scores: Sequence[float]) -> Estimate | None:
    """Wilson's interval. Part marks vary less than whole ones, so for them it errs wide."""
    if not (n := len(scores)):
        return None
    mean, pull = fmean(scores), _Z**2 / n
    centre = (mean + pull / 2) / (1 + pull)
    reach = _Z * sqrt(mean * (1 - mean) / n + pull / (4 * n)) / (1 + pull)
    return Estimate(
        value=mean, low=max(centre - reach, 0), high=min(centre + reach, 1), questions=n
    )


def difference(pairs: Sequence[tuple[float, float]]) -> Estimate | None:
    """The first less the second, on the same questions (Agresti and Min, 2005).

    They add half a question of each of the four kinds, which comes to two gaps of √½.
    """
    if not (gaps := [first - second for first, second in pairs]):
        return None
    centre, error = paired_gap(gaps, sqrt(0.5))
    low, high = max(centre - _Z * error, -1), min(centre + _Z * error, 1)
    return Estimate(value=fmean(gaps), low=low, high=high, questions=len(gaps))
