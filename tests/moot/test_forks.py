import pytest

from moot.catalog import ENGINE
from moot.core.errors import Conflict, Invalid
from tests.support.debates import Debate
from tests.support.table import Table
from tests.support.trips import approve, trip


def test_a_fork_shares_the_rounds_up_to_its_checkpoint_and_starts_no_work():
    original = Debate().round(90, 10).round(80, 30, texts=["A monorail.", "No."])
    fork = original.fork(round=1)

    assert (fork.state.status, fork.calls) == ("paused", [])
    assert [turn["id"] for turn in fork.described["turns"]] == ["t1", "t2"]
    assert fork.described["readings"] == original.described["readings"][:1]
    assert fork.refolded() == fork.state

    fork.do("resume")
    assert (fork.asked, fork.probes()) == (["Ada"], [])
    assert "monorail" not in fork.prompt("Ada")


def test_its_instruction_model_and_dial_reach_its_first_request():
    changes = {
        "instruction": "Rates stay high.",
        "models": {"ada": "test:two"},
        "contentiousness": 0,
    }
    fork = Table().play().fork(round=2, start=True, **changes)

    assert (fork.request("Ada").call.model, fork.state.round) == ("test:two", 3)
    assert "Rates stay high." in fork.prompt("Ada")
    assert "Contentiousness: 0 " in fork.prompt("Ada")
    assert fork.state.title.endswith("(fork: Rates stay high.)")
    assert not {"paused", "resumed"} & {a.summary for a in fork.state.actions if a.actor == "chair"}


def test_a_fork_from_the_last_round_gets_another_and_no_approval():
    original = Table(rounds=1).play()
    original.do("approve", decision="d1")
    original.do("say", text="And the noise?")
    fork = original.play().fork(round=2, start=True)

    assert (fork.state.round, fork.described["outcome"]) == (3, None)
    assert [decision["status"] for decision in fork.described["decisions"]] == ["withdrawn"]


def test_measurements_that_were_under_way_are_taken_again():
    original = Debate()
    original.reply("Ada", "Yes.")
    original.reply("Ben", "No.")
    fork = original.fork(round=1)
    assert not ENGINE.steps(fork.state)

    fork.do("resume")
    assert [probe.cue.kind for probe in fork.probes()] == ["belief", "belief", "rating"]


def test_a_round_that_is_not_over_cannot_be_forked():
    with pytest.raises(Conflict, match="no checkpoint yet"):
        Table().fork(round=1)


def test_a_fork_in_the_middle_of_a_round_asks_the_next_seat_afresh():
    original = Table().play_to(2)
    original.reply("Ada", "A monorail.")
    moment = original.state.seq
    fork = original.play().fork(at=moment, instruction="Rates stay high.", start=True)

    assert [turn["status"] for turn in fork.described["turns"]] == ["done"] * 3 + ["streaming"]
    assert all(words in fork.prompt("Ben") for words in ("A monorail.", "Rates stay high."))
    assert fork.refolded() == fork.state


def test_a_turn_that_was_unfinished_at_that_moment_gets_the_forks_model():
    original = Table()
    original.reply("Ada", "Yes.")
    fork = original.fork(at=original.state.seq, models={"Ben": "test:two"}, start=True)

    assert (fork.asked, fork.request("Ben").call.model) == (["Ben"], "test:two")
    assert fork.play().described["outcome"]["answer"] == "Build it."


def test_a_fork_of_an_approved_trip_has_its_plan_and_must_be_approved_again():
    original = approve(trip())
    fork = original.fork(at=original.state.seq, start=True)

    assert [d["status"] for d in fork.described["decisions"]] == ["withdrawn", "pending"]
    assert fork.described["plan"]["total"] == original.described["plan"]["total"]


@pytest.mark.parametrize("fields", [{}, {"round": 1, "at": 1}, {"at": 999}])
def test_a_fork_needs_one_point_that_exists(fields):
    with pytest.raises((Invalid, ValueError), match=r"either “round” or “at”|last event is"):
        Table().play().fork(**fields)


def test_what_really_happened_stays_with_the_original():
    original = Table(rounds=1).play()
    original.do("approve", decision="d1")
    original.do("record_outcome", text="It overran.", went="badly")
    assert original.fork(at=original.play().state.seq).described["happened"] is None
