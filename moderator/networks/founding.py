"""Making, changing and deleting a network."""

import secrets
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import F

from moderator.accounts.models import User
from moderator.accounts.tokens import digest
from moderator.networks import catalog
from moderator.networks.models import Group, Listing, Member, Network
from moderator.networks.rights import require_moderator
from moderator.networks.spec import NetworkSpec, Reach
from moderator.networks.visibility import EVERYONE, MODERATOR
from moderator.networks.writing import locked, rights_changed
from moot.core.errors import Absent, Conflict, Invalid
from moot.core.values import parse, suggest
from moot.plugins import problem_with
from moot.search import fold

Invitations = dict[str, str]  # By group. Only digests are kept, so a code is shown once.


class Founded(NamedTuple):
    network: Network
    invitations: Invitations


def create_network(spec: NetworkSpec, *, actor: User) -> Founded:
    spec = _with_plugins(spec)
    taken = Conflict(f"The id “{spec.id}” is taken. Choose another.")
    if Listing.objects.filter(slug=spec.id).exists():
        raise taken
    try:
        with transaction.atomic():
            network = Network(slug=spec.id, moderator=actor)
            invitations = _apply(network, spec)
            name, kind = actor.username, Member.Kind.PERSON
            network.members.create(name=name, folded=fold(name), kind=kind, user=actor)
    except IntegrityError:
        raise taken from None
    return Founded(network, invitations)


def change_network(network: Network, changes: Mapping[str, Any], *, actor: User) -> Founded:
    """Each key that is given replaces the spec's. The invitations are those of new groups."""
    require_moderator(network, actor)
    with locked(network) as network:
        spec = parse(NetworkSpec, network.spec.model_dump(mode="json") | dict(changes))
        if spec.id != network.slug:
            raise Invalid("a network keeps its id", ("id",))
        invitations = _apply(network, _with_plugins(spec, network.spec.plugins or ()))
        rights_changed(network)
    return Founded(network, invitations)


def delete_network(network: Network, *, actor: User) -> None:
    require_moderator(network, actor)
    with locked(network) as network:
        rights_changed(network)
        network.delete()


def replace_invitation(network: Network, group: str, *, actor: User) -> str:
    """The old code stops working. Those who joined with it stay."""
    require_moderator(network, actor)
    with locked(network) as network:
        code = _invite(found := group_of(network, group))
        found.save()
    return code


def group_of(network: Network, name: str) -> Group:
    for group in network.groups.filter(name=network.spec.group_named(name) or ""):
        return group
    raise Absent(f"There is no such group. {suggest(name, network.spec.groups)}")


def _with_plugins(spec: NetworkSpec, already: tuple[str, ...] = ()) -> NetworkSpec:
    chosen = catalog.default_plugins() if spec.plugins is None else spec.plugins
    for name in chosen:
        if name not in catalog.installed() and name not in already:
            unknown = f"there is no plugin “{name}”. {suggest(name, catalog.installed())}"
            raise Invalid(problem_with("network_plugin", name) or unknown, ("plugins",))
    return spec.model_copy(update={"plugins": tuple(dict.fromkeys(chosen))})


def _apply(network: Network, spec: NetworkSpec) -> Invitations:
    network.source, network.open = spec.model_dump_json(), spec.open
    network.save()
    groups: dict[str, Group] = {}
    for group in network.groups.all():
        if name := spec.group_named(group.name):
            group.name, groups[name] = name, group
        else:
            _drop(group)
    invitations = {}
    free = (1 << n for n in range(1, 62) if all(g.bit != 1 << n for g in groups.values()))
    for name in spec.groups:
        if name not in groups:
            groups[name] = Group(network=network, name=name, bit=next(free))
            invitations[name] = _invite(groups[name])

    def mask(reach: Reach) -> int:
        if not reach or reach is True:
            return EVERYONE if reach else 0
        return MODERATOR | sum({groups[spec.group_named(name) or ""].bit for name in reach})

    for name, group in groups.items():
        group.reads, group.messages = mask(spec.groups[name].read), mask(spec.groups[name].message)
        group.save()
    return invitations


def _drop(group: Group) -> None:
    """A later group could take its bit, and with it the audience of its entries."""
    written = group.network.entry_set.alias(own=F("sources").bitand(group.bit)).filter(own__gt=0)
    if group.member_set.exists() or written.exists():
        raise Conflict(f"The group “{group.name}” has members or entries, so it has to stay.")
    group.delete()


def _invite(group: Group) -> str:
    code = f"moot_invite_{secrets.token_urlsafe(18)}"
    group.invitation = digest(code)
    return code
