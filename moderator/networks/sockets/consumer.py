"""A member's WebSocket: its feed from a cursor, and answers to the frames that it sends."""

import asyncio
import json
import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import Error
from django.http import Http404

from moderator.accounts import actors
from moderator.accounts.tokens import digest
from moderator.networks import gate
from moderator.networks.activity import record_refusal
from moderator.networks.joining import TOKEN_PREFIX
from moderator.networks.models import Member
from moderator.networks.sockets import presence, threads
from moderator.networks.sockets.frames import answer_to, is_a_write, opened
from moderator.networks.sockets.hub import AT_ONCE, Hub, entry_frame
from moderator.networks.sockets.passes import Pass, pass_of
from moderator.networks.visibility import feed
from moderator.sessions.handshake import GONE, TRY_AGAIN, cursor_of
from moot.core.errors import Refusal, TooMany

UNSENT = "moot.unsent"  # In the scope: a function that gives the bytes that await the reader.
STALLED, FLOODING = 4408, 4429
MOST_UNSENT = 4_000_000
MOST_SOCKETS = 20  # for one member, in one process
_STALL_SECONDS = 30
_CONNECTING_COSTS = 10
_MOST_TURNED_AWAY = 50

logger = logging.getLogger(__name__)


async def network_socket(scope: dict[str, Any], receive: Any, send: Any) -> None:
    """Plain ASGI: a Channels consumer would take a thread's turn for every frame that arrives."""
    await receive()
    try:
        if (token := gate.bearer(scope)).startswith(TOKEN_PREFIX):
            gate.allowance_of(digest(token)).spend(_CONNECTING_COSTS)
        cursor = cursor_of(scope)
        pass_ = await threads.arriving(partial(_admit, scope))
        if user_id := (member := pass_.member).user_id:
            actors.note("user", user_id)
        else:
            actors.note("agent", member.pk)
        hub = Hub.of(member.network)
        if len(hub.sockets.get(member.pk, ())) >= MOST_SOCKETS:
            raise gate.TurnedAway()
    except (Http404, TooMany, Error):
        await send({"type": "websocket.close"})
        return
    await _Socket(pass_, hub, cursor, send, scope.get(UNSENT, lambda: 0)).serve(receive)


def _admit(scope: dict[str, Any]) -> Pass:
    pass_ = pass_of(scope)
    presence.arrive([pass_.member.pk])
    return pass_


class _Socket:
    def __init__(
        self, pass_: Pass, hub: Hub, cursor: int, send: Any, unsent: Callable[[], int]
    ) -> None:
        member = pass_.member
        self.pass_, self.live = pass_, False
        # A cursor from before a restore may be past the end, where it would miss what comes next.
        self.cursor = min(cursor, member.network.head)
        self._hub, self._send, self._unsent, self._open = hub, send, unsent, True
        self._key = member.digest or f"member {member.pk}"
        self._turned_away = 0

    async def serve(self, receive: Any) -> None:
        self._hub.add(self)
        try:
            await self._try({"type": "websocket.accept"})
            await self._catch_up()
            while self._open and (message := await receive())["type"] == "websocket.receive":
                await self._take(message.get("text") or message.get("bytes") or "")
        except Http404:
            await self.close(GONE)
        except Exception as error:
            if not isinstance(error, Error):
                logger.exception("Closing a socket, whose member can reconnect from its cursor.")
            await self.close(TRY_AGAIN)
        finally:
            self._open = False
            self._hub.remove(self)
            if count := gate.take_turned_away(self._key):
                await self._record(gate.TurnedAway(), count)

    async def send(self, text: str) -> None:
        """The hub cannot wait for one reader, so one that falls too far behind is dropped."""
        if self._unsent() > MOST_UNSENT:
            await self.close(STALLED)
        elif self._open:
            await self._try({"type": "websocket.send", "text": text})

    async def close(self, code: int) -> None:
        if self._open:
            self._open = False
            self._hub.remove(self)
            await self._try({"type": "websocket.close", "code": code})

    async def _try(self, message: dict[str, Any]) -> None:
        """The other end may have just gone. That must not stop the hub sending to the rest."""
        try:
            await self._send(message)
        except Exception:  # Each server raises its own kind.
            self._open = False
            self._hub.remove(self)

    async def _catch_up(self) -> None:
        while self._open and self.cursor < (upto := self._hub.cursor):
            if self.pass_.member.network.version < self._hub.version:
                await asyncio.sleep(0.05)  # The hub is about to read its rights again.
                continue
            missed = partial(_missed, self.pass_.member, self.cursor, upto)
            frames, self.cursor = await threads.arriving(missed)
            for frame in frames:
                await self._wait_for_room()
                await self.send(frame)
        self.live = True  # With no `await` since the last test, so the hub has not moved.
        await self.send('{"type": "ready"}')

    async def _wait_for_room(self) -> None:
        """A long past goes at its reader's pace."""
        give_up_at = time.monotonic() + _STALL_SECONDS
        while self._open and self._unsent() > MOST_UNSENT // 4:
            if time.monotonic() > give_up_at:
                await self.close(STALLED)
            await asyncio.sleep(0.02)

    async def _take(self, text: str | bytes) -> None:
        allowance, ref = gate.allowance_of(self._key), None
        try:
            try:
                ref, asked = opened(text)
            except Refusal as refusal:
                allowance.spend()
                await self._record(refusal)
                raise
            async with allowance.turn:
                allowance.spend()
                self._turned_away = 0
                member = self.pass_.member
                run = self._hub.batches if is_a_write(member, asked) else threads.reading
                answer = await run(partial(answer_to, member, asked))
        except Refusal as refusal:
            await self._refuse(refusal, ref, allowance)
        else:
            await self.send(json.dumps({"type": "answer", "ref": ref, "answer": answer}))

    async def _refuse(self, refusal: Refusal, ref: object, allowance: gate.Allowance) -> None:
        frame = {"type": "error", "ref": ref, "status": refusal.status}
        if not isinstance(refusal, gate.TurnedAway):
            allowance.owe(gate.REFUSAL_COSTS)
            # On a thread, since its details may compare two long texts.
            await self.send(json.dumps(frame | await threads.reading(refusal.as_json)))
            return
        await self.send(json.dumps(frame | refusal.as_json()))
        self._turned_away += 1
        if self._turned_away >= _MOST_TURNED_AWAY:  # The server would queue its frames for ever.
            await self.close(FLOODING)

    async def _record(self, refusal: Refusal, times: int = 1) -> None:
        await threads.acting(partial(record_refusal, self.pass_.member, refusal, times))


def _missed(member: Member, after: int, upto: int) -> tuple[list[str], int]:
    with gate.on_the_clock(member):
        entries = list(feed(member).filter(seq__gt=after, seq__lte=upto)[:AT_ONCE])
        frames = list(map(entry_frame, entries))
    return frames, entries[-1].seq if len(entries) == AT_ONCE else upto
