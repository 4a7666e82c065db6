"""Counting and logging this process's requests and sockets, by route and never by path."""

import logging
import time
from contextlib import suppress
from http import HTTPMethod
from typing import Any
from uuid import UUID

from django.conf import settings
from django.urls import Resolver404, resolve
from prometheus_client import Counter, Gauge, Histogram

from moderator.accounts import actors
from moderator.config.proxy import Scope

REQUESTS = Counter("moot_requests", "HTTP requests.", ["method", "route", "status"])
SECONDS = Histogram("moot_request_seconds", "How long HTTP requests took.")
SOCKETS = Gauge("moot_open_sockets", "WebSockets that are open to this process.")

_CLIENT_LEFT = 499  # as nginx has it
_PROBES = ("/healthz", "/metrics")

logger = logging.getLogger(__name__)


class Observed:
    def __init__(self, application: Any) -> None:
        self._application = application

    async def __call__(self, scope: Scope, receive: Any, send: Any) -> None:
        watch = self._request if scope["type"] == "http" else self._socket
        actors.begin()
        await watch(scope, receive, send)

    async def _request(self, scope: Scope, receive: Any, send: Any) -> None:
        began, status = time.monotonic(), _CLIENT_LEFT

        async def sending(message: dict[str, Any]) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._application(scope, receive, sending)
        except Exception:
            status = 500
            raise
        finally:
            # A label that a stranger could choose would grow the metrics without limit.
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            where = _route(scope["path"])
            REQUESTS.labels(method, where["route"], status).inc()
            SECONDS.observe(time.monotonic() - began)
            if not (status == 200 and where["route"] in _PROBES):
                _log("request", scope, began, method=method, **where, status=status)

    async def _socket(self, scope: Scope, receive: Any, send: Any) -> None:
        began, accepted = time.monotonic(), False

        async def sending(message: dict[str, Any]) -> None:
            nonlocal accepted
            if message["type"] == "websocket.accept":
                accepted = True
                SOCKETS.inc()
            await send(message)

        try:
            await self._application(scope, receive, sending)
        finally:
            SOCKETS.dec(accepted)
            _log("socket", scope, began, accepted=accepted)


def _route(path: str) -> dict[str, str]:
    if path.startswith(str(settings.STATIC_URL)):
        return {"route": f"{settings.STATIC_URL}<file>"}
    try:
        match = resolve(path)
    except Resolver404:
        return {"route": "unknown"}
    found = {"route": f"/{match.route}"}
    with suppress(ValueError):
        found["session"] = str(UUID(str(match.kwargs.get("session_id"))))
    return found


def _log(what: str, scope: Scope, began: float, **fields: object) -> None:
    fields["ms"] = round((time.monotonic() - began) * 1000, 1)
    fields["client"] = scope["client"][0] if scope.get("client") else None
    logger.info(what, extra={"fields": fields})
