"""Tool calling, and the provider's own web search, in Anthropic's Messages protocol."""

import json
from collections import defaultdict
from typing import Any

from moot.core.prompts import Request
from moot.core.tooling import WEB_SEARCH, Search, tool_call
from moot.providers.base import End, as_json
from moot.providers.schemas import parameters

_FIELDS = {"text_delta": "text", "thinking_delta": "thinking", "signature_delta": "signature"}
_THINKING = ("thinking", "redacted_thinking")


def tools(request: Request) -> list[Any]:
    search = {"type": "web_search_20250305", "name": WEB_SEARCH, "max_uses": request.call.searches}
    ours = [
        {"name": tool.name, "description": tool.description, "input_schema": parameters(tool)}
        for tool in (request.tools if request.native else ())
    ]
    return [search, *ours] if request.call.searches else ours


def sequel_messages(request: Request, *, with_thinking: bool) -> list[Any]:
    if not request.native:
        return as_json(request.sequel_messages)
    messages: list[Any] = []
    for sequel in request.sequels:
        results = [
            {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": failed}
            for call_id, text, failed in sequel.results
        ]
        said = [b for b in json.loads(sequel.echo) if with_thinking or b["type"] not in _THINKING]
        messages.append({"role": "assistant", "content": said})
        messages.append({"role": "user", "content": results})
    if messages:
        messages[-1]["content"][-1]["cache_control"] = {"type": "ephemeral"}
    return messages


class Gathered:
    """The reply's blocks. Its thinking must go back unaltered, and so must what it searched."""

    def __init__(self) -> None:
        self._blocks: dict[int, dict[str, Any]] = defaultdict(dict)
        self._inputs: dict[int, str] = defaultdict(str)

    def add(self, event: Any) -> None:
        if event.type == "content_block_start":
            self._blocks[event.index] = event.content_block.to_dict(warnings=False)
        elif event.type == "content_block_delta":
            block, delta = self._blocks[event.index], event.delta
            if name := _FIELDS.get(delta.type):
                block[name] = (block.get(name) or "") + (getattr(delta, name) or "")
            elif delta.type == "input_json_delta":
                self._inputs[event.index] += delta.partial_json or ""
            elif delta.type == "citations_delta":
                cited = delta.citation.to_dict(warnings=False)
                block["citations"] = [*(block.get("citations") or ()), cited]

    def end(self, end: End) -> End:
        found = {block.get("tool_use_id"): block.get("content") for block in self._blocks.values()}
        calls, searches = [], []
        for index, block in self._blocks.items():
            if block.get("type") in ("tool_use", "server_tool_use"):
                given = self._inputs[index] or json.dumps(block.get("input") or {})
                call = tool_call(block.get("id") or "", block.get("name") or "", given)
                block["input"] = call.arguments
                if block["type"] == "server_tool_use":
                    searches.append(_search(call.arguments, found.get(call.call_id)))
                elif not end.cut_off:
                    calls.append(call)
        # The API refuses a text block that is blank.
        kept = [b for b in self._blocks.values() if b.get("text", "?").strip()]
        echo = json.dumps(kept) if calls else ""
        return End(end.cut_off, end.usage, tuple(calls), echo, tuple(searches))


def _search(arguments: dict[str, Any], found: Any) -> Search:
    query = str(arguments.get("query", ""))
    if isinstance(found, dict):
        return Search(query=query, error=str(found.get("error_code") or "failed"))
    return Search(query=query, links=tuple(each.get("url") or "" for each in found or ()))
