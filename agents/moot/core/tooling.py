"""What a turn records of its tools: the offer, each call, and what came of it."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from moot.core.values import Frozen
from moot.core.words import clipped, storable

WEB_SEARCH = "web_search"
NETWORK = "network:"  # starts a network's name among a session's tools, as in network:lab/panel
_DEEPEST = 20

UseStatus = Literal["asked", "waiting", "running", "done", "failed", "refused", "unknown"]


class Tool(Frozen):
    name: str  # what a model calls it
    description: str
    parameters: dict[str, Any]  # a JSON schema
    server: str | None = None  # the MCP server, or the network, that has it
    remote_name: str | None = None  # and what it is called there
    read_only: bool = True  # for an MCP tool, on the owner's word alone

    @property
    def in_a_network(self) -> bool:
        return bool(self.server and self.server.startswith(NETWORK))

    @property
    def title(self) -> str:
        return f"{self.remote_name} on {self.server}" if self.server else self.name


class Tooling(Frozen):
    """The terms on which a turn has its tools."""

    left: int  # how many more calls it may make
    mark: str  # starts a call in words. It is new each turn, so no document or peer can know it
    in_words: bool = False


class Search(Frozen):
    """One that a provider ran for its own model."""

    query: str
    links: tuple[str, ...] = ()
    error: str = ""


class ToolCall(Frozen):
    call_id: str  # the provider's
    tool: str
    arguments: dict[str, Any] = {}
    malformed: bool = False  # its arguments could not be read


@dataclass(frozen=True)
class ToolUse:
    id: str
    turn: str
    call_id: str | None  # None where the provider ran the tool itself
    tool: str
    arguments: dict[str, Any]
    malformed: bool = False
    status: UseStatus = "asked"
    output: str = ""  # the tool's own words; or, if refused or unknown, Moot's
    links: tuple[str, ...] = ()  # the addresses that it found or opened
    decision: str | None = None

    @property
    def result(self) -> str | None:
        """None unless the tool ran, and gave an answer."""
        return self.output if self.status == "done" else None

    @property
    def settled(self) -> bool:
        return self.status not in ("asked", "waiting", "running")


@dataclass(frozen=True)
class Exchange:
    """A reply that ended in calls. The model is asked again once they are all settled."""

    attempt: int
    text: str
    uses: tuple[str, ...]
    echo: str  # the reply in its provider's own JSON, which must go back unaltered
    tokens: int
    answered: bool = False


def tool_call(call_id: str, name: str, arguments: str) -> ToolCall:
    call = ToolCall(call_id=storable(call_id), tool=clipped(storable(name), 80), malformed=True)
    try:
        given = json.loads(arguments or "{}")
        json.dumps(given, allow_nan=False)
    except (ValueError, RecursionError):
        return call
    if not isinstance(given, dict) or not fit_to_keep(given):
        return call
    return call.model_copy(update={"arguments": given, "malformed": False})


def fit_to_keep(value: Any, depth: int = _DEEPEST) -> bool:
    if isinstance(value, dict | list):
        inner = [*value, *value.values()] if isinstance(value, dict) else value
        return depth > 0 and all(fit_to_keep(item, depth - 1) for item in inner)
    return not isinstance(value, str) or storable(value) == value


def exact_json(value: object, indent: int | None = None) -> str:
    """With invisible characters spelt out, so that what a person reads is what is sent."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text)
