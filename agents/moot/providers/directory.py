"""The providers that are set up, and the models that a new session should use."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from itertools import cycle

from moot import plugins
from moot.core.errors import Invalid
from moot.core.models import AGENT, FREE, MANUAL, Profile, is_agent, is_outside
from moot.core.spec import Spec
from moot.providers import installed
from moot.providers.base import Connection, Kind, Provider, ProviderError

HOSTED_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
RESERVED = ("ollama", "local", MANUAL, AGENT, "a2a")

# The newest general-purpose models whose price is on record, so that a cap in dollars works.
_PREFERRED = {"anthropic": "claude-sonnet-5-6", "openai": "gpt-6.2-sol"}
_AGENT_CONTEXT = 128_000  # A guess, which a session's `models` can correct.
_NOT_FOR_CHAT = re.compile(
    r"embed|whisper|tts|dall-e|image|moderation|rerank|audio|realtime|transcribe"
    r"|^(sora|davinci|babbage)-"
)
_CLASSES: dict[Kind, str] = {
    "anthropic": "messages.Messages",
    "responses": "responses.Responses",
    "chat": "chat.Chat",
    "ollama": "ollama.Ollama",
    "local": "local.Local",
    "plugin": "installed.Installed",
    "a2a": "a2a.RemoteAgents",
}


def kind_of(name: str, base_url: str) -> Kind:
    if name == "anthropic":
        return "anthropic"
    return "responses" if name == "openai" and not base_url else "chat"


def from_environment(environ: Mapping[str, str]) -> list[Connection]:
    from moot.providers.ollama import ollama_url

    found = []
    for name, hosted in HOSTED_URLS.items():
        key = environ.get(f"{name.upper()}_API_KEY", "").strip()
        url = environ.get(f"{name.upper()}_BASE_URL", "").strip()
        if key or url:
            found.append(Connection(name, kind_of(name, url), url or hosted, key, "environment"))
    ollama = Connection("ollama", "ollama", ollama_url(environ.get("OLLAMA_HOST", "")))
    return [*found, *_from_plugins(environ), ollama, Connection("local", "local")]


def _from_plugins(environ: Mapping[str, str]) -> Iterator[Connection]:
    for plugin in plugins.usable("provider", [*HOSTED_URLS, *RESERVED]):
        connection = installed.connection(plugin.name, environ)
        provider_for(connection)  # Only loading it shows whether it can be used.
        if not plugin.problem:
            yield connection


@lru_cache(maxsize=32)
def provider_for(connection: Connection) -> Provider:
    """Kept, since an SDK client is slow to make and a local model far slower."""
    module, name = _CLASSES[connection.kind].split(".")
    provider: Provider = getattr(import_module(f"moot.providers.{module}"), name)(connection)
    return provider


@dataclass(frozen=True)
class Checkup:
    connection: Connection
    models: tuple[str, ...] = ()  # full names
    problem: str | None = None


class Directory:
    def __init__(self, connections: Iterable[Connection], chosen: Mapping[str, str]) -> None:
        """`chosen` has, by connection, the id that the owner prefers for new sessions."""
        self.connections = {connection.name: connection for connection in connections}
        self.chosen = chosen

    def provider(self, model: str) -> Provider:
        name = model.partition(":")[0]
        if name in self.connections:
            return provider_for(self.connections[name])
        if name in HOSTED_URLS:
            fix = f"Add one in Settings, or set {name.upper()}_API_KEY"
            raise ProviderError(f"There is no API key for {name}. {fix}.")
        absent = f"There is no provider named “{name}”. Add it in Settings."
        raise ProviderError(plugins.problem_with("provider", name) or absent)

    def profiles(self, models: Iterable[str]) -> dict[str, Profile]:
        return {model: self._profile(model) for model in models}

    def _profile(self, model: str) -> Profile:
        name, _, model_id = model.partition(":")
        if model == MANUAL:
            return Profile(context=10**8, prices=FREE)
        if is_agent(model):
            return Profile(context=_AGENT_CONTEXT, prices=FREE)
        if name in HOSTED_URLS and name not in self.connections:
            # Its turns will fail and ask for the key, and the session can go on once it is there.
            return provider_for(Connection(name, kind_of(name, ""))).profile(model_id)
        if name not in self.connections:
            known = ", ".join(dict.fromkeys([*HOSTED_URLS, *self.connections]))
            absent = f"“{model}” names no provider. Choose from: {known}."
            raise Invalid(plugins.problem_with("provider", name) or absent, ("model",))
        return self.provider(model).profile(model_id)

    def check(self, name: str) -> Checkup:
        connection = self.connections[name]
        try:
            ids = provider_for(connection).models()
        except ProviderError as error:
            return Checkup(connection, problem=connection.redact(str(error)))
        if name == "local" and name in self.chosen:
            ids = list(dict.fromkeys([*ids, self.chosen[name]]))
        return Checkup(connection, tuple(f"{name}:{i}" for i in ids if not _NOT_FOR_CHAT.search(i)))

    def defaults(self) -> list[str]:
        """One model from each provider. The built-in one is used only when it is all there is."""
        found = [m for name in self.connections if name != "local" and (m := self.default(name))]
        return found or [model for model in [self.default("local")] if model]

    def default(self, name: str, checkup: Checkup | None = None) -> str | None:
        if self.connections[name].kind == "a2a":  # Someone else's agent is seated only by name.
            return None
        if name in self.chosen and name not in RESERVED:
            return f"{name}:{self.chosen[name]}"
        preferred = f"{name}:{self.chosen.get(name) or _PREFERRED.get(name)}"
        if self.connections[name].base_url == HOSTED_URLS.get(name):
            return preferred
        listed = (checkup or self.check(name)).models
        if listed and preferred not in listed:
            return listed[0]
        return preferred if listed or name in HOSTED_URLS else None

    def cast(self, spec: Spec) -> Spec:
        """The spec with a model for every seat and for the clerk."""
        named = [name for name in spec.model_names if not is_outside(name)]
        named = [name for name in named if not name.startswith("a2a:")]  # They are guests too.
        if spec.model:
            pool = [spec.model]
        elif all(seat.model for seat in spec.seats):
            pool = named or self.defaults() or [MANUAL]
        elif not (pool := self.defaults() or named):
            raise Invalid(
                "no model is set up. An administrator can download a small one, or add a key: "
                "the home page has both, and “moot doctor” shows what was found"
            )
        turns = cycle(pool)
        seats = [s if s.model else s.model_copy(update={"model": next(turns)}) for s in spec.seats]
        slow = any(str(seat.model).startswith("local:") for seat in seats)
        length = spec.length or ("short" if slow else "medium")
        return spec.model_copy(update={"seats": tuple(seats), "model": pool[0], "length": length})
