"""Adding to a session's evidence, searching it and reading it, in the API."""

from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Router
from pydantic import Field

from moderator.accounts.tokens import signed_in
from moderator.sessions import log, schemas
from moderator.sessions.blobs import StoredBlobs
from moderator.sessions.describe import session_object
from moderator.sessions.forms import uploads
from moderator.sessions.submit import submit
from moderator.sessions.views.evidence import RESULTS, download, passage_of
from moderator.sessions.visits import visit
from moot.core.errors import Invalid
from moot.core.values import parse
from moot.features.evidence.excerpts import Excerpt
from moot.features.evidence.sources import AddEvidence
from moot.runners.evidence import search_in
from moot.search import MAX_QUERY

router = Router()
router.get("/sessions/{session_id}/evidence/{source_id}/file", operation_id="download_evidence")(
    download
)


def _passage_object(excerpt: Excerpt) -> dict[str, Any]:
    return {"id": excerpt.id, **excerpt.model_dump(exclude={"number"})}


@router.get("/sessions/{session_id}/evidence")
def search_evidence(
    request: HttpRequest,
    session_id: str,
    q: Annotated[str, Field(max_length=MAX_QUERY)] = "",
    limit: Annotated[int, Field(ge=1, le=100)] = RESULTS,
) -> dict[str, Any]:
    """The passages that match best."""
    session = visit(request, session_id).session
    if not q.strip():
        raise Invalid("give the words to look for", ("q",))
    found = search_in(log.current_state(session), StoredBlobs(session.pk), q, limit)
    return {"items": list(map(_passage_object, found)), "next": None}


@router.get("/sessions/{session_id}/evidence/{label}")
def get_passage(request: HttpRequest, session_id: str, label: str) -> dict[str, Any]:
    session = visit(request, session_id).session
    return _passage_object(passage_of(session, label)[2])


@router.post("/sessions/{session_id}/evidence", response=schemas.SessionObject)
def upload_evidence(request: HttpRequest, session_id: str) -> dict[str, Any]:
    """A multipart form with one or more files named `evidence`."""
    user, session = signed_in(request), visit(request, session_id, "moderate").session
    if not (files := uploads(request, "evidence")):
        raise Invalid("send one or more files, as a multipart form", ("evidence",))
    command = parse(AddEvidence, {"evidence": files})
    return session_object(session, submit(session.pk, command, actor=user))
