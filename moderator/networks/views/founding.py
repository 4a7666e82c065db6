"""Making a network, the About tab, and changing what it says."""

from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect

from moderator.accounts.addresses import is_only_here, origin_of
from moderator.accounts.tokens import signed_in
from moderator.networks import catalog, founding
from moderator.networks.models import Network
from moderator.networks.rights import moderated_or_404
from moderator.networks.spec import (
    MOST_FILE_BYTES,
    Limits,
    NetworkSpec,
    Reach,
    Rights,
    read_network_file,
)
from moderator.networks.views.forms import changed
from moderator.networks.views.shell import member_of, shell
from moot.core.errors import Conflict, Invalid
from moot.core.values import parse, suggest

# As a box's value, each stands for what no group can be named.
_EVERYONE, _ITSELF = "/everyone", "/itself"


class Start(NamedTuple):
    title: str
    summary: str
    keys: dict[str, Any]


STARTS = {
    "team": Start("A private room", "Only those you invite. Everyone sees everything.", {}),
    "open": Start(
        "An open room",
        "Listed in the directory. Anyone who can reach this server may join.",
        {"open": True, "newcomers": "members"},
    ),
    "hiring": Start(
        "Hiring",
        "A panel interviews candidates, who never see each other.",
        {"groups": {"panel": {}, "candidates": {"read": ["panel"], "message": ["panel"]}}},
    ),
}


@require_http_methods(["GET", "POST"])
def new(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":
        return render(request, "networks/new.html", {"starts": STARTS})
    spec, warnings = _from_a_file(request) if "text" in request.POST else (_from_form(request), [])
    network, invitations = founding.create_network(spec, actor=signed_in(request))
    return _invitations(request, "networks/made.html", network, invitations, warnings=warnings)


@require_GET
def about(request: HttpRequest, network_id: str) -> HttpResponse:
    member = member_of(request, network_id)
    context = {"spec": member.network.spec}
    return shell(request, member, "networks/about.html", context, title="About")


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, network_id: str) -> HttpResponse:
    network = moderated_or_404(user := signed_in(request), network_id)
    if request.method == "GET":
        plugins = [each for each in catalog.installed().values() if not each.always]
        context = {"network": network, "spec": network.spec, "plugins": plugins}
        return render(request, "networks/dialogs/edit.html", context)
    form = request.POST
    changes = {
        "topic": form.get("topic", ""),
        "rules": _rules(request),
        "open": "open" in form,
        "newcomers": (form.get("newcomers") or None) if "open" in form else None,
        "admit": form.get("admit"),
        "plugins": form.getlist("plugins"),
        "limits": {name: form[name] for name in Limits.model_fields if form.get(name)},
    }
    founding.change_network(network, changes, actor=user)
    return changed()


@require_POST
def delete(request: HttpRequest, network_id: str) -> HttpResponse:
    founding.delete_network(moderated_or_404(user := signed_in(request), network_id), actor=user)
    return HttpResponseClientRedirect(reverse("networks"))


@require_http_methods(["GET", "POST"])
def edit_group(request: HttpRequest, network_id: str, group: str = "") -> HttpResponse:
    """Without a `group`, it adds one."""
    network = moderated_or_404(user := signed_in(request), network_id)
    groups, form = network.spec.groups, request.POST
    group = group and founding.group_of(network, group).name
    if request.method == "GET":
        context = {"network": network, "group": group, "rights": groups.get(group, Rights())}
        return render(request, "networks/dialogs/group.html", context)
    name = group or form.get("name", "").strip()
    if not group and network.spec.group_named(name):
        raise Conflict(f"There is already a group “{name}”.")
    rights = {right: right in form for right in ("post", "vote", "seat")}
    reach = {right: _reach(form.getlist(right), name) for right in ("read", "message")}
    _, invitations = founding.change_network(
        network, {"groups": groups | {name: rights | reach}}, actor=user
    )
    if not invitations:
        return changed()
    return _invitations(request, "networks/dialogs/invitation.html", network, invitations)


@require_POST
def delete_group(request: HttpRequest, network_id: str, group: str) -> HttpResponse:
    network = moderated_or_404(user := signed_in(request), network_id)
    gone = founding.group_of(network, group).name
    if not (rest := {name: each for name, each in network.spec.groups.items() if name != gone}):
        raise Conflict("A network needs at least one group.")
    founding.change_network(network, {"groups": rest}, actor=user)
    return changed()


@require_POST
def replace_invitation(request: HttpRequest, network_id: str, group: str) -> HttpResponse:
    network = moderated_or_404(user := signed_in(request), network_id)
    code = founding.replace_invitation(network, group, actor=user)
    return _invitations(request, "networks/dialogs/invitation.html", network, {group: code})


def _invitations(
    request: HttpRequest, template: str, network: Network, codes: dict[str, str], **more: object
) -> HttpResponse:
    origin = origin_of(request)
    context = {"network": network, "codes": list(codes.items()), "origin": origin}
    return render(request, template, context | {"only_here": is_only_here(origin)} | more)


def _from_form(request: HttpRequest) -> NetworkSpec:
    form = request.POST
    if not (start := STARTS.get(chosen := form.get("start", "team"))):
        raise Invalid(suggest(chosen, STARTS), ("start",))
    topic = form.get("topic", "")
    network_id = form.get("id", "").strip() or slugify(topic)[:40].strip("-_")
    if topic.strip() and not network_id:
        raise Invalid("give one, since none can be made from this topic", ("id",))
    keys = {"id": network_id or "unnamed", "topic": topic, "rules": _rules(request)}
    return parse(NetworkSpec, start.keys | keys)


def _from_a_file(request: HttpRequest) -> tuple[NetworkSpec, list[str]]:
    for file in request.FILES.getlist("file"):
        return read_network_file(file.read(MOST_FILE_BYTES + 1))
    if not (text := request.POST.get("text", "")).strip():
        raise Invalid("Paste a network’s file, or choose one.")
    return read_network_file(text.encode())


def _rules(request: HttpRequest) -> str:
    return request.POST.get("rules", "").replace("\r\n", "\n").strip()


def _reach(ticked: list[str], itself: str) -> Reach:
    names = dict.fromkeys(itself if name == _ITSELF else name for name in ticked)
    return _EVERYONE in ticked or tuple(names) or False
