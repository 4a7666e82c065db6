"""Random trips: any offers, any replies, any changes, and a crash at any step."""

import random
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from math import ceil

import pytest

from moot.core.errors import Refusal
from moot.features.plans.approvals import latest
from moot.features.plans.bookings import Delivered, bookings
from moot.formats.trip.check import violations
from moot.formats.trip.stock import Stock
from tests.support.trips import deliveries, trip

LOST = "It is no longer available."  # The seller cancelled it.
START = date(2027, 5, 3)


def random_offers(rng, cities):
    offers = []

    def add(kind, dearest, **fields):
        price = Decimal(rng.randrange(dearest * 100)) / 100
        common = {"id": f"o{len(offers)}", "name": f"Offer {len(offers)}", "kind": kind}
        extras = {"rating": rng.randint(1, 5), "cancel_fee": rng.choice([0, 20])}
        offers.append(common | extras | {"price": price} | fields)

    for origin, to in pairwise(["Berlin", *cities, "Berlin"]):
        for _ in range(rng.randint(1, 4)):
            times = {"departs": f"{rng.randrange(24)}:15", "duration": rng.randrange(70, 500)}
            add("transport", 200, to=to, **{"from": origin}, **times if rng.random() < 0.8 else {})
    for city in cities:
        add("transport", 50, city=city, per="group")
        for _ in range(rng.randint(2, 5)):
            rules = {"min_nights": rng.choice([1, 1, 3]), "tags": rng.choice(["", "", "no pets"])}
            add("stay", 150, city=city, sleeps=rng.randint(1, 4), **rules)
        for _ in range(rng.randint(0, 14)):
            fixed = {"departs": f"{rng.randrange(8, 23)}:00"} if rng.random() < 0.3 else {}
            add(rng.choice(["meal", "activity"]), 40, city=city, **fixed)
    return offers


def changed_trip(request, rng):
    end = date.fromisoformat(request["end"]) + timedelta(rng.choice([0, 1]))
    kept = {key: value for key, value in request.items() if key not in ("struck", "pinned")}
    return kept | {"end": str(end), "travellers": rng.randint(1, 4)}


def random_command(table, rng, offers):
    described = table.described
    planned = [item["offer"] for item in (described["plan"] or {}).get("items", [])]
    offer = rng.choice(planned if planned and rng.random() < 0.8 else [o["id"] for o in offers])
    decision = f"d{max(len(described['decisions']) - rng.choice([0, 0, 0, 1]), 1)}"
    booking = f"b{rng.randint(1, len(described['bookings']) + 1)}"
    return rng.choice(
        [
            *[{"type_": "approve", "decision": decision}] * 6,
            *[{"type_": "book", "via": "webhook"}] * 4,
            *({"type_": name, "offer": offer} for name in ("strike", "pin", "release")),
            {"type_": "swap", "offer": offer, "to": rng.choice(offers)["id"]},
            {"type_": "report_change", "offer": offer, "price": rng.randrange(300)},
            {"type_": "report_change", "offer": offer, "available": rng.random() < 0.3},
            {"type_": "report_change", "offer": offer, "delay": rng.randrange(400)},
            {"type_": "set_cap", "cap": rng.randrange(1000, 6000)},
            {"type_": "reject", "decision": decision, "reason": "No."},
            {"type_": "describe_trip", "trip": changed_trip(described["trip"], rng)},
            {"type_": "say", "text": "Again."},
            {"type_": "retry", "turn": f"t{rng.randint(1, len(table.state.turns) + 1)}"},
            {"type_": "cancel_booking", "booking": booking},
            {"type_": "mark_booking", "booking": booking, "result": "booked"},
        ]
    )


def assert_valid(described, offers, gone):
    """From the session object and the test's own rows, with none of Moot's code."""
    plan, request = described["plan"], described["trip"]
    total, nights, people = Decimal(str(plan["fees"])), Counter(), request["travellers"]
    timed = []
    for item in plan["items"]:
        offer = offers[item["offer"]]
        start, end = map(datetime.fromisoformat, (item["start"], item["end"]))
        count = 1 if offer.get("per") == "group" else people
        if offer["kind"] == "stay":
            stayed = (end - start).days
            count = stayed * ceil(people / offer["sleeps"])
            nights.update(start.date() + timedelta(n) for n in range(stayed))
            assert stayed >= offer["min_nights"]
            assert not offer["tags"]
        elif offer.get("per") != "group":
            timed.append((start, end))
        assert Decimal(str(item["total"])) == offer["price"] * count
        assert item["offer"] not in [*gone, *request["struck"]]
        total += offer["price"] * count
    assert total == Decimal(str(plan["total"])) <= Decimal(request["cap"])
    length = (date.fromisoformat(request["end"]) - START).days
    assert nights == Counter(START + timedelta(n) for n in range(length))
    assert len({item["offer"] for item in plan["items"]}) == len(plan["items"])
    assert all(one[1] <= other[0] for one, other in pairwise(timed))


