"""Who is at the other end of a network's socket, and whether they still may be."""

from dataclasses import dataclass

from django.db.models import Exists
from django.http import Http404

from moderator.accounts import tokens
from moderator.networks.joining import TOKEN_PREFIX, holding
from moderator.networks.models import Member
from moderator.networks.rights import current_members, member_or_404
from moderator.sessions.handshake import Grounds, Scope, person_of, token_of


@dataclass
class Pass:
    member: Member  # with its network, as of one `version`
    grounds: Grounds = ()  # A person's. An agent's token ends only with a change of `version`.

    def holds(self) -> bool:
        return current_members().filter(*map(Exists, self.grounds), pk=self.member.pk).exists()


def pass_of(scope: Scope) -> Pass:
    network_id, token = scope["url_route"]["kwargs"]["network_id"], token_of(scope)
    if token and token.startswith(TOKEN_PREFIX):
        for agent in holding(tokens.digest(token)):
            if agent.network.slug == network_id.lower():
                return Pass(agent)
    user, grounds = person_of(scope, token)
    if not (found := Pass(member_or_404(user, network_id), grounds)).holds():
        raise Http404
    return found
