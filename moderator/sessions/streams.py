"""Hints to viewers: "the log has grown", and token frames. Any of them may be lost.

A Channels layer is not used here. The in-memory one is not thread-safe, and
the Redis ones cost several milliseconds of CPU for each frame.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from uuid import UUID

from django.conf import settings
from django.utils.module_loading import import_string

from moot.core.calls import call_key
from moot.runners.context import Delta

Hint = int | Delta  # the log's new head, or a frame
Listener = Callable[[Hint], None]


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
        return joined(list(self._frames.get((session_id, call_key(turn, attempt)), ())))

    def discard(self, session_id: UUID, key: str) -> None:
        self._frames.pop((session_id, key), None)

    def _tell(self, session_id: UUID, hint: Hint) -> None:
        with self._lock:
            listeners = self._listeners.get(session_id, ())
        for listener in listeners:
            listener(hint)


def joined(frames: Iterable[Delta]) -> str:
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
