"""Who may give a session a network, and as which group its seats then act."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet

from moderator.accounts.models import User
from moderator.networks.models import Group, Member
from moderator.networks.spec import is_id
from moderator.networks.tools.models import Delegate, Grant
from moderator.sessions.models import Session
from moot.core.errors import Invalid
from moot.core.tooling import NETWORK
from moot.core.values import suggest


def grantable(user: User) -> QuerySet[Group]:
    groups = Group.objects.filter(network__moderator=user).select_related("network")
    return groups.order_by("network__slug", "bit")


def name_of(group: Group) -> str:
    return f"{NETWORK}{group.network.slug}/{group.name.lower()}"


def groups_named(names: Sequence[str], actor: User, session: Session | None) -> dict[str, Group]:
    """Any of a session's moderators may keep a network that it has."""
    grants = Grant.objects.filter(session=session).select_related("group__network")
    kept = {each.name: each.group for each in grants} if session else {}
    groups = {name: kept.get(name) or _group_named(name, actor) for name in names}
    if len({group.network_id for group in groups.values()}) < len(groups):
        raise Invalid("the seats can be in only one group of a network", ("tools",))
    return groups


def grant(session: Session, names: Sequence[str], actor: User) -> None:
    groups = groups_named(names, actor, session)
    Grant.objects.filter(session=session).delete()
    Grant.objects.bulk_create(Grant(session=session, name=n, group=g) for n, g in groups.items())
    if groups:
        for agent in Member.objects.filter(seating__session=session).select_related("group"):
            check_company(session, agent)


def check_company(session: Session, agent: Member) -> None:
    """A seat can repeat what it reads, so no agent of that network who reads less may listen."""
    family = session.family or session.pk  # A fork holds what its original's seats have read.
    delegates = Delegate.objects.filter(Q(session=family) | Q(session__family=family))
    joined, moved_to = delegates.values("group"), delegates.values("member__group")
    granted = Grant.objects.filter(session=session).values("group")
    groups = Group.objects.filter(Q(pk__in=joined) | Q(pk__in=moved_to) | Q(pk__in=granted))
    reads = agent.group.reads if agent.group else 0
    for group in groups.filter(network=agent.network_id):
        if group.reads & ~reads:
            raise Invalid(
                f"{agent.name} may not read all that the group “{group.name}” does, so it "
                "cannot sit in a session whose seats act as that group."
            )


def _group_named(name: str, actor: User) -> Group:
    """To anyone but its moderator, a network that exists is refused like one that does not."""
    slug, _, wanted = name.removeprefix(NETWORK).partition("/")
    found = grantable(actor).filter(network__slug=slug if is_id(slug) else "")
    if not (groups := {group.name.lower(): group for group in found}):
        problem = f"only the moderator of a network “{slug}” can give it to a session"
        raise Invalid(problem, ("tools",))
    if not wanted and len(groups) == 1:
        [wanted] = groups
    if wanted not in groups:
        problem = f"name the seats’ group, as in “{NETWORK}{slug}/GROUP”."
        raise Invalid(f"{problem} {suggest(wanted, groups)}", ("tools",))
    return groups[wanted]
