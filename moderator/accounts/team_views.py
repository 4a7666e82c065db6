"""The Team page, for administrators."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from moderator.accounts import caps, links, team
from moderator.accounts.addresses import is_only_here, origin_of
from moderator.accounts.models import User
from moderator.accounts.tokens import signed_in
from moderator.accounts.views import administrators_only
from moot.core.errors import Conflict


def _show(
    request: HttpRequest, template: str = "team_panel", link: str = "", **extra: object
) -> HttpResponse:
    used = caps.used_by_each(caps.charges())
    people = User.objects.order_by("-is_active", "username")
    context = {
        "people": [(person, used.get(person.pk, caps.Amount())) for person in people],
        "links": links.live(),
        "days": links.INVITATION_DAYS,
        "hours": links.RESET_HOURS,
        "link": link,
        "only_here": is_only_here(link),
    }
    return render(request, f"accounts/{template}.html", context | extra)


def _someone_else(request: HttpRequest, user_id: int) -> User:
    if user_id == signed_in(request).pk:
        raise Conflict("Another administrator must do that for you.")
    return get_object_or_404(User, pk=user_id)


@administrators_only
@require_GET
def page(request: HttpRequest) -> HttpResponse:
    return _show(request, "team")


@administrators_only
@require_POST
def invite(request: HttpRequest) -> HttpResponse:
    link = links.invite(
        origin_of(request),
        by=signed_in(request),
        note=request.POST.get("note", ""),
        administrator="administrator" in request.POST,
        **caps.read_caps(request.POST),
    )
    return _show(request, link=link)


@administrators_only
@require_POST
def revoke_link(request: HttpRequest, link_id: int) -> HttpResponse:
    links.revoke(link_id)
    return _show(request)


@administrators_only
@require_POST
def set_role(request: HttpRequest, user_id: int) -> HttpResponse:
    administrator = request.POST.get("role") == "administrator"
    team.set_administrator(get_object_or_404(User, pk=user_id), administrator)
    if user_id == signed_in(request).pk and not administrator:
        return HttpResponseClientRedirect(reverse("home"))
    return _show(request, changed=user_id)


@administrators_only
@require_POST
def set_caps(request: HttpRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id)
    User.objects.filter(pk=person.pk).update(**caps.read_caps(request.POST))
    return _show(request, changed=user_id)


@administrators_only
@require_POST
def deactivate(request: HttpRequest, user_id: int) -> HttpResponse:
    team.deactivate(_someone_else(request, user_id))
    return _show(request, changed=user_id)


@administrators_only
@require_POST
def reactivate(request: HttpRequest, user_id: int) -> HttpResponse:
    team.reactivate(get_object_or_404(User, pk=user_id))
    return _show(request, changed=user_id)


@administrators_only
@require_POST
def offer_reset(request: HttpRequest, user_id: int) -> HttpResponse:
    link = links.offer_reset(
        origin_of(request), _someone_else(request, user_id), by=signed_in(request)
    )
    return _show(request, link=link, changed=user_id)
