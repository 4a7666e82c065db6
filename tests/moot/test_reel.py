from datetime import UTC, datetime
from pathlib import Path

import pytest

from moot import archive, forks
from moot.catalog import ENGINE
from moot.reel import Reel
from tests.support.debates import Debate
from tests.support.table import Table

SAVED = sorted(Path(__file__).with_name("saved").glob("*.json"))
NOW = datetime(2030, 1, 1, tzinfo=UTC)


def told(table):
    stops = Reel(table.records).stops
    return [(s.point.kind, f"{s.point.seat or s.actor} {s.point.summary}") for s in stops]


def test_each_moment_is_a_state_that_the_session_was_in():
    table = Table(rounds=20)
    lived = [table.state]
    while table.calls:
        table.report(table.calls[0], "A point.")
        lived.append(table.state)
    reel = Reel(table.records)

    assert [reel.state_at(seq) for seq in reel.moments] == lived
    assert reel.state_at(1) == lived[0]
    assert reel.state_at(10**6) == lived[-1]


def test_turning_points_are_changes_of_mind_actions_and_decisions():
    debate = Debate(rounds=2).round(90, 10)
    debate.do("say", text="Mind the cost.")
    debate.round(85, 80).play().do("approve", decision="d1")

    assert told(debate) == [
        ("moderator", "chair said to everyone: Mind the cost."),
        ("mind", "Ben went from “wait” to “build”"),
        ("decision", "Clerk proposed the conclusion: Build it."),
        ("decision", "chair approved the conclusion"),
    ]


def test_a_change_of_mind_that_was_rolled_back_still_happened():
    debate = Debate().round(90, 10).round(85, 80)
    debate.do("rollback", round=1)
    assert ("mind", "Ben went from “wait” to “build”") in told(debate)


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_every_moment_of_a_saved_log_can_be_shown_traced_and_forked(path):
    whole = archive.restore(path.read_bytes(), now=NOW)
    reel = Reel(whole.records)
    for moment in reel.moments:
        state = reel.state_at(moment)
        rows = {row.id for row in ENGINE.transcript(state)}
        rows |= {each["id"] for each in ENGINE.describe(state).get("objections", ())}
        assert {stop.point.row for stop in reel.stops if stop.moment <= moment} <= rows
        assert {passage.row for passage in ENGINE.passages(state)} - {""} <= rows
        if decision := (ENGINE.describe(state)["outcome"] or {}).get("decision"):
            marks = [mark for claim in ENGINE.trace(state, decision) for mark in claim.marks]
            assert marks
            assert {mark.row for mark in marks} - {None} <= rows

        request = forks.Fork(at=moment, instruction="Think again.")
        fork = forks.fork(whole.records, whole.state, request, profiles={}, actor="chair", now=NOW)
        described = ENGINE.describe(fork.state)
        assert not ENGINE.steps(fork.state)
        assert fork.state.status == "paused"
        assert not any(b["status"] in ("open", "booked") for b in described.get("bookings", ()))
