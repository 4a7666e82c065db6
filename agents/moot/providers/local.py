"""Small open models, run inside this process by mistral.rs."""

import json
import os
import threading
from importlib import import_module
from pathlib import Path
from typing import Any

from moot.core.models import FREE, SMALLEST_CONTEXT, Profile, Usage
from moot.core.prompts import Request
from moot.providers import grammar, hub
from moot.providers.base import Connection, End, Pieces, Provider, ProviderError, Words, as_json
from moot.providers.hangup import Hangup
from moot.providers.shapes import shape

# A CPU reads about a hundred tokens a second, so past this a summary is quicker than rereading.
_CONTEXT = 4096
# Where a grammar allows nothing more, the runtime writes empty tokens up to the limit.
_STOP = r"\n\n\n"


class Local(Provider):
    """One model stays warm. Asking for another replaces it."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._lock = threading.Lock()
        self._warm: tuple[Path, Any] | None = None

    def stream(self, request: Request, hangup: Hangup) -> Pieces:
        runner = self._load(request.model_id)
        import mistralrs

        # A grammar leaves no room for reasoning, and a form matters more.
        thinks = bool(request.call.effort) and not request.form
        chat = mistralrs.ChatCompletionRequest(
            model="default",
            messages=[{"role": "system", "content": request.system}, *as_json(request.messages)],
            max_tokens=request.call.max_tokens,
            temperature=0.6,
            top_p=0.9,
            top_k=40,
            # It would count against every choice and digit that the prompt or the reply has used.
            repetition_penalty=None if request.form else 1.1,
            enable_thinking=thinks,
            grammar=None if thinks else f"({shape(request)})({_STOP})?",
            stop_seqs=None if thinks else ["\n\n\n"],
            grammar_type=None if thinks else "regex",
            stream=True,
        )
        held = ""
        try:
            with self._lock:  # Two threads in this call at once raise “Already borrowed”.
                chunks = runner.send_chat_completion_request(chat)
            for chunk in chunks:
                if hangup.done:
                    return
                choice = chunk.choices[0]
                text = choice.delta.content or ""
                if request.form:  # It comes whole, since its strings may need trimming.
                    held += text
                    text = grammar.trimmed(held, request.form) if choice.finish_reason else ""
                yield Words(text)
                if choice.finish_reason:
                    yield End(choice.finish_reason == "length", _usage(chunk.usage))
        except ValueError as error:
            raise ProviderError(f"The built-in model failed: {error}", billed=True) from None

    def models(self) -> list[str]:
        if not hub.runtime_installed():
            raise ProviderError(hub.NO_RUNTIME)
        return [offer.id for offer in hub.OFFERS if hub.locate(offer.id)]

    def profile(self, model_id: str) -> Profile:
        context = _CONTEXT
        if folder := hub.locate(model_id):
            try:
                config = json.loads((folder / "config.json").read_bytes())
                context = min(context, int(config["max_position_embeddings"]))
            except (OSError, ValueError, KeyError, TypeError):
                pass
        return Profile(context=max(context, SMALLEST_CONTEXT), prices=FREE, calls_tools=False)

    def _load(self, model_id: str) -> Any:
        if not hub.runtime_installed():
            raise ProviderError(hub.NO_RUNTIME)
        os.environ.setdefault("RUST_LOG", "error")
        runtime: Any = import_module("mistralrs")  # Its stubs do not match the module.
        folder = hub.download(model_id)
        # F16 is much faster than BF16 on a CPU, but some other models overflow it.
        tried = any(offer.id == model_id for offer in hub.OFFERS)
        dtype = runtime.ModelDType.F16 if tried else runtime.ModelDType.Auto
        with self._lock:
            if self._warm is None or self._warm[0] != folder:
                self._warm = None
                try:
                    which = runtime.Which.Plain(model_id=str(folder), dtype=dtype)
                    # On a CPU, two replies at once take several times as long as two in a row.
                    self._warm = folder, runtime.Runner(which=which, max_seqs=1)
                except ValueError as error:
                    raise ProviderError(f"Could not load {model_id}: {error}") from None
            return self._warm[1]


def _usage(usage: Any) -> Usage | None:
    return usage and Usage(input_tokens=usage.prompt_tokens, output_tokens=usage.completion_tokens)
