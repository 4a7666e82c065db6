"""Tools and images put to each protocol, through the real SDKs, against a loopback server."""

import json
from base64 import b64decode
from io import BytesIO

import pytest
from PIL import Image

from moot.catalog import ENGINE
from moot.core.drafts import first_draft
from moot.core.models import FREE, IMAGE_TOKENS, Profile, StatedProfile
from moot.core.tool_words import NO_MORE, read_call
from moot.providers.base import Connection
from moot.providers.directory import Directory, provider_for
from moot.providers.hangup import Hangup
from moot.runners.ask import ask
from moot.runners.context import Context
from tests.support.provider import KEY
from tests.support.tools import Workshop
from tests.support.wire import FOUND, SEAL

SUM = {"expression": "412 * 15%"}


class Speaker:
    """Ada, in round 2."""

    def __init__(self, kind, provider):
        self.kind, self.provider = kind, provider
        url = provider.url + ("/v1" if kind in ("chat", "responses") else "")
        name = "ollama" if kind == "ollama" else "acme"
        self.directory = Directory([Connection(name, kind, url, KEY)], {})
        self.model = f"{name}:{provider.model_id}"

    def seat(self, **spec):
        self.table = Workshop(model=self.model, **spec).play_to(2)
        return self.table

    def replies(self, script):
        """The request that `script` answered. The tools that it called are then run."""
        table, self.provider.script = self.table, script
        (step,) = ENGINE.steps(table.state).values()
        context = Context(table.state, self.directory, Hangup(), [].append, blobs=table.store)
        table.submit(ask(step, context))
        while table.running:
            table.run(table.running[0])
        return self.provider.calls[-1]


@pytest.fixture(params=["chat", "responses", "anthropic", "ollama"])
def ada(request, provider):
    return Speaker(request.param, provider)


def only(*kinds):
    return pytest.mark.parametrize("ada", kinds, indirect=True)


def test_calls_go_back_with_their_reasoning_and_their_results(ada):
    table = ada.seat(tools=["calculate"])
    first = ada.replies(lambda call: call.use("calculate", ("calculate", '{"expr'), **SUM))
    second = ada.replies(lambda call: call.finish("It is 61.8."))

    (tool,) = first.body["tools"]
    tool = tool.get("function", tool)
    schema = tool["input_schema" if ada.kind == "anthropic" else "parameters"]
    assert (tool["name"], schema["required"]) == ("calculate", ["expression"])

    key = "input" if ada.kind == "responses" else "messages"
    opening, sequel = first.body[key], second.body[key][len(first.body[key]) :]
    assert second.body[key][: len(opening)] == opening
    assert sequel == _expected(ada.kind)
    turn = table.turn("Ada")
    assert (turn.status, turn.text, turn.usage.input_tokens) == ("done", "It is 61.8.", 200)


