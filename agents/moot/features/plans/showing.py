"""The plan as the session object and the page show it."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from moot.core.feature import Feature
from moot.core.retrospect import Claim, Mark
from moot.core.state import State
from moot.features.decisions import Decision, decisions
from moot.features.plans.approvals import PLAN, Record, baseline, latest, ruling, version_of
from moot.features.plans.bookings import Booking, bookings, dropped_by
from moot.features.plans.items import BACK, Difference, Item, Version, differences
from moot.features.provenance import ANSWER, approvals

_CHECKER = "Moot’s checker"
_DESCRIBED = {
    *("offer", "kind", "name", "day", "start", "end", "who", "place"),
    *("source", "seen", "url", "confirmed", "reservation"),
}


@dataclass(frozen=True)
class Entry:
    """An item, and how far it has got."""

    item: Item
    approval: Decision | None
    booking: Booking | None
    changed: bool
    bookable: bool  # itself, or with the item that it follows

    @property
    def status(self) -> str:
        if self.booking and self.booking.status == "booked":
            return "booked"
        return "approved" if self.approval else "proposed"


@dataclass(frozen=True)
class Card:
    version: Version
    before: Version | None
    changes: list[Difference]
    cancels: list[Booking]
    cause: str


def entries(state: State) -> list[Entry]:
    """An item that a change did not touch keeps the approval that it had."""
    record, version, current = state.get(Record), latest(state), ruling(state)
    docket = {decision.id: decision for decision in decisions(state, PLAN)}
    clicked = docket[record.approved[-1]] if record.approved else None
    given = [current if current and current.status == "approved" else None, clicked]
    agreed = {item.terms: d for d in given if d for item in version_of(state, d.id).items}
    live = {booking.item.purchase: booking for booking in bookings(state) if booking.live}
    items = {item.key: item for item in version.items} if version else {}
    found = []
    for key, item in items.items():
        bought = items.get(key.removesuffix(BACK), item) if item.follows else item
        changed = bought.key in record.touched
        approval = agreed.get(item.terms) if bought.terms in agreed and not changed else None
        found.append(Entry(item, approval, live.get(bought.purchase), changed, bought.bookable))
    return found


def _card(state: State, decision: Decision) -> Card:
    version, before = version_of(state, decision.id), baseline(state, decision)
    lost = dropped_by(state, version.items)
    cause = {p.decision: p.cause for p in state.get(Record).proposals}[decision.id]
    changes = differences(before, version) if before else []
    return Card(version, before, changes, lost if decision.status == "pending" else [], cause)


def _warnings(state: State) -> dict[str, str]:
    """What to ask before a click that cannot be taken back, by decision."""
    decision = ruling(state)
    if not decision or not (cancels := _card(state, decision).cancels):
        return {}
    names = ", ".join(booking.item.name for booking in cancels)
    return {decision.id: f"This cancels {names}. Nothing is booked in its place until you say so."}


class _Cards:
    """By decision, made when a template asks."""

    def __init__(self, state: State) -> None:
        self._state = state

    def get(self, decision: Decision) -> Card:
        return _card(self._state, decision)


def _number(amount: Decimal | None) -> float | int | None:
    return None if amount is None else int(amount) if amount == int(amount) else float(amount)


def _traced(state: State, version: Version, decision: Decision) -> list[Claim]:
    checks = f"Code, not a model, checked {', '.join(version.checks)}."
    objections = (
        Mark("disputed", "On record", line, decision.id)
        for line in (*version.dissent, *version.settled)
    )
    whole = Claim(ANSWER, "Plan", decision.gist).marked(
        Mark("claimed", version.by, row=decision.id),
        Mark("checked", _CHECKER, checks),
        *objections,
        *approvals(state, decision),
    )
    items = [
        Claim("items", "Items", version.line(item)).marked(
            Mark("claimed", item.credit.by, item.credit.why, item.credit.turn),
            Mark("checked", _CHECKER, f"Price: {item.source}." if item.total else ""),
            *(mark for mark in whole.by_verb["disputed"] if item.name in mark.note),
            *approvals(state, entry.approval),
        )
        for entry in entries(state)
        if not (item := entry.item).follows
    ]
    return [whole, *items]


class Showing(Feature):
    optional = True
    templates = {
        "head": "features/plans/head.html",
        "card:plan": "features/plans/card.html",
        "stage": "features/plans/stage.html",
        "panel": "features/plans/panel.html",
        "export": "features/plans/exports.html",
        "dialog:item": "features/plans/item.html",
        "dialog:approval": "features/plans/approval.html",
    }

    def view(self, state: State) -> dict[str, Any]:
        record, shown = state.get(Record), entries(state)
        return {
            "plan": latest(state),
            "record": record,
            "ruling": ruling(state),
            "entries": {entry.item.key: entry for entry in shown},
            "to_book": [e for e in shown if e.item.bookable and not e.booking],
            "real": any(entry.item.confirmed for entry in shown),
            "bookings": bookings(state),
            "warnings": _warnings(state),
            "cards": _Cards(state),
        }

    def trace(self, state: State, decision: str, claims: list[Claim]) -> list[Claim]:
        version, current = latest(state), ruling(state)
        return (
            _traced(state, version, current)
            if version and current and current.id == decision
            else claims
        )

    def describe(self, state: State) -> dict[str, Any]:
        record, version = state.get(Record), latest(state)
        policy = record.policy if isinstance(record.policy, str) else _number(record.policy)
        if not version or record.impasse:
            return {"plan": None, "approval": policy}
        items = [
            entry.item.model_dump(mode="json", include=_DESCRIBED)
            | {"id": entry.item.key, "total": _number(entry.item.total), "status": entry.status}
            | entry.item.credit.model_dump()
            for entry in entries(state)
            if not entry.item.follows
        ]
        money = {key: _number(getattr(version, key)) for key in ("total", "cap", "fees")}
        facts = {"currency": version.currency, "outdated": record.outdated or None}
        return {"plan": {**money, **facts, "items": items}, "approval": policy}
