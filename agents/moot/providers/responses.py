"""OpenAI's own Responses protocol."""

import json
import re
from typing import Any

import openai

from moot.core.models import Profile, Usage
from moot.core.prompts import Request
from moot.core.tooling import Search, tool_call
from moot.providers.base import Arguments, End, Pieces, ProviderError, Thought, Words, as_json
from moot.providers.chat import Chat, openai_sees
from moot.providers.chat_tools import functions
from moot.providers.faults import explained, refusal
from moot.providers.hangup import Hangup
from moot.providers.prices import listed_profile
from moot.providers.schemas import openai_format


class Responses(Chat):
    def _send(self, request: Request, hangup: Hangup) -> Pieces:
        effort, searches = request.call.effort, request.call.searches
        barred = request.native and not request.may_call
        items: list[dict[str, Any]] = []
        asides: set[str] = set()
        with explained(self.connection, openai):
            with hangup.watching():
                stream = self.client.responses.create(
                    model=request.model_id,
                    instructions=request.system,
                    input=_input(request),
                    max_output_tokens=request.call.max_tokens,
                    reasoning={"effort": effort} if effort else openai.omit,
                    tools=_tools(request) or openai.omit,
                    tool_choice="none" if barred else openai.omit,
                    max_tool_calls=searches or openai.omit,
                    include=["web_search_call.action.sources"] if searches else openai.omit,
                    text=_text(request),
                    store=False,
                    stream=True,
                )
            with stream:
                for event in stream:
                    yield from self._pieces(event, items, asides)

    def _pieces(self, event: Any, items: list[dict[str, Any]], asides: set[str]) -> Pieces:
        """`asides` has the messages that are commentary on the work, and not the answer."""
        match event.type:
            case "response.output_text.delta" if event.item_id in asides:
                yield Thought(event.delta or "")
            case "response.output_text.delta" | "response.refusal.delta":
                yield Words(event.delta or "")
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                yield Thought(event.delta or "")
            case "response.output_item.added" if event.item.type != "message":
                yield Thought()
            case "response.output_item.added" if event.item.phase == "commentary":
                asides.add(event.item.id)
            case "response.output_item.added":
                yield Words("\n\n" * any(item.get("type") == "message" for item in items))
            case "response.function_call_arguments.delta":
                yield Arguments(event.delta or "")
            case "response.output_item.done":  # Only here is its encrypted reasoning whole.
                items.append(event.item.to_dict(exclude_none=True, warnings=False))
            case "response.completed":
                yield _end(items, _usage(event.response))
            case "response.incomplete":
                yield End(cut_off=True, usage=_usage(event.response), searches=_searches(items))
                if getattr(event.response.incomplete_details, "reason", "") == "content_filter":
                    raise ProviderError("openai ended the reply: content_filter.", billed=True)
            case "response.failed":
                error = event.response.error
                raise refusal(self.connection, 200, error and error.to_dict())
            case "error":  # The SDK yields these, and does not raise.
                raise refusal(self.connection, 200, event.to_dict())

    def profile(self, model_id: str) -> Profile:
        fallback = Profile(context=128_000, thinks=not model_id.startswith(("gpt-3", "gpt-4")))
        profile = listed_profile(model_id, fallback, provider_id="openai")
        searches = not model_id.startswith("gpt-3")
        return profile.model_copy(update={"searches": searches, "sees": openai_sees(model_id)})


def _text(request: Request) -> Any:
    if not request.form:
        return openai.omit
    return {"format": {"type": "json_schema", **openai_format(request.form, request.model_id)}}


def _input(request: Request) -> list[Any]:
    items = _messages(request)
    if request.images:
        images = [{"type": "input_image", "image_url": u, "detail": "auto"} for u in request.images]
        items[-1]["content"] = [{"type": "input_text", "text": items[-1]["content"]}, *images]
    if not request.native:
        return [*items, *as_json(request.sequel_messages)]
    for sequel in request.sequels:  # Nothing is stored, so every item goes back.
        items += json.loads(sequel.echo)
        items += [
            {"type": "function_call_output", "call_id": result.call_id, "output": result.text}
            for result in sequel.results
        ]
    return items


def _tools(request: Request) -> list[Any]:
    """Strict mode would refuse most MCP tools' schemas."""
    ours = [{"type": "function", "strict": False, **function} for function in functions(request)]
    return [{"type": "web_search"}, *ours] if request.call.searches else ours


def _end(items: list[dict[str, Any]], usage: Usage | None) -> End:
    calls = tuple(
        tool_call(item.get("call_id", ""), item.get("name", ""), item.get("arguments", ""))
        for item in items
        if item.get("type") == "function_call"
    )
    return End(False, usage, calls, json.dumps(items) if calls else "", _searches(items))


def _searches(items: list[dict[str, Any]]) -> tuple[Search, ...]:
    searches = []
    for item in (item for item in items if item.get("type") == "web_search_call"):
        action = item.get("action", {})
        queries = action.get("queries") or [action.get("query") or action.get("url", "")]
        found = [*action.get("sources", ()), *item.get("results", ())]
        links = tuple(each["url"] for each in found if "url" in each)
        error = "The search failed." * (item.get("status") == "failed")
        searches.append(Search(query="; ".join(queries), links=links, error=error))
    return tuple(searches)


def _messages(request: Request) -> list[Any]:
    """From gpt-5.6 the cache matches only at breakpoints, so each is kept in later requests."""
    version = re.match(r"gpt-(\d+)(?:\.(\d+))?", request.model_id)
    if not version or (int(version[1]), int(version[2] or 0)) < (5, 6):
        return as_json(request.opening)
    mark = {"type": "input_text", "prompt_cache_breakpoint": {"mode": "explicit"}}
    history = [
        {"role": m.role, "content": [{**mark, "text": m.text}] if m.role == "user" else m.text}
        for m in request.history
    ]
    return [*history, {"role": "user", "content": request.closing}]


def _usage(response: Any) -> Usage | None:
    if not (usage := response.usage):
        return None
    details = usage.input_tokens_details
    return Usage(
        input_tokens=usage.input_tokens or 0,
        output_tokens=usage.output_tokens or 0,
        cache_read_tokens=getattr(details, "cached_tokens", 0) or 0,
        cache_write_tokens=getattr(details, "cache_write_tokens", 0) or 0,
        searches=sum(item.type == "web_search_call" for item in response.output or ()),
    )
