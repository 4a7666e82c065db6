"""A session as it stood at any moment, and the trace of its outcome."""

from bisect import bisect_left
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from moderator.accounts.tokens import signed_in
from moderator.history.tracing import trace
from moderator.sessions import log
from moderator.sessions.access import may, visible_session_or_404
from moderator.sessions.forms import query_number
from moderator.sessions.scene import scene
from moot.core.errors import Refusal
from moot.features.decisions import Docket
from moot.reel import Reel

_LAST_ROWS = 14


def _moment(request: HttpRequest, session_id: UUID, *, whole: bool) -> tuple[Reel, dict[str, Any]]:
    user, seq = signed_in(request), max(query_number(request, "at"), 1)
    session = visible_session_or_404(user, session_id)
    reel = log.reel(session, None if whole else seq)
    context = scene(session, state := reel.state_at(seq), viewer=user.username)
    earlier = 0 if "all" in request.GET else max(len(context["rows"]) - _LAST_ROWS, 0)
    return reel, context | {
        "moment": state.seq,
        "rows": context["rows"][earlier:],
        "earlier": earlier,
        "can_fork": may(user, "moderate", session),
    }


@require_GET
def replay(request: HttpRequest, session_id: UUID) -> HttpResponse:
    reel, context = _moment(request, session_id, whole=True)
    last = max(len(reel.moments) - 1, 1)
    context |= {
        "moments": reel.moments,
        "position": bisect_left(reel.moments, context["moment"]),
        "stops": [(s, f"{bisect_left(reel.moments, s.moment) / last:.2%}") for s in reel.stops],
    }
    return render(request, "history/replay.html", context)


@require_GET
def frame(request: HttpRequest, session_id: UUID) -> HttpResponse:
    """What a jump of the scrubber replaces."""
    return render(request, "history/frame.html", _moment(request, session_id, whole=False)[1])


@require_GET
def traced(request: HttpRequest, session_id: UUID) -> HttpResponse:
    user, moment = signed_in(request), query_number(request, "at")
    session = visible_session_or_404(user, session_id)
    state, asked = log.state_at(session, moment), request.GET.get("decision", "")
    if (past := state.get(Docket).decisions.get(asked)) and not past.standing:
        state = log.state_at(session, moment := past.approved or past.opened)
    viewer = "" if session.imported else user.username  # Its "owner" may be someone else.
    context = scene(session, state, viewer=viewer) | {"moment": moment and state.seq}
    context["rows_at"] = session.get_absolute_url()
    try:
        context["trace"] = trace(state, asked)
    except Refusal as refusal:
        context["problem"] = refusal
    return render(request, "history/trace.html", context)
