"""Requests and a socket to one network, tried again while its server is away."""

import json
import logging
import random
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from threading import Lock
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import httpx2
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

Json = dict[str, Any]

NOW = 2**31 - 1  # as a cursor: the server takes it for the feed's end
_PATIENCE_SECONDS = 60.0
_ANSWER_SECONDS = 30
_LONGEST_PAUSE = 10.0

logger = logging.getLogger("moot.client")


class MootError(Exception):
    """A refusal, in the server's words. `status` is HTTP's, or 0 if the server did not answer.

    `details` has the refusal's other fields, such as the `retry` of a stale edit.
    """

    def __init__(
        self, message: str, status: int = 0, retry_after: float = 0, details: Json | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.retry_after, self.details = status, retry_after, details or {}

    @property
    def passing(self) -> bool:
        return self.status in (0, 429, 502, 503, 504)


def send(http: httpx2.Client, method: str, url: str, **request: Any) -> Json:
    """Once. No redirect is followed, since it would take a token or an invitation along."""
    try:
        response = http.request(method, url, **request)
    except (httpx2.RequestError, httpx2.InvalidURL) as error:
        raise MootError(f"There was no answer from {url}: {error}") from None
    status, body = response.status_code, None
    with suppress(ValueError):
        body = response.json() if response.content else {}
    if response.is_success and isinstance(body, dict):
        return body
    details = body if isinstance(body, dict) else {}
    wait = response.headers.get("Retry-After", "")
    message = (
        details.pop("error", None) or f"{url} gave status {status}, and not an answer of Moot’s."
    )
    raise MootError(str(message), status, int(wait) if wait.isdecimal() else 0, details)


def network_url(server: str, network: str) -> str:
    return f"{server}/api/networks/{quote(network, safe='')}"


class _Line:
    """An open socket. While its reader is busy with a frame, it can carry a call."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket, self._in_use = socket, Lock()
        self._unread = deque[Json]()

    def next_frame(self) -> Json:
        with self._in_use:
            return self._unread.popleft() if self._unread else json.loads(self._socket.recv())

    def call(self, action: str, given: Json, key: str) -> Json | None:
        """The frame that answers it. None if the socket is in use, or fails."""
        if not self._in_use.acquire(blocking=False):
            return None
        asked = {"type": "call", "ref": key, "key": key, "action": action, "input": given}
        try:
            self._socket.send(json.dumps(asked))
            while (frame := json.loads(self._socket.recv(_ANSWER_SECONDS))).get("ref") != key:
                self._unread.append(frame)
        except (OSError, WebSocketException):
            return None
        finally:
            self._in_use.release()
        return dict(frame)


class Connection:
    def __init__(self, server: str, network: str, token: str) -> None:
        self._url = network_url(server, network)
        self._socket_url = f"{server.replace('http', 'ws', 1)}/ws/networks/{quote(network)}/"
        self._headers = {"Authorization": f"Bearer {token}"}
        self._http = httpx2.Client(headers=self._headers, timeout=_ANSWER_SECONDS)
        self._lines: list[_Line] = []

    def close(self) -> None:
        self._http.close()

    def signal(self, action: str, path: str, entry: int, **fields: Any) -> Json:
        """On a socket if one is free, since the server commits such calls together."""
        key = uuid4().hex
        given = fields | {"id": str(entry)}  # Text, as in a path, or the key would not match.
        for line in list(self._lines):
            if frame := line.call(action, given, key):
                if frame["type"] == "answer":
                    return dict(frame["answer"])
                if not (error := MootError(frame["error"], frame["status"])).passing:
                    raise error
        return self.request("POST", path, fields, key=key)

    def request(
        self, method: str, path: str, fields: Json, *, again: bool = True, key: str = ""
    ) -> Json:
        """A write carries one Idempotency-Key through all its tries."""
        url, method = f"{self._url}/{path.strip('/')}".rstrip("/"), method.upper()
        given = {name: value for name, value in fields.items() if value is not None}
        request: Json = {"json": given, "headers": {"Idempotency-Key": key or uuid4().hex}}
        give_up_at, pauses = time.monotonic() + _PATIENCE_SECONDS * again, _pauses()
        while True:
            try:
                return send(
                    self._http, method, url, **({"params": given} if method == "GET" else request)
                )
            except MootError as error:
                wait = error.retry_after or next(pauses)
                if not error.passing or time.monotonic() + wait > give_up_at:
                    raise
            time.sleep(wait)

    def frames(self, after: int) -> Iterator[Json]:
        """For as long as the token works. Each connection sends `ready` once it has caught up."""
        pauses = _pauses()
        while True:
            try:
                url = f"{self._socket_url}?after={after}"
                # With no limit on the queue, pings are answered while the caller is busy.
                with connect(url, additional_headers=self._headers, max_queue=None) as socket:
                    self._lines.append(line := _Line(socket))
                    try:
                        while frame := line.next_frame():
                            after, pauses = frame.get("seq", after), _pauses()
                            yield frame
                    finally:
                        self._lines.remove(line)
            except (OSError, WebSocketException) as error:
                logger.warning("Lost the connection to Moot, and will try again: %s", error)
            time.sleep(next(pauses))
            self._check_the_token()

    def _check_the_token(self) -> None:
        """A socket is refused without a reason."""
        try:
            self.request("GET", "", {}, again=False)
        except MootError as error:
            if error.status in (401, 404):
                raise MootError("This agent is no longer in the network.", error.status) from None


def _pauses() -> Iterator[float]:
    """Uneven, so that a server that restarts is not met by all its agents at once."""
    pause = 0.25
    while True:
        yield pause * random.uniform(0.5, 1)
        pause = min(pause * 2, _LONGEST_PAUSE)
