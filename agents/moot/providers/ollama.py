"""Ollama: Chat Completions for turns, and its own API for what it holds."""

import re
from typing import Any

import httpx2

from moot.core.models import FREE, SMALLEST_CONTEXT, Profile
from moot.core.prompts import Request
from moot.providers.base import Connection, Pieces, Provider, ProviderError
from moot.providers.hangup import Hangup, trust

# Ollama drops the start of a longer prompt without saying so. This is its smallest default.
_DEFAULT_CONTEXT = 4096


class Ollama(Provider):
    """Every home page looks for Ollama, so that much is done without loading the OpenAI SDK."""

    _chat: Provider | None = None

    def stream(self, request: Request, hangup: Hangup) -> Pieces:
        from moot.providers.chat import Chat

        if self._chat is None:
            url = f"{self.connection.base_url}/v1"
            self._chat = Chat(Connection(self.connection.name, "chat", url))
        return self._chat.stream(request, hangup)

    def models(self) -> list[str]:
        listed = self._ask("GET", "tags").get("models") or []
        return [model["name"] for model in listed]

    def profile(self, model_id: str) -> Profile:
        try:
            shown = self._ask("POST", "show", json={"model": model_id})
        except ProviderError:
            shown = {}
        stated = re.search(r"^num_ctx +(\d+)", shown.get("parameters") or "", re.MULTILINE)
        context = int(stated[1]) if stated else _DEFAULT_CONTEXT
        info = shown.get("model_info") or {}
        trained = [size for key, size in info.items() if key.endswith(".context_length")]
        capabilities = shown.get("capabilities") or ()
        return Profile(
            context=max(min([context, *trained]), SMALLEST_CONTEXT),
            prices=() if shown.get("remote_host") else FREE,
            thinks="thinking" in capabilities,
            sees="vision" in capabilities,
            calls_tools="tools" in capabilities or not capabilities,
        )

    def _ask(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        url = self.connection.base_url
        try:
            timeout = httpx2.Timeout(3, connect=0.5)
            response = httpx2.request(
                method, f"{url}/api/{path}", timeout=timeout, verify=trust(), **options
            )
            return dict(response.raise_for_status().json())
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, TypeError):
            raise ProviderError(f"No Ollama is answering at {self.connection.address}.") from None


def ollama_url(host: str) -> str:
    """`OLLAMA_HOST` as Ollama reads it: the scheme, the host and the port are each optional."""
    scheme, _, rest = host.strip().rstrip("/").rpartition("://")
    address, slash, path = rest.partition("/")
    if not scheme and not re.search(r":\d+$", address):
        address += ":11434"
    address = re.sub(r"^(0\.0\.0\.0)?(?=:|$)", "127.0.0.1", address)
    return f"{scheme or 'http'}://{address}{slash}{path}"
