"""Where each bar and line goes. The templates only draw them."""

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from moot.features.instruments.charts import Spot
from moot.formats.population import findings
from moot.formats.population.design import Design
from moot.formats.population.people import Society
from moot.formats.population.tally import Count, Ranking, Result

_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 352, 14, 150
_MOST_LABELS = 10


class Bar(NamedTuple):
    variant: int
    name: str
    width: str
    score: str
    counted: Count
    gap: str


class Curve(NamedTuple):
    variant: int
    path: str
    dots: list[Spot]


class Curves(NamedTuple):
    lines: list[Curve]
    levels: list[Spot]
    days: list[Spot]
    marks: list[Spot]  # where the moderator stepped in


def highest(design: Design, rankings: Sequence[Ranking]) -> float:
    return max((c.score(design.rank_by) for each in rankings for c in each.counts), default=0)


def bars(society: Society, ranking: Ranking, scale: float, *, ranked: bool = False) -> list[Bar]:
    """In the order of the variants, or best first. A bar of the full width stands for `scale`."""
    design, found = society.design, []
    for variant in [*ranking.order, *ranking.unranked] if ranked else range(len(society.names)):
        count, gap = ranking.counts[variant], ranking.gaps.get(variant)
        found.append(
            Bar(
                variant,
                society.names[variant],
                f"{count.score(design.rank_by) / (scale or 1):.1%}",
                findings.figure(design, count),
                count,
                f"{findings.behind(design, gap)}: {findings.doubt(gap)}" if gap else "",
            )
        )
    return found


def _ceiling(share: float) -> float:
    """A round share that is at least this, and whose half is round too."""
    unit = 10.0 ** floor(log10(max(share, 0.01)))
    return next(step * unit for step in (2, 4, 6, 8, 10) if step * unit >= share - 1e-9)


def curves(
    society: Society, results: Sequence[Result], last_day: int, stepped_in: Sequence[int]
) -> Curves:
    """Uptake, from nothing before the first day."""
    span = max(last_day, len(results))
    top = min(_ceiling(max(c.uptake or 0 for r in results for c in r.whole.counts)), 1)

    def spot(day: float, share: float, label: str) -> Spot:
        x, y = _LEFT + day / span * (_RIGHT - _LEFT), _BOTTOM - share / top * (_BOTTOM - _TOP)
        return Spot(f"{x:.1f}", f"{y:.1f}", label)

    lines = []
    for variant, name in enumerate(society.names):
        uptakes = ((result.day, result.whole.counts[variant].uptake) for result in results)
        shares = ((day, share) for day, share in uptakes if share is not None)
        dots = [spot(day, share, f"{name}, day {day}: {share:.1%}") for day, share in shares]
        path = " L".join(f"{dot.x} {dot.y}" for dot in [spot(0, 0, ""), *dots])
        lines.append(Curve(variant, f"M{path}", dots))
    return Curves(
        lines,
        [spot(0, share, f"{share:.0%}") for share in (0, top / 2, top)],
        [spot(day, 0, str(day)) for day in range(1, span + 1, ceil(span / _MOST_LABELS))],
        [spot(day - 1, top, f"You stepped in before day {day}") for day in stepped_in],
    )
