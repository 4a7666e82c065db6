"""The SDK's JSON-RPC endpoint, and the rules of the specification that it leaves out."""

import json
from collections.abc import AsyncIterable, AsyncIterator
from typing import Any

from a2a.server.context import ServerCallContext
from a2a.server.routes.common import DefaultServerCallContextBuilder
from a2a.server.routes.jsonrpc_dispatcher import JsonRpcDispatcher
from a2a.utils import errors
from sse_starlette import EventSourceResponse
from starlette.requests import Request

from moderator.protocols.a2a_card import VERSIONS
from moderator.protocols.a2a_server import Handler
from moderator.protocols.gate import Application
from moderator.protocols.meetings import Caller

_OLD = "0.3"  # It is also what a request with no version means.


def over_http(caller: Caller) -> Application:
    async def application(scope: Any, receive: Any, send: Any) -> None:
        request = Request(scope, receive)
        dispatcher = JsonRpcDispatcher(Handler(caller), _KnownVersions(), enable_v0_3_compat=True)
        response = await dispatcher.handle_requests(request)
        if isinstance(response, EventSourceResponse) and _version(request) == _OLD:
            response.body_iterator = _with_a_final_event(response.body_iterator)
        await response(scope, receive, send)

    return application


def _version(request: Request) -> str:
    return ".".join((request.headers.get("A2A-Version") or _OLD).split(".")[:2])


class _KnownVersions(DefaultServerCallContextBuilder):
    def build(self, request: Request) -> ServerCallContext:
        """The SDK compares only the major version."""
        if _version(request) not in VERSIONS:
            raise errors.VersionNotSupportedError(f"Moot speaks A2A {' and '.join(VERSIONS)}.")
        return super().build(request)


async def _with_a_final_event(events: AsyncIterable[Any]) -> AsyncIterator[Any]:
    """A stream also ends when input is required, and the SDK marks only a task's own end."""
    async for event in events:
        data = json.loads(event["data"])
        update = data.get("result", {})
        if "final" in update and update["status"]["state"] == "input-required":
            update["final"] = True
        yield event | {"data": json.dumps(data)}
