import pytest

from moot.catalog import ENGINE
from moot.core.errors import Conflict
from tests.support.debates import Debate
from tests.support.table import Table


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
