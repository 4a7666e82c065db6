"""Who is at the other end of a session's socket, and whether they still may be."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Exists, QuerySet
from django.http import Http404

from moderator.sessions import links
from moderator.sessions.access import GUEST, ROLES
from moderator.sessions.handshake import Scope, parameter, person_of, token_of
from moderator.sessions.models import Membership, Session


class Revoked(Http404):
    """What let them in no longer holds."""


@dataclass(frozen=True)
class Viewer:
    sql: str
    params: tuple[Any, ...]

    @classmethod
    def of(cls, session_id: UUID, *grounds: QuerySet[Any]) -> "Viewer":
        """For as long as each of these has a row. Compiling costs more than asking, so is once."""
        admitted = Session.objects.filter(*map(Exists, grounds), pk=session_id)
        query = Session.objects.filter(pk=session_id).annotate(admitted=Exists(admitted)).query
        return cls(*query.get_compiler(connection=connection).as_sql())

    def check(self) -> Session:
        """The session as it is now, or `Http404`. An open socket keeps asking this."""
        if not (session := next(iter(Session.objects.raw(self.sql, self.params)), None)):
            raise Http404
        if not session.admitted:  # type: ignore[attr-defined]
            raise Revoked
        return session


def viewer_of(scope: Scope) -> Viewer:
    """A page names the role that it was drawn for, and is cut off when that changes."""
    token = token_of(scope)
    try:
        session_id = UUID(scope["url_route"]["kwargs"].get("session_id") or "")
    except ValueError:
        raise Http404 from None
    role = parameter(scope, "role") if token is None else ""
    if role == GUEST and (digest := links.held(scope["session"], session_id)):
        return Viewer.of(session_id, links.live().filter(digest=digest))
    if role and role not in ROLES:
        raise Http404
    user, grounds = person_of(scope, token)
    member = Membership.objects.filter(session=session_id, user=user)
    return Viewer.of(session_id, member.filter(role=role) if role else member, *grounds)
