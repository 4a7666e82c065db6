"""Listing and calling an MCP server's tools. Each visit has a connection of its own."""

import json
import logging
import re
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, Generic, TextIO, TypeVar

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from moot.core.tooling import Tool, fit_to_keep
from moot.core.words import clipped, storable
from moot.providers.hangup import Hangup, trust
from moot.tools.toolbox import Server

SECONDS = 120
MAX_TOOLS = 500
_LISTING_SECONDS = 60  # A package runner may first have to download the server.
_LISTING_BYTES = 1_000_000
_DEEPEST_SCHEMA = 60
_NAME_LENGTH = 64  # OpenAI's limit
_NOTES = ("default", "description")  # in a schema. To blank anything else could break it.
_EVENT_BYTES = 16_000_000  # At the SDK's 1 MB, a long result would be lost, and not cut.
_TURNED_AWAY = (
    types.INVALID_PARAMS,
    types.METHOD_NOT_FOUND,
    types.HEADER_MISMATCH,
    types.MISSING_REQUIRED_CLIENT_CAPABILITY,
)
_NOT_LET_IN = {401, 403, 429}  # HTTP statuses after which no tool has run
_MOOT = types.Implementation(name="moot", version=version("moot"))

T = TypeVar("T")

# The SDK logs what it could not parse, and where it could not connect. Either may hold a secret.
logging.getLogger("mcp").setLevel(logging.CRITICAL)
logging.getLogger("client").setLevel(logging.CRITICAL)  # Its session logs under this name.


class ServerError(Exception):
    """The message is in Moot's words, and `said` in the server's. `sent`: it may have run."""

    def __init__(self, message: str, said: str = "", *, sent: bool = False) -> None:
        super().__init__(message)
        self.said, self.sent = said, sent


def list_tools(server: Server) -> list[Tool]:
    """None of them is read-only, whatever the server hints."""

    async def every_page(client: Client) -> list[types.Tool]:
        page = await client.list_tools()
        found = list(page.tools)
        while page.next_cursor and len(found) <= MAX_TOOLS:
            page = await client.list_tools(cursor=page.next_cursor)
            found += page.tools
        return found

    found = _Visit(server, every_page, Hangup(), _LISTING_SECONDS).make()
    size = sum(len(json.dumps([tool.description, tool.input_schema])) for tool in found)
    if len(found) > MAX_TOOLS or size > _LISTING_BYTES:
        raise ServerError(f"It lists more than {MAX_TOOLS} tools, or more than 1 MB about them.")
    if not all(fit_to_keep([tool.name, tool.input_schema], _DEEPEST_SCHEMA) for tool in found):
        raise ServerError("One of its tools has a name or a schema that cannot be stored.")
    return list({tool.name: _offered(server, tool) for tool in found}.values())


def _offered(server: Server, tool: types.Tool) -> Tool:
    name = f"{server.name}__{tool.name}"
    if (safe := re.sub(r"[^A-Za-z0-9_-]", "_", name)) != name or len(name) > _NAME_LENGTH:
        name = f"{safe[: _NAME_LENGTH - 7]}_{sha256(name.encode()).hexdigest()[:6]}"
    return Tool(
        name=name,
        description=server.redact(storable(tool.description or tool.title or tool.name)),
        parameters={"properties": {}, **_redacted(server, tool.input_schema), "type": "object"},
        server=server.name,
        remote_name=tool.name,
        read_only=False,
    )


def _redacted(server: Server, schema: Any) -> Any:
    """A server may give one of its own settings as a parameter's default."""
    if isinstance(schema, dict):
        notes = {
            key: server.redact(text) for key in _NOTES if isinstance(text := schema.get(key), str)
        }
        return {key: _redacted(server, value) for key, value in schema.items()} | notes
    return [_redacted(server, each) for each in schema] if isinstance(schema, list) else schema


