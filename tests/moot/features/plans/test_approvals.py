import json

import pytest

from moot import archive
from moot.catalog import ENGINE
from moot.core.errors import Conflict
from moot.features.plans.showing import entries
from tests.support.trips import approve, example, items, pending, trip


def statuses(table):
    return [decision["status"] for decision in table.described["decisions"]]


def test_approving_a_stale_card_is_refused_and_names_the_new_one():
    table = trip().play()
    table.do("report_change", offer="inn", price=90)
    with pytest.raises(Conflict, match=r"Inn rose from €80 to €90\. A new one is waiting: .*€760"):
        table.do("approve", decision="d1")


def test_the_way_home_stands_as_its_ticket_does():
    table = approve(example("lisbon"))
    table.do("report_change", offer="flights", price=311)
    ticket = [entry for entry in entries(table.play().state) if entry.item.offer == "flights"]

    assert [(entry.status, entry.bookable) for entry in ticket] == [("proposed", True)] * 2


def test_a_change_to_an_offer_outside_the_plan_leaves_the_approval():
    table = approve(trip())
    table.do("report_change", offer="grand", price=500)
    assert (statuses(table), table.state.status) == (["approved"], "finished")


def test_an_approval_is_withdrawn_even_while_paused():
    table = approve(trip())
    table.do("say", text="Think again.")
    table.do("pause")
    table.do("report_change", offer="inn", available=False)
    assert statuses(table) == ["withdrawn"]


def test_small_changes_pass_under_a_rule_until_they_add_up():
    table = approve(trip(spec={"approval": 50}))
    table.do("report_change", offer="inn", price=90)
    assert (statuses(table)[-1], table.state.status) == ("approved", "finished")
    table.do("report_change", offer="inn", price=100)
    assert pending(table)["content"]["changes"] == "- Inn: €240 becomes €300"


def test_with_everything_each_choice_waits_for_the_person():
    table = trip(spec={"approval": "everything"}).play()
    assert (statuses(table), table.described["plan"]) == (["pending"] * 3, None)
    for number in "123":
        table.do("approve", decision=f"d{number}")
    assert pending(table.play())["subject"] == "plan"


def test_a_question_is_answered_and_the_card_still_waits():
    table = trip().play()
    table.do("ask", decision="d1", text="Why the Inn?")
    assert all(words in table.prompt("Coordinator") for words in ("Why the Inn?", "€240"))
    table.reply("Coordinator", "I approve this plan.")
    assert (statuses(table), table.stages) == (["pending"], ["answered"])


def test_a_rejections_reason_reaches_the_seats():
    table = trip().play()
    table.do("reject", decision="d1", reason="Too early a flight.")
    assert "Too early a flight." in table.prompt("Transport")


def test_an_import_inherits_neither_the_approval_nor_a_booking():
    table = approve(trip())
    table.do("book", via="webhook")
    exported = json.dumps(archive.dump(table.records, {})).encode()
    table.state = archive.restore(exported, now=table.now).state

    assert (statuses(table), ENGINE.steps(table.state)) == (["withdrawn", "pending"], {})
    assert {booking["status"] for booking in table.described["bookings"]} == {"inherited"}
    assert {item["status"] for item in items(table).values()} == {"proposed"}


def test_asking_to_approve_everything_holds_back_the_coordinators_turn():
    table = trip()
    table.do("set_approval", approval="everything")
    assert table.play().asked == []
    for number in "123":
        table.do("approve", decision=f"d{number}")
    assert "Build the days" in table.prompt("Coordinator")
