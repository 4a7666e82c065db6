"""Who may do what to a session."""

from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.http import Http404

from moderator.accounts.models import User
from moderator.sessions.models import Membership, Session, SharedLink
from moot.core.errors import Forbidden
from moot.core.log import Permission

ROLES: dict[str, set[Permission]] = {
    "owner": {"view", "comment", "approve", "moderate", "share", "delete"},
    "moderator": {"view", "comment", "approve", "moderate"},
    "approver": {"view", "comment", "approve"},
    "commenter": {"view", "comment"},
    "viewer": {"view"},
}
GUEST = "guest"  # whoever holds the read-only link


def roles_that_may(permission: Permission) -> list[str]:
    return [role for role, granted in ROLES.items() if permission in granted]


def role_of(user: User, session: Session) -> str | None:
    members = Membership.objects.filter(session=session, user=user)
    return members.values_list("role", flat=True).first()


def permissions(role: str | None, session: Session) -> set[Permission]:
    granted = ROLES["viewer" if role == GUEST else role] if role else set()
    return granted & {"view", "delete"} if session.recording else granted


def may(actor: User | None, permission: Permission, session: Session) -> bool:
    """No actor means Moot itself, which works and does nothing else."""
    if actor is None:
        return permission == "work"
    return permission in permissions(role_of(actor, session), session)


def require(actor: User | None, permission: Permission, session: Session) -> None:
    if not may(actor, permission, session):
        raise forbidden(permission, session)


def forbidden(permission: Permission, session: Session) -> Forbidden:
    if session.recording:
        return Forbidden("A recording cannot be changed.")
    if not (roles := roles_that_may(permission)):
        return Forbidden("You may not do that.")
    *others, last = ["owner", *(f"{role}s" for role in roles[1:])]
    who = f"{', '.join(others)} and {last}" if others else last
    return Forbidden(f"Only this session’s {who} may do that.")


def owner_of(session: Session) -> User | None:
    return User.objects.filter(membership__session=session, membership__role="owner").first()


def is_shared(session: Session) -> bool:
    """Whether anyone but its owner can read it."""
    others = Membership.objects.filter(session=session).exclude(role="owner")
    return others.exists() or SharedLink.objects.filter(session=session).exists()


def seen_by(user: User, session: str = "session", permission: Permission = "view") -> Exists:
    """A filter for rows of a session. With a join, SQLite would read all of the user's first."""
    members = Membership.objects.filter(session=OuterRef(session), user=user)
    if permission != "view":
        members = members.filter(role__in=roles_that_may(permission))
    return Exists(members)


def owned_by(user: User, session: str = "session") -> Exists:
    return Exists(Membership.objects.filter(session=OuterRef(session), user=user, role="owner"))


def role_column(user: User) -> Subquery:
    return Subquery(Membership.objects.filter(session=OuterRef("pk"), user=user).values("role"))


def with_people(sessions: QuerySet[Session], user: User) -> QuerySet[Session]:
    """For a list: each session gains its `owner`'s name, and the user's `role`."""
    owners = Membership.objects.filter(session=OuterRef("pk"), role="owner")
    return sessions.annotate(
        owner=Subquery(owners.values("user__username")[:1]), role=role_column(user)
    )


def visible_sessions(user: User) -> QuerySet[Session]:
    return Session.objects.filter(seen_by(user, "pk")).order_by("-updated_at", "pk")


def visible_session_or_404(user: User, session_id: UUID | str) -> Session:
    try:
        return visible_sessions(user).get(pk=UUID(str(session_id)))
    except (Session.DoesNotExist, ValueError):
        raise Http404("There is no such session.") from None
