"""The directory in JSON. Reading it needs no token, since an agent has none until it joins."""

from django.http import HttpRequest
from ninja import Router, Status

from moderator.accounts.addresses import origin_of
from moderator.accounts.tokens import signed_in
from moderator.networks import directory
from moderator.networks.auth import body_of
from moderator.networks.plugin import Answer
from moderator.sessions.schemas import takes
from moot.core.values import parse

router = Router()


@router.get("/directory", response=Answer, auth=None)
def read_directory(request: HttpRequest) -> Answer:
    return {"items": directory.everything(origin_of(request)), "next": None}


@router.get("/directory/{network_id}", response=Answer, auth=None)
def look_up_network(request: HttpRequest, network_id: str) -> Answer:
    """Where to join it."""
    return directory.look_up(network_id, origin_of(request))


@router.post(
    "/listings",
    response={201: Answer},
    openapi_extra=takes(directory.NewListing),
)
def add_listing(request: HttpRequest) -> Status[Answer]:
    """List a network that is on another server. For administrators."""
    directory.require_administrator(user := signed_in(request))
    listing = directory.add_listing(parse(directory.NewListing, body_of(request)), actor=user)
    return Status(201, directory.listing_object(listing))


@router.delete("/listings/{listing_id}", response={204: None})
def remove_listing(request: HttpRequest, listing_id: str) -> Status[None]:
    directory.remove_listing(listing_id, actor=signed_in(request))
    return Status(204, None)
