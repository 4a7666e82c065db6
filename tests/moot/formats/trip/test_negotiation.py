import re

import pytest

from moot.core.errors import Conflict, Invalid
from moot.core.models import Profile
from tests.support.trips import OFFERS, REQUEST, approve, example, items, pending, told, trip


def test_the_lisbon_story():
    table = example("lisbon")
    assert table.asked == ["Transport", "Stays", "Sights"]
    assert "Palace rooftop" not in table.prompt("Stays"), "it takes no children"
    table.play().do("strike", offer="oceanarium")
    assert approve(table).described["plan"]["total"] == 3840

    table.do("report_change", offer="flights", price=430)
    assert table.described["decisions"][-1]["status"] == "withdrawn"
    assert table.asked == ["Stays"]
    assert "Coordinator asks Stays to save €320" in table.prompt("Stays")
    table.reply("Stays", "Choice: 1\nReasons: It has a kitchen.")

    assert table.described["plan"]["total"] == 3960
    assert pending(table)["content"]["changes"].count("\n") == 1
    assert [key for key, item in items(table).items() if item["status"] == "proposed"] == [
        "flights",
        "garden",
    ]
    assert items(table)["garden"]["why"] == "It has a kitchen."


def test_a_seats_choice_counts_and_an_invalid_one_is_the_solvers():
    table = trip()
    table.reply("Stays", "**Choice:** 2\nReasons: The view.")
    table.reply("Transport", "Choice: 9")
    table.fail("Sights")
    chosen = items(table.play())

    assert {key: item["by"] for key, item in chosen.items() if key != "taxi"} == {
        "grand": "Stays",
        **dict.fromkeys(["out", "back", "zoo", "fort"], "Solver"),
    }
    assert (chosen["grand"]["total"], chosen["out"]["total"]) == (600, 200)


def test_the_coordinators_days_are_kept():
    table = trip()
    table.play(until=lambda: table.asked == ["Coordinator"])
    table.reply("Coordinator", "Day 2: Fort\nDay 3 (Wed): 1")
    assert (items(table)["fort"]["day"], items(table)["zoo"]["day"]) == (2, 3)


def over_the_cap(priority):
    table = trip(cap=1180, priority=priority)
    for seat, name in (("Stays", "Grand"), ("Transport", "Late flight")):
        number = next(line[0] for line in table.prompt(seat).splitlines() if name in line)
        table.reply(seat, f"Choice: {number}")
    table.reply("Sights", "Choice: 1, 2")
    return table


@pytest.mark.parametrize(("priority", "gone"), [("cost", "grand"), ("experience", "late")])
def test_the_rule_says_who_gives_way(priority, gone):
    table = over_the_cap(priority).play()
    assert {"grand", "late"} - items(table).keys() == {gone}
    assert f"Settled by the rule, {priority} first" in told(table)
    assert "gave way" in table.described["outcome"]["dissent"]


def test_the_persons_own_rule_is_for_the_coordinator_to_apply():
    table = over_the_cap("Never skimp on travel")
    prompt = table.prompt("Coordinator")
    assert "Never skimp on travel" in prompt
    number = next(line[0] for line in prompt.splitlines() if "in place of Grand" in line)
    table.reply("Coordinator", f"Choice: {number}")

    assert {"inn", "late"} <= items(table.play()).keys()
    assert "Settled by Coordinator" in told(table)


def test_where_nothing_fits_the_person_is_told_the_smallest_change():
    table = trip(cap=600)
    assert (table.state.status, table.described["plan"], table.calls) == ("waiting", None, [])
    assert "Raise the cap by €40" in table.described["reason"]

    table.do("set_cap", cap=640)
    assert table.play().described["plan"]["total"] == 640


@pytest.mark.parametrize(
    ("stay", "request_", "cause"),
    [
        ({"min_nights": 5}, {}, "needs at least 5 nights"),
        ({"tags": "No pets"}, {"needs": "pets"}, "allows no pets"),
        ({"tags": "no children under 10"}, {"children": [9]}, "no children under 10"),
        ({"tags": "private room"}, {"needs": ["entire home"]}, "not marked “entire home”"),
        ({"tags": "stairs"}, {"mobility": "a wheelchair"}, "marked “stairs”"),
        ({}, {"avoid": "lodge"}, "avoid lodge"),
        ({"city": "Porto"}, {}, "no offer of a bed in Lisbon"),
    ],
)
def test_a_stay_that_does_not_suit_is_never_used(stay, request_, cause):
    table = trip([{"kind": "stay", "name": "The Lodge", "price": 50, **stay}], **request_)
    assert cause in table.described["reason"]


def test_a_large_party_takes_several_rooms_and_a_missing_leg_is_named():
    table = trip([{"kind": "stay", "name": "Inn", "price": "33.33", "sleeps": 2}], travellers=5)
    assert table.described["plan"]["total"] == 299.97
    assert "No offer covers Berlin to Lisbon" in table.described["outcome"]["caveats"][0]


def test_the_nights_follow_the_only_train_between_two_cities():
    stays = [{"kind": "stay", "name": c, "city": c, "price": 50} for c in ("Lisbon", "Porto")]
    train = {"kind": "train", "name": "Train", "from": "Lisbon", "to": "Porto", "price": 9}
    table = trip([*stays, train | {"date": "2027-05-04"}], to=["Lisbon", "Porto"])
    assert [(item["day"], item["total"]) for item in items(table).values()] == [
        (1, 50),
        (2, 18),
        (2, 100),
    ]


