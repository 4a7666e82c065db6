"""The page of spending."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from moderator.accounts.tokens import signed_in
from moderator.history.spending import EFFECTS, first_day, spending
from moderator.history.summaries import PAGE_WAITS_SECONDS, catch_up
from moderator.sessions.access import visible_sessions


@require_GET
def page(request: HttpRequest) -> HttpResponse:
    user, month = signed_in(request), first_day(request.GET.get("month"))
    behind = catch_up(visible_sessions(user), PAGE_WAITS_SECONDS)
    found = spending(user, month)
    context = {"spending": found, "month": month, "behind": behind, "effects": EFFECTS}
    return render(request, "history/spending.html", context | {"voted": sum(found.votes.values())})
