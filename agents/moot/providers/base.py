"""What every provider has in common."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from moot.core.calls import Fault, FaultKind
from moot.core.models import Profile, Usage
from moot.core.prompts import Message, Request
from moot.core.tooling import Search, ToolCall
from moot.providers.hangup import Hangup

Kind = Literal["anthropic", "responses", "chat", "ollama", "local", "plugin", "a2a"]


@dataclass(frozen=True)
class Connection:
    """Where the models named `name:ID` live."""

    name: str
    kind: Kind
    base_url: str = ""
    key: str = field(default="", repr=False)
    source: Literal["environment", "settings", "default"] = "default"
    agents: tuple["Connection", ...] = ()  # for `a2a`, whose every model has its own address

    @property
    def address(self) -> str:
        """Its host and port. The rest of a URL from the environment may hold a secret."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    def redact(self, text: str) -> str:
        """Servers quote a bad key back in their errors."""
        return text.replace(self.key, "[key]") if len(self.key) >= 6 else text


@dataclass(frozen=True)
class Words:
    text: str


@dataclass(frozen=True)
class Thought:
    """Reasoning, which is never part of the turn. It may be empty: a sign of life."""

    text: str = ""


@dataclass(frozen=True)
class Arguments:
    """Part of a tool call. It only counts towards the limit: `End` has the calls whole."""

    text: str


@dataclass(frozen=True)
class End:
    """The provider's own word that the reply is whole. A stream without one was dropped."""

    cut_off: bool = False
    usage: Usage | None = None
    calls: tuple[ToolCall, ...] = ()
    echo: str = ""  # the reply as JSON, to send back with the calls' results
    searches: tuple[Search, ...] = ()


Piece = Words | Thought | Arguments | End
Pieces = Generator[Piece, None, None]
Send = Callable[[Request, Hangup], Pieces]


def as_json(messages: Iterable[Message]) -> list[Any]:
    """Every protocol takes plain text in this shape."""
    return [{"role": message.role, "content": message.text} for message in messages]


class ProviderError(Exception):
    """`billed` is False where the provider turned the request away before starting on it.

    `maybe_form` is True where the same request might pass without its schema,
    `maybe_tools` where it might without its tools, and `maybe_effort` without its effort.
    """

    def __init__(
        self,
        message: str,
        kind: FaultKind = "final",
        *,
        wait: float | None = None,
        billed: bool = False,
        maybe_form: bool = False,
        maybe_tools: bool = False,
        maybe_effort: bool = False,
    ) -> None:
        super().__init__(message)
        self.fault = Fault(kind=kind, message=message, wait=wait, maybe_tools=maybe_tools)
        self.billed = billed
        self.maybe_form = maybe_form
        self.maybe_effort = maybe_effort


class Provider:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def stream(self, request: Request, hangup: Hangup) -> Pieces:
        """One reply. Raises `ProviderError`, and never retries: the engine does that."""
        raise NotImplementedError

    def models(self) -> list[str]:
        """The ids on offer. Raises `ProviderError`, so it doubles as the connection test."""
        raise NotImplementedError

    def profile(self, model_id: str) -> Profile:
        """Its best knowledge of a model. Never raises."""
        raise NotImplementedError
