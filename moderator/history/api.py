"""The list, the search, traces and spending in JSON."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import BaseModel

from moderator.accounts.tokens import signed_in
from moderator.history import fork_api, inbox_api
from moderator.history.exports import as_a_file
from moderator.history.finding import Filters, Found, find
from moderator.history.spending import Spending, first_day, spending
from moderator.history.summaries import catch_up
from moderator.history.tracing import trace
from moderator.sessions import api as sessions
from moderator.sessions import log
from moderator.sessions.access import visible_session_or_404, visible_sessions
from moderator.sessions.schemas import Cursor
from moot.core.errors import Conflict
from moot.core.retrospect import Verb
from moot.core.state import Status

router = Router()
router.add_router("", inbox_api.router)
router.add_router("", fork_api.router)


class PieceObject(BaseModel):
    text: str
    match: bool


class HitObject(BaseModel):
    kind: str
    label: str
    row: str
    url: str
    excerpt: list[PieceObject]


class SessionSummary(BaseModel):
    id: UUID
    title: str
    question: str
    format: str
    status: Status
    tags: list[str]
    archived: bool
    owner: str | None
    role: str
    created_at: datetime
    updated_at: datetime
    hits: list[HitObject]


class SessionPage(BaseModel):
    items: list[SessionSummary]
    next: str | None


class MarkObject(BaseModel):
    verb: Verb
    by: str
    note: str
    row: str | None
    at: datetime | None
    inferred: bool


class PartObject(BaseModel):
    section: str
    text: str
    marks: list[MarkObject]


class TraceObject(BaseModel):
    decision: str
    parts: list[PartObject]


def _summary(found: Found) -> dict[str, Any]:
    hits = [
        passage._asdict() | {"url": url, "excerpt": [piece._asdict() for piece in excerpt]}
        for passage, url, excerpt in found.hits
    ]
    return vars(found.session) | {"hits": hits}


# On the router that has POST /sessions: a path on two routers answers only the first one's methods.
@sessions.router.get("/sessions", response=SessionPage)
def list_sessions(
    request: HttpRequest, filters: Query[Filters], offset: Cursor = 0
) -> dict[str, Any]:
    """The last changed first. A search puts first those whose question or decision matches."""
    user = signed_in(request)
    if filters.given:
        catch_up(visible_sessions(user))
    found, more = find(user, filters, offset)
    return {"items": list(map(_summary, found)), "next": more and f"{request.path}?{more}"}


@router.get("/sessions/{session_id}/trace", response=TraceObject)
def get_trace(request: HttpRequest, session_id: str, decision: str = "") -> dict[str, Any]:
    """Who claimed, checked, disputed and approved each part. By default, of the outcome."""
    state = log.current_state(visible_session_or_404(signed_in(request), session_id))
    if not (traced := trace(state, decision)):
        raise Conflict("This session has no outcome to trace.")
    parts = [vars(c) | {"marks": [mark._asdict() for mark in c.marks]} for c in traced.claims]
    return {"decision": traced.decision.id, "parts": parts}


@router.get("/sessions/{session_id}/export.{kind}")
def get_export(request: HttpRequest, session_id: str, kind: str, table: str = "") -> HttpResponse:
    """As json, md, html or ics. As csv or xlsx, the named `table`: by default, the first."""
    return as_a_file(visible_session_or_404(signed_in(request), session_id), kind, table)


@router.get("/spending", response=Spending)
def get_spending(request: HttpRequest, month: str = "") -> Spending:
    """`month`, such as 2027-05, narrows the total, the models and the formats."""
    user, chosen = signed_in(request), first_day(month)
    catch_up(visible_sessions(user))
    return spending(user, chosen)
