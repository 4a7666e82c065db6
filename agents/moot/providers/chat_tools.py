"""Tool calling in Chat Completions."""

import json
from typing import Any

from moot.core.prompts import Request
from moot.core.tooling import tool_call
from moot.providers.base import Arguments, End, Pieces, as_json
from moot.providers.schemas import parameters

_TEXTS = ("content", "reasoning_content", "reasoning")


def functions(request: Request) -> list[dict[str, Any]]:
    """For both of OpenAI's protocols."""
    return [
        {"name": tool.name, "description": tool.description, "parameters": parameters(tool)}
        for tool in (request.tools if request.native else ())
    ]


def sequel_messages(request: Request) -> list[Any]:
    if not request.native:
        return as_json(request.sequel_messages)
    messages = []
    for sequel in request.sequels:
        messages.append(json.loads(sequel.echo))
        messages += [
            {"role": "tool", "tool_call_id": result.call_id, "content": result.text}
            for result in sequel.results
        ]
    return messages


class Gathered:
    """The assistant's message, put together from its deltas.

    Servers want their own additions back: DeepSeek its reasoning, OpenRouter its
    `reasoning_details`, and Gemini the signature in a call's `extra_content`.
    """

    def __init__(self) -> None:
        self._texts: dict[str, list[str]] = {}
        self._details: list[dict[str, Any]] = []
        self._calls: list[dict[str, Any]] = []
        self._by_index: dict[int | None, dict[str, Any]] = {}

    def add(self, delta: dict[str, Any]) -> Pieces:
        for name in _TEXTS:
            if isinstance(text := delta.get(name), str):
                self._texts.setdefault(name, []).append(text)
        for detail in delta.get("reasoning_details") or ():
            self._add_detail(dict(detail))
        for part in delta.get("tool_calls") or ():
            yield Arguments(self._add_call(part))

    def _add_detail(self, detail: dict[str, Any]) -> None:
        last = self._details[-1] if self._details else {}
        key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type", ""))
        if key and all(last.get(name) == detail.get(name) for name in ("type", "index")):
            whole = (last.get(key) or "") + (detail.get(key) or "")
            last |= {name: value for name, value in detail.items() if value} | {key: whole}
        else:
            self._details.append(detail)

    def _add_call(self, part: dict[str, Any]) -> str:
        index, named, function = part.get("index"), part.get("id"), part.get("function") or {}
        call, name = self._by_index.get(index), function.get("name")
        if not call or (name and named not in (None, "", call["id"])):  # Some use one index.
            call_id = named or f"call{len(self._calls):05}"
            call = {"id": call_id, "type": "function", "function": {"name": "", "arguments": ""}}
            self._by_index[index] = call
            self._calls.append(call)
        if extra := part.get("extra_content"):
            call["extra_content"] = extra
        given = function.get("arguments") or ""
        arguments = given if isinstance(given, str) else json.dumps(given)
        call["function"]["name"] = name or call["function"]["name"]
        call["function"]["arguments"] += arguments
        return arguments

    def end(self, end: End) -> End:
        if end.cut_off or not self._calls:
            return end
        calls = [tool_call(call["id"], **call["function"]) for call in self._calls]
        message: dict[str, Any] = {name: "".join(texts) for name, texts in self._texts.items()}
        message |= {"reasoning_details": self._details} if self._details else {}
        message |= {"role": "assistant", "content": message.get("content") or None}
        # Servers parse these again, so broken arguments cannot go back as they came.
        message["tool_calls"] = [
            sent | {"function": {"name": call.tool, "arguments": json.dumps(call.arguments)}}
            for sent, call in zip(self._calls, calls, strict=True)
        ]
        return End(usage=end.usage, calls=tuple(calls), echo=json.dumps(message))
