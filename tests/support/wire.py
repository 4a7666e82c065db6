"""A reply as each protocol's server-sent events.

`calls` takes (id, name, arguments as JSON), and puts before them the reasoning that must come back.
"""

import json

SEAL = "sealed-reasoning"
FOUND = "https://example.org/fares"


class Chat:
    def start(self):
        return [self._chunk({"role": "assistant", "content": None})]

    def words(self, text):
        return [self._chunk({"content": text})]

    def thought(self, text):
        return [self._chunk({"reasoning_content": text})]

    def calls(self, calls):
        detail = {"type": "reasoning.text", "index": 0}
        deltas = [
            {"reasoning_content": "Add ", "reasoning_details": [detail | {"text": "Add "}]},
            {"reasoning_content": "up.", "reasoning_details": [detail | {"text": "up."}]},
            {"reasoning_details": [detail | {"signature": SEAL}]},
        ]
        for index, (call_id, name, arguments) in enumerate(calls):
            first = {"id": call_id, "function": {"name": name, "arguments": arguments[:5]}}
            for part in (first, {"function": {"arguments": arguments[5:]}}):
                deltas.append({"tool_calls": [{"index": index, **part}]})
        return list(map(self._chunk, deltas))

    def end(self, cut_off, usage):
        events = [self._chunk({}, "length" if cut_off else "stop")]
        if usage:
            counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
            events.append({"id": "c", "choices": [], "usage": counts})
        return [*events, "[DONE]"]

    def error(self, code):
        return [{"error": {"code": code, "message": "Something gave way."}}]

    def _chunk(self, delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return {"id": "c", "object": "chat.completion.chunk", "choices": [choice]}


class Messages:
    _index = 0

    def start(self):
        message = {"id": "m", "role": "assistant", "content": [], "usage": {"output_tokens": 0}}
        block = {"type": "text", "text": ""}
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
        ]

    def words(self, text):
        delta = {"type": "text_delta", "text": text}
        return [{"type": "content_block_delta", "index": 0, "delta": delta}]

    def thought(self, text):
        delta = {"type": "thinking_delta", "thinking": text}
        return [{"type": "content_block_delta", "index": 0, "delta": delta}]

    def calls(self, calls):
        events = self._block(
            {"type": "thinking", "thinking": "", "signature": ""},
            {"type": "thinking_delta", "thinking": "Add up."},
            {"type": "signature_delta", "signature": SEAL},
        )
        for call_id, name, arguments in calls:
            events += self._use("tool_use", call_id, name, arguments)
        return events

    def searched(self, query):
        found = [{"type": "web_search_result", "url": FOUND, "encrypted_content": SEAL}]
        return [
            *self._use("server_tool_use", "s1", "web_search", json.dumps({"query": query})),
            *self._block({"type": "web_search_tool_result", "tool_use_id": "s1", "content": found}),
        ]

    def _use(self, kind, call_id, name, arguments):
        parts = (arguments[:5], arguments[5:])
        deltas = ({"type": "input_json_delta", "partial_json": part} for part in parts)
        return self._block({"type": kind, "id": call_id, "name": name, "input": {}}, *deltas)

    def _block(self, block, *deltas):
        self._index += 1
        return [
            {"type": "content_block_start", "index": self._index, "content_block": block},
            *({"type": "content_block_delta", "index": self._index, "delta": d} for d in deltas),
            {"type": "content_block_stop", "index": self._index},
        ]

    def end(self, cut_off, usage):
        counts = {"input_tokens": usage[0], "output_tokens": usage[1]} if usage else {}
        delta = {"stop_reason": "max_tokens" if cut_off else "end_turn"}
        return [
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": delta, "usage": counts},
            {"type": "message_stop"},
        ]

    def error(self, code):
        return [{"type": "error", "error": {"type": code, "message": "Something gave way."}}]


class Responses:
    def start(self):
        return [{"type": "response.created", "response": {"id": "r"}}]

    def words(self, text):
        return [{"type": "response.output_text.delta", "delta": text}]

    def thought(self, text):
        return [{"type": "response.reasoning_summary_text.delta", "delta": text}]

    def calls(self, calls):
        items = [{"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": SEAL}]
        items += [
            {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}
            for call_id, name, arguments in calls
        ]
        return [{"type": "response.output_item.done", "item": item} for item in items]

    def searched(self, query):
        action = {"type": "search", "query": query, "sources": [{"type": "url", "url": FOUND}]}
        item = {"type": "web_search_call", "id": "s1", "status": "completed", "action": action}
        return [{"type": "response.output_item.done", "item": item}]

    def end(self, cut_off, usage):
        response = {"id": "r"}
        if usage:
            response["usage"] = {"input_tokens": usage[0], "output_tokens": usage[1]}
        if cut_off:
            response["incomplete_details"] = {"reason": "max_output_tokens"}
        kind = "response.incomplete" if cut_off else "response.completed"
        return [{"type": kind, "response": response}]

    def error(self, code):
        return [{"type": "error", "code": code, "message": "Something gave way."}]


BY_PATH = {"/v1/chat/completions": Chat, "/v1/messages": Messages, "/v1/responses": Responses}
