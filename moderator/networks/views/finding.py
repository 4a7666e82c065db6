"""The Networks page, the directory, and joining as a person."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from moderator.accounts.addresses import origin_of
from moderator.accounts.limits import address_of
from moderator.accounts.tokens import signed_in
from moderator.networks import directory, joining
from moderator.networks.rights import memberships
from moderator.networks.views.forms import form_for
from moderator.networks.views.shell import member_of, tabs_of
from moot.core.errors import Absent, Invalid
from moot.core.values import parse


@require_GET
def page(request: HttpRequest) -> HttpResponse:
    mine = list(memberships(signed_in(request)))
    joined = {member.network.slug for member in mine}
    listed = [one for one in directory.everything(origin_of(request)) if one["id"] not in joined]
    return render(request, "networks/list.html", {"mine": mine, "listed": listed})


@require_GET
def enter(request: HttpRequest, network_id: str) -> HttpResponse:
    """To anyone else, a private network looks just like one that does not exist."""
    try:
        return redirect(tabs_of(member_of(request, network_id))[0].url)
    except Http404:
        return _door(request, network_id, unlisted=404)


@require_http_methods(["GET", "POST"])
def join(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    network_id = (request.POST or request.GET).get("id", "").strip().lower()
    for member in memberships(user):
        if member.network.slug == network_id:
            go = HttpResponseClientRedirect if request.method == "POST" else redirect
            return go(member.network.get_absolute_url())
    if request.method == "GET":
        return _door(request, network_id)
    if not network_id:
        raise Invalid("this is required", ("id",))
    invitation, address = request.POST.get("invitation", ""), address_of(request)
    try:
        member = joining.join_as_person(network_id, invitation, actor=user, address=address)
    except Http404 as error:
        raise Absent(str(error)) from None  # so that the form shows why
    return HttpResponseClientRedirect(reverse("network_about", args=[member.network.slug]))


@require_POST
def leave(request: HttpRequest, network_id: str) -> HttpResponse:
    joining.leave(member_of(request, network_id))
    return HttpResponseClientRedirect(reverse("networks"))


@require_http_methods(["GET", "POST"])
def add_listing(request: HttpRequest) -> HttpResponse:
    directory.require_administrator(user := signed_in(request))
    if request.method == "GET":
        return render(request, "networks/dialogs/listing.html")
    new = parse(directory.NewListing, form_for(directory.NewListing, request))
    directory.add_listing(new, actor=user)
    return HttpResponseClientRefresh()


@require_POST
def remove_listing(request: HttpRequest, listing_id: str) -> HttpResponse:
    directory.remove_listing(listing_id, actor=signed_in(request))
    return HttpResponseClientRefresh()


def _door(request: HttpRequest, network_id: str, unlisted: int = 200) -> HttpResponse:
    try:
        found = directory.look_up(network_id, origin_of(request))
    except Http404:
        found = None
    context = {"found": found, "id": network_id[:60]}
    return render(request, "networks/join.html", context, status=200 if found else unlisted)
