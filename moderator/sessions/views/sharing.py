"""Members and the read-only link, in the Share dialog."""

from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from moderator.accounts.addresses import is_only_here, origin_of
from moderator.accounts.models import User
from moderator.accounts.tokens import signed_in
from moderator.sessions import links, log, members
from moderator.sessions.access import visible_session_or_404
from moderator.sessions.forms import nested
from moderator.sessions.models import Session
from moderator.sessions.visits import DeadLink, visit
from moot.core.values import parse
from moot.features.lessons import lessons

_SUGGESTED = 1_000
_ROLES = {
    "moderator": "Steers the seats, approves and comments",
    "approver": "Approves or rejects, and comments",
    "commenter": "Reads and comments",
    "viewer": "Reads",
}


def _dialog(request: HttpRequest, session: Session, **news: Any) -> HttpResponse:
    user, people = signed_in(request), members.of(session)
    context: dict[str, Any] = {"session": session, "members": people, "roles": _ROLES}
    if any(member.user == user and member.role == "owner" for member in people):
        others = User.objects.filter(is_active=True).exclude(membership__session=session)
        context |= {
            "can_share": True,
            "console_url": session.get_absolute_url(),
            "others": others.order_by("username").values_list("username", flat=True)[:_SUGGESTED],
            "link": links.live().filter(session=session).first(),
            "recalled": [x for x in lessons(log.current_state(session)) if x.origin == "recalled"],
            "only_here": is_only_here(origin_of(request)),
        }
    return render(request, "sessions/dialogs/share.html", context | news)


@require_http_methods(["GET", "POST"])
def share(request: HttpRequest, session_id: UUID) -> HttpResponse:
    user = signed_in(request)
    if request.method == "GET":
        return _dialog(request, visible_session_or_404(user, session_id))
    session = visit(request, session_id, "share").session
    new = parse(members.NewMember, nested(request))
    try:
        members.add(session, new.user, new.role, actor=user)
    except members.NoAccount:
        return _dialog(request, session, unknown=new)
    return _dialog(request, session)


@require_http_methods(["POST", "DELETE"])
def member(request: HttpRequest, session_id: UUID, username: str) -> HttpResponse:
    user, session = signed_in(request), visit(request, session_id, "share").session
    if request.method == "DELETE":
        members.remove(session, username, actor=user)
    else:
        role = parse(members.RoleChange, nested(request)).role
        members.change(session, username, role, actor=user)
    return _dialog(request, session)


@require_POST
def leave(request: HttpRequest, session_id: UUID) -> HttpResponse:
    user = signed_in(request)
    members.remove(visible_session_or_404(user, session_id), user.username, actor=user)
    return HttpResponseClientRedirect(reverse("history"))


@require_http_methods(["POST", "DELETE"])
def link(request: HttpRequest, session_id: UUID) -> HttpResponse:
    user, session = signed_in(request), visit(request, session_id, "share").session
    if request.method == "DELETE":
        links.revoke(session, actor=user)
        return _dialog(request, session)
    return _dialog(
        request, session, address=links.address(request, links.make(session, actor=user))
    )


@login_not_required
@require_safe
def watch(request: HttpRequest) -> HttpResponse:
    if not (found := links.redeem(request.session, request.GET.get("key", ""))):
        raise DeadLink
    return redirect("console", found.session_id)
