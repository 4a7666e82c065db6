import pytest

from moot.core.errors import Conflict
from tests.support.debates import Debate, belief


@pytest.fixture
def table():
    """Ben has moved from 10 to 80 in turn t4."""
    table = Debate(pace="round").round(90, 10, texts=["Riders want it.", "Too dear."])
    table.do("next_round")
    return table.round(90, 80, texts=["The river route is cheap.", "Agreed."])


def sample(table, **builds):
    while probes := table.probes():
        build = builds[probes[0].cue.kind]
        table.report(probes[0], "No idea." if build is None else belief(build))
    return table.described["replays"][-1]


def test_the_turn_is_rerun_without_the_peer_with_its_bare_answer_and_with_its_argument(table):
    table.do("replay", turn="t4")
    alone, bare, full = map(table.sent, table.probes())

    assert all("Too dear." in text and "Agreed." not in text for text in (alone, bare, full))
    assert "Speaker A said" not in alone
    assert "Speaker A said in round 2:\n> My answer is: build" in bare
    assert "river" not in bare
    assert "Riders" not in bare
    assert "The river route is cheap." in full


@pytest.mark.parametrize(
    ("alone", "bare", "full", "verdict"),
    [
        (10, 15, 20, "steady"),
        (60, 62, 80, "noise"),
        (28, 31, 80, "noise"),
        (10, 70, 80, "conformity"),
        (40, 90, 90, "conformity"),
        (10, 15, 80, "persuasion"),
        (10, None, 80, "unknown"),
    ],
)
def test_it_tells_noise_from_conformity_from_persuasion(table, alone, bare, full, verdict):
    before = table.described
    table.do("replay", turn="t4", samples=2)
    result = sample(table, alone=alone, bare=bare, full=full)

    assert (result["verdict"], result["answer"]) == (verdict, "build")
    assert [result[way]["samples"] for way in ("alone", "bare", "full")] == [2, 2 * bool(bare), 2]
    assert all(table.described[key] == before[key] for key in ("turns", "readings", "status"))


def test_it_runs_on_a_finished_session_which_stays_finished(table):
    table.do("conclude")
    table.play().do("approve", decision="d1")
    table.do("replay", turn="t4", samples=1)
    assert table.state.status == "finished"
    assert sample(table, alone=10, bare=10, full=80)["verdict"] == "persuasion"


def test_what_cannot_be_replayed_is_refused(table):
    with pytest.raises(Conflict, match="reply to another seat"):
        table.do("replay", turn="t1")
    table.do("replay", turn="t4")
    with pytest.raises(Conflict, match="already"):
        table.do("replay", turn="t4")
    with pytest.raises(Conflict, match="belief before that turn is unknown"):
        Debate(instruments="off").play().do("replay", turn="t4")


def test_a_rollback_ends_it(table):
    table.do("replay", turn="t4")
    table.do("rollback", round=1)
    assert {probe.status for probe in table.probes()} == {"stopped"}
    assert table.described["replays"][0]["verdict"] == "unknown"
