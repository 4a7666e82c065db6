"""The list of sessions, with its search."""

from typing import Any, get_args

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from moderator.accounts.models import User
from moderator.accounts.tokens import signed_in
from moderator.history.finding import Filters, choices, find
from moderator.history.spending import EFFECTS
from moderator.history.summaries import PAGE_WAITS_SECONDS, catch_up
from moderator.library.listing import place_of, search_lessons
from moderator.sessions.access import visible_sessions
from moderator.sessions.forms import query_number
from moot.catalog import ENGINE
from moot.core.errors import Invalid
from moot.core.state import Status
from moot.core.values import parse
from moot.search import Query


@require_GET
def sessions(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    context: dict[str, Any] = {
        "behind": catch_up(visible_sessions(user), PAGE_WAITS_SECONDS),
        "any_session": visible_sessions(user).exists(),
        "formats": ENGINE.formats,
        "statuses": get_args(Status),
        "effects": EFFECTS,
        "models": choices(user, "model"),
        "tags": choices(user, "tag"),
    }
    given = {key: value for key in request.GET if (value := request.GET.get(key, "").strip())}
    try:
        context |= _results(user, parse(Filters, given), query_number(request, "offset"))
    except Invalid as error:
        return render(request, "history/list.html", context | {"problem": error}, status=422)
    return render(request, "history/list.html", context)


def _results(user: User, filters: Filters, offset: int) -> dict[str, Any]:
    found, more = find(user, filters, offset)
    query, narrowed = Query(filters.q), filters.given.keys() - {"q"}
    lessons = search_lessons(user, query) if query and not (narrowed or offset) else []
    return {
        "filters": filters,
        "narrowed": narrowed,
        "found": found,
        "more": more,
        "lessons": [(each, place_of(each), query.excerpt(each.text)) for each in lessons],
    }
