import pytest

from moot.catalog import ENGINE
from moot.core.errors import Conflict
from tests.support.trips import REQUEST, approve, deliver, deliveries, items, pending, trip

NEXT = "Book what changed in the plan"


def ledger(table):
    return {booking["item"]: booking for booking in table.described["bookings"]}


def mark(table, result, *keys):
    for key in keys:
        table.do("mark_booking", booking=ledger(table)[key]["id"], result=result)


def tasks(table):
    return [need.title for need in ENGINE.needs(table.state)]


def test_only_what_is_approved_can_be_booked_and_approved_is_not_booked():
    table = trip().play()
    with pytest.raises(Conflict, match="Only an approved plan"):
        table.do("book")
    approve(table).do("book")
    assert table.do("book") == []

    assert "Book Inn for €240." in tasks(table)
    assert items(table)["inn"]["status"] == "approved"
    mark(table, "booked", "inn")
    assert items(table)["inn"]["status"] == "booked"


def test_a_repair_keeps_what_is_booked():
    table = trip(priority="experience", cap=1100)
    approve(table).do("book", item="grand")
    mark(table, "booked", "grand")
    table.do("report_change", offer="out", price=115)
    assert items(table.play())["grand"]["status"] == "booked"
    assert table.described["plan"]["total"] <= 1100


def test_striking_a_booking_cancels_it_only_once_that_is_approved():
    table = approve(trip())
    table.do("book", item="inn")
    mark(table, "booked", "inn")
    table.do("strike", offer="inn")
    assert (ledger(table)["inn"]["status"], table.described["plan"]["fees"]) == ("booked", 40)

    assert tasks(approve(table)) == ["Cancel Inn. The fee is €40.", NEXT]


def test_a_failure_undoes_only_what_depends_on_it():
    table = approve(trip())
    table.do("book")
    mark(table, "booked", "inn", "taxi")
    mark(table, "failed", "out")

    assert {key: booking["status"] for key, booking in ledger(table).items()} == {
        "out": "failed",
        "taxi": "cancelling",
        "inn": "booked",
        "back": "open",
    }
    assert "Late flight" in pending(table.play())["content"]["changes"]


def test_the_webhook_books_in_order_and_a_failed_undo_goes_to_the_inbox():
    table = approve(trip())
    table.do("book", via="webhook")
    assert [deliver(table)[0] for _ in range(4)] == ["out", "taxi", "inn", "back"]

    table.do("report_change", offer="out", available=False)
    assert deliver(table, "refused") == ("taxi", "cancelling")
    assert "Cancel Transfer. The fee is €5." in tasks(table)


def test_a_webhook_that_never_answers_leaves_the_person_to_find_out():
    table = approve(trip())
    table.do("book", item="inn", via="webhook")
    while deliveries(table):
        deliver(table, "unknown")
    assert tasks(table) == ["Check the booking of Inn for €240."]


def test_nothing_is_sent_while_the_approval_is_withdrawn():
    table = approve(trip())
    table.do("book", via="webhook")
    table.do("report_change", offer="inn", price=90)
    deliver(table)
    assert not deliveries(table)
    assert ledger(table)["inn"]["status"] == "dropped"


def booked_trip(**request):
    table = approve(trip(**request))
    table.do("book", item="inn")
    mark(table, "booked", "inn")
    return table


def test_a_booking_is_for_its_dates_and_no_rule_cancels_it_unasked():
    table = booked_trip(spec={"approval": 5000})
    table.do("describe_trip", trip=REQUEST | {"start": "2027-06-03", "end": "2027-06-06"})

    assert (items(table.play())["inn"]["status"], table.described["plan"]["fees"]) == (
        "proposed",
        40,
    )
    assert tasks(approve(table)) == ["Cancel Inn. The fee is €40.", NEXT]


def test_a_fee_that_new_dates_cause_counts_against_the_cap_before_anything_is_cancelled():
    table = booked_trip()
    table.do("describe_trip", trip=REQUEST | {"end": "2027-05-07", "cap": 730})
    assert "Raise the cap by €30" in table.play().described["reason"]
    assert ledger(table)["inn"]["status"] == "booked"


def test_restoring_a_struck_booking_keeps_it():
    table = booked_trip()
    table.do("strike", offer="inn")
    table.play().do("release", offer="inn")
    assert items(approve(table))["inn"]["status"] == "booked"
