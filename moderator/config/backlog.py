"""Daphne takes every frame at once, and keeps what its reader has not. This says how much."""

from functools import partial
from typing import Any

from moderator.config.proxy import Scope
from moderator.networks.sockets.consumer import UNSENT


class Backlog:
    """Outermost, since it finds the connection in the `send` that Daphne made."""

    def __init__(self, application: Any) -> None:
        self._application = application

    async def __call__(self, scope: Scope, receive: Any, send: Any) -> None:
        if scope["type"] == "websocket" and isinstance(send, partial):
            transport = getattr(send.args[0], "transport", None)
            if hasattr(transport, "_tempDataLen"):
                scope = scope | {UNSENT: partial(_unsent, transport)}
        await self._application(scope, receive, send)


def _unsent(transport: Any) -> int:
    """Twisted has no public way to ask, so a test stalls a real socket."""
    if transport.disconnected:
        return 0
    return int(len(transport.dataBuffer) - transport.offset + transport._tempDataLen)
