"""What each specialist has to choose, and who gives way when the choices cost too much."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from moot.core.money import ZERO
from moot.features.consultations import Menu
from moot.formats.trip.days import Diary
from moot.formats.trip.market import Market, Pick, Picks, Slot

_OPTIONS = 5
_SPARE = 3  # options beyond the number to be chosen
_MOST_CHOSEN = 10  # by a seat, from one menu. The solver adds any more.


def survey(
    market: Market, picks: Picks, *, rethink: bool, refill: bool
) -> tuple[dict[str, Pick], list[Menu]]:
    """What stands of the present picks, and a menu for each slot that is open."""
    kept = {key: _standing(market, slot, picks.get(key, ())) for key, slot in market.slots.items()}
    assumed = {key: pick or market.cheapest[key] or () for key, pick in kept.items()}
    cap, menus = market.request.cap, list[Menu]()
    for key, slot in market.slots.items():
        was, fresh = picks.get(key, ()), rethink or key not in picks
        if slot.many:
            keep = market.kept_in(slot) if rethink else kept[key]
            likely = {**kept, **{menu.slot: menu.options[0] for menu in menus}}
            take = (Diary(market, likely).room(slot) if fresh else len(was)) - len(keep)
        else:
            keep, take = (), int(fresh or (not kept[key] and bool(was or slot.required)))
        options = [o for o in market.options(slot, was) if o[0] not in keep] if take > 0 else []
        if cap is not None and market.floor is not None:
            # The cheapest of everything else must stay affordable; better still, what stands.
            own = market.cost(slot, () if slot.many else market.cheapest[key] or ())
            options = [o for o in options if market.cost(slot, o) <= cap - market.floor + own]
            room = cap - market.cost_of({**assumed, key: keep})
            within = [option for option in options if market.cost(slot, option) <= room]
            options = options if fresh else within or ([] if slot.many else options)
        if options:
            menus.append(_menu(market, slot, options, take, keep, kept[key], refill))
    return kept, menus


def _standing(market: Market, slot: Slot, pick: Pick) -> Pick:
    if slot.many:
        suits = {offer.id for offer in slot.offers}
        return tuple(dict.fromkeys([*(key for key in pick if key in suits), *market.kept_in(slot)]))
    return pick if pick in market.options(slot, pick) else ()


def _menu(
    market: Market, slot: Slot, options: list[Pick], take: int, keep: Pick, now: Pick, refill: bool
) -> Menu:
    """The best by the rule, with the cheapest and the best rated. What stands is the default."""
    ranked = market.ranked(slot, options)
    standing = [o for o in ranked if set(o) <= set(now)]
    if slot.many:
        ranked = list(dict.fromkeys([*standing, *ranked]))
        extra = max(min(take, len(ranked)) - _MOST_CHOSEN, 0)
        keep, ranked = (*keep, *(option[0] for option in ranked[:extra])), ranked[extra:]
        take = min(take - extra, len(ranked))
    else:
        ranked.sort(key=lambda o: (o not in standing, -len(set(o) & set(now))))
    extremes = [market.ranked(slot, ranked, rule)[0] for rule in ("cost", "experience")]
    size = take + _SPARE if slot.many else _OPTIONS - 1
    shown = tuple(dict.fromkeys([*ranked[:size], *extremes]))
    default = tuple(range(take if refill else min(len(standing), take) or take))
    return Menu(slot=slot.key, options=shown, take=take, keep=keep, default=default)


class Saving(NamedTuple):
    slot: str
    pick: Pick
    amount: Decimal
    loss: float  # of merit
    drops: bool


def _savings(market: Market, picks: Picks, *, last_resort: bool) -> Iterator[Saving]:
    """Every single change that costs less. Going without food or transfers is a last resort."""
    for key, pick in picks.items():
        slot = market.slots[key]
        changes: list[tuple[Pick, Pick]] = []
        if slot.many:
            spare = market.ranked(
                slot, (o for o in market.options(slot) if o[0] not in pick), "cost"
            )
            removable = [(offer,) for offer in pick if offer not in market.fixed]
            changes = [(old, new) for old in removable for new in [*spare[:1], ()]]
        elif pick:
            changes = [(pick, option) for option in market.options(slot, pick)]
            if last_resort and not slot.required and not market.kept_in(slot):
                changes.append((pick, ()))
        for old, new in changes:
            if (amount := market.cost(slot, old) - market.cost(slot, new)) > 0:
                after = (*(offer for offer in pick if offer not in old), *new)
                yield Saving(key, after, amount, market.merit(old) - market.merit(new), not new)


def single_savings(market: Market, picks: Picks, over: Decimal) -> list[Saving]:
    """Changes that are each enough alone, the one that the rule prefers first."""
    enough = [s for s in _savings(market, picks, last_resort=False) if s.amount >= over]
    if market.request.priority == "cost":
        return sorted(enough, key=lambda saving: (saving.drops, -saving.amount, saving.loss))
    return sorted(enough, key=lambda saving: (saving.loss, saving.amount))


def loss(market: Market, picks: Picks, way: Picks) -> float:
    """How much merit a set of changes gives up."""

    def worth(key: str, pick: Pick) -> float:
        many = market.slots[key].many
        return sum(market.merit((offer,)) for offer in pick) if many else market.merit(pick)

    return sum(worth(key, picks[key]) - worth(key, pick) for key, pick in way.items())


def packages(market: Market, picks: Picks, over: Decimal) -> list[dict[str, Pick]]:
    """Sets of changes that are enough together: the least missed, and the fewest."""
    found = []
    for gentle in (True, False):
        draft, left = dict(picks), over
        while left > ZERO:
            moves = list(_savings(market, draft, last_resort=False))
            moves = moves or list(_savings(market, draft, last_resort=True))
            best = min(
                moves,
                key=lambda s: (
                    (s.loss + 0.05) / float(min(s.amount, left))
                    if gentle
                    else -min(s.amount, left),
                    s.loss,
                ),
            )
            draft[best.slot], left = best.pick, left - best.amount
        package = {key: pick for key, pick in draft.items() if pick != picks[key]}
        if package not in found:
            found.append(package)
    return found[:: -1 if market.request.priority == "cost" else 1]
