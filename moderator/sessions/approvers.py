"""Holding a session's rule of approval against its members, of whom the engine knows nothing."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.dispatch import receiver

from moderator.sessions import signals
from moderator.sessions.access import roles_that_may
from moderator.sessions.models import Membership, Session
from moot.core.errors import Invalid
from moot.core.log import Record
from moot.core.values import suggest
from moot.features.approvers import ApproversSet
from moot.features.quorum import Rule


def approving_members() -> QuerySet[Membership]:
    return Membership.objects.filter(role__in=roles_that_may("approve"), user__is_active=True)


def able_by_session(session_ids: Sequence[UUID]) -> dict[UUID, list[str]]:
    found = defaultdict(list)
    members = approving_members().filter(session__in=session_ids).order_by("user__username")
    for session_id, name in members.values_list("session", "user__username"):
        found[session_id].append(name)
    return found


def able(session: Session) -> list[str]:
    """The usernames of those who may approve."""
    return able_by_session([session.pk])[session.pk]


@receiver(signals.submitted)
def refuse_a_rule_that_cannot_be_met(session: Session, records: Sequence[Record], **_: Any) -> None:
    """It is raised inside the command's transaction, so nothing is stored."""
    for record in records:
        if isinstance(record.event, ApproversSet):
            _check(record.event.rule, able(session))


def _check(rule: Rule, names: list[str]) -> None:
    for name in rule.approvers:
        if name not in names:
            problem = f"“{name}” is not a member of this session who may approve."
            raise Invalid(f"{problem} {suggest(name, names)}", ("approvers",))
    if not rule.can_be_met(names):
        problem = f"that is more than the {len(names)} who may approve. Share the session first"
        raise Invalid(problem, ("needed",))
