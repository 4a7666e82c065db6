from moot.core.models import Price, Profile, Usage
from moot.features.budget import Budget
from tests.support.table import Table

USED = Usage(input_tokens=300, output_tokens=700)


def test_a_call_that_does_not_fit_waits_for_those_in_flight_and_then_pauses():
    table = Table(budget={"tokens": 1800})
    assert (table.state.status, table.asked) == ("running", ["Ada"])

    table.reply("Ada", "Build it.", usage=USED)
    assert (table.state.status, table.asked) == ("paused", [])
    assert "past the budget of 1,800" in table.described["reason"]

    table.do("set_budget", tokens=5000)
    assert "Build it." not in table.prompt("Ben")


def test_a_retry_reserves_again():
    table = Table(budget={"tokens": 1800})
    table.fail("Ada", kind="busy", usage=USED)
    assert (table.state.status, table.calls) == ("paused", [])


def test_a_cap_in_dollars_is_kept():
    table = Table(profile=Profile(prices=[Price(input=100, output=500)]), budget={"usd": 1})
    while table.calls:
        table.reply(table.calls[0].seat, "A point.", usage=USED)
    assert table.state.status == "paused"
    assert 0.5 < table.state.usage.usd <= 1


def test_a_cap_in_dollars_on_an_unknown_price_asks_for_the_price_or_a_token_cap():
    for command, fields in [
        ("describe_model", {"model": "test:one", "price": {"input": 1, "output": 2}}),
        ("set_budget", {"tokens": 9000}),
    ]:
        table = Table(profile=Profile(), budget={"usd": 2})
        assert "price of test:one is unknown" in table.described["reason"]
        table.do(command, **fields)
        assert table.asked == ["Ada", "Ben"]


def test_free_and_manual_seats_need_no_dollars():
    table = Table(seats=[{"name": "Ada"}, {"name": "Cy", "model": "manual"}], budget={"usd": 0})
    assert table.asked == ["Ada", "Cy"]


def test_a_limit_that_is_left_out_stays_and_null_removes_it():
    table = Table(budget={"tokens": 9000, "usd": 2})
    table.do("set_budget", usd=None)
    assert table.described["budget"] == {"tokens": 9000, "usd": None}


def test_what_was_spent_is_unknown_until_the_price_is_given():
    table = Table(profile=Profile(), budget={"usd": 2, "tokens": 9000})
    table.reply("Ada", "Build it.", usage=USED)
    assert Budget().view(table.state)["cost_unknown"]

    table.do("describe_model", model="test:one", price={"input": 1000, "output": 1000})
    assert not Budget().view(table.state)["cost_unknown"]
    assert table.described["spent_usd"] == 1
