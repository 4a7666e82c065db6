"""The Policies page, and the console's dialog that starts a check."""

import re
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRefresh

from moderator.accounts.tokens import signed_in
from moderator.library import policies
from moderator.library.models import Policy, Precedent
from moderator.library.owned import by_name, own_or_404
from moderator.library.starters import STARTERS
from moderator.sessions import log
from moderator.sessions.access import is_shared
from moderator.sessions.forms import nested, query_number
from moderator.sessions.visits import visit
from moot.core.values import parse
from moot.features.policies.opening import outcome_of
from moot.features.policies.policy import MAX_NAME, MAX_REASON, MAX_RULE, MAX_RULES

_LIMITS = {"name": MAX_NAME, "rules": MAX_RULES, "rule": MAX_RULE, "context": MAX_REASON}
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")


@require_GET
def page(request: HttpRequest) -> HttpResponse:
    user, offset = signed_in(request), query_number(request, "offset")
    own = by_name(Policy, user)
    precedents, more = policies.find_precedents(user, offset)
    context = {"policies": [*own, *policies.starters_for(own)], "precedents": precedents}
    return render(request, "library/policies.html", context | {"more": more, "offset": offset})


@require_http_methods(["GET", "POST"])
def add(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":
        starter = next((each for each in STARTERS if each.name == request.GET.get("from")), None)
        return render(request, "library/policy_form.html", {"policy": starter, "most": _LIMITS})
    policies.write(signed_in(request), parse(policies.NewPolicy, _form(request)))
    return HttpResponseClientRefresh()


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, policy_id: int) -> HttpResponse:
    user = signed_in(request)
    policy = own_or_404(Policy, user, policy_id)
    if request.method == "GET":
        return render(request, "library/policy_form.html", {"policy": policy, "most": _LIMITS})
    wanted = _form(request) | {"version": request.POST.get("version")}
    policies.change(user, policy.pk, parse(policies.PolicyChange, wanted))
    return HttpResponseClientRefresh()


@require_POST
def delete(request: HttpRequest, policy_id: int) -> HttpResponse:
    own_or_404(Policy, signed_in(request), policy_id).delete()
    return HttpResponseClientRefresh()


@require_POST
def remove_precedent(request: HttpRequest, precedent_id: int) -> HttpResponse:
    own_or_404(Precedent, signed_in(request), precedent_id).delete()
    return HttpResponseClientRefresh()


@require_http_methods(["GET", "POST"])
def check(request: HttpRequest, session_id: UUID) -> HttpResponse:
    user = signed_in(request)
    session = visit(request, session_id, "moderate").session
    if request.method == "POST":
        wanted = nested(request) | {"policies": request.POST.getlist("policies")}
        policies.check(user, session, parse(policies.NewCheck, wanted))
        return HttpResponse(status=204)
    state = log.current_state(session)
    context = {
        "session": session,
        "turn": state.find_turn(request.GET["turn"]) if "turn" in request.GET else None,
        "outcome": outcome_of(state),
        "seats": [state.clerk, *state.seats.values()],
        "policies": policies.available(user),
        "most": _LIMITS,
        "shared": is_shared(session),
    }
    return render(request, "library/check.html", context)


def _form(request: HttpRequest) -> dict[str, Any]:
    """One rule to a line, without the bullets or numbers of a pasted list."""
    lines = (_BULLET.sub("", line) for line in request.POST.get("rules", "").splitlines())
    return {"name": request.POST.get("name", ""), "rules": [line for line in lines if line.strip()]}
