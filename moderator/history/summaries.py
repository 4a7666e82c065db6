"""Keeping the search index, the labels and the spending in step with the logs.

This is off the write path, so a turn pays nothing for it. A server does it once a session is at
rest, and whatever reads these rows first catches up on the rest.
"""

import json
import logging
import threading
import time
from collections.abc import Iterator
from datetime import UTC, date, timedelta
from math import inf
from uuid import UUID

from django.db import close_old_connections, transaction
from django.db.models import QuerySet
from django.utils import timezone

from moderator.history.index import index
from moderator.history.models import IndexEntry, Label, Spend, Wording
from moderator.sessions import log
from moderator.sessions.models import NOT_INDEXED, Session
from moot import search
from moot.catalog import ENGINE
from moot.core.calls import CallEnded
from moot.core.errors import Refusal
from moot.core.retrospect import Passage
from moot.core.state import State
from moot.core.words import plain
from moot.features.filing import Shelf
from moot.features.instruments.tally import effect

PAGE_WAITS_SECONDS = 1.0
HEADLINE = "\ue000"  # before a token that is in the question, a tag or a decision
UNREADABLE = (Refusal, LookupError, ValueError)
_AT_REST = timedelta(seconds=3)

_unreadable: set[tuple[UUID, int]] = set()  # Not stored, since a newer Moot may read them.
logger = logging.getLogger(__name__)


def catch_up(sessions: QuerySet[Session], seconds: float = inf) -> int:
    """How many of them are still behind when the time is up."""
    deadline = time.monotonic() + seconds
    behind = sessions.filter(NOT_INDEXED)
    found = behind.values_list("pk", "head")
    ids = [pk for pk, head in found if (pk, head) not in _unreadable]
    for done, session_id in enumerate(ids):
        if time.monotonic() > deadline:
            return len(ids) - done
        if session := behind.filter(pk=session_id).first():
            _follow(session)
    return 0


def start_following() -> None:
    threading.Thread(target=_keep_following, name="moot-history", daemon=True).start()


def _keep_following() -> None:
    failing = False
    while True:
        time.sleep(_AT_REST.total_seconds())
        quiet = Session.objects.filter(updated_at__lt=timezone.now() - _AT_REST)
        try:
            catch_up(quiet.exclude(status="running").order_by("-updated_at"))
            failing = False
        except Exception:
            if not failing:
                logger.exception("The search index could not be updated. Moot will keep trying.")
            failing = True
        close_old_connections()


def _follow(session: Session) -> None:
    try:
        summarise(session, log.current_state(session))
    except Session.DoesNotExist:
        pass
    except UNREADABLE:  # The other sessions must still be found.
        logger.exception("Session %s cannot be read, so a search will not find it.", session.pk)
        _unreadable.add((session.pk, session.head))


def summarise(session: Session, state: State, *, afresh: bool = False) -> None:
    passages = [p._replace(text=" ".join(plain(p.text).split())) for p in ENGINE.passages(state)]
    tokens, labels = _tokens(passages), set(_labels(session, state))
    with transaction.atomic():
        row = Session.objects.filter(pk=session.pk)
        indexed = row.select_for_update().get().indexed
        if afresh:
            indexed = 0
            Spend.objects.filter(session=session).delete()
        if indexed >= state.seq:
            return
        _add_spending(session, state, after=max(indexed, session.inherited))
        Wording(session=session, passages=json.dumps(passages, ensure_ascii=False)).save()
        Label.objects.filter(session=session).delete()
        Label.objects.bulk_create(Label(session=session, kind=k, value=v) for k, v in labels)
        index().put(IndexEntry.objects.get_or_create(session=session)[0].pk, tokens)
        row.update(indexed=state.seq)


def _tokens(passages: list[Passage]) -> list[str]:
    headlines = " ".join(p.text for p in passages if p.kind in ("question", "tags", "decision"))
    everything = search.tokens(" ".join(passage.text for passage in passages))
    return sorted(everything | {HEADLINE + token for token in search.tokens(headlines)})


def _labels(session: Session, state: State) -> Iterator[tuple[str, str]]:
    yield from (("model", seat.model) for seat in state.seats.values())
    yield from (("model", call.call.model) for call in state.calls)
    yield from (("tag", tag) for tag in state.get(Shelf).tags)
    if state.closed_at > session.inherited and (vote := effect(state)):
        yield "vote", vote


def _add_spending(session: Session, state: State, after: int) -> None:
    rows = {(row.month, row.model): row for row in Spend.objects.filter(session=session)}
    for record in log.read(session.pk, after, state.seq):
        if isinstance(ended := record.event, CallEnded) and (usage := ended.usage).tokens:
            when, model = record.at.astimezone(UTC), state.call(ended.turn).call.model
            month = date(when.year, when.month, 1)
            row = rows.setdefault((month, model), Spend(session=session, month=month, model=model))
            row.calls += 1
            row.input_tokens += usage.input_tokens
            row.output_tokens += usage.output_tokens
            row.nanodollars += round((usage.usd or 0) * 1e9)
            row.unpriced_tokens += usage.tokens * (usage.usd is None)
            row.estimated_tokens += usage.tokens * usage.estimated
    for row in rows.values():
        row.save()
