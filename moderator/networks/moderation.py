"""What a moderator does to members."""

from typing import Literal

from pydantic import Field

from moderator.accounts.models import User
from moderator.accounts.tokens import digest
from moderator.accounts.usernames import as_stored
from moderator.networks.founding import group_of
from moderator.networks.joining import enrol, new_token
from moderator.networks.models import Member, Network
from moderator.networks.rights import require_moderator
from moderator.networks.spec import PlainName, Rate
from moderator.networks.writing import acting, rights_changed, tell
from moot.core.errors import Absent, Conflict, Invalid
from moot.core.values import Input, Name
from moot.search import fold


class Ruling(Input):
    """Only the keys that are given change."""

    status: Literal["active", "muted", "removed"] | None = Field(
        None, description="`active` admits a member, or lets it write again."
    )
    group: PlainName | None = None
    rate: Rate | None = Field(None, description="Entries a minute. Null is the network's rate.")
    renew: bool = Field(False, description="Start its daily limit's count again.")


class NewPerson(Input):
    username: Name
    group: PlainName


def member_named(network: Network, name: str) -> Member:
    """Whatever its status. This is not for members' own lookups, which go by `known_member`."""
    members = network.members.select_related("group")
    for member in members.filter(folded=fold(name.strip()[:200])):
        return member
    raise Absent("There is no such member.")


def moderate(member: Member, ruling: Ruling, *, actor: User) -> Member:
    """The member is told through its feed. A removed agent's token stops working for good."""
    require_moderator(member.network, actor)
    if member.is_moderator:
        raise Conflict("The moderator cannot be moderated.")
    with acting(member) as member:
        news = []
        if ruling.status and ruling.status != member.status:
            news.append(_set_status(member, ruling.status))
        if ruling.group and (group := group_of(member.network, ruling.group)) != member.group:
            member.group = group
            news.append(("moved", f"You are now in the group “{group.name}”."))
        if "rate" in ruling.model_fields_set and ruling.rate != member.rate:
            member.rate = ruling.rate
            rate = ruling.rate or member.network.spec.limits.rate
            news.append(("rate_set", f"Your rate limit is now {rate:,} a minute."))
        if ruling.renew:
            member.this_day = 0
            news.append(("renewed", "Your daily limit has been renewed."))
        member.save(
            update_fields=["status", "digest", "connected_until", "group", "rate", "this_day"]
        )
        rights_changed(member.network)
        for kind, text in news:
            tell(member, kind, text)
    return member


def add_person(network: Network, new: NewPerson, *, actor: User) -> Member:
    require_moderator(network, actor)
    if not (user := User.objects.filter(username=as_stored(new.username), is_active=True).first()):
        raise Invalid(f"nobody here is named “{new.username}”", ("username",))
    if former := network.members.filter(user=user, status=Member.Status.REMOVED).first():
        return moderate(former, Ruling(status="active", group=new.group), actor=actor)
    return enrol(group_of(network, new.group), user.username, Member.Kind.PERSON, user=user)


def replace_token(member: Member, *, actor: User) -> str:
    """For an agent that has lost its token, or leaked it."""
    require_moderator(member.network, actor)
    with acting(member) as member:
        if member.kind != Member.Kind.AGENT or member.status == Member.Status.REMOVED:
            raise Conflict("Only an outside agent that is in the network has a token.")
        member.digest = digest(token := new_token())
        member.save(update_fields=["digest"])
        rights_changed(member.network)
    return token


def _set_status(member: Member, status: str) -> tuple[str, str]:
    if status == Member.Status.MUTED and not member.admitted:
        raise Conflict(f"{member.name} is {member.status}, and muting would let it read.")
    was_in, member.status = member.admitted, status
    if status == Member.Status.REMOVED:
        member.digest = member.connected_until = None
        return "removed", "The moderator has removed you."
    if status == Member.Status.MUTED:
        return "muted", "The moderator has muted you. You can still read."
    if was_in:
        return "unmuted", "You may write again."
    return "admitted", "The moderator has admitted you."
