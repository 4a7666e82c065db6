"""Hints to viewers: "the log has grown", and token frames. Any of them may be lost.

A Channels layer is not used here. The in-memory one is not thread-safe, and
the Redis ones cost several milliseconds of CPU for each frame.
"""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from uuid import UUID

import redis
from django.conf import settings
from django.utils.module_loading import import_string

from moot.core.calls import call_key
from moot.runners.context import Delta

Hint = int | Delta  # the log's new head, or a frame
Listener = Callable[[Hint], None]

logger = logging.getLogger(__name__)


class Broadcaster:
    """Within this process. Listeners are called on the sender's thread, and must not block."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._listeners: dict[UUID, tuple[Listener, ...]] = {}
        self._frames: dict[tuple[UUID, str], list[Delta]] = {}

    @contextmanager
    def subscribe(self, session_id: UUID, listener: Listener) -> Iterator[None]:
        with self._lock:
            self._listeners[session_id] = (*self._listeners.get(session_id, ()), listener)
        try:
            yield
        finally:
            with self._lock:
                if rest := [one for one in self._listeners.pop(session_id) if one is not listener]:
                    self._listeners[session_id] = tuple(rest)

    def announce(self, session_id: UUID, head: int) -> None:
        self._tell(session_id, head)

    def publish(self, session_id: UUID, delta: Delta) -> None:
        self._frames.setdefault((session_id, call_key(delta.turn, delta.attempt)), []).append(delta)
        self._tell(session_id, delta)

    def partial(self, session_id: UUID, turn: str, attempt: int) -> str:
        """What an attempt has written so far."""
        return _joined(list(self._frames.get((session_id, call_key(turn, attempt)), ())))

    def discard(self, session_id: UUID, key: str) -> None:
        self._frames.pop((session_id, key), None)

    def _tell(self, session_id: UUID, hint: Hint) -> None:
        with self._lock:
            listeners = self._listeners.get(session_id, ())
        for listener in listeners:
            listener(hint)


class RedisBroadcaster(Broadcaster):
    """Between processes. With Redis down, viewers still get every event by polling the log."""

    _KEEP_SECONDS = 3600

    def __init__(self) -> None:
        super().__init__()
        self._redis = redis.Redis.from_url(
            settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=1, max_connections=1000
        )
        self._listening = threading.Lock()

    @contextmanager
    def subscribe(self, session_id: UUID, listener: Listener) -> Iterator[None]:
        if self._listening.acquire(blocking=False):
            threading.Thread(target=self._listen, name="moot-redis", daemon=True).start()
        with super().subscribe(session_id, listener):
            yield

    def announce(self, session_id: UUID, head: int) -> None:
        with suppress(redis.RedisError):
            self._redis.publish(f"moot:{session_id}", head)

    def publish(self, session_id: UUID, delta: Delta) -> None:
        frame, key = json.dumps(delta), f"moot:{session_id}:{call_key(delta.turn, delta.attempt)}"
        with suppress(redis.RedisError), self._redis.pipeline(transaction=False) as pipeline:
            pipeline.rpush(key, frame)
            pipeline.expire(key, self._KEEP_SECONDS)
            pipeline.publish(f"moot:{session_id}", frame)
            pipeline.execute()

    def partial(self, session_id: UUID, turn: str, attempt: int) -> str:
        try:
            frames = self._redis.lrange(f"moot:{session_id}:{call_key(turn, attempt)}", 0, -1)
        except redis.RedisError:
            return ""
        return _joined(Delta(*json.loads(frame)) for frame in frames)

    def discard(self, session_id: UUID, key: str) -> None:
        with suppress(redis.RedisError):
            self._redis.delete(f"moot:{session_id}:{key}")

    def _listen(self) -> None:
        while True:
            try:
                with self._redis.pubsub(ignore_subscribe_messages=True) as channel:
                    channel.psubscribe("moot:*")
                    while True:
                        if message := channel.get_message(timeout=1):
                            self._relay(message["channel"].decode(), message["data"])
            except redis.RedisError as error:
                logger.warning("Lost Redis, so live text is off until it is back: %s", error)
                time.sleep(2)

    def _relay(self, channel: str, data: bytes) -> None:
        with suppress(ValueError, TypeError):
            hint = json.loads(data)
            session_id = UUID(channel.removeprefix("moot:"))
            self._tell(session_id, hint if isinstance(hint, int) else Delta(*hint))


def _joined(frames: Iterable[Delta]) -> str:
    """Up to the first frame that is missing."""
    texts, offset = [], 0
    for frame in frames:
        if frame.offset != offset:
            break
        texts.append(frame.text)
        offset += len(frame.text)
    return "".join(texts)


@cache
def _make() -> Broadcaster:
    made: Broadcaster = import_string(settings.MOOT_BROADCASTER)()
    return made


_making = threading.Lock()


def broadcaster() -> Broadcaster:
    with _making:  # `cache` alone would let two threads each make one.
        return _make()
