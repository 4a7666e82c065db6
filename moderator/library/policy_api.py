"""Policies, precedents and checks in JSON."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status

from moderator.accounts.tokens import signed_in
from moderator.library import policies
from moderator.library.models import Policy, Precedent
from moderator.library.owned import by_name, own_or_404
from moderator.sessions.bodies import given
from moderator.sessions.describe import session_object
from moderator.sessions.idempotency import once
from moderator.sessions.schemas import Cursor, SessionObject, takes
from moderator.sessions.visits import visit
from moot.core.values import parse
from moot.readers import strict_json

router = Router()


class PolicyVersion(Schema):
    name: str
    version: int
    rules: list[str]
    saved_at: datetime | None = None


class PolicyObject(PolicyVersion):
    id: str | None = Field(None, coerce_numbers_to_str=True, description="Null for a starter.")


class PolicyHistory(PolicyObject):
    earlier: list[PolicyVersion]


class PolicyList(Schema):
    items: list[PolicyObject]
    next: None = None


class PrecedentObject(Schema):
    id: str = Field(coerce_numbers_to_str=True)
    session_id: UUID
    case: str
    policy: str
    version: int
    broken: list[str]
    kept: list[str]
    words: str
    reason: str
    ruled_at: datetime


class PrecedentPage(Schema):
    items: list[PrecedentObject]
    next: str | None


@router.get("/policies", response=PolicyList)
def list_policies(request: HttpRequest) -> dict[str, Any]:
    """Your own by name, and then the starters."""
    own = by_name(Policy, signed_in(request))
    return {"items": [*own, *policies.starters_for(own)]}


@router.post("/policies", response={201: PolicyHistory}, openapi_extra=takes(policies.NewPolicy))
def write_policy(request: HttpRequest) -> Status[Policy]:
    new = given(request, policies.NewPolicy)
    return Status(201, policies.write(signed_in(request), new))


@router.get("/policies/{policy_id}", response=PolicyHistory)
def get_policy(request: HttpRequest, policy_id: str) -> Policy:
    return own_or_404(Policy, signed_in(request), policy_id)


@router.patch(
    "/policies/{policy_id}", response=PolicyHistory, openapi_extra=takes(policies.PolicyChange)
)
def change_policy(request: HttpRequest, policy_id: str) -> Policy:
    """Any change makes a new version."""
    wanted = given(request, policies.PolicyChange)
    return policies.change(signed_in(request), policy_id, wanted)


@router.delete("/policies/{policy_id}", response={204: None})
def delete_policy(request: HttpRequest, policy_id: str) -> Status[None]:
    own_or_404(Policy, signed_in(request), policy_id).delete()
    return Status(204, None)


@router.get("/precedents", response=PrecedentPage)
def list_precedents(request: HttpRequest, offset: Cursor = 0) -> dict[str, Any]:
    found, more = policies.find_precedents(signed_in(request), offset)
    return {"items": found, "next": more and f"{request.path}?{more}"}


@router.delete("/precedents/{precedent_id}", response={204: None})
def delete_precedent(request: HttpRequest, precedent_id: str) -> Status[None]:
    own_or_404(Precedent, signed_in(request), precedent_id).delete()
    return Status(204, None)


@router.post(
    "/sessions/{session_id}/checks", response=SessionObject, openapi_extra=takes(policies.NewCheck)
)
def check_session(request: HttpRequest, session_id: str) -> dict[str, Any]:
    """Check it against policies from your library, with your precedents."""
    user = signed_in(request)
    session = visit(request, session_id, "moderate").session
    wanted = parse(policies.NewCheck, body := strict_json.loads(request.body))
    return once(
        request, body, lambda: session_object(session, policies.check(user, session, wanted))
    )