def test_an_own_car_is_not_left_behind():
    car = OFFERS[0] | {"id": "car", "name": "Drive", "price": 1, "tags": "own car"}
    assert "car" not in items(trip([car, *OFFERS]).play())


@pytest.mark.parametrize(
    ("zones", "end"), [({}, "04T09:50"), ({"Vigo": "europe/madrid"}, "03T09:50")]
)
def test_an_arrival_before_the_departure_is_read_by_the_time_zones(zones, end):
    hop = OFFERS[0] | {"from": "Vigo", "departs": "10:00", "arrives": "09:50"}
    table = trip([hop, OFFERS[4]], timezones=zones, **{"from": "Vigo"})
    assert items(table)["out"]["end"] == f"2027-05-{end}:00"


def test_a_pin_survives_a_lower_cap_and_a_swap_changes_one_item():
    table = trip().play()
    table.do("swap", offer="inn", to="Grand")
    assert "grand" in items(table)
    table.do("set_cap", cap=1040)
    assert items(table.play()).keys() == {"out", "back", "grand", "taxi"}
    table.do("set_cap", cap=700)
    assert "Raise the cap by €300" in table.described["reason"]


def test_plain_words_reach_the_seats_who_choose_again():
    table = approve(trip())
    table.do("say", text="We would like some luxury.")
    assert "We would like some luxury." in table.prompt("Stays")
    table.reply("Stays", "Choice: 2")
    assert "Inn" in pending(table.play())["content"]["changes"]


def test_words_that_change_nothing_leave_the_approval_standing():
    table = approve(trip())
    table.do("say", text="Looks fine.")
    assert [d["status"] for d in table.play().described["decisions"]] == ["approved"]


def test_a_delay_moves_only_what_it_runs_into():
    table = approve(trip())
    before = items(table)
    table.do("report_change", offer="out", delay=180)
    moved = {
        key for key, item in items(table.play()).items() if item["start"] != before[key]["start"]
    }
    assert moved == {"out", "zoo"}


def test_what_is_past_stays_as_it_was():
    table = approve(trip())
    table.now = table.now.replace(year=2027, month=5, day=3, hour=20)
    with pytest.raises(Conflict, match="in the past"):
        table.do("strike", offer="zoo")
    table.do("set_cap", cap=700)
    assert items(table.play()).keys() == {"out", "back", "taxi", "inn", "zoo"}


def test_a_newer_file_reprices_an_offer():
    table = approve(trip())
    table.do("add_offers", offers=[OFFERS[4] | {"price": 90}])
    assert pending(table.play())["content"]["changes"] == "- Inn: €240 becomes €270"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"offers": "/etc/offers.csv"}, "as a list of rows"),
        ({"end": "2027-05-01"}, "at least one night"),
        ({"start": "03/05/2027"}, "trip.start"),
        ({"travelers": 2}, "Did you mean “travellers”"),
        ({"offers": [{"kind": "stay", "name": "A", "price": "lots"}]}, "row 1, price"),
        ({"offers": [{"kind": "stay", "name": "A", "price": "£5"}], "currency": "EUR"}, "rate"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(changes, message):
    with pytest.raises(Invalid, match=message):
        trip(**changes)


def test_samples_and_real_offers_never_mix():
    with pytest.raises(Conflict, match="sample offers"):
        example("lisbon").do("add_offers", offers=OFFERS)


def test_a_sample_at_a_reported_price_says_so_and_is_still_not_for_booking():
    table = approve(example("lisbon"))
    table.do("report_change", offer="flights", price=430)
    flights = items(table.play())["flights"]

    assert (flights["source"], flights["confirmed"]) == ("Reported by hand", False)


def test_the_record_calls_nobody_you_since_others_read_it():
    table = approve(trip(spec={"approval": 50}))
    table.do("strike", offer="zoo")
    table.play().do("swap", offer="inn", to="grand")
    approve(table).do("report_change", offer="out", price=101)
    table.play().do("describe_trip", trip=REQUEST | {"travellers": 3})
    shown = f"{table.play().described} {told(table)}"

    assert "Zoo was struck out." in shown
    assert not re.search(r"\byour?\b", shown, re.I)


def test_only_a_small_model_is_held_to_blanks_for_its_choices_and_its_days():
    assert trip(spec={"profile": Profile(context=200_000)}).request("Stays").blanks is None
    table = trip(spec={"profile": Profile(context=4096)})
    assert table.request("Stays").blanks.labels == (("Choice", ("1", "2")), ("Reasons", ()))

    table.reply("Sights", "Choice 1: 2\nChoice 2: 1\nReasons: Both are close.")
    table.play(until=lambda: table.asked == ["Coordinator"])
    assert table.request("Coordinator").blanks.labels[1] == ("Day 2", ("1", "2"))
    table.reply("Coordinator", "Day 2: 2\nDay 3: 1\nReasons: One a day.")
    assert [(items(table)[key]["by"], items(table)[key]["day"]) for key in ("zoo", "fort")] == [
        ("Sights", 2),
        ("Sights", 3),
    ]
