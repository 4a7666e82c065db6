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
from moderator.sessions.inbox import digest, page, waiting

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
    entries, more = page(waiting(signed_in(request)), offset)
    return {"items": entries, "next": more and f"{request.path}?{more}"}


@require_GET
def inbox(request: HttpRequest) -> HttpResponse:
    everything = waiting(signed_in(request))
    start = query_number(request, "offset")
    entries, more = page(everything, start if start < len(everything) else 0)
    context = {"entries": entries, "more": more, "version": digest(everything)}
    return render(request, "history/inbox.html", context)


@require_GET
def pulse(request: HttpRequest) -> HttpResponse:
    """Answers at once, and with nothing if the page already has this version."""
    entries = waiting(signed_in(request))
    if (version := digest(entries)) == request.GET.get("version"):
        return HttpResponse(status=204)
    brief = [{"id": e.id, "title": e.title, "body": e.session_title, "url": e.url} for e in entries]
    return JsonResponse({"version": version, "entries": brief})
