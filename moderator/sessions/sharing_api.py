"""Members and the read-only link, in JSON."""

from datetime import datetime

from django.http import Http404, HttpRequest
from ninja import Router, Status
from pydantic import BaseModel

from moderator.accounts.tokens import signed_in
from moderator.sessions import links, members
from moderator.sessions.access import visible_session_or_404
from moderator.sessions.bodies import given
from moderator.sessions.models import Membership
from moderator.sessions.schemas import takes
from moderator.sessions.visits import visit

router = Router()


class MemberObject(BaseModel):
    user: str
    role: str


class MemberPage(BaseModel):
    items: list[MemberObject]
    next: str | None


class LinkObject(BaseModel):
    created_at: datetime


class NewLink(BaseModel):
    url: str


def _object(membership: Membership) -> MemberObject:
    return MemberObject(user=membership.user.username, role=membership.role)


@router.get("/sessions/{session_id}/members", response=MemberPage)
def list_members(request: HttpRequest, session_id: str) -> MemberPage:
    session = visible_session_or_404(signed_in(request), session_id)
    return MemberPage(items=list(map(_object, members.of(session))), next=None)


@router.post(
    "/sessions/{session_id}/members",
    response={201: MemberObject},
    openapi_extra=takes(members.NewMember),
)
def add_member(request: HttpRequest, session_id: str) -> Status[MemberObject]:
    """`user` is the username or the email address of someone who has an account."""
    session = visit(request, session_id, "share").session
    new = given(request, members.NewMember)
    return Status(201, _object(members.add(session, new.user, new.role, actor=signed_in(request))))


@router.patch(
    "/sessions/{session_id}/members/{username}",
    response=MemberObject,
    openapi_extra=takes(members.RoleChange),
)
def change_member(request: HttpRequest, session_id: str, username: str) -> MemberObject:
    session = visit(request, session_id, "share").session
    role = given(request, members.RoleChange).role
    return _object(members.change(session, username, role, actor=signed_in(request)))


@router.delete("/sessions/{session_id}/members/{username}", response={204: None})
def remove_member(request: HttpRequest, session_id: str, username: str) -> Status[None]:
    """To leave, give your own name."""
    user = signed_in(request)
    members.remove(visible_session_or_404(user, session_id), username, actor=user)
    return Status(204, None)


@router.get("/sessions/{session_id}/link", response=LinkObject)
def get_link(request: HttpRequest, session_id: str) -> LinkObject:
    session = visit(request, session_id, "share").session
    if not (found := links.live().filter(session=session).first()):
        raise Http404("This session has no link.")
    return LinkObject(created_at=found.created_at)


@router.post("/sessions/{session_id}/link", response={201: NewLink})
def make_link(request: HttpRequest, session_id: str) -> Status[NewLink]:
    """A read-only link that needs no account. It is shown once, and replaces any before it."""
    key = links.make(visit(request, session_id).session, actor=signed_in(request))
    return Status(201, NewLink(url=links.address(request, key)))


@router.delete("/sessions/{session_id}/link", response={204: None})
def revoke_link(request: HttpRequest, session_id: str) -> Status[None]:
    links.revoke(visit(request, session_id).session, actor=signed_in(request))
    return Status(204, None)
