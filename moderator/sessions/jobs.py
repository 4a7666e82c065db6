"""The table of open work. The database owns it; a dispatcher only passes ids along."""

import threading
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from moderator.sessions.dispatch import dispatcher
from moderator.sessions.models import Job, Session
from moot.core.steps import Step

# Set when this process cancels a job, so that its keeper need not wait for the next poll.
attention = threading.Event()


def _lease() -> timedelta:
    return timedelta(seconds=settings.MOOT_LEASE_SECONDS)


def reconcile(session: Session, before: Mapping[str, Step], after: Mapping[str, Step]) -> None:
    """Bring the session's jobs into line with its open steps, in the same transaction."""
    now, rows = timezone.now(), Job.objects.filter(session=session)
    if closed := before.keys() - after.keys():
        rows.filter(key__in=closed).delete()
    for key, step in after.items():
        if key not in before:
            due = max(step.not_before or now, now)
            job = Job.objects.create(session=session, key=key, due_at=due, offered_at=due)
            wait = (due - now).total_seconds()
            transaction.on_commit(partial(dispatcher().send, job.pk, wait))
        elif step.cancelled and not before[key].cancelled:
            rows.filter(key=key).update(cancelled=True, due_at=now)
            transaction.on_commit(attention.set)
            for job in rows.filter(key=key, leased_until=None):
                transaction.on_commit(partial(dispatcher().send, job.pk))


def claim(job_id: int) -> Job | None:
    """The job, to the first caller only. A task that is delivered twice gets None."""
    now = timezone.now()
    soon = now + timedelta(seconds=0.05)  # A timer may fire a moment early.
    free = Job.objects.filter(pk=job_id, leased_until=None, due_at__lte=soon)
    if not free.update(leased_until=now + _lease()):
        return None
    return Job.objects.select_related("session").filter(pk=job_id).first()


def renew(job_ids: Iterable[int], until: datetime | None = None) -> None:
    Job.objects.filter(pk__in=job_ids).update(leased_until=until or timezone.now() + _lease())


def still_wanted(job_ids: Iterable[int]) -> set[int]:
    return set(Job.objects.filter(pk__in=job_ids, cancelled=False).values_list("pk", flat=True))


def expired(jobs: QuerySet[Job]) -> list[Job]:
    return list(jobs.filter(leased_until__lt=timezone.now()).select_related("session"))


def offer_again(jobs: QuerySet[Job]) -> None:
    """For jobs whose message was lost, or whose process died before it claimed them."""
    now = timezone.now()
    unclaimed = jobs.filter(leased_until=None, offered_at__lt=now - _lease() / 2)
    for job_id in list(unclaimed.values_list("pk", flat=True)):
        if unclaimed.filter(pk=job_id).update(offered_at=now):
            dispatcher().send(job_id)
