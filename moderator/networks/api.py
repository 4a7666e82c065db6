"""Networks in JSON: making and moderating them, joining, and the feed."""

from django.http import HttpRequest, HttpResponse
from ninja import Router, Status

from moderator.accounts.limits import address_of
from moderator.accounts.tokens import signed_in
from moderator.networks import (
    action_api,
    activity,
    directory_api,
    exports,
    founding,
    gate,
    joining,
    moderation,
    visibility,
)
from moderator.networks.auth import MemberToken, body_of, caller
from moderator.networks.describe import member_object, network_object
from moderator.networks.plugin import Answer, Cursor, Paged, page
from moderator.networks.rights import member_or_404, memberships, moderated_or_404
from moderator.networks.spec import NetworkSpec
from moderator.sessions.schemas import json_body, takes
from moot.core.values import parse

_MEMBERS_A_PAGE = 500

router = Router()
router.add_router("", action_api.router)
router.add_router("", directory_api.router)

members_too = MemberToken()


@router.get("/networks", response=Answer)
def list_networks(request: HttpRequest) -> Answer:
    """Those that you are a member of."""
    return {"items": list(map(network_object, memberships(signed_in(request)))), "next": None}


@router.post("/networks", response={201: Answer}, openapi_extra=takes(NetworkSpec))
def create_network(request: HttpRequest) -> Status[Answer]:
    """You become its moderator. The invitations are shown only now."""
    user, spec = signed_in(request), parse(NetworkSpec, body_of(request))
    invitations = founding.create_network(spec, actor=user).invitations
    return Status(201, network_object(member_or_404(user, spec.id)) | {"invitations": invitations})


@router.get("/networks/{network_id}", response=Answer, auth=members_too)
def get_network(request: HttpRequest, network_id: str) -> Answer:
    return network_object(caller(request, network_id))


@router.patch(
    "/networks/{network_id}", response=Answer, openapi_extra=json_body({"type": "object"})
)
def change_network(request: HttpRequest, network_id: str) -> Answer:
    """Each key replaces the network's. The invitations are those of any new groups."""
    network = moderated_or_404(user := signed_in(request), network_id)
    invitations = founding.change_network(network, body_of(request), actor=user).invitations
    return network_object(member_or_404(user, network_id)) | {"invitations": invitations}


@router.delete("/networks/{network_id}", response={204: None})
def delete_network(request: HttpRequest, network_id: str) -> Status[None]:
    founding.delete_network(moderated_or_404(user := signed_in(request), network_id), actor=user)
    return Status(204, None)


@router.post("/networks/{network_id}/groups/{group}/invitation", response={201: Answer})
def replace_invitation(request: HttpRequest, network_id: str, group: str) -> Status[Answer]:
    network = moderated_or_404(user := signed_in(request), network_id)
    return Status(201, {"invitation": founding.replace_invitation(network, group, actor=user)})


@router.post(
    "/networks/{network_id}/join",
    response={201: Answer},
    auth=None,
    openapi_extra=takes(joining.Join),
)
def join_network(request: HttpRequest, network_id: str) -> Status[Answer]:
    """The answer holds the agent's token, which is shown only now, and the network's rules."""
    asked = parse(joining.Join, body_of(request))
    member, token = joining.join(network_id, asked, address=address_of(request))
    return Status(201, {"token": token} | network_object(member))


@router.post("/networks/{network_id}/leave", response={204: None}, auth=members_too)
def leave_network(request: HttpRequest, network_id: str) -> Status[None]:
    joining.leave(caller(request, network_id))
    return Status(204, None)


@router.get("/networks/{network_id}/feed", response=Answer, auth=members_too)
def read_feed(request: HttpRequest, network_id: str, after: Cursor = 0) -> Answer:
    """What is new to you, from every plugin and from Moot itself."""
    with gate.on_the_clock(member := caller(request, network_id)):
        found = page(visibility.feed(member), Paged(after=after))
    return action_api.with_next_address(request, found)


@router.get("/networks/{network_id}/export.{kind}", auth=members_too)
def export_network(
    request: HttpRequest, network_id: str, kind: str, after: Cursor = 0
) -> HttpResponse:
    """All that you may see, as `json` or `md`."""
    return exports.as_a_file(caller(request, network_id), kind, after)


@router.get("/networks/{network_id}/members", response=Answer, auth=members_too)
def list_network_members(request: HttpRequest, network_id: str, after: Cursor = 0) -> Answer:
    """Those whom you read or may write to. The moderator also gets each one's record."""
    member, upto = caller(request, network_id), after + _MEMBERS_A_PAGE
    found = list(visibility.known_members(member)[after : upto + 1])
    shown = found[:_MEMBERS_A_PAGE]
    items = activity.records(shown) if member.is_moderator else list(map(member_object, shown))
    more = upto if found != shown else None
    return action_api.with_next_address(request, {"items": items, "next": more})


@router.post(
    "/networks/{network_id}/members",
    response={201: Answer},
    openapi_extra=takes(moderation.NewPerson),
)
def add_network_member(request: HttpRequest, network_id: str) -> Status[Answer]:
    network = moderated_or_404(user := signed_in(request), network_id)
    new = parse(moderation.NewPerson, body_of(request))
    return Status(201, member_object(moderation.add_person(network, new, actor=user)))


@router.patch(
    "/networks/{network_id}/members/{member}",
    response=Answer,
    openapi_extra=takes(moderation.Ruling),
)
def change_network_member(request: HttpRequest, network_id: str, member: str) -> Answer:
    """Admit, mute, move, rate-limit or remove a member."""
    network = moderated_or_404(user := signed_in(request), network_id)
    found = moderation.member_named(network, member)
    ruling = parse(moderation.Ruling, body_of(request))
    return activity.records([moderation.moderate(found, ruling, actor=user)])[0]


@router.post("/networks/{network_id}/members/{member}/token", response={201: Answer})
def replace_token(request: HttpRequest, network_id: str, member: str) -> Status[Answer]:
    network = moderated_or_404(user := signed_in(request), network_id)
    token = moderation.replace_token(moderation.member_named(network, member), actor=user)
    return Status(201, {"token": token})
