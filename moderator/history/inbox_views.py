"""The inbox as a page, and as the pulse that every page polls."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from moderator.accounts.tokens import signed_in
from moderator.sessions.forms import query_number
from moderator.sessions.inbox import newest, tally, waiting


@require_GET
def inbox(request: HttpRequest) -> HttpResponse:
    user, start = signed_in(request), query_number(request, "offset")
    count, version = tally(user)
    entries, more = waiting(user, start if start < count else 0)
    context = {"entries": entries, "more": more, "version": version}
    return render(request, "history/inbox.html", context)


@require_GET
def pulse(request: HttpRequest) -> HttpResponse:
    """Answers at once, and with nothing if the page already has this version."""
    count, version = tally(user := signed_in(request))
    if version == request.GET.get("version"):
        return HttpResponse(status=204)
    brief = [
        {"id": e.id, "title": e.title, "body": e.session_title, "url": e.url} for e in newest(user)
    ]
    return JsonResponse({"version": version, "count": count, "entries": brief})