def bought(booking):
    item = booking.item
    return item.offer, item.day, item.nights * (not item.timed), item.party


def random_trip(seed, steps=60):
    rng = random.Random(seed)
    cities = rng.sample(["Lisbon", "Porto", "Madrid"], rng.randint(1, 2))
    rows = random_offers(rng, cities)
    table = trip(
        rows,
        {"approval": rng.choice(["key points", "key points", 60, "everything"])},
        to=cities,
        end=str(START + timedelta(rng.randint(2, 6))),
        travellers=rng.randint(1, 4),
        cap=rng.randrange(1000, 5000),
        priority=rng.choice(["cost", "experience", "Sleep well"]),
        needs="pets",
    )
    offers, gone = {row["id"]: dict(row) for row in rows}, set()
    seen, standing = {}, set()  # the receiver's keys, and the bookings that it holds
    for _ in range(steps):
        if (calls := deliveries(table)) and rng.random() < 0.8:
            step, crash = calls[0], rng.choice([None, None, "before", "after"])
            booking, key = step.booking, (step.booking.id, step.booking.status)
            if crash != "before" and key not in seen:
                seen[key] = rng.choice(["done"] * 6 + ["refused"])
                if seen[key] == "done" and booking.status == "open":
                    assert bought(booking) not in standing, "booked twice"
                    standing.add(bought(booking))
                elif seen[key] == "done":
                    standing.discard(bought(booking))
            table.submit(step.lost() if crash else Delivered(key=step.key, outcome=seen[key]))
            assert table.submit(Delivered(key=step.key, outcome="done")) == [], "a late result"
        elif table.calls and rng.random() < 0.85:
            numbers = ", ".join(map(str, rng.sample(range(1, 12), rng.randint(1, 4))))
            reply = rng.choice([f"Choice: {numbers}", "Choice: 2", f"Day 2: {numbers}", "Hm."])
            table.reply(rng.choice(table.calls).seat, reply)
        else:
            with suppress(Refusal):
                table.do(**(command := random_command(table, rng, rows)))
                if "price" in command:
                    offers[command["offer"]]["price"] = Decimal(command["price"])
                if "available" in command:
                    (gone.discard if command["available"] else gone.add)(command["offer"])
                    failed = {bought(b) for b in bookings(table.state) if b.note == LOST}
                    standing -= {p for p in failed if p[0] == command["offer"] in gone}
        described = table.described
        assert described["status"] != "running" or table.calls, "running, with nothing at work"
        assert "failed Moot’s check" not in (described["reason"] or ""), described["reason"]
        plans = [d["status"] for d in described["decisions"] if d["subject"] == "plan"]
        assert not {"pending", "approved"} & set(plans[:-1])
        if plans[-1:] in (["pending"], ["approved"]):
            assert_valid(described, offers, gone)
    return table


@pytest.mark.parametrize("seed", range(60))
def test_no_approved_plan_breaks_a_constraint_and_nothing_is_booked_twice(seed):
    table = random_trip(seed)
    assert table.refolded() == table.state


@pytest.mark.parametrize(
    ("key", "change", "problem"),
    [
        ("inn", {"total": Decimal(1)}, "does not follow from its price"),
        ("inn", {"end": datetime.fromisoformat("2027-05-05")}, "2027-05-05 has 0 stays"),
        ("zoo", {"offer": "moon"}, "not on offer"),
        ("zoo", {"offer": "fort"}, "repeated"),
        ("zoo", {"start": datetime.fromisoformat("2027-05-03T09:40")}, "no time to get"),
        ("zoo", {"day": 9}, "outside the trip"),
        ("taxi", {"total": Decimal(9000)}, "over the cap"),
    ],
)
def test_the_checker_catches_a_spoilt_plan(key, change, problem):
    state = trip().play().state
    plan = latest(state)
    spoilt = [item.model_copy(update=change) if item.key == key else item for item in plan.items]
    assert problem in str(violations(state.get(Stock), plan.model_copy(update={"items": spoilt})))
