"""The two endpoints, the agent card, and the remote agents' part of the settings page."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import conditional_page, require_GET, require_POST

from moderator.accounts import remote_agents
from moderator.accounts.addresses import origin_of
from moderator.accounts.refusals import in_json
from moderator.accounts.views import administrators_only
from moderator.protocols.gate import Application, gated, in_json_rpc
from moderator.protocols.meetings import Caller
from moot.core.errors import Absent
from moot.providers.a2a import NO_SDK, card_of, sdk_installed
from moot.providers.base import ProviderError


@gated
def mcp(caller: Caller) -> Application:
    from moderator.protocols.mcp_server import over_http

    return over_http(caller)


@gated
def _a2a(caller: Caller) -> Application:
    from moderator.protocols.a2a_wire import over_http

    return over_http(caller)


@csrf_exempt
@login_not_required
def a2a(request: HttpRequest) -> HttpResponse:
    return _a2a(request) if sdk_installed() else in_json_rpc(request, Absent(NO_SDK))


@login_not_required
@require_GET
@cache_control(max_age=300)
@conditional_page
def agent_card(request: HttpRequest) -> HttpResponse:
    if not sdk_installed():
        return in_json(Absent(NO_SDK))
    from moderator.protocols.a2a_card import card

    return JsonResponse(card(origin_of(request) + reverse("a2a")))


@administrators_only
@sensitive_post_parameters()
@require_POST
def save_agent(request: HttpRequest) -> HttpResponse:
    remote_agents.save_agent(*(request.POST.get(field, "") for field in ("name", "url", "key")))
    return render(request, "protocols/agents.html")


@administrators_only
@require_POST
def check_agent(request: HttpRequest, name: str) -> HttpResponse:
    if not (agent := remote_agents.remote_agents().get(name)):
        raise Http404
    try:
        found: dict[str, object] = {"card": card_of(agent)}
    except ProviderError as error:
        found = {"problem": str(error)}
    return render(request, "protocols/agent_checkup.html", found)


@administrators_only
@require_POST
def remove_agent(request: HttpRequest, name: str) -> HttpResponse:
    remote_agents.remove_agent(name)
    return render(request, "protocols/agents.html")
