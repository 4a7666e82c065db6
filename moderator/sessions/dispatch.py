"""Getting a job's id to whatever will run it. A lost message only delays the job."""

import logging
import threading
from functools import cache
from typing import Protocol

from celery import current_app
from django.conf import settings
from django.db import connections
from django.utils.module_loading import import_string
from kombu.exceptions import OperationalError

TASK = "moot.run_job"

logger = logging.getLogger(__name__)


class Dispatcher(Protocol):
    def send(self, job_id: int, wait: float = 0) -> None: ...


class Threads:
    """The Celery task, applied on a thread of this process. A worker thread would add 0.6 s."""

    _slots = threading.BoundedSemaphore(128)

    def send(self, job_id: int, wait: float = 0) -> None:
        timer = threading.Timer(wait, self._run, [job_id])
        timer.name, timer.daemon = "moot-job", True
        timer.start()

    def _run(self, job_id: int) -> None:
        if not self._slots.acquire(blocking=False):
            return
        try:
            import_string("moderator.sessions.tasks.run_job").apply(args=[job_id])
        finally:
            self._slots.release()
            connections.close_all()


class Workers:
    def send(self, job_id: int, wait: float = 0) -> None:
        from redis import RedisError

        try:
            current_app.send_task(TASK, args=[job_id], countdown=wait or None, ignore_result=True)
        except (OperationalError, RedisError) as error:
            logger.warning(
                "Redis did not take job %s, so it will be offered again: %s", job_id, error
            )


@cache
def dispatcher() -> Dispatcher:
    made: Dispatcher = import_string(settings.MOOT_DISPATCHER)()
    return made
