"""Making every projection again from the logs."""

from collections.abc import Iterator
from uuid import UUID

from django.db import transaction

from moderator.history.index import index
from moderator.history.models import IndexEntry, Label, Spend, Wording
from moderator.history.summaries import UNREADABLE, summarise
from moderator.library.track_record import rebuild_forecasts
from moderator.sessions import log
from moderator.sessions.models import Session
from moderator.sessions.projection import project
from moot.catalog import ENGINE


def rebuild() -> Iterator[tuple[UUID, str | None]]:
    """Each session as it is done, with the reason if its log cannot be read.

    A server may go on running: it catches up on whatever has not been done yet.
    """
    with transaction.atomic():
        Session.objects.update(indexed=0)  # It takes each lock, so no indexing is half done.
        for model in (IndexEntry, Wording, Label, Spend):
            model.objects.all().delete()
        index().drop()
        index().create()
    for session_id in list(Session.objects.values_list("pk", flat=True)):
        try:
            _rebuild(session_id)
        except UNREADABLE as error:
            yield session_id, str(error)
        except Session.DoesNotExist:
            pass
        else:
            yield session_id, None


def _rebuild(session_id: UUID) -> None:
    """The slow parts hold no lock: on SQLite, every other writer would wait for them."""
    state = ENGINE.fold(records) if (records := log.read(session_id)) else None
    with transaction.atomic():
        session = Session.objects.select_for_update().get(pk=session_id)
        state = ENGINE.fold(since := log.read(session_id, after=len(records)), state)
        project(session, state)
        session.save()
        rebuild_forecasts(session, [*records, *since][session.inherited :])
    summarise(session, state, afresh=True)
