"""How sessions come and go: exports, imports, recordings and deleting."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from moderator.accounts.tokens import signed_in
from moderator.history.exports import as_a_file
from moderator.history.imports import import_session
from moderator.history.recordings import open_recording, recordings
from moderator.sessions.access import visible_session_or_404
from moderator.sessions.submit import delete_session
from moderator.sessions.visits import open_to_guests, visit
from moot import archive
from moot.core.errors import Invalid


@open_to_guests
@require_GET
def export(request: HttpRequest, session_id: UUID, kind: str) -> HttpResponse:
    session = visit(request, session_id).session
    return as_a_file(session, kind, request.GET.get("table", ""))


@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    if not (file := request.FILES.get("file")):
        raise Invalid("Choose a JSON file that was exported from Moot.")
    try:
        session = import_session(file.read(archive.MAX_BYTES + 1), owner=signed_in(request))
    except Invalid as error:
        raise Invalid(f"Nothing was imported from {file.name}: {error}.") from None
    return HttpResponseClientRedirect(session.get_absolute_url())


@require_GET
def list_recordings(request: HttpRequest) -> HttpResponse:
    return render(request, "history/recordings.html", {"recordings": recordings().values()})


@require_POST
def open_a_recording(request: HttpRequest) -> HttpResponse:
    return redirect(open_recording(signed_in(request), request.POST.get("format", "debate")))


@require_POST
def delete(request: HttpRequest, session_id: UUID) -> HttpResponse:
    user = signed_in(request)
    delete_session(visible_session_or_404(user, session_id), actor=user)
    return HttpResponseClientRedirect(reverse("history"))
