"""One version of a plan, and how two versions differ."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from pydantic import NaiveDatetime

from moot.core.money import ZERO, show
from moot.core.values import Frozen, Link

SOLVER = "Solver"
BACK = ":back"  # ends the key of a return ticket's way home


def day_name(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


class Credit(Frozen):
    """Who put an item in the plan, and why."""

    by: str = SOLVER
    why: str = ""
    turn: str | None = None


class Item(Frozen):
    key: str  # the same in every version
    offer: str | None = None
    kind: str
    name: str
    day: int
    start: NaiveDatetime  # local time, in `zones[0]` where that is known
    end: NaiveDatetime
    zones: tuple[str | None, str | None] = (None, None)
    timed: bool = True  # False where only the dates mean anything
    total: Decimal = ZERO
    sum: str = ""  # how the total comes about
    place: str = ""
    who: tuple[str, ...] = ()
    party: int | None = None
    children: tuple[int, ...] = ()  # their ages
    source: str = ""
    seen: datetime | None = None
    confirmed: bool = True  # False for an estimate or a sample
    url: Link | None = None
    credit: Credit = Credit()
    follows: bool = False  # it comes with another item, as a return flight does
    bookable: bool = False
    booked_for: str = ""  # its dates and numbers. If they change, a booking of it is useless
    reservation: bool = False
    cancel_fee: Decimal = ZERO
    needs: tuple[str, ...] = ()  # the items without which a booking of it is useless

    @property
    def nights(self) -> int:
        return (self.end.date() - self.start.date()).days

    @property
    def when(self) -> str:
        first, last = day_name(self.start.date()), day_name(self.end.date())
        if not self.timed:
            return first if first == last else f"{first} to {last}"
        return f"{first} {self.start:%H:%M}–{'' if first == last else f'{last} '}{self.end:%H:%M}"

    @property
    def terms(self) -> tuple[object, ...]:
        """What an approval of it is an approval of."""
        return self.key, self.name, self.start, self.end, self.total, self.who, self.place

    @property
    def purchase(self) -> tuple[object, ...]:
        """What a booking of it is a booking of. A delay or a new price does not make it another."""
        return self.key, self.booked_for


class Version(Frozen):
    title: str
    items: tuple[Item, ...]
    currency: str
    cap: Decimal | None = None
    fees: Decimal = ZERO  # for cancelled bookings
    by: str
    checks: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    alternatives: tuple[str, ...] = ()
    settled: tuple[str, ...] = ()  # how each conflict was
    dissent: tuple[str, ...] = ()

    @property
    def total(self) -> Decimal:
        return sum((item.total for item in self.items), self.fees)

    @property
    def terms(self) -> tuple[object, ...]:
        return {item.terms for item in self.items}, self.fees, self.currency

    @property
    def cost(self) -> str:
        cap = "" if self.cap is None else f" of {self.money(self.cap)}"
        return f"{self.money(self.total)}{cap}" if self.total or cap else ""

    @property
    def spare(self) -> Decimal:
        return (self.cap or ZERO) - self.total

    @property
    def shares(self) -> list[tuple[str, Decimal, str, str]]:
        """Each kind's cost, with where it starts and how wide it is on a bar, in percent."""
        kinds: dict[str, Decimal] = {}
        for kind, amount in [*((i.kind, i.total) for i in self.items), ("fees", self.fees)]:
            kinds[kind] = kinds.get(kind, ZERO) + amount
        whole, left, shares = max(self.cap or ZERO, self.total) / 100, ZERO, []
        for kind, amount in (
            (kind, amount) for kind, amount in sorted(kinds.items(), reverse=True) if amount
        ):
            shares.append((kind, amount, f"{left / whole:.1f}", f"{amount / whole:.1f}"))
            left += amount
        return shares

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(item.source for item in self.items if item.total))

    @property
    def days(self) -> list[tuple[int, date, list[Item]]]:
        """A day of a stay with nothing on it is listed too."""
        first = self.items[0].start.date() - timedelta(self.items[0].day - 1)
        days = {day: list(items) for day, items in groupby(self.items, lambda item: item.day)}
        stays = (item for item in self.items if item.kind == "stay")
        numbers = {*days, *(stay.day + night for stay in stays for night in range(stay.nights))}
        return [(n, first + timedelta(n - 1), days.get(n, [])) for n in sorted(numbers)]

    def money(self, amount: Decimal) -> str:
        return show(amount, self.currency)

    def line(self, item: Item) -> str:
        facts = [item.when, ", ".join(item.who), self.money(item.total) if item.total else ""]
        return f"{item.name} ({', '.join(filter(None, facts))})"


class Difference(NamedTuple):
    before: Item | None
    after: Item | None

    @property
    def amount(self) -> Decimal:
        return (self.after.total if self.after else ZERO) - (
            self.before.total if self.before else ZERO
        )


def differences(old: Version, new: Version) -> list[Difference]:
    """A removed and an added item of the same kind and day are shown as one replacement."""
    before, after = ({item.key: item for item in version.items} for version in (old, new))
    removed = [item for key, item in before.items() if key not in after]
    found = []
    for item in new.items:
        was = before.get(item.key)
        if not was and item.offer:
            alike = (r for r in removed if (r.kind, r.day) == (item.kind, item.day))
            if was := next(alike, None):
                removed.remove(was)
        if not was or was.terms != item.terms:
            found.append(Difference(was, item))
    return [*found, *(Difference(item, None) for item in removed)]
