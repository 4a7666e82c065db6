"""Work that was open when a backup was made may have been done since, so none of it is redone."""

from collections.abc import Collection, Iterator
from uuid import UUID

from django.utils import timezone

from moderator.sessions import jobs, log
from moderator.sessions.metering import metered
from moderator.sessions.models import Job, Session
from moot.catalog import ENGINE
from moot.core.log import SYSTEM, Event
from moot.core.state import State
from moot.features.pacing import PausedByRestore
from moot.features.plans.bookings import BookingMoved, bookings

_NOTE = "Moot was restored from a backup, and this may have been sent since. Check before you act."


def halt_work(but: Collection[UUID]) -> list[UUID]:
    busy = Session.objects.filter(pk__in=Job.objects.values("session")).exclude(pk__in=but)
    halted = list(busy.values_list("pk", flat=True))
    for session_id in halted:
        _halt(Session.objects.get(pk=session_id))
    return halted


def _halt(session: Session) -> None:
    """Not by `submit`, where Moot itself may not pause, and whose receivers would send notices."""
    now, state = timezone.now(), ENGINE.fold(log.read(session.pk))
    before = ENGINE.steps(state)
    change = ENGINE.record(state, _precautions(state), actor=SYSTEM, now=now)
    for key in before:
        if step := ENGINE.steps(change.state).get(key):
            change += ENGINE.advance(change.state, step.lost(), actor=SYSTEM, now=now)
    change = metered(session.pk, state, change, again=False)
    log.append(session, change.records, change.state)
    jobs.reconcile(session, before, ENGINE.steps(change.state))


def _precautions(state: State) -> Iterator[Event]:
    if state.status == "running":
        yield PausedByRestore()
    for booking in bookings(state):
        if booking.via == "webhook" and booking.status in ("open", "cancelling"):
            yield BookingMoved(booking=booking.id, status=booking.status, note=_NOTE, via="person")
