"""One pass: the specialists choose, conflicts are settled, and the coordinator builds the days."""

import re
from collections.abc import Mapping, Sequence

from moot.blocks import menus as numbered
from moot.core.cues import Blanks
from moot.core.log import Event
from moot.core.state import State, Turn
from moot.core.words import listed
from moot.features.consultations import Broadcast, Menu, SeatConsulted, consult
from moot.features.decisions import DecisionOpened, next_decision_id
from moot.features.plans.approvals import Record
from moot.features.plans.items import SOLVER, Credit, day_name
from moot.formats.trip.choices import loss, packages, single_savings, survey
from moot.formats.trip.days import SIGHTS_A_DAY, Diary
from moot.formats.trip.desk import (
    ConflictSettled,
    DaysWished,
    Desk,
    DraftSurveyed,
    OffersPicked,
    coordinator,
    market_of,
    specialist,
)
from moot.formats.trip.items import label
from moot.formats.trip.market import Market, Pick
from moot.formats.trip.request import RULES

CHOICE, SAVING, RULING, DAYS = KINDS = ("choice", "saving", "ruling", "days")

_SAVINGS_OFFERED = 4
_WORTH_MORE_CHANGES = 0.1  # half a star
_WORDS = 80
_WORDS_A_PICK = 3
_DAY = re.compile(r"^\W{0,40}+day (\d{1,2})\b[^:\n]*:(.*)", re.I | re.M)


def _ask(
    state: State, seat: str, kind: str, lead: str, menus: list[Menu], labels: list[list[str]]
) -> Event:
    market = market_of(state)
    titles = ["Ways to save" if kind == RULING else market.slots[m.slot].title for m in menus]
    task = "\n\n".join([market.request.in_words(), lead, numbered.wording(menus, titles, labels)])
    pattern, blanks = numbered.pattern(menus), numbered.blanks(menus)
    words = _WORDS + _WORDS_A_PICK * sum(menu.take - 1 for menu in menus)
    return consult(state, seat, kind, task, menus, words=words, pattern=pattern, blanks=blanks)


def _change(market: Market, key: str, old: Pick, new: Pick, *, brief: bool = False) -> str:
    slot = market.slots[key]
    gone, come = (
        tuple(offer for offer in a if offer not in b) for a, b in ((old, new), (new, old))
    )
    saves = market.request.money(market.cost(slot, old) - market.cost(slot, new))
    names = ", ".join(market.stock.offers[offer].name for offer in gone)
    swap = f"{label(market, slot, come, brief=brief)}, in place of {names}"
    return f"{swap if come else f'Go without {names}'}. Saves {saves}"


def open_the_pass(state: State, market: Market) -> list[Event]:
    desk = state.get(Desk)
    kept, menus = survey(market, desk.picks, rethink=desk.mode == "rethink", refill=desk.cut)
    undecided = {menu.slot for menu in menus}
    picks = {key: pick for key, pick in kept.items() if key not in undecided}
    picks |= {key: desk.picks[key] for key in undecided & desk.picks.keys()}
    events: list[Event] = [DraftSurveyed(nights=market.nights, picks=picks)]
    for seat in state.seats:
        own = [menu for menu in menus if specialist(state, market.slots[menu.slot].topic) == seat]
        asked = [menu for menu in own if len(menu.options) > 1]
        for menu in (menu for menu in own if menu not in asked):
            events += _picked(state, market, menu, None, Credit(by=seat, why="Nothing else fits."))
        if asked:
            slots = [market.slots[menu.slot] for menu in asked]
            labels = [
                [
                    label(market, slot, option)
                    + " (chosen now)" * (set(option) <= set(kept[slot.key]))
                    for option in menu.options
                ]
                for slot, menu in zip(slots, asked, strict=True)
            ]
            lead = "Every option below fits the trip, and its price is for the whole party."
            events.append(_ask(state, seat, CHOICE, lead, asked, labels))
    return events


def _picked(
    state: State, market: Market, menu: Menu, chosen: Sequence[int] | None, credit: Credit
) -> list[Event]:
    desk, slot = state.get(Desk), market.slots[menu.slot]
    before = desk.picks.get(slot.key)
    indices = list(menu.default if chosen is None else chosen)
    credits = {key: credit for index in indices for key in menu.options[index]}
    if slot.topic == "meals" and before is None:  # Too few would make the total look too low.
        indices += [index for index in menu.default if index not in indices]
    pick = (*menu.keep, *(key for index in indices[: menu.take] for key in menu.options[index]))
    new = tuple(key for key in pick if key not in (before or ()))
    filler = Credit(why="It fills a place that the seat left open.")
    credits = {key: credits.get(key, filler) for key in new if key not in market.fixed}
    events: list[Event] = [OffersPicked(slot=slot.key, pick=pick, credits=credits)]
    seat = specialist(state, slot.topic)
    gone = [market.stock.offers[key].name for key in before or () if key not in pick]
    if new or gone:
        verb = "took the solver’s choice of" if credit.by == SOLVER else "chose"
        summary = f"{verb} {label(market, slot, new, brief=True)}" if new else f"cut {slot.name}"
        notes = [f"In place of {', '.join(gone)}." if new else f"Without {', '.join(gone)}."]
        notes = notes * bool(gone) + [credit.why] * (credit.by == SOLVER)
        events.append(Broadcast(seat=seat, summary=summary, text=" ".join(notes)))
    if reserve := [o.name for key in new if (o := market.stock.offers[key]).reservation]:
        needs = "needs" if len(reserve) == 1 else "need"
        summary = f"tells everyone: {listed(reserve)} {needs} a reservation."
        events.append(Broadcast(seat=seat, summary=summary))
    return events


