"""A session as a file."""

import json
from collections.abc import Callable

from moderator.history.markdown import session_markdown
from moderator.history.report import report
from moderator.sessions import log
from moderator.sessions.blobs import StoredBlobs
from moderator.sessions.describe import session_object
from moderator.sessions.models import Session
from moot import archive
from moot.catalog import ENGINE


def _json(session: Session) -> str:
    state = log.current_state(session)
    records, blobs = log.read(session.pk, upto=state.seq), StoredBlobs(session.pk)
    dumped = archive.dump(records, session_object(session, state), blobs.read(ENGINE.blobs(state)))
    return json.dumps(dumped, ensure_ascii=False, indent=1) + "\n"


def _markdown(session: Session) -> str:
    return session_markdown(session, log.current_state(session))


def _calendar(session: Session) -> str:
    from moderator.history.calendars import plan_calendar

    return plan_calendar(session, log.current_state(session))


EXPORTS: dict[str, tuple[str, Callable[[Session], str]]] = {
    "json": ("application/json", _json),
    "md": ("text/markdown; charset=utf-8", _markdown),
    "html": ("text/html; charset=utf-8", report),
    "ics": ("text/calendar; charset=utf-8", _calendar),
}
