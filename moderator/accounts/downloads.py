"""Fetching a built-in model in the background, one at a time, while a page watches."""

import threading
from dataclasses import dataclass

from django.db import connections

from moderator.accounts.endpoints import choose_default
from moot.core.errors import Conflict, Invalid
from moot.providers import hub
from moot.providers.base import ProviderError


@dataclass
class Download:
    model_id: str
    done: int = 0
    total: int = 0
    running: bool = True
    error: str | None = None

    def advance(self, done: int, total: int) -> None:
        self.done, self.total = done, total


_lock = threading.Lock()
_latest: Download | None = None


def latest() -> Download | None:
    return _latest


def start(model_id: str) -> None:
    global _latest
    model_id = model_id.strip().removeprefix("local:").removeprefix("https://huggingface.co/")
    if not model_id:
        raise Invalid("Give a hub id such as owner/name, or a folder.")
    if not hub.runtime_installed():
        raise Conflict(hub.NO_RUNTIME)
    with _lock:
        if _latest and _latest.running:
            raise Conflict(f"{_latest.model_id} is still downloading.")
        _latest = Download(model_id)
        threading.Thread(target=_fetch, args=[_latest], name="moot-download", daemon=True).start()


def _fetch(download: Download) -> None:
    download.error = "The download failed. The server’s log has the cause."
    try:
        hub.download(download.model_id, download.advance)
        choose_default("local", download.model_id)
        download.error = None
    except (ProviderError, Invalid) as error:
        download.error = str(error)
    finally:
        download.running = False
        connections.close_all()
