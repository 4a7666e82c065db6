"""The inbox in JSON."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpRequest
from ninja import Router, Schema

from moderator.accounts.tokens import signed_in
from moderator.sessions.inbox import waiting
from moderator.sessions.schemas import Cursor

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
