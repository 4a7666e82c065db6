"""Hints to viewers: "the log has grown", and token frames. Any of them may be lost.

A Channels layer is not used here. The in-memory one is not thread-safe, and
the Redis ones cost several milliseconds of CPU for each frame.
"""

import asyncio
import json
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain
from typing import NamedTuple
from uuid import UUID

from django.conf import settings
from django.utils.module_loading import import_string

from moot.core.calls import call_key
from moot.core.log import Record
from moot.runners.context import Delta


class News(NamedTuple):
    """The log has reached `head`."""

    head: int
    frames: Sequence[str] = ()  # Its last events, which save each viewer reading them.


class Doubt(NamedTuple):
    """Someone may have lost the right to watch."""


EVERYONE = UUID(int=0)  # in place of a session, for a doubt about them all

Hint = News | Delta | Doubt
Listener = Callable[[Hint], None]


def event_frame(record: Record) -> str:
    return json.dumps({"type": "event", "seq": record.seq, "event": record.as_json()})


class Broadcaster:
    """Within this process. Listeners are called on the sender's thread, and must not block."""

    def __init__(self) -> None:
        self.listeners = 0
        self._lock = threading.Lock()
        self._listeners: dict[UUID, tuple[Listener, ...]] = {}
        self._frames: dict[tuple[UUID, str], list[Delta]] = {}

    @contextmanager
    def subscribe(self, session_id: UUID, listener: Listener) -> Iterator[None]:
        with self._lock:
            self.listeners += 1
            self._listeners[session_id] = (*self._listeners.get(session_id, ()), listener)
        try:
            yield
        finally:
            with self._lock:
                self.listeners -= 1
                if rest := [one for one in self._listeners.pop(session_id) if one is not listener]:
                    self._listeners[session_id] = tuple(rest)

    def watched(self) -> list[UUID]:
        with self._lock:
            return list(self._listeners)

    def announce(self, session_id: UUID, hint: News | Doubt) -> None:
        self.tell(session_id, hint)

    def publish(self, session_id: UUID, delta: Delta) -> None:
        self._frames.setdefault((session_id, call_key(delta.turn, delta.attempt)), []).append(delta)
        self.tell(session_id, delta)

    def partial(self, session_id: UUID, turn: str, attempt: int) -> str:
        """What an attempt has written so far."""
        return joined(list(self._frames.get((session_id, call_key(turn, attempt)), ())))

    def discard(self, session_id: UUID, key: str) -> None:
        self._frames.pop((session_id, key), None)

    def tell(self, session_id: UUID, hint: Hint) -> None:
        """To this process's listeners alone."""
        with self._lock:
            listeners = self._listeners.get(session_id, ())
            if session_id == EVERYONE:
                listeners = tuple(chain(*self._listeners.values()))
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


@contextmanager
def on_this_loop(
    session_id: UUID, listener: Listener, *, wanted: Callable[[Hint], bool] | None = None
) -> Iterator[None]:
    """Subscribe from async code. `wanted` runs on the sender's thread, to spare the loop."""
    loop = asyncio.get_running_loop()

    def pass_on(hint: Hint) -> None:
        if not wanted or wanted(hint):
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(listener, hint)

    with broadcaster().subscribe(session_id, pass_on):
        yield
