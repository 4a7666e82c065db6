"""A day's figures, and how far their order can be trusted. No model has a hand in them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from statistics import fmean, variance
from typing import NamedTuple

from moot.features.instruments.measures import paired_gap
from moot.formats.population.design import RankBy
from moot.formats.population.diaries import Diary, Reason, Stance, World, stance
from moot.formats.population.people import Society

NEIGHBOURHOODS = 10
FEWEST = 2 * NEIGHBOURHOODS  # personas, for a gap to have a margin

# Student's t on 9 degrees of freedom, at 95% for all pairs of this many variants at once
# (Bonferroni). The leader is picked after the fact, so any pair might have been the one.
_T = {2: 2.262, 3: 2.933, 4: 3.364, 5: 3.690, 6: 3.954}

Scores = Sequence[float | None]  # by persona, with None for one that failed


@dataclass(frozen=True)
class Count:
    stances: Mapping[Stance, int]
    revenue: float

    @property
    def bought(self) -> int:
        return self.stances.get("buy", 0)

    @property
    def failed(self) -> int:
        return self.stances.get("failed", 0)

    @property
    def counted(self) -> int:
        return sum(self.stances.values()) - self.failed

    @property
    def known(self) -> bool:
        """False where all who were asked have failed. The rest never heard, so 0% would mislead."""
        return self.counted > (self.stances.get("unaware", 0) if self.failed else 0)

    @property
    def uptake(self) -> float | None:
        return self.bought / self.counted if self.known else None

    def total(self, by: RankBy) -> float:
        return self.revenue if by == "revenue" else self.bought

    def score(self, by: RankBy) -> float:
        """For each persona counted."""
        return self.total(by) / self.counted if self.known else 0


class Gap(NamedTuple):
    """How far a variant is behind the leader."""

    variant: int
    size: float
    margin: float | None  # None where there are too few personas to tell
    at_worst: float  # had every failed persona gone against the leader

    @property
    def beyond_chance(self) -> bool:
        return self.margin is not None and self.size > self.margin

    @property
    def clear(self) -> bool:
        return self.beyond_chance and self.at_worst > 0


@dataclass(frozen=True)
class Ranking:
    counts: Sequence[Count]  # by variant
    order: Sequence[int]  # best first. One for which no persona answered has no rank.
    gaps: Mapping[int, Gap]

    @property
    def winner(self) -> int | None:
        beaten = sum(gap.clear for gap in self.gaps.values())
        return self.order[0] if beaten == len(self.counts) - 1 else None

    @property
    def unranked(self) -> list[int]:
        return [variant for variant, count in enumerate(self.counts) if not count.known]


class Spread(NamedTuple):
    through_advert: int  # these three count buyers, by how they first heard
    through_talk: int
    through_chains: int  # from a neighbour who had itself first heard from one
    praising: int
    warning: int
    for_it: Mapping[Reason, int]
    against: Mapping[Reason, int]


@dataclass(frozen=True, eq=False)
class Result:
    day: int
    worlds: Sequence[World]
    whole: Ranking
    segments: Mapping[str, Ranking]
    spreads: Sequence[Spread]

    @property
    def failed(self) -> int:
        return sum(count.failed for count in self.whole.counts)

    @cached_property
    def lapses(self) -> int:
        """The missing answers of personas who have answered since."""
        diaries = (each for world in self.worlds for each in world if stance(each) != "failed")
        return sum(not entry.answer for diary in diaries for entry in diary)


def result_of(
    society: Society, day: int, worlds: Sequence[World], prices: Sequence[float | None]
) -> Result:
    by = society.design.rank_by
    scores = [[_score(diary, by) for diary in world] for world in worlds]
    sales = [_sale(price, by) for price in prices]

    def ranked(places: Sequence[int]) -> Ranking:
        counts = [_count(world, places) for world in worlds]
        return _ranking(counts, [[each[place] for place in places] for each in scores], sales, by)

    segments = {name: ranked(places) for name, places in society.segments.items()}
    whole = ranked(range(len(society.people)))
    return Result(day, worlds, whole, segments, [_spread(world) for world in worlds])


def _sale(price: float | None, by: RankBy) -> float:
    """What one purchase scores."""
    return (price or 0) if by == "revenue" else 1


def _score(diary: Diary, by: RankBy) -> float | None:
    if stance(diary) == "buy":
        return _sale(diary[-1].price, by)
    return None if stance(diary) == "failed" else 0


def _count(world: World, places: Sequence[int]) -> Count:
    diaries = [world[place] for place in places]
    paid = sum(diary[-1].price or 0 for diary in diaries if stance(diary) == "buy")
    return Count(Counter(map(stance, diaries)), paid)


def _ranking(
    counts: Sequence[Count], scores: Sequence[Scores], sales: Sequence[float], by: RankBy
) -> Ranking:
    means = {variant: count.score(by) for variant, count in enumerate(counts) if count.known}
    order = sorted(means, key=lambda variant: -means[variant])
    gaps = {}
    for rival in order[1:]:
        leader, theirs = order[0], counts[rival]
        error = _error(scores[leader], scores[rival], max(sales[leader], sales[rival]))
        at_worst = counts[leader].total(by) - theirs.total(by) - theirs.failed * sales[rival]
        margin = None if error is None else _T[len(counts)] * error
        gaps[rival] = Gap(rival, means[leader] - means[rival], margin, at_worst)
    return Ranking(counts, order, gaps)


def _error(ours: Scores, theirs: Scores, sale: float) -> float | None:
    """The standard error of the gap, from each persona's own difference between the two worlds.

    Neighbours sway each other and share calls, so the differences are averaged by neighbourhood.
    Ten averages can agree by luck, so the error is at least that of independent personas.
    """
    pairs = zip(ours, theirs, strict=True)
    gaps = [one - other for one, other in pairs if one is not None and other is not None]
    if (size := len(gaps)) < FEWEST:
        return None
    cuts = [size * n // NEIGHBOURHOODS for n in range(NEIGHBOURHOODS + 1)]
    blocks = [fmean(gaps[cuts[n] : cuts[n + 1]]) for n in range(NEIGHBOURHOODS)]
    return max(sqrt(variance(blocks) / NEIGHBOURHOODS), paired_gap(gaps, sale)[1])


def _spread(world: World) -> Spread:
    hops = Counter(min(diary[0].hops, 2) for diary in world if stance(diary) == "buy")
    answers = [answer for diary in world if diary and (answer := diary[-1].answer)]
    talk = Counter(answer.talk for answer in answers)
    return Spread(
        through_advert=hops[0],
        through_talk=hops[1] + hops[2],
        through_chains=hops[2],
        praising=talk["praise"],
        warning=talk["warn"],
        for_it=dict(Counter(a.reason for a in answers if a.choice == "buy").most_common()),
        against=dict(Counter(a.reason for a in answers if a.choice != "buy").most_common()),
    )
