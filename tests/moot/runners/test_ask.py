"""A turn put to each protocol, through the real SDKs, against a loopback server."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from moot.catalog import ENGINE
from moot.core.models import FREE, Profile
from moot.providers.base import Connection
from moot.providers.directory import Directory, provider_for
from moot.providers.hangup import Hangup
from moot.runners.ask import ask
from moot.runners.context import Context, Patience
from tests.support.environment import CLOSED_PORT, eventually
from tests.support.provider import KEY
from tests.support.table import Table
from tests.support.trips import trip


class Asker:
    def __init__(self, kind, provider, pool):
        self.kind, self.provider, self._pool = kind, provider, pool
        self.url = provider.url + ("/v1" if kind in ("chat", "responses") else "")
        self.hangup, self.deltas = Hangup(), []

    def begin(self, patience=None, **spec):
        self.table = Table(model=f"acme:{self.provider.model_id}", **spec).play_to(2)
        (step,) = ENGINE.steps(self.table.state).values()
        self.run(step, patience)

    def run(self, step, patience=None):
        directory = Directory([Connection("acme", self.kind, self.url, KEY)], {})
        context = Context(
            self.table.state, directory, self.hangup, self.deltas.append, patience or Patience()
        )
        self._report = self._pool.submit(ask, step, context)

    def call(self, **options):
        self.begin(**options)
        return self.provider.call("Ada")

    def turn(self, seat="Ada"):
        """As the engine records it."""
        self.table.submit(self._report.result(30))
        return self.table.turn(seat)


@pytest.fixture(params=["chat", "responses", "anthropic"])
def asker(request, provider):
    with ThreadPoolExecutor(1) as pool:
        made = Asker(request.param, provider, pool)
        yield made
        made.hangup()


def only(*kinds):
    return pytest.mark.parametrize("asker", kinds, indirect=True)


@only("chat", "responses", "anthropic", "ollama")
def test_a_reply_streams_and_is_recorded_with_its_usage(asker):
    call = asker.call().send("🚋 Build")
    eventually(lambda: asker.deltas, "a frame before the reply ends")
    call.finish(" it.", usage=(120, 7))
    turn = asker.turn()

    assert (turn.status, turn.text, turn.cut_off) == ("done", "🚋 Build it.", False)
    assert (turn.usage.input_tokens, turn.usage.output_tokens) == (120, 7)
    assert [(delta.offset, delta.text) for delta in asker.deltas] == [(0, "🚋 Build"), (7, " it.")]


def test_the_provider_gets_exactly_the_recorded_request(asker):
    call = asker.call(effort="high")
    request = asker.table.request("Ada")
    limit = request.call.max_tokens
    expected = {
        "chat": {"max_tokens": limit, "reasoning_effort": "high"},
        "responses": {"max_output_tokens": limit, "reasoning": {"effort": "high"}, "store": False},
        "anthropic": {"max_tokens": limit, "output_config": {"effort": "high"}},
    }[asker.kind]

    assert call.text == "\n\n".join([request.system, *(m.text for m in request.messages)])
    assert expected.items() <= call.body.items()
    assert "tools" not in call.body
    assert KEY in (call.headers["x-api-key"] or call.headers["Authorization"])


@only("anthropic")
def test_the_cache_marker_comes_before_what_changes_each_turn(asker):
    history, closing = asker.call().body["messages"][-1]["content"]
    assert "cache_control" in history
    assert "cache_control" not in closing


@only("chat")
def test_a_model_that_refuses_the_old_limit_gets_the_new_one(asker):
    asker.call().refuse(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    again = asker.provider.call("Ada").finish("Yes.")
    assert again.body["max_completion_tokens"] == asker.turn().call.max_tokens


def test_a_reply_at_its_limit_is_marked_cut_off(asker):
    asker.call().finish("The cost is", cut_off=True)
    assert asker.turn().cut_off


def test_a_reply_with_no_content_fails(asker):
    asker.call().finish()
    turn = asker.turn()
    assert (turn.status, turn.text, turn.error) == ("failed", "", "The model sent an empty reply.")


def test_reasoning_is_folded_away_and_never_sent_on(asker):
    asker.call().think("Ponder. ").send("<thi").send("nk>Muse.</th").finish("ink>Yes.")
    turn = asker.turn()

    assert (turn.text, turn.thinking) == ("Yes.", "Ponder. Muse.")
    assert "".join(delta.text for delta in asker.deltas) == "Yes."
    assert "Muse" not in asker.table.prompt("Ben")


def test_a_stream_that_ends_early_fails_and_keeps_its_text(asker):
    asker.call().send("The cost").drop()
    turn = asker.turn()

    assert (turn.status, turn.text, turn.usage.estimated) == ("failed", "The cost", True)
    assert "dropped" in turn.error
    assert asker.table.asked == ["Ben"]


def test_an_error_inside_the_stream_fails_the_turn(asker):
    asker.call().send("The cost").break_down("overloaded_error")
    assert "overloaded" in asker.turn().error


def test_a_stalled_stream_is_hung_up_on(asker):
    call = asker.call(patience=Patience(writing=0.1)).send("The cost")
    assert "stalled" in asker.turn().error
    assert call.hung_up.wait(30)


def test_a_model_that_is_thinking_is_not_taken_for_stalled(asker):
    call = asker.call(patience=Patience(writing=0.1)).think("Hmm.")
    assert not call.hung_up.wait(0.3)
    call.finish("Yes.")
    assert asker.turn().status == "done"


@pytest.mark.parametrize("written", ["", "The cost"])
def test_stop_closes_the_connection_even_before_the_headers(asker, written):
    call = asker.call()
    if written:
        call.send(written)
        eventually(lambda: asker.deltas)
    asker.table.do("stop", turn=asker.table.turn("Ada").id)
    asker.hangup()

    assert call.hung_up.wait(30)
    turn = asker.turn()
    assert (turn.status, turn.text) == ("stopped", written)


def test_a_bad_key_is_named_as_the_cause_and_never_quoted(asker):
    asker.call().refuse(401, f"Incorrect API key: {KEY}")
    assert "rejected the API key" in asker.turn().error
    assert KEY not in json.dumps([record.as_json() for record in asker.table.records])


def test_a_key_in_any_other_error_is_redacted(asker):
    asker.call().refuse(403, f"{KEY} may not use this model")
    assert "[key] may not use this model" in asker.turn().error


def test_a_rate_limit_is_retried_by_the_engine_and_not_by_the_sdk(asker):
    asker.call().refuse(429, code="rate_limit_error", headers={"Retry-After": "17"})
    turn = asker.turn()

    assert (turn.not_before - asker.table.now).total_seconds() == 17
    assert (turn.usage.tokens, len(asker.provider.calls)) == (0, 1)


def test_an_empty_account_stops_at_once_and_is_named(asker):
    asker.call().refuse(429, "You exceeded your quota.", "insufficient_quota")
    assert "Your acme account is out of credit" in asker.turn().error


def test_a_server_that_is_not_there_is_named(asker):
    asker.url = f"http://127.0.0.1:{CLOSED_PORT}"
    asker.begin()
    assert f"Could not reach acme at 127.0.0.1:{CLOSED_PORT}" in asker.turn().error


@only("chat")
def test_a_server_that_ignores_the_limit_is_cut_off(asker):
    call = asker.call(length="short")
    for _ in range(600):
        call.send("and more ")
    assert asker.turn().cut_off


@only("chat")
def test_text_that_no_database_could_store_is_replaced(asker):
    asker.call().finish("a\0b\ud83dc")
    assert asker.turn().text == "a\ufffdb\ufffdc"


@only("chat")
def test_a_status_inside_the_stream_counts_as_that_status(asker):
    asker.call().break_down(429)
    assert asker.turn().delay == "acme hit a rate limit."


@only("chat")
def test_headers_that_are_meant_for_openai_reach_no_other_endpoint(asker, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gate: private\nAuthorization: private")
    provider_for.cache_clear()
    headers = asker.call().headers
    assert ("private" in str(headers), headers["Authorization"]) == (False, f"Bearer {KEY}")


@only("responses")
def test_newer_openai_models_get_cache_breakpoints_on_the_history_alone(asker):
    asker.provider.model_id = "gpt-6.2-scripted"
    question, _, peer, closing = asker.call().body["input"]
    assert all("prompt_cache_breakpoint" in m["content"][0] for m in (question, peer))
    assert isinstance(closing["content"], str)


@only("chat")
def test_an_impossible_address_fails_the_turn_with_its_cause(asker):
    asker.url = "http://127.0.0.256:1/v1"
    asker.begin()
    assert "not a valid address" in asker.turn().error


@only("responses", "anthropic")
def test_a_search_is_asked_for_with_a_limit_and_is_priced(asker):
    profile = Profile(context=10**6, prices=FREE, searches=True)
    asker.table = trip([], {"model": f"acme:{asker.provider.model_id}", "profile": profile})
    asker.run(ENGINE.steps(asker.table.state)["t1.1"])
    call = asker.provider.call("Transport")
    (tool,) = call.body["tools"]
    *events, last = call.wire.end(False, (100, 20))
    if asker.kind == "anthropic":
        events[-1]["usage"]["server_tool_use"] = {"web_search_requests": 2}
    else:
        last["response"]["output"] = [{"type": "web_search_call"}] * 2
    call.send("1 | Flights | 99 | https://air.test").emit([*events, last]).drop()

    assert tool["type"].startswith("web_search")
    assert asker.kind == "anthropic" or call.body["include"] == ["web_search_call.action.sources"]
    assert call.body.get("max_tool_calls", tool.get("max_uses")) == 4
    assert asker.turn("Transport").usage.usd == 0.02
