"""What Moot sends, and what the scripted server answers, held to the SDKs' own types."""

import json

import anthropic.types
import jsonschema_rs
import pytest
from anthropic.types import message_create_params
from openai.types import chat, responses
from pydantic import TypeAdapter

from moot.core.cues import Call
from moot.core.prompts import Message, Request, Result, Sequel
from moot.core.tooling import Tooling
from moot.providers.base import Connection, End
from moot.providers.directory import provider_for
from moot.providers.hangup import Hangup
from tests.moot.providers.test_forms import FORM
from tests.support import wire
from tests.support.provider import KEY
from tests.support.tools import DESK

EVENTS = {
    wire.Chat: chat.ChatCompletionChunk,
    wire.Messages: anthropic.types.RawMessageStreamEvent,
    wire.Responses: responses.ResponseStreamEvent,
}
REQUESTS = {
    "chat": chat.completion_create_params.CompletionCreateParamsStreaming,
    "anthropic": message_create_params.MessageCreateParamsStreaming,
    "responses": responses.response_create_params.ResponseCreateParamsStreaming,
}
# Other servers' additions to Chat Completions, which go back only to a server that sent them.
ADDITIONS = ("reasoning_content", "reasoning_details")


def whole_reply(protocol):
    events = [*protocol.thought("Hmm."), *protocol.words("So.")]
    events += protocol.searched("fares") if hasattr(protocol, "searched") else []
    events += protocol.message("Well.", "commentary") if hasattr(protocol, "message") else []
    return [*events, *protocol.calls([("c1", "desk__file", '{"title": "Fares"}')])]


@pytest.mark.parametrize("protocol", EVENTS)
def test_the_scripted_server_sends_events_of_the_sdks_types(protocol):
    made, adapter = protocol(), TypeAdapter(EVENTS[protocol])
    events = [*made.start(), *whole_reply(made), *made.end(False, (9, 9)), *made.end(True, None)]
    for event in (each for each in events if each != "[DONE]"):
        read = adapter.validate_json(json.dumps(event), strict=True)
        assert read.model_extra == {}


def closed_schema(params):
    """A `TypedDict` would let a misspelt key through."""
    schema = TypeAdapter(params).json_schema()
    for part in (schema, *schema["$defs"].values()):
        if "properties" in part:
            part["additionalProperties"] = False
    return schema


@pytest.mark.parametrize("kind", REQUESTS)
def test_requests_are_of_the_sdks_types(kind, provider):
    url = provider.url + "/v1" * (kind != "anthropic")
    provider.script = lambda call: call.emit(whole_reply(call.wire)).finish()
    history = (Message("user", "Tea?"), Message("assistant", "Yes."), Message("user", "No."))

    def ask(*, model="gpt-6.2-sol", searches=0, left=1, **more):
        limits = {"words": 9, "input_estimate": 9, "max_tokens": 99, "searches": searches}
        call = Call(
            model=f"acme:{model}", effort="low", tooling=Tooling(left=left, mark="@"), **limits
        )
        request = Request(call, "Be brief.", history, "Go on.", tools=DESK.tools, **more)
        pieces = provider_for(Connection("acme", kind, url, KEY)).stream(request, Hangup())
        return next(piece for piece in list(pieces) if isinstance(piece, End))

    ask(model="gpt-5", form=FORM, images=("data:image/png;base64,AAAA",))
    echo = ask(searches=2).echo
    ask(searches=1, left=0, sequels=(Sequel("So.", echo, (Result("c1", "Filed.", False),)),))

    validator = jsonschema_rs.validator_for(closed_schema(REQUESTS[kind]))
    assert len(provider.calls) == 3
    for call in provider.calls:
        for message in call.body["messages"] if kind == "chat" else ():
            for name in ADDITIONS:
                message.pop(name, None)
        validator.validate(call.body)
