import json

import pytest

from moot import archive
from moot.catalog import ENGINE
from moot.core.errors import Conflict, Invalid
from moot.core.models import Price, Profile
from tests.support.populations import Population
from tests.support.reviews import Review
from tests.support.table import Table
from tests.support.trips import approve, trip

DEAR = Profile(prices=[Price(input=500, output=500)])


def do(table, actor, type_, **fields):
    return table.submit(ENGINE.parse_command({"type": type_, **fields}), actor)


def ruled(table, **rule):
    table.do("set_approvers", **rule)
    return table


def standing(table, number=-1):
    """A decision's status, and whose approvals count."""
    decision = table.described["decisions"][number]
    return decision["status"], [approval["by"] for approval in decision["approvals"]]


@pytest.mark.parametrize(
    ("rule", "people"),
    [
        ({"needed": 2}, ["cy", "al"]),
        ({"approvers": ["al"]}, ["al"]),
        ({"approvers": ["al", "bo", "cy"]}, ["cy", "al", "bo"]),
        ({"approvers": ["al", "bo", "cy"], "needed": 2}, ["cy", "al"]),
    ],
)
def test_a_decision_waits_until_its_rule_is_met(rule, people):
    table = ruled(Table(), **rule).play()
    for person in people:
        assert table.state.status == "waiting"
        do(table, person, "approve", decision="d1")

    assert (table.state.status, standing(table)) == ("finished", ("approved", people))
    assert ENGINE.describe(table.refolded()) == table.described
    marks = ENGINE.trace(table.state, "d1")[0].marks
    assert [mark.by for mark in marks if mark.verb == "approved"] == people


def test_one_person_counts_once():
    table = ruled(Table().play(), needed=2)
    do(table, "al", "approve", decision="d1")
    assert do(table, "al", "approve", decision="d1") == []
    do(table, "al", "approve", decision="d1", edits={"answer": "Build half."})
    assert do(table, "al", "approve", decision="d1", revision=1) == []
    assert standing(table) == ("pending", ["al"])


def test_only_the_named_decide_and_one_of_them_can_reject():
    table = ruled(Table().play(), approvers=["al", "bo"])
    for command in ({"type_": "approve"}, {"type_": "reject", "reason": "No."}):
        with pytest.raises(Conflict, match="Only al or bo may"):
            do(table, "chair", decision="d1", **command)
    do(table, "al", "approve", decision="d1")
    assert table.described["decisions"][0]["awaited"] == ["bo"]

    do(table, "bo", "reject", decision="d1", reason="Too dear.")

    assert table.described["decisions"][0]["rejected_by"] == "bo"
    assert standing(table.play()) == ("pending", [])


def test_an_edit_voids_the_others_who_must_then_approve_what_it_says():
    table = ruled(Table().play(), needed=2)
    do(table, "al", "approve", decision="d1")
    do(table, "bo", "approve", decision="d1", edits={"answer": "Build half."})
    assert standing(table) == ("pending", ["bo"])

    for unread in ({}, {"revision": 0}):
        with pytest.raises(Conflict, match=r"edited while it waited. Read this revision"):
            do(table, "al", "approve", decision="d1", **unread)
    do(table, "al", "approve", decision="d1", revision=1)

    assert standing(table) == ("approved", ["bo", "al"])
    assert table.described["outcome"]["answer"] == "Build half."
    assert ENGINE.trace(table.state, "d1")[0].marks[0][:2] == ("claimed", "bo")


def test_seats_are_not_told_that_a_rejected_edit_was_approved():
    table = ruled(Table().play(), needed=2)
    do(table, "al", "approve", decision="d1", edits={"answer": "Build half."})
    do(table, "bo", "reject", decision="d1", reason="No.")
    assert "Build half." not in table.prompt("Ada")


def test_loosening_the_rule_shows_and_approves_nothing():
    table = ruled(Table().play(), approvers=["al", "bo"])
    do(table, "al", "approve", decision="d1")

    table.do("set_approvers", approvers=["al"])

    assert standing(table) == ("pending", [])
    assert table.state.actions[-1].summary == "set decisions to need al"
    assert table.do("set_approvers", approvers=["al", "al"], needed=1) == []


def test_a_rule_cannot_need_more_than_it_names():
    with pytest.raises(Invalid, match="needed: you named 1, so"):
        Table().do("set_approvers", approvers=["al", "al"], needed=2)


def test_a_half_approved_plan_cannot_be_booked_and_new_facts_void_it():
    table = ruled(trip().play(), needed=2)
    do(table, "al", "approve", decision="d1")
    with pytest.raises(Conflict, match="Only an approved plan"):
        do(table, "al", "book")

    table.do("report_change", offer="inn", price=90)
    do(table, "bo", "approve", decision="d2")

    assert (standing(table, 0)[0], standing(table)) == ("withdrawn", ("pending", ["bo"]))


def test_no_change_is_small_enough_to_pass_by_itself():
    table = ruled(approve(trip(spec={"approval": 50})), needed=2)
    table.do("report_change", offer="inn", price=81)
    assert standing(table) == ("pending", [])
    assert standing(ruled(table, needed=1)) == ("pending", [])


def test_a_reviews_edits_follow_the_rule_singly_and_in_batches():
    table = ruled(Review(), approvers=["al", "bo"]).propose()
    for type_ in ("accept_edits", "reject_edits"):
        with pytest.raises(Conflict, match="Only al or bo"):
            table.do(type_, edits=["E1"])
    do(table, "al", "accept_edits", edits=["E1", "E2"])
    do(table, "al", "accept_edits", edits=["E1"])
    assert table.edits == ["pending"] * 4

    do(table, "bo", "approve", decision="d2", edits={"text": "never"})
    with pytest.raises(Conflict, match="edited while it waited"):
        do(table, "al", "accept_edits", edits=["E2"])
    do(table, "bo", "accept_edits", edits=["E1"])

    assert table.edits == ["accepted", *["pending"] * 3]


@pytest.mark.parametrize(
    "command",
    [
        {"type_": "edit_document", "quote": "Steel never rusts", "text": "Steel rusts"},
        {"type_": "restore_version", "version": 1},
        {"type_": "revise_document", "document": {"name": "new.md", "text": "All new."}},
    ],
)
def test_nobody_changes_a_reviewed_document_by_hand_in_place_of_approval(command):
    with pytest.raises(Conflict, match="need any 2 approvers, so you cannot"):
        ruled(Review(), needed=2).do(**command)


def test_a_budget_does_not_stand_in_for_the_approval_of_a_cost():
    table = ruled(Population(profile=DEAR), needed=2)
    table.do("set_budget", usd=500)
    assert (table.calls, standing(table)) == ([], ("pending", []))
    assert ruled(table, needed=1).calls == []


def test_a_copy_keeps_the_rule_and_none_of_the_count():
    table = ruled(trip().play(), needed=2)
    do(table, "al", "approve", decision="d1")
    exported = json.dumps(archive.dump(table.records, {})).encode()
    fork, imported = table.fork(at=table.state.seq), table.fork(at=table.state.seq)
    imported.state = archive.restore(exported, now=table.now).state

    for copy in (fork, imported):
        do(copy, "bo", "approve", decision="d1")
        assert standing(copy) == ("pending", ["bo"])


def test_a_fork_from_before_the_rule_has_it_too():
    fork = ruled(Table().play(), approvers=["al"]).fork(round=1)
    assert fork.described["approval_rule"] == {"approvers": ["al"], "needed": 1}
