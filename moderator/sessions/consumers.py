"""A session's WebSocket: every event from a cursor, and token frames as they come."""

import asyncio
import json
import logging
import random
import time
from contextlib import suppress

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import Error
from django.http import Http404

from moderator.sessions import log
from moderator.sessions.handshake import GONE, REVOKED, TRY_AGAIN, cursor_of
from moderator.sessions.lookout import keep_watch
from moderator.sessions.models import Session
from moderator.sessions.streams import Doubt, Hint, News, broadcaster, event_frame, on_this_loop
from moderator.sessions.viewers import Revoked, Viewer, viewer_of
from moot.core.state import State
from moot.runners.context import Delta

_CHECKS_A_SECOND = 25  # of who may still watch, among all of this process's sockets
_MEND_SECONDS = 1.0
_BACKLOG = 2_000
_EVENTS_AT_ONCE = 500

logger = logging.getLogger(__name__)


class SessionConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    channel_layer_alias = None
    _pump: asyncio.Task[None] | None = None
    _mended_at = _trusted_until = float("-inf")

    async def connect(self) -> None:
        try:
            self._viewer, self._session = await database_sync_to_async(self._admit)()
            self._cursor = cursor_of(self.scope)
        except Http404:
            await self.close()
            return
        self._offsets: dict[tuple[str, int], int] = {}
        self._state: State | None = None
        self._hints = asyncio.Queue[Hint](_BACKLOG)
        await self.accept()
        self._pump = asyncio.create_task(self._follow())

    async def disconnect(self, code: int) -> None:
        if self._pump:
            self._pump.cancel()

    def _admit(self) -> tuple[Viewer, Session]:
        viewer = viewer_of(self.scope)
        return viewer, viewer.check()

    async def _follow(self) -> None:
        keep_watch()
        try:
            with on_this_loop(self._session.pk, self._offer):
                await self._catch_up()
                while True:
                    await self._take(await self._hints.get())
        except (Http404, Session.DoesNotExist) as error:
            await self.close(REVOKED if isinstance(error, Revoked) else GONE)
        except Error:
            await self.close(TRY_AGAIN)
        except Exception:
            logger.exception("Closing a socket, whose viewer can reconnect from its cursor.")
            await self.close(TRY_AGAIN)

    def _offer(self, hint: Hint) -> None:
        with suppress(asyncio.QueueFull):
            self._hints.put_nowait(hint)

    async def _take(self, hint: Hint) -> None:
        """Some hint comes every second, from the lookout if from nobody else."""
        if isinstance(hint, Doubt) or time.monotonic() > self._trusted_until:
            await self._catch_up()
        if isinstance(hint, News):
            await self._send_news(hint)
        elif isinstance(hint, Delta) and not self._is_over(hint):
            if hint.since > self._cursor:
                await self._send_events(upto=hint.since)
            missed = hint.offset > self._offsets.get((hint.turn, hint.attempt), 0)
            if missed and time.monotonic() > self._mended_at + _MEND_SECONDS:
                self._mended_at = time.monotonic()
                await self._catch_up()
            await self._send_delta(hint)

    def _is_over(self, delta: Delta) -> bool:
        """Whether catching up has already gone past the end of this frame's attempt."""
        turn = self._state.turns.get(delta.turn) if self._state else None
        return turn is not None and (turn.attempt, not turn.live) > (delta.attempt, False)

    async def _catch_up(self) -> None:
        """From the log and the partial text, for whatever the hints did not bring."""
        self._state, partials = await database_sync_to_async(self._look)()
        wait = max(broadcaster().listeners / _CHECKS_A_SECOND, 1)
        self._trusted_until = time.monotonic() + wait * random.uniform(0.5, 1)
        await self._send_events(upto=self._state.seq)
        for partial in partials:
            await self._send_delta(partial)

    def _look(self) -> tuple[State, list[Delta]]:
        session = self._viewer.check()
        state = log.current_state(session)
        return state, [
            Delta(t.id, t.attempt, 0, broadcaster().partial(session.pk, t.id, t.attempt), t.started)
            for t in state.open_calls
            if t.live and t.id in state.turns
        ]

    async def _send_news(self, news: News) -> None:
        if 0 < (missing := news.head - self._cursor) <= len(news.frames):
            for frame in news.frames[-missing:]:
                await self.send(frame)
            self._cursor = news.head
        else:
            await self._send_events(upto=news.head)

    async def _send_events(self, upto: int) -> None:
        while upto > self._cursor:
            last = min(upto, self._cursor + _EVENTS_AT_ONCE)
            records = await database_sync_to_async(log.read)(self._session.pk, self._cursor, last)
            if not records:
                raise Session.DoesNotExist
            for record in records:
                await self.send(event_frame(record))
                self._cursor = record.seq

    async def _send_delta(self, delta: Delta) -> None:
        """Only what joins on to what this viewer has, so it sees no gap and no repeat."""
        key = delta.turn, delta.attempt
        sent = self._offsets.get(key, 0)
        if delta.offset <= sent and (text := delta.text[sent - delta.offset :]):
            self._offsets[key] = sent + len(text)
            frame = {"type": "delta", "turn": key[0], "attempt": key[1], "offset": sent}
            await self.send(json.dumps(frame | {"text": text}))
