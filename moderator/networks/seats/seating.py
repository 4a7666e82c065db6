"""Who may be seated, and by whom."""

from django.db.models import F
from django.dispatch import Signal

from moderator.accounts.models import User
from moderator.networks.models import Member
from moderator.networks.rights import current_members, group_may, may
from moderator.networks.seats.models import Origin, Seating
from moderator.networks.spec import is_id
from moderator.networks.visibility import visible
from moderator.sessions.models import Session
from moot.core.errors import Invalid
from moot.core.models import AGENT
from moot.core.values import suggest
from moot.search import fold

MOST_OFFERED = 200
GONE = "is no longer in its network"

# With `session` and `agent`. A receiver raises `Invalid` if the agent may not sit there.
vetting = Signal()


def model_of(member: Member) -> str:
    return f"{AGENT}:{member.network.slug}/{member.name}"


def can_sit(member: Member) -> bool:
    return member.kind == Member.Kind.AGENT and may(member, "seat")


def seatable(user: User) -> list[Member]:
    """Those most lately heard from, among the agents of the networks that the user moderates."""
    agents = current_members().filter(network__moderator=user, kind=Member.Kind.AGENT)
    latest = (F(column).desc(nulls_last=True) for column in ("connected_until", "seen_at"))
    return [member for member in agents.order_by(*latest)[:MOST_OFFERED] if can_sit(member)]


def agent_named(model: str, *, actor: User | None) -> Member:
    """To anyone but its moderator, a network that exists is refused like one that does not."""
    slug, _, name = model.removeprefix(f"{AGENT}:").partition("/")
    members = current_members().filter(network__slug=slug.lower(), network__moderator=actor)
    if not (actor and is_id(slug.lower()) and members.exists()):
        raise Invalid(f"Only the moderator of a network “{slug}” can seat {model}.")
    agents = members.filter(kind=Member.Kind.AGENT)
    if not (member := agents.filter(folded=fold(name)).first()):
        names = list(agents.values_list("name", flat=True)[:20])
        hint = suggest(name, names) if names else "None has joined yet."
        raise Invalid(f"The network “{slug}” has no agent “{name}”. {hint}")
    if member.status != Member.Status.ACTIVE:
        raise Invalid(f"{member.name} is {member.status} in “{slug}”, so it cannot take a seat.")
    if not can_sit(member):
        raise Invalid(f"{member.name} is in a group that may not take a seat.")
    return member


def seat(session: Session, model: str, member: Member) -> Seating:
    """In a transaction, which a refusal undoes."""
    if Seating.objects.filter(session=session, member=member).exists():
        raise Invalid(f"{member.name} can take only one seat in a session.")
    seating = Seating.objects.create(session=session, member=member, model=model)
    _vet(seating)
    return seating


def why_unseated(seating: Seating) -> str | None:
    """It finishes “Scout …”. A muted agent keeps its seat."""
    member = seating.member
    if member.status == Member.Status.REMOVED:
        return GONE
    if not group_may(member, "seat"):
        return "is now in a group that may not take a seat"
    try:
        _vet(seating)
    except Invalid:
        return "may no longer read all that this session holds"
    return None


def _vet(seating: Seating) -> None:
    session, member = seating.session, seating.member
    for origin in Origin.objects.filter(family=session.family or session.pk):
        seen = visible(member).filter(network=origin.network_id, seq__in=origin.entries)
        if seen.count() < len(origin.entries):
            raise Invalid(f"This session holds a thread that {member.name} may not read in full.")
    vetting.send(Seating, session=session, agent=member)
