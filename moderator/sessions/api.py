"""Sessions in JSON."""

from dataclasses import asdict
from typing import Any

from django.http import Http404, HttpRequest
from ninja import Router, Status

from moderator.accounts.tokens import signed_in
from moderator.sessions import evidence_api, log, review_api, schemas, sharing_api
from moderator.sessions.access import visible_session_or_404
from moderator.sessions.describe import session_object
from moderator.sessions.idempotency import once
from moderator.sessions.schemas import Cursor
from moderator.sessions.submit import delete_session, line_up, open_session, profiles_for, submit
from moderator.sessions.visits import visit
from moot.catalog import ENGINE
from moot.core.prompts import request_for
from moot.core.spec import Spec
from moot.readers import strict_json

EVENTS_A_PAGE = 500

router = Router()
for part in (evidence_api, review_api, sharing_api):
    router.add_router("", part.router)


@router.post(
    "/sessions",
    response={201: schemas.SessionObject},
    openapi_extra=schemas.takes(Spec),
)
def create_session(request: HttpRequest) -> Status[dict[str, Any]]:
    """Create a session and start it."""
    body, user = strict_json.loads(request.body), signed_in(request)
    lineup = line_up(ENGINE.parse_spec(body))
    return Status(
        201, once(request, body, lambda: session_object(open_session(lineup, actor=user)))
    )


@router.get("/sessions/{session_id}", response=schemas.SessionObject)
def get_session(request: HttpRequest, session_id: str) -> dict[str, Any]:
    return session_object(visible_session_or_404(signed_in(request), session_id))


@router.delete("/sessions/{session_id}", response={204: None})
def remove_session(request: HttpRequest, session_id: str) -> Status[None]:
    user = signed_in(request)
    delete_session(visible_session_or_404(user, session_id), actor=user)
    return Status(204, None)


@router.post(
    "/sessions/{session_id}/commands",
    response=schemas.SessionObject,
    openapi_extra=schemas.json_body(
        {"oneOf": list(map(schemas.inlined_schema, ENGINE.commands.values()))}
    ),
)
def send_command(request: HttpRequest, session_id: str) -> dict[str, Any]:
    user, here = signed_in(request), visit(request, session_id)
    command = here.command(body := strict_json.loads(request.body))
    session, profiles = here.session, profiles_for(command)

    def act() -> dict[str, Any]:
        return session_object(session, submit(session.pk, command, actor=user, profiles=profiles))

    return once(request, body, act)


@router.get("/sessions/{session_id}/events", response=schemas.EventPage)
def list_events(request: HttpRequest, session_id: str, after: Cursor = 0) -> dict[str, Any]:
    session = visible_session_or_404(signed_in(request), session_id)
    upto = after + EVENTS_A_PAGE
    return {
        "items": [record.as_json() for record in log.read(session.pk, after, upto)],
        "next": f"{request.path}?after={upto}" if upto < session.head else None,
    }


@router.get("/sessions/{session_id}/turns/{turn_id}/request", response=schemas.RequestObject)
def get_request(request: HttpRequest, session_id: str, turn_id: str) -> dict[str, Any]:
    """Exactly what a turn was sent. For a manual seat, `text` is the prompt to paste."""
    state = log.current_state(visible_session_or_404(signed_in(request), session_id))
    if turn_id not in state.turns and turn_id not in state.probes:
        raise Http404("There is no such turn.")
    sent = request_for(state, state.call(turn_id))
    messages = [asdict(message) for message in sent.messages]
    return {
        **sent.call.model_dump(),
        "system": sent.system,
        "messages": messages,
        "text": sent.text,
    }
