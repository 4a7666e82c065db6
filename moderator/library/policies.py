"""A user's policies and precedents, and checking a session against them."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field

from moderator.accounts.models import User
from moderator.library import models
from moderator.library.owned import by_name, lock, own_or_404, require_unused
from moderator.library.starters import STARTERS
from moderator.sessions.access import is_shared
from moderator.sessions.models import Session
from moderator.sessions.submit import submit
from moot.core.errors import Conflict, Invalid
from moot.core.state import State
from moot.core.values import Input, suggest
from moot.features.policies.cases import Case
from moot.features.policies.commands import precedent_from
from moot.features.policies.opening import MAX_POLICIES, MAX_PRECEDENTS, CheckChoices, CheckPolicies
from moot.features.policies.policy import Policy, PolicyName, Precedent, Rules, VersionNumber

MAX_OWN = 200
PRECEDENTS_A_PAGE = 50


class NewPolicy(Input):
    name: PolicyName
    rules: Rules


class PolicyChange(Input):
    """What is left out stays as it is. `version` is the one that the change was made to."""

    name: PolicyName | None = None
    rules: Rules | None = None
    version: VersionNumber | None = None


class NewCheck(CheckChoices):
    policies: tuple[PolicyName, ...] = Field(max_length=MAX_POLICIES)


def starters_for(own: list[models.Policy]) -> list[Policy]:
    taken = {policy.name.casefold() for policy in own}
    return [starter for starter in STARTERS if starter.name.casefold() not in taken]


def available(user: User) -> list[Policy]:
    own = by_name(models.Policy, user)
    return [
        *(Policy(name=p.name, version=p.version, rules=p.rules) for p in own),
        *starters_for(own),
    ]


@transaction.atomic
def write(user: User, new: NewPolicy) -> models.Policy:
    """Under a starter's name, it is that starter's next version."""
    lock(user.pk)
    if models.Policy.objects.filter(owner=user).count() >= MAX_OWN:
        raise Conflict(f"You have {MAX_OWN} policies, which is the limit. Delete one first.")
    require_unused(models.Policy, user, new.name)
    first = next((s for s in STARTERS if s.name.casefold() == new.name.casefold()), new)
    policy = models.Policy.objects.create(
        owner=user, name=first.name, version=1, rules=list(first.rules), saved_at=timezone.now()
    )
    return change(user, policy.pk, PolicyChange(name=new.name, rules=new.rules))


@transaction.atomic
def change(user: User, policy_id: int | str, wanted: PolicyChange) -> models.Policy:
    lock(user.pk)
    policy = own_or_404(models.Policy, user, policy_id)
    name, rules = wanted.name or policy.name, list(wanted.rules or policy.rules)
    if (name, rules) == (policy.name, policy.rules):
        return policy
    if wanted.version not in (None, policy.version):
        raise Conflict(f"It has been changed since, and is now at version {policy.version}.")
    require_unused(models.Policy, user, name, but=policy)
    policy.earlier.create(
        name=policy.name, version=policy.version, rules=policy.rules, saved_at=policy.saved_at
    )
    policy.name, policy.rules, policy.saved_at = name, rules, timezone.now()
    policy.version += 1
    policy.save()
    return policy


def check(user: User, session: Session, wanted: NewCheck) -> State:
    if not wanted.policies:
        raise Invalid("choose at least one", ("policies",))
    known = {policy.name.casefold(): policy for policy in available(user)}
    for name in wanted.policies:
        if name.casefold() not in known:
            hint = suggest(name, [policy.name for policy in known.values()])
            raise Invalid(f"you have no policy “{name}”. {hint}", ("policies",))
    precedents = own_precedents(user)
    if is_shared(session):  # The others quote sessions that its readers may not see.
        precedents = models.Precedent.objects.filter(session=session)
    kept = precedents.values(*Precedent.model_fields)[:MAX_PRECEDENTS]
    command = CheckPolicies(
        **wanted.model_dump(exclude={"policies"}),
        policies=tuple(known[name.casefold()] for name in wanted.policies),
        precedents=tuple(map(Precedent.model_validate, kept)),
    )
    return submit(session.pk, command, actor=user)


def own_precedents(user: User) -> QuerySet[models.Precedent]:
    return models.Precedent.objects.filter(owner=user)


def find_precedents(user: User, offset: int) -> tuple[list[models.Precedent], str | None]:
    """A page, newest first, and the query string of the next one if there is one."""
    end = offset + PRECEDENTS_A_PAGE
    found = list(own_precedents(user).select_related("session")[offset : end + 1])
    return found[:PRECEDENTS_A_PAGE], f"offset={end}" if found[PRECEDENTS_A_PAGE:] else None


def keep_precedent(owner: User, session: Session, case: Case, at: datetime) -> None:
    fields = precedent_from(case).model_dump() | {"version": case.policy.version, "ruled_at": at}
    models.Precedent.objects.update_or_create(
        owner=owner, session=session, case=case.id, defaults=fields
    )