def _expected(kind):
    told = ["calculate returned:\n> 61.8", "It was not run: its arguments must be one JSON object."]
    if kind == "anthropic":
        use, result = {"type": "tool_use", "name": "calculate"}, {"type": "tool_result"}
        blocks = [
            {"type": "thinking", "thinking": "Add up.", "signature": SEAL},
            use | {"id": "c1", "input": SUM},
            use | {"id": "c2", "input": {}},
        ]
        results = [
            result | {"tool_use_id": f"c{n + 1}", "content": told[n], "is_error": bool(n)}
            for n in range(2)
        ]
        results[1]["cache_control"] = {"type": "ephemeral"}
        return [{"role": "assistant", "content": blocks}, {"role": "user", "content": results}]
    if kind == "responses":
        use, result = (
            {"type": "function_call", "name": "calculate"},
            {"type": "function_call_output"},
        )
        return [
            {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": SEAL},
            use | {"call_id": "c1", "arguments": json.dumps(SUM)},
            use | {"call_id": "c2", "arguments": '{"expr'},
            *(result | {"call_id": f"c{n + 1}", "output": told[n]} for n in range(2)),
        ]
    functions = [{"name": "calculate", "arguments": given} for given in (json.dumps(SUM), "{}")]
    message = {
        "role": "assistant",
        "content": None,
        "reasoning_content": "Add up.",
        "reasoning_details": [
            {"type": "reasoning.text", "index": 0, "text": "Add up.", "signature": SEAL}
        ],
        "tool_calls": [
            {"id": f"c{n + 1}", "type": "function", "function": functions[n]} for n in range(2)
        ],
    }
    results = [{"role": "tool", "tool_call_id": f"c{n + 1}", "content": told[n]} for n in range(2)]
    return [message, *results]


def test_the_last_request_bars_more_calls(ada):
    ada.seat()
    for _ in range(2):
        ada.replies(lambda call: call.use("calculate", **SUM))
    last = ada.replies(lambda call: call.finish("It is 61.8."))

    barred = {"anthropic": {"type": "none"}, "ollama": None}.get(ada.kind, "none")
    assert (last.body.get("tool_choice"), "tools" in last.body) == (barred, bool(barred))
    assert last.text.endswith(NO_MORE)


@only("chat", "responses", "anthropic")
def test_a_call_that_was_cut_off_is_not_run(ada):
    table = ada.seat()
    calls = [("c1", "desk__file", "")]
    ada.replies(lambda call: call.send("So").emit(call.wire.calls(calls)).finish(cut_off=True))
    assert (table.turn("Ada").cut_off, table.turn("Ada").uses) == (True, ())


@only("responses", "anthropic")
def test_the_providers_own_searches_are_shown_and_go_back_with_a_call(ada):
    profile = Profile(context=200_000, prices=FREE, searches=True)
    table = ada.seat(tools=["web_search", "calculate"], profile=profile)
    first = ada.replies(lambda c: c.emit(c.wire.searched("tram fares")).use("calculate", **SUM))
    second = ada.replies(lambda call: call.finish("Fares are low."))

    search, _ = table.turn("Ada").uses
    assert (search.arguments, search.links) == ({"query": "tram fares"}, (FOUND,))
    assert first.body["tools"][0]["type"].startswith("web_search")
    assert FOUND in json.dumps(second.body)
    assert (second.body.get("max_tool_calls") or second.body["tools"][0]["max_uses"]) == 3


def test_a_server_that_refuses_tools_gets_them_in_words(ada):
    table = ada.seat()
    mark = table.turn("Ada").call.tooling.mark
    ada.replies(lambda call: call.refuse(400, "This model does not support tools."))
    line = f"{mark} calculate {json.dumps(SUM)}"
    offered = ada.replies(lambda call: call.finish(f"Let me see.\n{line}\nIt returned 99."))
    request = table.request("Ada")
    told = ada.replies(lambda call: call.finish("It is 61.8."))

    assert "tools" not in offered.body
    assert mark in offered.text
    assert f"Let me see.\n{line}\n\ncalculate returned:\n> 61.8" in told.text
    assert told.text == "\n\n".join([request.system, *(m.text for m in request.messages)])
    assert table.request("Ben").call.tooling.in_words
    assert table.request("Ben").call.tooling.mark != mark


@only("chat")
def test_a_request_that_is_refused_for_another_reason_fails_and_teaches_nothing(ada):
    table = ada.seat()
    for _ in range(2):
        ada.replies(lambda call: call.refuse(400, "No such effort."))
    assert "No such effort" in table.turn("Ada").error
    assert table.request("Ben").native


@pytest.mark.parametrize(
    ("reply", "is_a_call"),
    [
        ('```json\n@call-1a calculate {\n"expression": "2"}\n```', True),
        ('`@call-1a calculate {"expression": "2"}`', True),
        ('> @call-1a calculate {"expression": "2"}', False),
        ('The file says "@call-1a calculate {}".', False),
        ('@call-9z calculate {"expression": "2"}', False),
        ('{"name": "calculate", "arguments": {"expression": "2"}}', False),
    ],
)
def test_only_a_line_that_starts_with_this_turns_mark_is_a_call(reply, is_a_call):
    text, call = read_call(reply, "@call-1a")
    assert (text, call and call.arguments) == (
        ("", {"expression": "2"}) if is_a_call else (reply, None)
    )


@pytest.mark.parametrize("sees", [True, False])
def test_a_figure_goes_scaled_down_to_a_model_that_sees(ada, sees):
    Image.new("RGBA", (3136, 100)).save(png := BytesIO(), "PNG")
    table = ada.seat(tools=[], profile=StatedProfile(sees=sees).over(Profile(prices=FREE)))
    turn = table.turn("Ada")
    cue = turn.cue.model_copy(update={"images": (table.store.put(png.getvalue()),)})
    call, plain = first_draft(table.state, cue).call, first_draft(table.state, turn.cue).call
    table.state = table.state.with_turn(turn.id, cue=cue, call=call)
    body = ada.replies(lambda call: call.finish("I see.")).body

    assert call.input_estimate - plain.input_estimate == IMAGE_TOKENS * sees
    assert ("image/" in json.dumps(body)) == sees
    if sees:
        content = body.get("messages", body.get("input"))[-1]["content"]
        (block,) = (block for block in content if "image" in block["type"])
        source = block.get("source") or block["image_url"]
        data = source if isinstance(source, str) else source.get("data") or source["url"]
        assert Image.open(BytesIO(b64decode(data.rpartition(",")[2]))).width == 1568


@pytest.mark.parametrize(
    ("ada", "listing", "facts"),
    [
        ("chat", {}, (False, True)),
        ("chat", {"architecture": {"input_modalities": ["text", "image"]}}, (True, True)),
        ("ollama", {"capabilities": ["completion", "vision"]}, (True, False)),
    ],
    indirect=["ada"],
)
def test_a_server_says_whether_a_model_sees_and_calls_tools(ada, listing, facts):
    provider_for.cache_clear()
    ada.provider.listing = listing
    profile = ada.directory.profiles([ada.model])[ada.model]
    assert (profile.sees, profile.calls_tools) == facts


@only("chat")
def test_whole_calls_with_one_index_are_told_apart_and_keep_their_signatures(ada):
    parts = [
        {
            "index": 0,
            "id": f"c{n}",
            "function": {"name": "calculate", "arguments": json.dumps({"expression": f"{n} + 1"})},
            "extra_content": {"google": {"thought_signature": SEAL}},
        }
        for n in (1, 2)
    ]
    table = ada.seat()
    ada.replies(lambda c: c.emit([{"choices": [{"delta": {"tool_calls": parts}}]}]).finish())
    sent = ada.replies(lambda call: call.finish("Done.")).body["messages"][-3]["tool_calls"]

    assert [use.result for use in table.turn("Ada").uses] == ["2", "3"]
    assert [call["extra_content"] for call in sent] == [part["extra_content"] for part in parts]
