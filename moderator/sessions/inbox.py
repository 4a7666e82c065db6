"""What waits for someone, across their sessions. No log is read."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from uuid import UUID

from django.db.models import Max, QuerySet, Sum
from django.urls import reverse

from moderator.accounts.models import User
from moderator.sessions.access import visible_sessions
from moderator.sessions.models import Session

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


def waiting(user: User, offset: int = 0) -> tuple[list[Entry], str | None]:
    """A page, longest waiting first, and the query string of the next one if there is one."""
    end = offset + ENTRIES_A_PAGE
    entries = _entries(_sessions(user).order_by("waiting_since", "pk")[: end + 1])
    return entries[offset:end], f"offset={end}" if len(entries) > end else None


def newest(user: User) -> list[Entry]:
    return _entries(_sessions(user)[:ENTRIES_A_PAGE])[::-1][:ENTRIES_A_PAGE]


def tally(user: User) -> tuple[int, str]:
    """How many entries there are, and a version that changes whenever they may have."""
    found = _sessions(user).aggregate(count=Sum("need_count", default=0), changed=Max("updated_at"))
    return found["count"], _digest(*found.values())


def _sessions(user: User) -> QuerySet[Session]:
    return visible_sessions(user).filter(waiting_since__isnull=False)


def _entries(sessions: QuerySet[Session]) -> list[Entry]:
    entries = [
        Entry(
            id=_digest(pk, need["key"], need["since"]),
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
    return sorted(entries, key=lambda entry: (entry.since, entry.session_id))


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]
