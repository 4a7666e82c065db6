from datetime import timedelta

from moot.catalog import ENGINE
from moot.core.calls import Report
from moot.core.models import Price, Profile, Usage
from tests.support.table import Table


def step(table, seat):
    return next(s for s in ENGINE.steps(table.state).values() if s.turn == table.turn(seat).id)


def test_a_rate_limit_waits_as_told_and_shows_it():
    table = Table()
    table.fail("Ada", "Rate limit.", "rate", wait=20)

    assert step(table, "Ada").not_before == table.now + timedelta(seconds=20)
    assert (table.turn("Ada").status, table.turn("Ada").delay) == ("streaming", "Rate limit.")
    table.reply("Ada", "Build it.")
    assert (table.turn("Ada").status, table.turn("Ada").delay) == ("done", None)


def test_retries_end():
    table = Table()
    for _ in range(3):
        table.fail("Ada", "Overloaded.", "busy")
    table.fail("Ben", "Rate limit.", "rate", wait=3600)

    assert table.turn("Ada").error == "Overloaded. Gave up after 3 attempts."
    assert table.turn("Ben").error == "Rate limit. It asks for a wait of 60 minutes."


def test_three_lost_attempts_fail_the_turn():
    table = Table()
    for _ in range(3):
        assert table.turn("Ada").status == "streaming"
        table.submit(step(table, "Ada").lost())
    assert table.turn("Ada").status == "failed"


def test_only_the_latest_attempt_counts_and_only_once():
    table = Table()
    table.submit(step(table, "Ada").lost())

    assert table.submit(Report(turn="t1", attempt=1, text="Stale.")) == []
    table.submit(Report(turn="t1", attempt=2, text="Fresh."))
    assert table.submit(Report(turn="t1", attempt=2, text="Again.")) == []
    assert table.turn("Ada").text == "Fresh."


def test_an_empty_reply_is_a_failure():
    table = Table()
    table.reply("Ada", "")
    assert table.turn("Ada").error == "The model sent an empty reply."


def test_a_model_that_thought_its_whole_limit_away_gets_more_room_once():
    table = Table()
    before = table.request("Ada").call.max_tokens
    for seat in ("Ada", "Ben"):
        table.reply(seat, thinking="Hmm.", cut_off=True)
        assert table.request(seat).call.max_tokens > 2 * before
    table.reply("Ada", thinking="Hmm.", cut_off=True)
    assert table.turn("Ada").status == "failed"


def test_hidden_reasoning_that_reports_no_usage_is_charged_in_full():
    table = Table(effort="high")
    table.fail("Ada", "Dropped.")
    assert table.turn("Ada").usage.output_tokens == table.turn("Ada").call.max_tokens


def test_usage_is_priced_with_the_cache_and_estimated_where_none_is_reported():
    table = Table(profile=Profile(prices=[Price(input=10, output=100, cache_read=1)]))
    table.reply("Ada", "A.", usage=Usage(input_tokens=900, cache_read_tokens=500, output_tokens=50))
    table.reply("Ben", "Too dear, by far.")

    assert table.state.turns["t1"].usage.usd == (400 * 10 + 500 * 1 + 50 * 100) / 1e6
    estimate = table.turn("Ben").usage
    assert estimate.estimated
    assert min(estimate.input_tokens, estimate.output_tokens, estimate.usd) > 0


def test_an_unknown_price_is_never_zero():
    assert Table(profile=Profile()).play().described["usage"]["usd"] is None