def _chose(state: State, market: Market, asked: SeatConsulted, turn: Turn | None) -> list[Event]:
    seat, events = asked.cue.seat, list[Event]()
    answer = numbered.read(turn.text if turn else "", asked.menus)
    fault = (
        "The seat’s own choice was invalid or unreadable." if turn else "The seat gave no answer."
    )
    for menu, chosen in zip(asked.menus, answer.chosen, strict=True):
        credit = Credit(by=seat, why=answer.why) if chosen else Credit(why=fault)
        credit = credit.model_copy(update={"turn": turn and turn.id})
        events += _picked(state, market, menu, chosen, credit)
    told = [event.summary for event in events if isinstance(event, Broadcast)]
    if told and state.get(Record).policy == "everything":
        card = DecisionOpened(
            decision=next_decision_id(state),
            subject=CHOICE,
            title=f"Approve what {seat} chose",
            by=seat,
            source=turn and turn.id,
            proposal={"answer": f"{seat} {'; '.join(told)}", "summary": answer.why or None},
            headings={"answer": "Choice", "summary": "Reasons"},
            editable=False,
        )
        events.append(card)
    return events


def _ways_out(state: State, market: Market) -> tuple[list[dict[str, Pick]], bool]:
    """Ways to get under the cap, best first, and whether the rule decides among them."""
    picks, cap = state.get(Desk).picks, market.request.cap
    assert cap is not None
    over = market.cost_of(picks) - cap
    best: dict[str, Pick] = {}
    for saving in single_savings(market, picks, over):
        best.setdefault(saving.slot, saving.pick)
    ways = [{key: pick} for key, pick in best.items()][:_SAVINGS_OFFERED]
    if ways and market.request.priority == "experience":
        gentlest = packages(market, picks, over)[0]
        if loss(market, picks, gentlest) + _WORTH_MORE_CHANGES < loss(market, picks, ways[0]):
            ways = [gentlest]
    return ways or packages(market, picks, over), bool(ways) and market.request.priority in RULES


def settle(state: State, market: Market) -> list[Event]:
    """By the rule where it can say who gives way, and otherwise by the coordinator."""
    ways, by_rule = _ways_out(state, market)
    if by_rule or len(ways) == 1:
        how = f"the rule, {market.request.rule}" if by_rule else "the solver, as the only way"
        return _give_way(state, market, ways[0], how)
    picks = state.get(Desk).picks
    labels = ["; ".join(_change(market, key, picks[key], way[key]) for key in way) for way in ways]
    menu = Menu(slot=RULING, options=tuple((str(number),) for number in range(len(ways))))
    lead = f"{_excess(state, market)} Apply the travellers’ rule, and say who gives way."
    return [_ask(state, coordinator(state), RULING, lead, [menu], [labels])]


def _excess(state: State, market: Market) -> str:
    total, request = market.cost_of(state.get(Desk).picks), market.request
    over = request.money(total - (request.cap or 0))
    return f"The plan came to {request.money(total)}, which is {over} over the cap."


def _give_way(state: State, market: Market, way: Mapping[str, Pick], how: str) -> list[Event]:
    desk, request = state.get(Desk), market.request
    over = market.cost_of(desk.picks) - (request.cap or 0)
    events: list[Event] = []
    dissent, givers = [], []
    for key, pick in way.items():
        slot, old = market.slots[key], desk.picks[key]
        seat = specialist(state, slot.topic)
        options, amount = [pick], market.cost(slot, old) - market.cost(slot, pick)
        if len(way) == 1:
            enough = [s.pick for s in single_savings(market, desk.picks, over) if s.slot == key]
            options, amount = list(dict.fromkeys([pick, *enough]))[:_SAVINGS_OFFERED], over
        summary = f"asks {seat} to save {request.money(amount)}"
        note = f"{_excess(state, market)} Settled by {how}." * (not events)
        events.append(Broadcast(seat=coordinator(state), summary=summary, text=note))
        menu = Menu(slot=key, options=tuple(options))
        if len(options) == 1:
            events += _picked(state, market, menu, None, Credit(by=seat, why="To keep to the cap."))
        else:
            labels = [[_change(market, key, old, option) for option in options]]
            lead = f"{_excess(state, market)} You are asked to save that. Each option is enough."
            events.append(_ask(state, seat, SAVING, lead, [menu], labels))
        lost = [offer for offer in old if all(offer not in option for option in options)]
        if liked := [o for o in lost if desk.credits.get(o, Credit()).by == seat]:
            names = ", ".join(market.stock.offers[offer].name for offer in liked)
            dissent.append(f"{seat} preferred {names}, and gave way to keep to the cap.")
        givers.append(seat)
    told = f"{_excess(state, market)} {listed([*dict.fromkeys(givers)])} gave way."
    return [ConflictSettled(how=f"{told} Settled by {how}.", dissent=tuple(dissent)), *events]


