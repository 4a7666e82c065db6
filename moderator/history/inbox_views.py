"""The inbox as a page, as the pulse that every page polls, and in JSON."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET
from ninja import Router, Schema

from moderator.accounts.tokens import signed_in
from moderator.sessions.api import Cursor
from moderator.sessions.forms import query_number
from moderator.sessions.inbox import newest, tally, waiting

router = Router()


class InboxEntry(Schema):
    id: str
    session_id: UUID
    session_title: str
    row: str
    title: str
    detail: str
    since: datetime
    url: str


class InboxPage(Schema):
    items: list[InboxEntry]
    next: str | None


@router.get("/inbox", response=InboxPage)
def list_inbox(request: HttpRequest, offset: Cursor = 0) -> dict[str, Any]:
    """What waits for a person, across sessions, longest waiting first."""
    entries, more = waiting(signed_in(request), offset)
    return {"items": entries, "next": more and f"{request.path}?{more}"}


@require_GET
def inbox(request: HttpRequest) -> HttpResponse:
    user, start = signed_in(request), query_number(request, "offset")
    count, version = tally(user)
    entries, more = waiting(user, start if start < count else 0)
    context = {"entries": entries, "more": more, "version": version}
    return render(request, "history/inbox.html", context)


@require_GET
def pulse(request: HttpRequest) -> HttpResponse:
    """Answers at once, and with nothing if the page already has this version."""
    count, version = tally(user := signed_in(request))
    if version == request.GET.get("version"):
        return HttpResponse(status=204)
    brief = [
        {"id": e.id, "title": e.title, "body": e.session_title, "url": e.url} for e in newest(user)
    ]
    return JsonResponse({"version": version, "count": count, "entries": brief})
