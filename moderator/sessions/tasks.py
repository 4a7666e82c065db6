"""The one Celery task: lease a step, run it, submit the result."""

import logging
from contextlib import suppress
from typing import Any

from celery import shared_task
from celery.signals import worker_ready
from django.conf import settings
from django.db import connection

from moderator.accounts.endpoints import directory
from moderator.accounts.toolbox import toolbox
from moderator.accounts.webhook import webhook
from moderator.sessions import jobs, log
from moderator.sessions.blobs import StoredBlobs
from moderator.sessions.dispatch import TASK
from moderator.sessions.keeper import Keeper
from moderator.sessions.models import Job, Session
from moderator.sessions.streams import broadcaster
from moderator.sessions.submit import submit
from moot.catalog import ENGINE, RUNNERS
from moot.providers.hangup import Hangup
from moot.runners.context import Context, Patience

logger = logging.getLogger(__name__)

keeper = Keeper()


@shared_task(name=TASK)  # type: ignore[untyped-decorator]
def run_job(job_id: int) -> None:
    if job := jobs.claim(job_id):
        with keeper.keeping(job) as hangup, suppress(Session.DoesNotExist):
            try:
                _run(job, hangup)
            finally:
                broadcaster().discard(job.session_id, job.key)


def _run(job: Job, hangup: Hangup) -> None:
    state = log.current_state(job.session)
    if (step := ENGINE.steps(state).get(job.key)) is None:
        return
    context = Context(
        state,
        directory(),
        hangup,
        publish=lambda delta: broadcaster().publish(job.session_id, delta),
        patience=Patience(settings.MOOT_THINKING_SECONDS, settings.MOOT_STALL_SECONDS),
        session=str(job.session_id),
        webhook=webhook(),
        blobs=StoredBlobs(job.session_id),
        toolbox=toolbox,
    )
    if connection.vendor == "postgresql":
        connection.close()  # A call can take minutes, and the server has only so many.
    try:
        result = RUNNERS[type(step)](step, context)
    except Session.DoesNotExist:
        raise
    except Exception as error:
        logger.exception("Step %s of session %s crashed.", job.key, job.session_id)
        result = step.crashed(f"Moot hit an error ({type(error).__name__}). See the server’s log.")
    submit(job.session_id, result, actor=None)


@worker_ready.connect  # type: ignore[untyped-decorator]
def _start_keeper(**signal: Any) -> None:
    keeper.start()
