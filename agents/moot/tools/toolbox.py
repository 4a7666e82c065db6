"""What the owner has set up for tools to reach."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from moot.core.tooling import Tool

_SHORTEST_SECRET = 6


@dataclass(frozen=True)
class Server:
    """An MCP server: a `command` to start, or a `url`. Either may hold a secret too."""

    name: str
    command: tuple[str, ...] = field(default=(), repr=False)
    url: str = field(default="", repr=False)
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)  # variables, or headers
    tools: tuple[Tool, ...] = ()  # as last listed, and as the owner marked them

    @property
    def place(self) -> str:
        """All that a page may show."""
        return host_of(self.url) if self.url else "".join(self.command[:1])

    def redact(self, text: str) -> str:
        values = self.secrets.values()
        tokens = (value.rpartition(" ")[2] for value in values)  # as after "Bearer"
        for secret in [self.url, *values, *tokens]:
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[secret]")
        return text


@dataclass(frozen=True)
class Toolbox:
    servers: Mapping[str, Server] = field(default_factory=dict)
    search_url: str = field(default="", repr=False)


def host_of(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]
