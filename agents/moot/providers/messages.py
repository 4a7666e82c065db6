"""Anthropic's Messages protocol."""

from functools import cached_property
from typing import Any

import anthropic
from anthropic.types import (
    MessageParam,
    OutputConfigParam,
    RawMessageStreamEvent,
    ToolChoiceNoneParam,
)

from moot.core.models import Profile, Usage
from moot.core.prompts import Request
from moot.providers.base import (
    Arguments,
    Connection,
    End,
    Pieces,
    Provider,
    ProviderError,
    Thought,
    Words,
)
from moot.providers.fallbacks import with_fallbacks
from moot.providers.faults import explained, quotation
from moot.providers.hangup import Hangup, client_options
from moot.providers.messages_tools import Gathered, sequel_messages, tools
from moot.providers.prices import listed_profile

_COUNTS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)
_UNFINISHED = ("max_tokens", "model_context_window_exceeded", "pause_turn")
_DISOWNED = {
    "refusal": "The model declined to answer.",
    "schema_enforcement_failed": "The model’s reply did not keep to its schema.",
}


class Messages(Provider):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._stream = with_fallbacks(self._send)

    @cached_property
    def _client(self) -> anthropic.Anthropic:
        options = client_options()
        return anthropic.Anthropic(
            api_key=self.connection.key or "none",
            base_url=self.connection.base_url,
            max_retries=0,
            timeout=options["timeout"],
            http_client=anthropic.DefaultHttpxClient(**options),
        )

    def stream(self, request: Request, hangup: Hangup) -> Pieces:
        return self._stream(request, hangup)

    def _send(self, request: Request, hangup: Hangup) -> Pieces:
        gathering, gathered = request.native or request.call.searches, Gathered()
        counts: dict[str, int] = {}
        reason, why, wrote = None, "", False
        with explained(self.connection, anthropic), self._open(request, hangup) as stream:
            for event in stream:
                if gathering:
                    gathered.add(event)
                if event.type == "message_start":
                    counts |= _counts(event.message.usage)
                elif event.type == "content_block_start" and event.content_block.type != "text":
                    if wrote:  # Only citations split a text in the middle of a sentence.
                        yield Words("\n\n")
                    wrote = False
                    yield Thought()
                elif event.type == "content_block_delta":
                    wrote = wrote or event.delta.type == "text_delta"
                    yield from _pieces(event.delta)
                elif event.type == "message_delta":
                    counts |= _counts(event.usage)
                    reason = event.delta.stop_reason
                    why = getattr(event.delta.stop_details, "explanation", None) or ""
                elif event.type == "message_stop":
                    yield gathered.end(End(reason in _UNFINISHED, _usage(counts)))
        if reason in _DISOWNED:
            raise ProviderError(_DISOWNED[reason] + quotation(self.connection, why), billed=True)

    def _open(
        self, request: Request, hangup: Hangup, *, with_thinking: bool = True
    ) -> anthropic.Stream[RawMessageStreamEvent]:
        """Newer models bind their thinking to the tools, and a search lowers its tool's limit."""
        sequels = sequel_messages(request, with_thinking=with_thinking)
        barred = request.native and not request.may_call
        try:
            with hangup.watching():
                return self._client.messages.create(
                    model=request.model_id,
                    max_tokens=request.call.max_tokens,
                    system=request.system,
                    messages=[*_messages(request), *sequels],
                    output_config=_output(request) or anthropic.omit,
                    tools=tools(request) or anthropic.omit,
                    tool_choice=ToolChoiceNoneParam(type="none") if barred else anthropic.omit,
                    stream=True,
                )
        except anthropic.BadRequestError as error:
            if not (with_thinking and "bound to a different conversation" in str(error)):
                raise
            return self._open(request, hangup, with_thinking=False)

    def models(self) -> list[str]:
        with explained(self.connection, anthropic):
            return [model.id for model in self._client.models.list(limit=1000, timeout=10)]

    def profile(self, model_id: str) -> Profile:
        claude = model_id.startswith("claude-")
        fallback = Profile(context=200_000, thinks=True) if claude else Profile()
        profile = listed_profile(model_id, fallback, provider_id="anthropic")
        return profile.model_copy(update={"searches": claude, "sees": claude})


def _pieces(delta: anthropic.types.RawContentBlockDelta) -> Pieces:
    if delta.type == "text_delta":
        yield Words(delta.text or "")
    elif delta.type == "thinking_delta":
        yield Thought(delta.thinking or "")
    elif delta.type == "input_json_delta":
        yield Arguments(delta.partial_json or "")


def _output(request: Request) -> OutputConfigParam:
    config: OutputConfigParam = {}
    if request.call.effort:
        config["effort"] = request.call.effort
    if request.form and not request.call.searches:  # A search cites, and a schema bars citations.
        # The API refuses most bounds, so this moves them into descriptions.
        schema = anthropic.transform_schema(request.form)
        config["format"] = {"type": "json_schema", "schema": schema}
    return config


def _messages(request: Request) -> list[MessageParam]:
    """The cache marker ends the history. On the closing, which changes, it would never hit."""
    blocks: list[tuple[Any, list[Any]]] = [
        (message.role, [{"type": "text", "text": message.text}]) for message in request.history
    ]
    blocks[-1][1][-1]["cache_control"] = {"type": "ephemeral"}
    if blocks[-1][0] != "user":
        blocks.append(("user", []))
    blocks[-1][1].extend([*map(_image, request.images), {"type": "text", "text": request.closing}])
    return [{"role": role, "content": content} for role, content in blocks]


def _image(url: str) -> dict[str, Any]:
    media_type, _, data = url.removeprefix("data:").partition(";base64,")
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


def _counts(usage: object) -> dict[str, int]:
    """Counts are cumulative, and a later event may leave out one that it does not change."""
    counts = {key: getattr(usage, key, 0) for key in _COUNTS}
    tools = getattr(usage, "server_tool_use", None)
    counts["searches"] = getattr(tools, "web_search_requests", 0)
    return {key: count for key, count in counts.items() if count}


def _usage(counts: dict[str, int]) -> Usage | None:
    if not counts:
        return None
    fresh, output, read, written = (counts.get(key, 0) for key in _COUNTS)
    return Usage(
        input_tokens=fresh + read + written,
        output_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=written,
        searches=counts.get("searches", 0),
    )
