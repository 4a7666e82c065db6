"""Chat Completions, as OpenAI-compatible servers speak it."""

import os
import re
import time
from contextlib import suppress
from functools import cached_property
from typing import Any

import openai

from moot.core.models import SMALLEST_CONTEXT, Profile, Usage
from moot.core.prompts import Request
from moot.providers.base import (
    Connection,
    End,
    Pieces,
    Provider,
    ProviderError,
    Thought,
    Words,
    as_json,
)
from moot.providers.chat_tools import Gathered, functions, sequel_messages
from moot.providers.fallbacks import with_fallbacks
from moot.providers.faults import explained
from moot.providers.hangup import Hangup, client_options
from moot.providers.prices import listed_profile
from moot.providers.schemas import openai_format

_CONTEXT_FIELDS = ("context_length", "max_model_len")  # OpenRouter's and vLLM's
_LISTING_SECONDS = 300
_SIGHTED = re.compile(r"(ft:)?(gpt-(4o|4\.|4-turbo|[5-9])|o4|o[13](?!-mini|-preview))")


class Chat(Provider):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._stream = with_fallbacks(self._send)
        self._want_new_limit: set[str] = set()
        self._contexts: dict[str, int] = {}
        self._sighted: set[str] = set()
        self._listed_at: float | None = None

    @cached_property
    def client(self) -> openai.OpenAI:
        options = client_options()
        return openai.OpenAI(
            api_key=self.connection.key or "none",
            base_url=self.connection.base_url,
            max_retries=0,
            default_headers=self._own_headers(),
            timeout=options["timeout"],
            http_client=openai.DefaultHttpxClient(**options),
        )

    def _own_headers(self) -> dict[str, Any]:
        """The SDK adds headers from the environment that are meant for OpenAI alone."""
        if self.connection.name == "openai":
            return {}
        lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        names = [line.partition(":")[0].strip() for line in lines if ":" in line]
        names = [name for name in names if name.lower() != "authorization"]
        omitted = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *names], openai.omit)
        return {**omitted, "Authorization": f"Bearer {self.connection.key or 'none'}"}

    def stream(self, request: Request, hangup: Hangup) -> Pieces:
        return self._stream(request, hangup)

    def _send(self, request: Request, hangup: Hangup) -> Pieces:
        reason, usage, gathered, native = None, None, Gathered(), request.native
        with explained(self.connection, openai), self._open(request, hangup) as stream:
            for chunk in stream:
                if chunk.get("usage"):
                    usage = _usage(chunk["usage"])
                for choice in chunk.get("choices") or ():
                    reason, delta = choice.get("finish_reason") or reason, choice.get("delta") or {}
                    yield from _pieces(delta)
                    if native:
                        yield from gathered.add(delta)
        if reason or (usage and usage.output_tokens):  # Some servers end with the usage alone.
            yield gathered.end(End(reason == "length", usage))
        if reason in ("content_filter", "error"):
            raise ProviderError(f"{self.connection.name} ended the reply: {reason}.", billed=True)

    def _open(self, request: Request, hangup: Hangup) -> openai.Stream[Any]:
        """Ollama ignores `max_completion_tokens`, and OpenAI's newer models refuse `max_tokens`.

        Ignored is the worse of the two for a budget, so the old name goes first.
        """
        model = request.model_id
        limit = "max_completion_tokens" if model in self._want_new_limit else "max_tokens"
        options: dict[str, Any] = {
            "model": model,
            "messages": _messages(request),
            "stream": True,
            "stream_options": {"include_usage": True},
            limit: request.call.max_tokens,
        }
        if request.call.effort:
            options["reasoning_effort"] = request.call.effort
        if request.form:
            wanted = openai_format(request.form, model)
            options["response_format"] = {"type": "json_schema", "json_schema": wanted}
        # Ollama ignores `tool_choice`, and other servers refuse past calls with no tools.
        if request.native and (request.may_call or self.connection.name != "ollama"):
            options["tools"] = [{"type": "function", "function": f} for f in functions(request)]
            options |= {} if request.may_call else {"tool_choice": "none"}
        try:
            # Plain JSON both ways. The SDK's typed requests and chunks cost a quarter of a turn.
            with hangup.watching():
                stream: openai.Stream[Any] = self.client.post(
                    "/chat/completions",
                    body=options,
                    cast_to=object,
                    stream=True,
                    stream_cls=openai.Stream[object],
                    options={"security": {"bearer_auth": True}},
                )
        except openai.BadRequestError as error:
            unsupported = "max_completion_tokens" in str(error) and "support" in str(error)
            if limit != "max_tokens" or not unsupported:
                raise
            self._want_new_limit.add(model)
            return self._open(request, hangup)
        return stream

    def models(self) -> list[str]:
        self._listed_at = time.monotonic()
        with explained(self.connection, openai):
            listed = self.client.models.list(timeout=5).data or []
        for model in listed:
            for field in _CONTEXT_FIELDS:
                if isinstance(context := getattr(model, field, None), int):
                    self._contexts[model.id] = max(context, SMALLEST_CONTEXT)
            shape = getattr(model, "architecture", None)  # OpenRouter's
            if isinstance(shape, dict) and "image" in (shape.get("input_modalities") or ()):
                self._sighted.add(model.id)
        return [model.id for model in listed]

    def profile(self, model_id: str) -> Profile:
        if self._listed_at is None or time.monotonic() - self._listed_at > _LISTING_SECONDS:
            with suppress(ProviderError):
                self.models()
        if self.connection.name == "openai":
            profile = listed_profile(model_id, Profile(), provider_id="openai")
        else:
            profile = listed_profile(model_id, Profile(), provider_api_url=self.connection.base_url)
        context = self._contexts.get(model_id, profile.context)
        sees = model_id in self._sighted or openai_sees(model_id)
        return profile.model_copy(update={"context": context, "sees": sees})


def openai_sees(model_id: str) -> bool:
    return bool(_SIGHTED.match(model_id))


def _messages(request: Request) -> list[Any]:
    turns = as_json(request.opening)
    if request.images:
        images = [{"type": "image_url", "image_url": {"url": url}} for url in request.images]
        turns[-1]["content"] = [{"type": "text", "text": turns[-1]["content"]}, *images]
    return [{"role": "system", "content": request.system}, *turns, *sequel_messages(request)]


def _pieces(delta: dict[str, Any]) -> Pieces:
    # Servers disagree on the field's name, and some send both.
    thought = delta.get("reasoning_content") or delta.get("reasoning")
    if isinstance(thought, str):
        yield Thought(thought)
    text = delta.get("content") or delta.get("refusal")
    if isinstance(text, str):
        yield Words(text)


def _usage(usage: dict[str, Any]) -> Usage | None:
    read, written = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
    if not (read or written):
        return None
    details = usage.get("prompt_tokens_details") or {}
    return Usage(
        input_tokens=read,
        output_tokens=written,
        cache_read_tokens=details.get("cached_tokens") or 0,
        cache_write_tokens=details.get("cache_write_tokens") or 0,
    )
