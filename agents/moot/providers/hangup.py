"""Ending a call from another thread.

A read that is stalled cannot check a flag, and closing its response does not
wake it. Shutting the socket down does, even before any header has arrived.
"""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from ssl import SSLContext
from typing import Any

_current: ContextVar["Hangup | None"] = ContextVar("hangup", default=None)


class Hangup:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None
        self.done = False

    def __call__(self) -> None:
        with self._lock:
            self.done = True
            self._shut()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Take charge of the connection that this thread opens inside the block."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def _trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            with self._lock:
                self._socket = info["return_value"].get_extra_info("socket")
                if self.done:
                    self._shut()

    def _shut(self) -> None:
        if self._socket:
            with suppress(OSError):
                # The plain method: an SSLSocket's own would also clear state that the reader uses.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)


def _attach(request: Any) -> None:
    if hangup := _current.get():
        request.extensions["trace"] = hangup._trace


@cache
def trust() -> SSLContext:
    """One for all clients, since each copy of the certificates costs a megabyte."""
    import httpx2

    return httpx2.create_ssl_context()


def client_options() -> dict[str, Any]:
    """For an SDK's HTTP client. A pooled connection gives no trace of its socket, so keep none."""
    import httpx2

    return {
        "verify": trust(),
        "event_hooks": {"request": [_attach]},
        "limits": httpx2.Limits(max_connections=None, max_keepalive_connections=0),
        "timeout": httpx2.Timeout(None, connect=10),  # the runner times the reads
    }
