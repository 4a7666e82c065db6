"""What waits for someone, across their sessions."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from uuid import UUID

from django.urls import reverse

from moderator.accounts.models import User
from moderator.sessions.access import visible_sessions

ENTRIES_A_PAGE = 50


@dataclass(frozen=True)
class Entry:
    id: str  # the same for as long as it waits, and new if it comes back
    session_id: UUID
    session_title: str
    row: str
    title: str
    detail: str
    since: datetime

    @property
    def url(self) -> str:
        return reverse("console", args=[self.session_id]) + (self.row and f"#{self.row}")


def waiting(user: User) -> list[Entry]:
    """Longest waiting first. No log is read."""
    sessions = visible_sessions(user).filter(needs__isnull=False).order_by("pk")
    entries = [
        Entry(
            id=digest(pk, need["key"], need["since"]),
            session_id=pk,
            session_title=title,
            row=need["row"],
            title=need["title"],
            detail=need["detail"],
            since=datetime.fromisoformat(need["since"]),
        )
        for pk, title, needs in sessions.values_list("pk", "title", "needs")
        for need in needs or ()
    ]
    return sorted(entries, key=lambda entry: entry.since)


def page(entries: list[Entry], offset: int) -> tuple[list[Entry], str | None]:
    """The page, and the query string of the next one if there is one."""
    end = offset + ENTRIES_A_PAGE
    return entries[offset:end], f"offset={end}" if len(entries) > end else None


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]
