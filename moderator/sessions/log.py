"""Reading and appending a session's events."""

import json
import threading
from collections import Counter, OrderedDict
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.db import transaction

from moderator.sessions.models import Session, StoredEvent
from moot.archive import read_event
from moot.catalog import ENGINE
from moot.core.feature import Need
from moot.core.log import VERSION, Record
from moot.core.state import State

_CACHED_SESSIONS = 64

_cache: OrderedDict[UUID, State] = OrderedDict()
_cache_lock = threading.Lock()


def read(session_id: UUID, after: int = 0, upto: int | None = None) -> list[Record]:
    rows = StoredEvent.objects.filter(session_id=session_id, seq__gt=after).order_by("seq")
    if upto is not None:
        rows = rows.filter(seq__lte=upto)
    return [
        Record(seq, at, actor, read_event(json.loads(data), version))
        for seq, at, actor, version, data in rows.values_list(
            "seq", "at", "actor", "version", "data"
        )
    ]


def current_state(session: Session) -> State:
    """At least as new as `session.head`. Only the events since the cached state are folded."""
    state = _cache.get(session.pk)
    if state is None or state.seq < session.head:
        if not (records := read(session.pk, after=state.seq if state else 0)):
            raise Session.DoesNotExist
        state = ENGINE.fold(records, state)
    _remember_on_commit(session.pk, state)
    return state


def append(session: Session, records: Sequence[Record], state: State) -> None:
    """The caller holds the session's lock, and `state` is the fold after `records`."""
    outcome = ENGINE.outcome(state) or {}
    session.head, session.updated_at = state.seq, records[-1].at
    session.title, session.question = state.title, state.spec.question
    session.format, session.status = state.spec.format, state.status
    session.reason = state.hold.reason.replace("\0", "")
    gist = outcome.get("answer") or outcome.get("summary") or ""
    session.outcome = gist.replace("\0", "")[:500]
    needs = [] if session.recording else ENGINE.needs(state)
    session.needs = project_needs(needs, session.needs, session.updated_at)
    session.save()
    StoredEvent.objects.bulk_create(
        StoredEvent(
            session=session,
            seq=record.seq,
            at=record.at,
            actor=record.actor,
            version=VERSION,
            data=record.event.model_dump_json(),
        )
        for record in records
    )
    _remember_on_commit(session.pk, state)


def project_needs(
    needs: Sequence[Need], before: list[dict[str, str]] | None, now: datetime
) -> list[dict[str, str]] | None:
    """Each keeps the time that it began to wait. With none it is NULL, which a query can skip."""
    since = {need["key"]: need["since"] for need in before or ()}
    projected, seen = [], Counter[str]()
    for need in needs:
        texts = need.row, need.title, need.detail
        row, title, detail = (text.replace("\0", "")[:300] for text in texts)
        seen[name := f"{row} {title}"] += 1
        key = f"{seen[name]} {name}"
        began = since.get(key, now.isoformat())
        projected.append({"key": key, "row": row, "title": title, "detail": detail, "since": began})
    return projected or None


def forget(session_id: UUID) -> None:
    with _cache_lock:
        _cache.pop(session_id, None)


def _remember_on_commit(session_id: UUID, state: State) -> None:
    def remember() -> None:
        with _cache_lock:
            if session_id not in _cache or _cache[session_id].seq < state.seq:
                _cache[session_id] = state
            _cache.move_to_end(session_id)
            while len(_cache) > _CACHED_SESSIONS:
                _cache.popitem(last=False)

    transaction.on_commit(remember)
