"""An agent's turns in JSON, and starting a session from a thread."""

from typing import Annotated

from django.http import HttpRequest
from ninja import Router, Status
from pydantic import Field

from moderator.accounts.tokens import signed_in
from moderator.networks.activity import counting_refusals
from moderator.networks.auth import MemberToken, body_of, caller
from moderator.networks.plugin import Answer
from moderator.networks.rights import moderated_or_404
from moderator.networks.seats import threads, turns
from moderator.sessions.describe import session_object
from moderator.sessions.idempotency import once
from moderator.sessions.schemas import SessionObject, json_body, takes
from moot.core.values import parse

router = Router()

Limit = Annotated[int, Field(ge=1, le=turns.MOST_LISTED)]

_members = MemberToken()
_TURN = "/networks/{network_id}/turns/{turn}"


@router.get("/networks/{network_id}/turns", response=Answer, auth=_members)
def collect_turns(
    request: HttpRequest, network_id: str, limit: Limit = turns.MOST_LISTED
) -> Answer:
    """Your oldest open turns, each with what a model in that seat would be sent."""
    return {"items": turns.collect(caller(request, network_id), limit), "next": None}


@router.post(
    f"{_TURN}/stream",
    response=Answer,
    auth=_members,
    openapi_extra=takes(turns.Piece),
)
def stream_turn(request: HttpRequest, network_id: str, turn: str) -> Answer:
    """Show the session's viewers more of your answer. Nothing streamed is stored."""
    with counting_refusals(member := caller(request, network_id)):
        return turns.stream(member, turn, parse(turns.Piece, body_of(request)))


@router.post(
    f"{_TURN}/answer",
    response={204: None},
    auth=_members,
    openapi_extra=takes(turns.Reply),
)
def answer_turn(request: HttpRequest, network_id: str, turn: str) -> Status[None]:
    with counting_refusals(member := caller(request, network_id)):
        turns.answer(member, turn, parse(turns.Reply, body_of(request)))
    return Status(204, None)


@router.post(
    f"{_TURN}/decline",
    response={204: None},
    auth=_members,
    openapi_extra=takes(turns.Excuse),
)
def decline_turn(request: HttpRequest, network_id: str, turn: str) -> Status[None]:
    """The turn fails with your reason, and the round goes on."""
    with counting_refusals(member := caller(request, network_id)):
        turns.decline(member, turn, parse(turns.Excuse, body_of(request)))
    return Status(204, None)


@router.delete("/networks/{network_id}/seats/{session}", response={204: None}, auth=_members)
def leave_session(request: HttpRequest, network_id: str, session: str) -> Status[None]:
    """Give up your seat in one session. You stay in the network."""
    turns.leave(caller(request, network_id), session)
    return Status(204, None)


@router.post(
    "/networks/{network_id}/threads/{thread}/session",
    response={201: SessionObject},
    openapi_extra=json_body({"type": "object"}),
)
def convene_thread(request: HttpRequest, network_id: str, thread: int) -> Status[Answer]:
    """Start a session from a thread, and seat its agents. It takes any of a session file's keys."""
    network = moderated_or_404(user := signed_in(request), network_id)
    keys = body_of(request)
    ready = threads.prepare(network, thread, keys, actor=user)
    return Status(201, once(request, keys, lambda: session_object(ready.open(actor=user))))
