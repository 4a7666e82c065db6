"""Forking on the page, a session's branches, and two of them side by side."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from moderator.accounts.tokens import signed_in
from moderator.history.branches import branch_off, compared, keep_branch, relatives
from moderator.sessions.access import visible_session_or_404
from moderator.sessions.forms import nested
from moderator.sessions.visits import visit
from moot.core.values import parse
from moot.forks import Fork

_LISTED = 20


@require_POST
def fork(request: HttpRequest, session_id: UUID) -> HttpResponse:
    user = signed_in(request)
    session, data = visit(request, session_id, "moderate").session, nested(request)
    data = {key: value for key, value in data.items() if key not in ("seat", "model")}
    chosen = zip(request.POST.getlist("seat"), request.POST.getlist("model"), strict=False)
    data["models"] = {seat: model for seat, model in chosen if model.strip()}
    change = branch_off(session, parse(Fork, data), actor=user)
    return HttpResponseClientRedirect(keep_branch(session, change, actor=user).get_absolute_url())


@require_GET
def listed(request: HttpRequest, session_id: UUID) -> HttpResponse:
    user = signed_in(request)
    session = visible_session_or_404(user, session_id)
    context = {"session": session, "branches": relatives(session, user)[:_LISTED]}
    return render(request, "history/branches.html", context)


@require_GET
def compare(request: HttpRequest, session_id: UUID, other_id: UUID) -> HttpResponse:
    user = signed_in(request)
    session = visible_session_or_404(user, session_id)
    if not (other := relatives(session, user).filter(pk=other_id).first()):
        raise Http404
    pair = sorted([session, other], key=lambda each: each.created_at)
    return render(
        request, "history/compare.html", {"comparison": compared(*pair), "viewer": user.username}
    )