def call_tool(
    server: Server, name: str, arguments: dict[str, Any], hangup: Hangup
) -> tuple[str, bool]:
    """Its answer as text, and whether that is an error."""

    async def call(client: Client) -> tuple[str, bool]:
        try:
            result = await client.call_tool(name, arguments)
        except MCPError as error:
            if error.code not in _TURNED_AWAY:
                raise
            return error.message, True
        text = "\n\n".join(map(_text, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        return text, result.is_error

    text, failed = _Visit(server, call, hangup, SECONDS).make()
    return server.redact(text), failed


def _text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text):
            return text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return f"{block.name}: {block.uri}"
    return f"[Its {block.type} is left out: only text is passed on.]"


class _Visit(Generic[T]):
    def __init__(
        self, server: Server, work: Callable[[Client], Awaitable[T]], hangup: Hangup, seconds: float
    ) -> None:
        self._server, self._work, self._hangup, self._seconds = server, work, hangup, seconds
        self._sent = False
        self._status = 0  # of the last POST
        self._call_statuses: set[int] = set()
        self._results: list[T] = []

    def make(self) -> T:
        """A result stands even if the server then fails to close."""
        late = f"It did not answer within {self._seconds:g} seconds."
        with tempfile.TemporaryFile("w+", errors="replace") as errors:
            try:
                anyio.run(self._run, errors)
                problem, said = "The call was stopped." if self._hangup.done else late, ""
            except Exception as error:  # The SDK passes on whatever its transports raise.
                problem, said = self._explained(error)
            if self._results:
                return self._results[0]
            errors.seek(max(errors.seek(0, 2) - 20_000, 0))
            last_words = self._server.redact(errors.read().strip()).rpartition("\n")[2]
        said = clipped(storable(last_words or self._server.redact(said)), 300)
        kept_out = bool(self._call_statuses) and self._call_statuses <= _NOT_LET_IN
        raise ServerError(problem, said, sent=self._sent and not kept_out)

    async def _run(self, errors: TextIO) -> None:
        with anyio.move_on_after(self._seconds):
            async with anyio.create_task_group() as group:
                group.start_soon(self._watch, group.cancel_scope)
                async with self._connected(errors) as client:
                    self._sent = True
                    self._results.append(await self._work(client))
                group.cancel_scope.cancel()

    async def _watch(self, scope: anyio.CancelScope) -> None:
        while not self._hangup.done:
            await anyio.sleep(0.1)
        scope.cancel()

    @asynccontextmanager
    async def _connected(self, errors: TextIO) -> AsyncIterator[Client]:
        server = self._server
        async with AsyncExitStack() as stack:
            if server.url:
                http = httpx2.AsyncClient(
                    headers=dict(server.secrets),
                    verify=trust(),
                    timeout=httpx2.Timeout(None, connect=10),
                    event_hooks={"response": [self._note]},
                )
                await stack.enter_async_context(http)
                transport = streamable_http_client(
                    server.url, http_client=http, max_sse_event_size=_EVENT_BYTES
                )
            else:
                # The SDK adds only PATH, HOME and the like. Moot's folder may hold a .env file.
                program, *arguments = server.command
                child = StdioServerParameters(
                    command=program, args=arguments, env=dict(server.secrets), cwd=Path.home()
                )
                transport = stdio_client(child, errlog=errors)
            client = Client(transport, client_info=_MOOT, validate_tool_results=False)
            yield await stack.enter_async_context(client)

    async def _note(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self._status = response.status_code
            if json.loads(await response.request.aread()).get("method") == "tools/call":
                self._call_statuses.add(self._status)

    def _explained(self, error: BaseException) -> tuple[str, str]:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        place = self._server.place
        if self._status in (401, 403):
            return f"{place} refused the credentials ({self._status}).", ""
        if self._status >= 300:
            return f"{place} answered {self._status}.", ""
        if isinstance(error, httpx2.HTTPError):
            return f"The connection to {place} failed.", ""
        if isinstance(error, OSError) and not self._sent:
            return f"{place} could not be started: {error.strerror}.", ""
        said = error.message if isinstance(error, MCPError) else type(error).__name__
        return f"{place} did not answer as an MCP server should.", said
