"""Offers with as few columns as people really give."""

import pytest

from moot.core.errors import Invalid
from tests.support.trips import OFFERS, approve, example, items, pending, trip

INN = OFFERS[4]


def ride(name, price, **fields):
    return {"kind": "transport", "name": name, "price": price, **fields}


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ([ride("Flights", 310), ride("Airport taxi", 40, per="group")], 660),
        ([ride("Flights", 310, city="Lisbon"), ride("Transfers", 70, city="Lisbon")], 760),
        ([ride("Flight out", 150), ride("Flight home", 160)], 620),
        ([ride("Outbound flight", 150), ride("Return flight", 160)], 620),
        ([ride("TP 1", 150, date="2027-05-03"), ride("TP 2", 160, date="2027-05-06")], 620),
        ([OFFERS[0], OFFERS[2], ride("Tram tickets", 6)], 412),
        ([ride("TP 1", 100, to="LIS", tags="return", **{"from": "BER"})], 200),
        ([{"kind": "meal", "name": "Food", "price": 50, "per": "day"}], 150),
        ([{"kind": "stay", "name": "Hostel", "price": 25, "per": "person"}], 150 - 240),
    ],
)
def test_the_total_is_what_the_person_meant(rows, total):
    assert trip([INN, *rows]).play().described["plan"]["total"] == 240 + total


def test_an_offer_that_fits_nowhere_is_named():
    sintra = ride("Train", 4, to="Sintra", **{"from": "Lisbon"})
    table = trip([INN, OFFERS[0], OFFERS[2], sintra], **{"from": ""}).play()
    assert items(table).keys() == {"inn", "out", "back"}
    assert "Train (Lisbon → Sintra)" in table.described["outcome"]["caveats"][0]


def test_the_same_name_the_other_way_is_another_offer():
    out, back = ({k: v for k, v in OFFERS[n].items() if k != "id"} | {"name": "TP"} for n in (0, 2))
    table = trip([INN, out]).play()
    table.do("add_offers", offers=[back])
    table.play().do("add_offers", offers=[out | {"price": 110}])
    assert table.play().described["plan"]["total"] == 240 + 220 + 200


def test_a_typed_amount_keeps_its_currency():
    table = trip(cap="€4,000", rates={"USD": "0.5"}).play()
    table.do("report_change", offer="inn", price="$100")
    assert (items(table)["inn"]["total"], table.described["plan"]["cap"]) == (150, 4000)
    with pytest.raises(Invalid, match="no rate"):
        table.do("report_change", offer="inn", price="£100")


def test_four_cities_follow_the_dates_of_their_legs():
    cities, days = ["Lisbon", "Porto", "Madrid", "Paris"], ["10", "11", "13"]
    rows = [{"kind": "stay", "name": city, "city": city, "price": 10} for city in cities]
    for origin, to, day in zip(cities, cities[1:], days, strict=False):
        rows.append(ride("Train", 5, to=to, date=f"2027-05-{day}", **{"from": origin}))
    plan = items(trip(rows, to=cities, end="2027-05-17"))
    assert [plan[city.lower()]["total"] for city in cities] == [70, 10, 20, 40]


def test_a_delay_on_the_last_day_is_of_the_flight_home():
    table = approve(example("lisbon"))
    table.now = table.now.replace(year=2027, month=5, day=9, hour=7)
    table.do("report_change", offer="flights", delay=180)
    assert "becomes Direct flights (Sun 9 May 14:40" in pending(table.play())["content"]["changes"]


def test_the_way_home_can_be_delayed_ahead_of_time():
    table = approve(example("lisbon"))
    table.do("read_message", text="Your flight home is late.")
    table.reply("Clerk", "11: delayed 240")
    assert "on the way home" in pending(table)["content"]["answer"]
    assert "(Sun 9 May 15:40" in pending(approve(table).play())["content"]["changes"]


def test_two_small_changes_beat_one_bad_one():
    table = example("lisbon").play()
    table.do("strike", offer="tiles")
    approve(table).do("report_change", offer="flights", price=430)
    assert "garden" in items(table.play())


def test_what_was_cut_comes_back_with_a_higher_cap():
    table = approve(trip(cap=690))
    assert "fort" not in items(table)
    table.do("set_cap", cap=2000)
    assert {"taxi", "fort", "zoo"} <= items(table.play()).keys()
