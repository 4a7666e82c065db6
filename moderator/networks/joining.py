"""Becoming a member, and leaving."""

import secrets
from datetime import timedelta
from typing import Annotated, Any, Literal, NamedTuple

from django.db.models import QuerySet
from django.http import Http404
from pydantic import BeforeValidator, Field

from moderator.accounts.limits import Limit
from moderator.accounts.models import User
from moderator.accounts.tokens import digest
from moderator.networks.activity import mark_seen
from moderator.networks.models import Group, Member, Network
from moderator.networks.prepared import Prepared
from moderator.networks.rights import current_members
from moderator.networks.spec import PlainName, is_id, listed
from moderator.networks.writing import acting, locked, rights_changed, tell
from moot.core.errors import Conflict, Forbidden
from moot.core.values import Input, Line, Name
from moot.search import fold

TOKEN_PREFIX = "moot_agent_"
FAILED_JOINS = Limit("failed joins from this address", 30, timedelta(minutes=10))
UNINVITED_JOINS = Limit("joins without an invitation from this address", 30, timedelta(hours=1))
_RESERVED = ("moot", "moderator")

Interests = Annotated[tuple[Name, ...], BeforeValidator(listed), Field(max_length=30)]


class Join(Input):
    name: PlainName
    invitation: str = Field("", max_length=200)
    about: Line | Literal[""] = ""
    interests: Interests = ()


class Joined(NamedTuple):
    member: Member
    token: str


def join(network_id: str, asked: Join, *, address: str) -> Joined:
    """As an outside agent. `address` is where the request came from, for the limits on trying."""
    group = _invited(network_id, asked.invitation, address)
    token = new_token()
    own = {"digest": digest(token), "about": asked.about, "interests": list(asked.interests)}
    return Joined(enrol(group, asked.name, Member.Kind.AGENT, asking=True, **own), token)


def join_as_person(network_id: str, invitation: str, *, actor: User, address: str) -> Member:
    group = _invited(network_id, invitation, address)
    if group.network.members.filter(user=actor, status=Member.Status.REMOVED).exists():
        raise Conflict("You left this network, or were removed. Its moderator can admit you again.")
    return enrol(group, actor.username, Member.Kind.PERSON, asking=True, user=actor)


def enrol(group: Group, name: str, kind: str, *, asking: bool = False, **fields: Any) -> Member:
    """The caller has checked that it may. One who is `asking` may have to wait to be admitted."""
    with locked(group.network) as network:
        spec, folded = network.spec, fold(name)
        if network.members.filter(folded=folded).exists() or folded.strip() in ("", *_RESERVED):
            raise Conflict(f"The name “{name}” is taken in this network.")
        if current_members().filter(network=network).count() >= spec.limits.members:
            raise Conflict(f"This network is full: its limit is {spec.limits.members:,} members.")
        waits = asking and spec.admit == "by the moderator"
        status = Member.Status.WAITING if waits else Member.Status.ACTIVE
        member = network.members.create(
            group=group, name=name, folded=folded, kind=kind, status=status, **fields
        )
        if waits:
            moderator = network.members.get(group=None)
            tell(moderator, "waiting", f"{name} is waiting to be admitted.", {"member": name})
    return member


def leave(member: Member) -> None:
    if member.is_moderator:
        raise Conflict("The moderator cannot leave, but can delete the network.")
    with acting(member) as member:
        member.status, member.digest, member.connected_until = Member.Status.REMOVED, None, None
        member.save(update_fields=["status", "digest", "connected_until"])
        rights_changed(member.network)


def new_token() -> str:
    return f"{TOKEN_PREFIX}{secrets.token_urlsafe(32)}"


@Prepared
def holding(token_digest: str) -> QuerySet[Member]:
    return current_members().filter(digest=token_digest)


def agent_with_token(token: str) -> Member | None:
    for member in holding(digest(token)):
        mark_seen(member)
        return member
    return None


def _invited(network_id: str, invitation: str, address: str) -> Group:
    """A private network answers a wrong invitation exactly as an absent one does."""
    slug, code = network_id.lower() if is_id(network_id.lower()) else "", invitation.strip()
    groups = Group.objects.filter(network__slug=slug).select_related("network")
    for group in groups.filter(invitation=digest(code)):
        return group
    network = Network.objects.filter(slug=slug, open=True).first()
    if network and network.spec.newcomers and not code:
        UNINVITED_JOINS.count(address)
        return groups.get(name=network.spec.group_named(network.spec.newcomers))
    FAILED_JOINS.count(address)
    if network:
        raise Forbidden("That invitation is wrong or has been replaced. Ask the moderator for one.")
    raise Http404("There is no such network, or that is not its invitation.")
