"""To whom something happens on a day. Nobody else is asked, and so nobody else costs anything."""

from collections.abc import Sequence
from math import ceil

from moot.core.lots import lot, shuffled
from moot.formats.population.diaries import Nudge, World, has_news, stance
from moot.formats.population.people import Society
from moot.formats.population.timeline import News


def nudged(
    society: Society, worlds: Sequence[World], day: int, news: Sequence[News]
) -> tuple[tuple[Nudge, ...], ...]:
    """By variant. No lot depends on the variant."""
    size = len(society.people)
    count = ceil(round(society.design.reach * size, 6))
    reached = set(shuffled(range(size), society.seed, "advert", day)[:count])
    return tuple(
        _in_one(society, world, day, reached, [n for n in news if n.variant in (None, variant)])
        for variant, world in enumerate(worlds)
    )


def _in_one(
    society: Society, world: World, day: int, reached: set[int], news: Sequence[News]
) -> tuple[Nudge, ...]:
    told, audiences = _told(society, world, day), {each.segment for each in news}
    nudges = []
    for place, persona in enumerate(society.people):
        now = stance(world[place])
        advert = place in reached and now != "no"  # The same advert is no news to one who declined.
        concerned = now != "unaware" and bool(audiences & {None, persona.segment})
        if now != "buy" and (advert or place in told or concerned):
            nudges.append(Nudge(place, advert, tuple(told.get(place, ())), concerned))
    return tuple(nudges)


def _told(society: Society, world: World, day: int) -> dict[int, list[int]]:
    """By hearer, the neighbours who pass on what they made of it yesterday."""
    told: dict[int, list[int]] = {}
    for teller, diary in enumerate(world):
        for hearer in society.people[teller].neighbours if has_news(diary, day - 1) else ():
            if lot(society.seed, "talk", day, teller, hearer) < society.design.talk:
                told.setdefault(hearer, []).append(teller)
    return told
