"""The broadcaster for workers. An embedded server never loads it, or Redis's client."""

import json
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

import redis
from django.conf import settings

from moderator.sessions.streams import Broadcaster, Listener, joined
from moot.core.calls import call_key
from moot.runners.context import Delta

logger = logging.getLogger(__name__)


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
        return joined(Delta(*json.loads(frame)) for frame in frames)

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
