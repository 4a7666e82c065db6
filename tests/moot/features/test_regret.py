import pytest

from moot.core.errors import Conflict
from tests.support.debates import Debate

HAPPENED = {"text": "It cost three times the estimate.", "went": "badly", "answer": "WAIT"}


@pytest.fixture
def table():
    table = Debate(rounds=1, seats=[{}, {"model": "test:two"}]).round(80, 45).play()
    table.do("approve", decision="d1")
    return table


def test_the_clerk_draws_a_lesson_and_each_model_is_scored(table):
    recorded, *_ = table.do("record_outcome", **HAPPENED)
    assert [(f.model, f.right, f.confidence) for f in recorded.event.forecasts] == [
        ("test:one", False, 0.8),
        ("test:two", True, 0.55),
    ]
    (probe,) = table.probes()
    assert "> Answer: Build it." in table.sent(probe)
    assert "three times the estimate" in table.sent(probe)

    table.report(probe, '{"lesson": "Ask for past overruns.", "general": "Use base rates."}')
    assert [lesson["text"] for lesson in table.described["lessons"]] == ["Ask for past overruns."]
    assert table.state.status == "finished"


def test_if_the_clerk_fails_the_lesson_is_what_happened_and_a_second_record_replaces_it(table):
    for text in ("It was late.", "It was cancelled."):
        table.do("record_outcome", **HAPPENED | {"text": text})
        table.report(table.probes()[0], fault={"message": "No key."})
    (lesson,) = table.described["lessons"]
    assert lesson["text"].endswith("went badly: It was cancelled.")


def test_there_must_be_a_conclusion_first():
    with pytest.raises(Conflict, match="no conclusion"):
        Debate().do("record_outcome", **HAPPENED)


def test_with_no_budget_left_the_lesson_needs_no_call_and_the_session_stays_finished(table):
    table.do("set_budget", tokens=1)
    table.do("record_outcome", **HAPPENED)
    assert (table.state.status, table.calls) == ("finished", [])
    assert "three times" in table.described["lessons"][0]["text"]
