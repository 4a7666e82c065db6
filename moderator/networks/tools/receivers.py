"""What sessions ask of networks, through signals."""

from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver

from moderator.accounts.models import User
from moderator.networks.joining import leave
from moderator.networks.models import Member
from moderator.networks.rights import current_members
from moderator.networks.seats.seating import vetting
from moderator.networks.tools import granting, running
from moderator.networks.tools.listing import tools_for
from moderator.sessions import signals
from moderator.sessions.models import Session
from moot.features.tools.offers import ToolsListed
from moot.features.tools.running import RunTool, ToolReport


@receiver(signals.networks_named)
def _list(names: list[str], actor: User, session: Session | None, **_: Any) -> list[ToolsListed]:
    groups = granting.groups_named(names, actor, session)
    return [ToolsListed(name=name, tools=tools_for(name, group)) for name, group in groups.items()]


@receiver(signals.networks_chosen)
def _grant(names: list[str], actor: User, session: Session, **_: Any) -> None:
    granting.grant(session, names, actor)


@receiver(signals.network_called)
def _run(session: Session, seat: str, step: RunTool, **_: Any) -> ToolReport:
    return running.run(session, seat, step)


@receiver(vetting)
def _check_company(session: Session, agent: Member, **_: Any) -> None:
    granting.check_company(session, agent)


@receiver(pre_delete, sender=Session)
def _leave(instance: Session, **_: Any) -> None:
    for member in current_members().filter(delegate__session=instance).order_by("network"):
        leave(member)
