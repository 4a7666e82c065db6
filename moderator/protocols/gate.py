"""Django decides who comes in, and then an SDK's own ASGI application answers.

The request thus meets the checks that every other does, and a long wait holds
neither a thread nor a database connection.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.http import (
    HttpRequest,
    HttpResponse,
    HttpResponseBadRequest,
    HttpResponseNotAllowed,
    JsonResponse,
)
from django.views.decorators.csrf import csrf_exempt

from moderator.accounts.addresses import origin_of
from moderator.accounts.limits import bearer_of
from moderator.accounts.refusals import body_too_large, refused
from moderator.accounts.tokens import bearer
from moderator.protocols.meetings import Caller
from moot.core.errors import Forbidden, NoToken, Refusal

Application = Any

_HEIRS = "moot.heirs"
_MOST_READ = 100_000  # bytes of a refused request, for its id


class Handover:
    """Where a view has named an heir, drops the view's response and lets the heir answer."""

    def __init__(self, pages: Application) -> None:
        self._pages = pages

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        heirs: list[tuple[Application, bytes]] = []
        dropped = False  # It stays so if the client left meanwhile.

        async def sending(message: dict[str, Any]) -> None:
            nonlocal dropped
            if not (dropped := bool(heirs)):
                await send(message)

        await self._pages(scope | {_HEIRS: heirs}, receive, sending)
        if dropped:
            heir, body = heirs.pop()
            unread = [{"type": "http.request", "body": body}]

            async def receiving() -> Any:
                return unread.pop() if unread else await receive()

            await heir(scope, receiving, send)


def in_json_rpc(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    """Both protocols speak it. The code is the HTTP status, since theirs are all spoken for."""
    error = {"code": refusal.status, "message": str(refusal)}
    return refused(refusal, JsonResponse({"jsonrpc": "2.0", "id": _id(request), "error": error}))


def id_of(call: object) -> str | int | None:
    found = call.get("id") if isinstance(call, dict) else None
    return found if type(found) in (str, int) else None


def _id(request: HttpRequest) -> str | int | None:
    with suppress(RequestDataTooBig, ValueError, RecursionError):
        if len(request.body) <= _MOST_READ:
            return id_of(json.loads(request.body))
    return None


def gated(make: Callable[[Caller], Application]) -> Callable[[HttpRequest], HttpResponse]:
    """A view for holders of an API token. A browser's cookie counts for nothing."""

    @csrf_exempt
    @login_not_required
    @wraps(make)
    def view(request: HttpRequest) -> HttpResponse:
        try:
            _check_origin(request)
            if request.method != "POST":
                return HttpResponseNotAllowed(["POST"])
            caller, body = _caller(request), request.body
        except Refusal as refusal:
            return in_json_rpc(request, refusal)
        except RequestDataTooBig:
            return in_json_rpc(request, body_too_large())
        getattr(request, "scope", {}).get(_HEIRS, []).append((make(caller), body))
        return HttpResponseBadRequest("Only Moot’s own ASGI application serves this address.")

    return view


def _check_origin(request: HttpRequest) -> None:
    page = request.headers.get("Origin")
    if page is not None and page.partition("://")[2] != urlsplit(origin_of(request)).netloc:
        raise Forbidden("A page on another site may not call Moot.")


def _caller(request: HttpRequest) -> Caller:
    token = bearer(request.headers.get("Authorization", ""))
    if token is None or not (user := bearer_of(request, token, assistants_too=True)):
        raise NoToken("Send an API token as “Authorization: Bearer …”. Account makes one.")
    return Caller(user, origin_of(request), token)
