"""Forks in JSON."""

from typing import Any

from django.http import HttpRequest
from ninja import Router, Status

from moderator.accounts.tokens import signed_in
from moderator.history.branches import branch_off, keep_branch
from moderator.sessions import schemas
from moderator.sessions.describe import session_object
from moderator.sessions.idempotency import once
from moderator.sessions.visits import visit
from moot.core.values import parse
from moot.forks import Fork
from moot.readers import strict_json

router = Router()


@router.post(
    "/sessions/{session_id}/forks",
    response={201: schemas.SessionObject},
    openapi_extra=schemas.takes(Fork),
)
def create_fork(request: HttpRequest, session_id: str) -> Status[dict[str, Any]]:
    """A new session from the end of a `round`, or from the event `at`. Only `start` starts it."""
    user = signed_in(request)
    session, body = visit(request, session_id, "moderate").session, strict_json.loads(request.body)
    change = branch_off(session, parse(Fork, body), actor=user)
    return Status(
        201, once(request, body, lambda: session_object(keep_branch(session, change, actor=user)))
    )
