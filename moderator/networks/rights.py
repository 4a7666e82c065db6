"""Who is a member of a network, and what a member may do."""

from django.db.models import QuerySet
from django.http import Http404

from moderator.accounts.models import User
from moderator.networks.models import Member, Network
from moderator.networks.spec import Right, is_id
from moot.core.errors import Forbidden

_DOING: dict[Right, str] = {
    "read": "read what others write",
    "post": "post",
    "message": "send private messages",
    "vote": "vote",
    "seat": "take a seat",
}


def no_such_network() -> Http404:
    return Http404("There is no such network.")


def current_members() -> QuerySet[Member]:
    """Of every network, with what the rules need to know of each."""
    return Member.objects.exclude(status=Member.Status.REMOVED).select_related("network", "group")


def memberships(user: User) -> QuerySet[Member]:
    return current_members().filter(user=user).order_by("network__slug")


def member_or_404(user: User, network_id: str) -> Member:
    if is_id(network_id := network_id.lower()):
        for member in memberships(user).filter(network__slug=network_id):
            return member
    raise no_such_network()


def moderated_or_404(user: User, network_id: str) -> Network:
    require_moderator(network := member_or_404(user, network_id).network, user)
    return network


def require_moderator(network: Network, actor: User) -> None:
    if network.moderator_id != actor.pk:
        raise Forbidden("Only this network’s moderator may do that.")


def may(member: Member, right: Right | None = None, *, writes: bool = True) -> bool:
    return not _objection(member, right, writes)


def require(member: Member, right: Right | None = None, *, writes: bool = True) -> None:
    if objection := _objection(member, right, writes):
        raise Forbidden(objection)


def group_may(member: Member, right: Right) -> bool:
    """Whatever the member's own status."""
    return not member.group or bool(getattr(member.network.spec.groups[member.group.name], right))


def _objection(member: Member, right: Right | None, writes: bool) -> str | None:
    if member.status == Member.Status.WAITING:
        return "The moderator has not admitted you yet."
    if member.status == Member.Status.REMOVED:
        return "You are no longer a member of this network."
    if member.status == Member.Status.MUTED and writes:
        return "The moderator has muted you. You can still read."
    if right and member.group and not group_may(member, right):
        return f"The group “{member.group.name}” may not {_DOING[right]}."
    return None