def _ruled(state: State, market: Market, asked: SeatConsulted, turn: Turn | None) -> list[Event]:
    ways, _ = _ways_out(state, market)
    (chosen,), _ = numbered.read(turn.text if turn else "", asked.menus)
    if chosen and len(ways) == len(asked.menus[0].options):
        return _give_way(state, market, ways[chosen[0]], asked.cue.seat)
    return _give_way(
        state, market, ways[0], f"the solver, as {asked.cue.seat} gave no valid ruling"
    )


def build_days(state: State, market: Market) -> Event:
    desk, offers = state.get(Desk), market.stock.offers
    slots = [slot for slot in market.slots.values() if slot.topic == "sights"]
    free = [(key, slot) for slot in slots for key in desk.picks[slot.key] if not offers[key].date]
    if desk.mode != "rethink" or len(free) < 2:
        return DaysWished(wishes={})
    diary, days = Diary(market, desk.picks), {}
    for slot in slots:
        for day in (day for day in diary.days(slot.stop) if diary.room(slot, day)):
            days[(day - market.request.start).days + 1] = f"{day_name(day)}, {slot.stop.city}"
    task = "\n\n".join(
        [
            market.request.in_words(),
            "These sights were chosen:\n"
            + "\n".join(
                f"{number}. {offers[key].name}, {slot.stop.city}"
                for number, (key, slot) in enumerate(free, 1)
            ),
            f"Build the days, with each sight once and at most {SIGHTS_A_DAY[market.request.pace]}"
            " a day. Put together what lies close. Reply in exactly this form:\n"
            + "\n".join(f"Day {day} ({about}): <sights’ numbers>" for day, about in days.items())
            + "\nReasons: <why, in a sentence>",
        ]
    )
    numbers = tuple(str(number + 1) for number in range(len(free)))
    one = f"({'|'.join(numbers)})"
    pattern = "".join(rf"Day {day}: {one}(, {one}){{0,2}}\n" for day in days) + "Reasons: ¶"
    # A blank holds one sight, so the solver places whatever a day has beyond its first.
    blanks = Blanks(labels=(*((f"Day {day}", numbers) for day in days), ("Reasons", ())))
    menu = Menu(slot=DAYS, options=tuple((key,) for key, _ in free))
    seat, words = coordinator(state), _WORDS + 10 * len(days)
    return consult(state, seat, DAYS, task, [menu], words=words, pattern=pattern, blanks=blanks)


def _built(state: State, market: Market, asked: SeatConsulted, turn: Turn | None) -> list[Event]:
    sights = {str(number): key for number, (key,) in enumerate(asked.menus[0].options, 1)}
    dates = {day for stop in market.stops for day in Diary(market, {}).days(stop)}
    by_number = {(day - market.request.start).days + 1: day for day in dates}
    wishes, offers = {}, market.stock.offers
    stated = _DAY.findall(turn.text if turn else "")
    for day, line in reversed(stated):
        named = [key for key in sights.values() if offers[key].name in line]
        for key in named or (sights[n] for n in re.findall(r"\d+", line) if n in sights):
            if int(day) in by_number:
                wishes[key] = by_number[int(day)]
    left = len(sights) - len(wishes)
    summary = "lays out the days" if wishes else "gave no days that could be read"
    lines = [
        f"{day_name(day)}: " + ", ".join(offers[key].name for key in wishes if wishes[key] == day)
        for day in sorted(set(wishes.values()))
    ]
    note = "\n".join(lines + [f"The solver places {left} of {len(sights)} sights."] * bool(left))
    return [DaysWished(wishes=wishes), Broadcast(seat=asked.cue.seat, summary=summary, text=note)]


def read(state: State, asked: SeatConsulted, turn: Turn | None) -> list[Event]:
    reader = {RULING: _ruled, DAYS: _built}.get(asked.cue.kind, _chose)
    return reader(state, market_of(state), asked, turn)
