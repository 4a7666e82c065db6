"""What waits for someone, across their sessions. No log is read."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any
from uuid import UUID

from django.db.models import Max, QuerySet, Sum
from django.urls import reverse

from moderator.accounts.models import User
from moderator.sessions.access import ROLES, owned_by, role_column, roles_that_may, seen_by
from moderator.sessions.approvers import able_by_session
from moderator.sessions.models import Membership, Session
from moot.features.quorum import Rule

ENTRIES_A_PAGE = 50

_DECISION = re.compile(r"d\d+")
_Need = dict[str, Any]  # See `projection.stored_needs`.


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
    entries = _entries(user, _own(user).order_by("waiting_since", "pk")[: end + 1], _shared(user))
    return entries[offset:end], f"offset={end}" if len(entries) > end else None


def newest(user: User) -> list[Entry]:
    latest = _own(user).order_by("-updated_at", "pk")[:ENTRIES_A_PAGE]
    return _entries(user, latest, _shared(user))[::-1][:ENTRIES_A_PAGE]


def tally(user: User) -> tuple[int, str]:
    """How many entries there are, and a version that changes whenever they may have."""
    own = _own(user).aggregate(count=Sum("need_count", default=0), changed=Max("updated_at"))
    shared = _entries(user, _shared(user))
    return own["count"] + len(shared), _digest(*own.values(), shared)


def _own(user: User) -> QuerySet[Session]:
    """Where nobody else may approve, each need is one entry, so an index can count them."""
    return _waiting().filter(owned_by(user, "pk")).exclude(pk__in=_with_other_approvers())


def _shared(user: User) -> QuerySet[Session]:
    return _waiting().filter(seen_by(user, "pk", "approve"), pk__in=_with_other_approvers())


def _waiting() -> QuerySet[Session]:
    return Session.objects.filter(waiting_since__isnull=False)


def _with_other_approvers() -> QuerySet[Membership, Any]:
    members = Membership.objects.filter(role__in=roles_that_may("approve"))
    return members.exclude(role="owner").values("session")


def _entries(user: User, *groups: QuerySet[Session]) -> list[Entry]:
    role = role_column(user)
    rows = [
        row
        for sessions in groups
        for row in sessions.annotate(role=role).values_list("pk", "title", "needs", "role")
    ]
    able = able_by_session([pk for pk, _, needs, _ in rows if _has_a_rule(needs or ())])
    entries = [
        _entry(pk, title, theirs)
        for pk, title, needs, role in rows
        for need in needs or ()
        if (theirs := _as_theirs(need, user.username, ROLES[role], able[pk]))
    ]
    return sorted(entries, key=lambda entry: (entry.since, entry.session_id))


def _has_a_rule(needs: Iterable[_Need]) -> bool:
    return any("needed" in need for need in needs)


def _as_theirs(
    need: _Need, name: str, allowed: Collection[str], able: Collection[str]
) -> _Need | None:
    if not _DECISION.fullmatch(need["row"]):
        return need if "moderate" in allowed else None
    if "needed" not in need:
        return need
    rule = Rule(tuple(need["approvers"]), need["needed"])
    if "share" in allowed and not rule.can_be_met(able, need["approved"]):
        detail = f"It needs {rule}, and too few of them are members who may approve."
        title = "Change who approves: a decision is stuck"
        return need | {"key": f"stuck {need['key']}", "title": title, "detail": detail[:300]}
    return need if rule.awaits(name, need["approved"]) else None


def _entry(session_id: UUID, session_title: str, need: _Need) -> Entry:
    return Entry(
        id=_digest(session_id, need["key"], need["since"]),
        session_id=session_id,
        session_title=session_title,
        row=need["row"],
        title=need["title"],
        detail=need["detail"],
        since=datetime.fromisoformat(need["since"]),
    )


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]
