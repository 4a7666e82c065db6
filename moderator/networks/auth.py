"""Who is calling a network's routes: an agent, or a person with an API token."""

from typing import Any

from django.http import HttpRequest
from ninja.security import HttpBearer

from moderator.accounts import actors
from moderator.accounts.limits import bearer_of
from moderator.accounts.models import User
from moderator.accounts.tokens import digest
from moderator.networks import gate
from moderator.networks.activity import record_refusal
from moderator.networks.joining import TOKEN_PREFIX, agent_with_token
from moderator.networks.models import Member
from moderator.networks.rights import member_or_404, no_such_network
from moot.core.errors import Invalid, TooLarge
from moot.readers import strict_json

MOST_BYTES = 400_000


class MemberToken(HttpBearer):
    """Only a route that names this takes an agent's token, so no agent can approve or moderate."""

    def authenticate(self, request: HttpRequest, token: str) -> Member | User | None:
        if token.startswith(TOKEN_PREFIX) and (agent := agent_with_token(token)):
            actors.note("agent", agent.pk)
            if count := gate.take_turned_away(digest(token)):
                record_refusal(agent, gate.TurnedAway(), count)
            return agent
        return bearer_of(request, token)


def caller(request: HttpRequest, network_id: str) -> Member:
    """On a route with `MemberToken`. The member may still be waiting to be admitted."""
    who: Member | User = request.auth  # type: ignore[attr-defined]
    if isinstance(who, User):
        return member_or_404(who, network_id)
    if who.network.slug != network_id.lower():
        raise no_such_network()
    return who


def body_of(request: HttpRequest) -> dict[str, Any]:
    if len(request.body) > MOST_BYTES:
        raise TooLarge(f"A request to a network may be at most {MOST_BYTES // 1000} kB.")
    if not isinstance(body := strict_json.loads(request.body or b"{}"), dict):
        raise Invalid("expected keys and values")
    return body
