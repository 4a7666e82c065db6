"""Passing a reply on to viewers in frames, and noticing when it stalls."""

import threading
import time
from collections.abc import Callable
from types import TracebackType
from typing import Self

_FRAME_SECONDS = 0.03


class Relay:
    """After a quiet spell a token goes out at once; in a rush, tokens share a frame."""

    def __init__(
        self, send: Callable[[int, str], None], on_stall: Callable[[], None], patience: float
    ) -> None:
        self._send, self._on_stall = send, on_stall
        self._wake = threading.Condition()
        self._pending: list[str] = []
        self._offset = 0
        self._sent_at = float("-inf")
        self._heard_at, self._patience = time.monotonic(), patience
        self._closed = False
        self.stalled_for: float | None = None

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, name="moot-relay", daemon=True).start()
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        with self._wake:
            self._closed = True
            self._flush()
            self._wake.notify()

    def heard(self, text: str, patience: float) -> None:
        """Note a sign of life, and allow `patience` seconds for the next."""
        with self._wake:
            sooner = patience < self._patience or not self._pending
            self._heard_at, self._patience = time.monotonic(), patience
            if text:
                self._pending.append(text)
            if self._heard_at - self._sent_at >= _FRAME_SECONDS:
                self._flush()
            if sooner:
                self._wake.notify()

    def _flush(self) -> None:
        if text := "".join(self._pending):
            self._send(self._offset, text)
            self._pending, self._sent_at = [], time.monotonic()
            self._offset += len(text)

    def _watch(self) -> None:
        with self._wake:
            while not self._closed:
                now = time.monotonic()
                frame_in = self._sent_at + _FRAME_SECONDS - now
                stall_in = self._heard_at + self._patience - now
                if self._pending and frame_in <= 0:
                    self._flush()
                elif stall_in <= 0:
                    self.stalled_for = self._patience
                    self._on_stall()
                    return
                else:
                    self._wake.wait(frame_in if self._pending else stall_in)
