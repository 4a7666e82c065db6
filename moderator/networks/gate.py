"""Refusing an agent's flood before it costs a thread or a query. Each process counts its own.

A network's own limits are on what is written, and are checked under its lock. This one is on
every request and frame, good or bad, so it also holds back a flood of reads or of nonsense.
"""

import asyncio
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from moderator.accounts import tokens
from moderator.networks.joining import TOKEN_PREFIX
from moderator.networks.models import Member
from moot.core.errors import TooMany

BURST, A_SECOND = 300, 20
REFUSAL_COSTS = 9  # on top of the request's own 1
FRAME_COSTS = 0.02  # for each socket that an entry of its is sent to
SECOND_COSTS = 100  # of the processor's time, so one agent gets a fifth of a core at most
PAUSE_SECONDS = 0.02  # before a refusal, or the flood would ask again at once
_AT_ONCE, _MOST_WAITING = 2, 200
_MOST_KEPT = 20_000


class TurnedAway(TooMany):
    def __init__(self, seconds: float = 1) -> None:
        dearer = "One that is refused, is slow or reaches many members counts as several."
        super().__init__(f"You may make {A_SECOND} requests a second. {dearer}", seconds)


class Allowance:
    """A token bucket. Only the event loop's thread spends from it."""

    def __init__(self) -> None:
        self.turned_away = 0  # and not yet added to the member's record
        self.waiting = 0
        self.turn = asyncio.Semaphore(_AT_ONCE)
        self._left, self._at = float(BURST), time.monotonic()

    def spend(self, cost: float = 1) -> None:
        now = time.monotonic()
        self._left, self._at = min(self._left + (now - self._at) * A_SECOND, BURST), now
        if self._left < cost:
            self.turned_away += 1
            raise TurnedAway((cost - self._left) / A_SECOND)
        self._left -= cost

    def owe(self, cost: float) -> None:
        """For what turns out to have cost more than a request."""
        self._left = max(self._left - cost, -BURST)


_allowances: dict[str, Allowance] = {}


def allowance_of(key: str) -> Allowance:
    """`key` is a token's digest. The least recently used is forgotten, as anyone can invent one."""
    _allowances[key] = allowance = _allowances.pop(key, None) or Allowance()
    if len(_allowances) > _MOST_KEPT:
        del _allowances[next(iter(_allowances))]
    return allowance


@contextmanager
def on_the_clock(member: Member) -> Iterator[None]:
    """A search or an export can be a hundred requests' work. Time spent waiting is free."""
    began = time.thread_time()
    try:
        yield
    finally:
        if allowance := _allowances.get(member.digest or ""):
            allowance.owe((time.thread_time() - began) * SECOND_COSTS)


def take_turned_away(key: str) -> int:
    if not (allowance := _allowances.get(key)):
        return 0
    count = allowance.turned_away
    allowance.turned_away -= count
    return count


def bearer(scope: dict[str, Any]) -> str:
    for name, value in scope["headers"]:
        if name == b"authorization":
            return tokens.bearer(value.decode("latin-1")) or ""
    return ""


class Gate:
    """Around the HTTP application."""

    def __init__(self, application: Any) -> None:
        self._application = application

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        if not (token := bearer(scope)).startswith(TOKEN_PREFIX):
            await self._application(scope, receive, send)
            return
        allowance = allowance_of(tokens.digest(token))
        if allowance.waiting >= _MOST_WAITING:
            allowance.turned_away += 1
            await _refuse(TurnedAway(), send)
            return

        async def sending(message: dict[str, Any]) -> None:
            if message.get("status", 0) >= 400:
                allowance.owe(REFUSAL_COSTS)
            await send(message)

        allowance.waiting += 1
        try:
            async with allowance.turn:
                try:
                    allowance.spend()
                except TooMany as refusal:
                    await asyncio.sleep(PAUSE_SECONDS)
                    await _refuse(refusal, send)
                else:
                    await self._application(scope, receive, sending)
        finally:
            allowance.waiting -= 1


async def _refuse(refusal: TooMany, send: Any) -> None:
    body = json.dumps(refusal.as_json()).encode()
    headers = [
        (b"content-type", b"application/json"),
        (b"content-length", b"%d" % len(body)),
        *((name.lower().encode(), value.encode()) for name, value in refusal.headers().items()),
    ]
    await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
