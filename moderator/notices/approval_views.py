"""The page that a notice links to. Only its forms change anything: opening it never does."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from moderator.accounts.tokens import signed_in
from moderator.sessions import log
from moderator.sessions.access import owner_of
from moderator.sessions.forms import on_a_form
from moderator.sessions.submit import submit
from moderator.sessions.visits import Visit, visit
from moot.core.errors import Invalid, Refusal
from moot.core.log import Command
from moot.core.values import parse
from moot.features.decisions import Approve, Docket, Reject, decisions, pending


@require_http_methods(["GET", "HEAD", "POST"])
def approval(request: HttpRequest, session_id: UUID, decision_id: str) -> HttpResponse:
    if request.method != "POST":
        return _page(request, visit(request, session_id), decision_id)
    visit(request, session_id, "approve")
    try:
        submit(session_id, _ruling(request, decision_id), actor=signed_in(request))
    except Refusal as refusal:
        return _page(request, visit(request, session_id), decision_id, refusal)
    return redirect("approval", session_id, decision_id)


def _ruling(request: HttpRequest, decision_id: str) -> Command:
    fields = {"decision": decision_id, "type": request.POST.get("type")}
    if fields["type"] == "reject":
        return parse(Reject, fields | {"reason": request.POST.get("reason", "")})
    return parse(Approve, fields | {"revision": request.POST.get("revision")})


def _page(
    request: HttpRequest, seen: Visit, decision_id: str, refusal: Refusal | None = None
) -> HttpResponse:
    state = log.current_state(seen.session)
    if not (decision := state.get(Docket).decisions.get(decision_id)):
        raise Http404
    later = [d for d in decisions(state, decision.subject) if d.opened > decision.opened]
    context = seen.scene(state) | {
        "decision": decision,
        "owner": owner_of(seen.session),
        "successor": later[-1] if later and not (decision.standing or decision.final) else None,
        "others": [d for d in pending(state) if d != decision and d.awaits(seen.name)],
        "problem": on_a_form(refusal) if isinstance(refusal, Invalid) else refusal,
        "reason": request.POST.get("reason", ""),
    }
    status = refusal.status if refusal else 200
    return render(request, "notices/approval.html", context, status=status)
