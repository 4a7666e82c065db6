"""The SDK's JSON-RPC endpoint, and the rules of the specification that it leaves out."""

import asyncio
import json
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import suppress
from typing import Any

from a2a.server.request_handlers.response_helpers import build_error_response
from a2a.server.routes.jsonrpc_dispatcher import JsonRpcDispatcher
from a2a.types import TaskState
from a2a.utils import errors
from sse_starlette import EventSourceResponse
from starlette.requests import Request
from starlette.responses import Response

from moderator.protocols.a2a_card import VERSIONS
from moderator.protocols.a2a_server import Handler
from moderator.protocols.gate import Application, id_of
from moderator.protocols.meetings import REVOKED, Caller
from moot.core.errors import NoToken

_OLD = "0.3"  # It is also what a request with no version means.


def over_http(caller: Caller) -> Application:
    async def application(scope: Any, receive: Any, send: Any) -> None:
        request = Request(scope, receive)
        await request.body()
        # A call that does not stream waits as long as the meeting lasts, or its client does.
        answering = asyncio.create_task(_answer(caller, request))
        leaving = asyncio.create_task(receive())
        try:
            await asyncio.wait([answering, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            answering.cancel()
            left = not leaving.cancel()
        if not left:
            await answering.result()(scope, receive, send)

    return application


async def _answer(caller: Caller, request: Request) -> Response:
    version = ".".join((request.headers.get("A2A-Version") or _OLD).split(".")[:2])
    with suppress(ValueError, RecursionError):  # The SDK says what is wrong with it.
        if isinstance(call := await request.json(), dict) and (error := _objection(call, version)):
            return _in_json(build_error_response(id_of(call), error))
    dispatcher = JsonRpcDispatcher(Handler(caller), enable_v0_3_compat=True)
    response = await dispatcher.handle_requests(request)
    if isinstance(response, EventSourceResponse):
        response.body_iterator = _amended_events(response.body_iterator)
        return response
    return _in_json(_amended(json.loads(bytes(response.body))))


def _objection(call: dict[str, Any], version: str) -> errors.A2AError | None:
    """The SDK compares only the major version, and takes an unknown status for none."""
    method, params = call.get("method"), call.get("params")
    if version not in VERSIONS:
        return errors.VersionNotSupportedError(f"Moot speaks A2A {' and '.join(VERSIONS)}.")
    if version != _OLD and isinstance(method, str) and "/" in method:
        return errors.VersionNotSupportedError(f"Only A2A {_OLD} names its methods like that.")
    status = params.get("status") if method == "ListTasks" and isinstance(params, dict) else None
    if status not in (None, *TaskState.keys(), *TaskState.values()):
        return errors.InvalidParamsError(f"status: give one of {', '.join(TaskState.keys()[1:])}")
    return None


def _amended(message: dict[str, Any]) -> dict[str, Any]:
    # The SDK has no error for this, so it gets the code that the gate would now give.
    if message.get("error", {}).get("message") == REVOKED:
        message["error"] = {"code": NoToken.status, "message": REVOKED}
    # In 0.3 a stream also ends when input is required, and the SDK marks only a task's own end.
    update = message.get("result") or {}
    if "final" in update and update["status"]["state"] == "input-required":
        update["final"] = True
    return message


async def _amended_events(events: AsyncIterable[Any]) -> AsyncIterator[Any]:
    async for event in events:
        yield event | {"data": json.dumps(_amended(json.loads(event["data"])))}


def _in_json(message: dict[str, Any]) -> Response:
    return Response(json.dumps(message), media_type="application/json")
