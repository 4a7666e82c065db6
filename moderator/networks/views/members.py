"""The Members tab, one member's page, and what the moderator does to members."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Case, Count, Q, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from moderator.accounts.tokens import signed_in
from moderator.networks import activity, moderation
from moderator.networks.describe import entry_object
from moderator.networks.models import Member
from moderator.networks.rights import may, moderated_or_404
from moderator.networks.rows import window
from moderator.networks.views.forms import changed, form_for, query_of
from moderator.networks.views.search import found_rows
from moderator.networks.views.shell import member_of, shell, waiting
from moderator.networks.visibility import bit_of, known_member, known_members, visible
from moot.core.values import parse
from moot.search import fold

_A_PAGE = 50


@require_GET
def page(request: HttpRequest, network_id: str) -> HttpResponse:
    member, query = member_of(request, network_id), query_of(request)
    if not member.admitted:
        return waiting(request, member)
    connected = Q(connected_until__gt=timezone.now())
    shelves = {"all": ~Q(status=Member.Status.REMOVED), "connected": connected}
    if member.is_moderator:
        shelves |= {status: Q(status=status) for status in ("waiting", "muted", "removed")}
    shelf = query["show"] if query.get("show") in shelves else "all"
    known = known_members(member)
    counts = known.aggregate(**{name: Count("pk", filter=test) for name, test in shelves.items()})
    found = known.filter(shelves[shelf], folded__contains=fold(query.get("name", "").strip()[:200]))
    # Not by who is connected, or rows would move as the moderator reaches for their buttons.
    first = Case(When(status=Member.Status.WAITING, then=0), default=1)
    shown = Paginator(found.order_by(first, "folded"), _A_PAGE).get_page(query.get("page"))
    context = {
        "shelf": shelf,
        "shelves": list(counts.items()),
        "page": shown,
        "cards": _cards(member, list(shown)),
    }
    return shell(request, member, "networks/members.html", context, title="Members")


@require_http_methods(["GET", "POST"])
def one(request: HttpRequest, network_id: str, member: str) -> HttpResponse:
    if request.method == "POST":
        return _moderate(request, network_id, member)
    viewer = member_of(request, network_id)
    if not viewer.admitted:
        return waiting(request, viewer)
    other = known_member(viewer, member)
    shown = window(visible(viewer).filter(author=other), query_of(request), 20)
    context = {
        "card": _cards(viewer, [other])[0],
        "may_sit": other.kind == "agent" and may(other, "seat"),
        "window": shown,
        "found": found_rows(viewer, map(entry_object, reversed(shown.entries))),
    }
    return shell(request, viewer, "networks/member.html", context, title="Members")


@require_http_methods(["GET", "POST"])
def add_person(request: HttpRequest, network_id: str) -> HttpResponse:
    network = moderated_or_404(user := signed_in(request), network_id)
    if request.method == "GET":
        return render(request, "networks/dialogs/invite.html", {"network": network})
    new = parse(moderation.NewPerson, form_for(moderation.NewPerson, request))
    moderation.add_person(network, new, actor=user)
    return changed()


@require_POST
def replace_token(request: HttpRequest, network_id: str, member: str) -> HttpResponse:
    network = moderated_or_404(user := signed_in(request), network_id)
    agent = moderation.member_named(network, member)
    context = {"agent": agent, "secret": moderation.replace_token(agent, actor=user)}
    return render(request, "networks/dialogs/token.html", context)


def _moderate(request: HttpRequest, network_id: str, name: str) -> HttpResponse:
    network = moderated_or_404(user := signed_in(request), network_id)
    given = form_for(moderation.Ruling, request)
    if "rate" in request.POST:
        given.setdefault("rate", None)  # Blank is the network's own rate.
    found = moderation.member_named(network, name)
    moderation.moderate(found, parse(moderation.Ruling, given), actor=user)
    return changed()


def _cards(viewer: Member, members: list[Member]) -> list[dict[str, Any]]:
    records = activity.records(members) if viewer.is_moderator else [{}] * len(members)
    return [
        {
            "who": member,
            "record": record,
            "entries": sum(record.get("written", {}).values()),
            "reachable": _may_write(viewer, member),
        }
        for member, record in zip(members, records, strict=True)
    ]


def _may_write(viewer: Member, to: Member) -> bool:
    in_reach = not viewer.group or bool(viewer.group.messages & bit_of(to))
    has_messages = "messaging" in (viewer.network.spec.plugins or ())
    return has_messages and in_reach and to.admitted and to != viewer and may(viewer, "message")
