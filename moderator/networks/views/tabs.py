"""A plugin's tab, and the one handler for the forms of every plugin."""

import re
from urllib.parse import quote

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from moderator.accounts.refusals import refused
from moderator.networks.calling import call
from moderator.networks.catalog import action_named, plugins_of
from moderator.networks.models import Member
from moderator.networks.plugin import Answer
from moderator.networks.views.forms import changed, form_for, query_of
from moderator.networks.views.shell import member_of, shell, waiting
from moot.core.errors import Absent, Invalid, Refusal


@require_GET
def tab(request: HttpRequest, network_id: str, plugin: str) -> HttpResponse:
    member = member_of(request, network_id)
    if not member.admitted:
        return waiting(request, member)
    found = next((each for each in plugins_of(member.network) if each.name == plugin), None)
    if not found or not found.template:
        off = Absent("This network has no such tab. Its plugin may be turned off.")
        return _absent(request, member, off, back=member.network.get_absolute_url())
    try:
        context = found.context(member, query_of(request))
    except (Absent, Invalid) as refusal:
        return _absent(request, member, refusal, back=request.path)
    return shell(request, member, found.template, context, title=found.title)


@require_POST
def act(request: HttpRequest, network_id: str, action: str) -> HttpResponse:
    """`then` in the query string is the query to open the plugin's tab with afterwards."""
    member = member_of(request, network_id)
    answer = call(member, action, form_for(action_named(member.network, action).input, request))
    if "then" not in request.GET:
        return changed()
    tab_url = reverse("network_tab", args=[member.network.slug, action.partition(".")[0]])
    return HttpResponseClientRedirect(f"{tab_url}?{_filled(request.GET['then'], answer)}")


def _absent(request: HttpRequest, member: Member, refusal: Refusal, *, back: str) -> HttpResponse:
    context = {"refusal": refusal, "back": back}
    page = shell(request, member, "networks/absent.html", context, title="Not found")
    return refused(refusal, page)


def _filled(query: str, answer: Answer) -> str:
    filled = re.sub(r"\{(\w+)\}", lambda key: quote(str(answer.get(key[1]) or ""), safe=""), query)
    return quote(filled.removeprefix("?"), safe="%&=#+")
