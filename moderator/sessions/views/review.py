"""A review's panes, which the page fetches as they are shown, and its document as a file."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from moderator.sessions import log
from moderator.sessions.blobs import StoredBlobs
from moderator.sessions.files import file_response
from moderator.sessions.forms import query_number
from moderator.sessions.visits import Visit, open_to_guests, visit
from moot.core.state import State
from moot.formats.review import panes
from moot.formats.review.exports import exported
from moot.formats.review.format import Review


def visit_review(
    request: HttpRequest, session_id: UUID | str, moment: int = 0
) -> tuple[Visit, State]:
    here = visit(request, session_id)
    if here.session.format != Review.name:
        raise Http404("This session is not a review.")
    return here, log.state_at(here.session, moment)


@open_to_guests
@require_GET
def pane(request: HttpRequest, session_id: UUID) -> HttpResponse:
    moment = query_number(request, "at")
    here, state = visit_review(request, session_id, moment)
    name, shown = panes.pane(state, request.GET.get("place", "")[:60])
    context = here.scene(state, past=bool(moment))
    return render(
        request, f"formats/review/panes/{name}.html", context | shown | {"moment": moment}
    )


@open_to_guests
@require_GET
def find(request: HttpRequest, session_id: UUID) -> HttpResponse:
    _, state = visit_review(request, session_id, query_number(request, "at"))
    query = request.GET.get("q", "").strip()
    hits, more = panes.search(state, query)
    context = {"query": query, "hits": hits, "more": more}
    return render(request, "formats/review/panes/found.html", context)


def document_file(
    request: HttpRequest, session_id: UUID | str, version: int, at: int = 0
) -> HttpResponse:
    here, state = visit_review(request, session_id, at)
    name, data = exported(state, StoredBlobs(here.session.pk).get, version)
    return file_response(name, data)


@open_to_guests
@require_GET
def download(request: HttpRequest, session_id: UUID) -> HttpResponse:
    return document_file(
        request, session_id, query_number(request, "version"), query_number(request, "at")
    )
