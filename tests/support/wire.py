"""A reply as each protocol's server-sent events."""


class Chat:
    def start(self):
        return [self._chunk({"role": "assistant", "content": None})]

    def words(self, text):
        return [self._chunk({"content": text})]

    def thought(self, text):
        return [self._chunk({"reasoning_content": text})]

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
