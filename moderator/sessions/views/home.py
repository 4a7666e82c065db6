"""The home page: one question box."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from moderator.accounts import setup
from moderator.accounts.endpoints import directory
from moderator.accounts.tokens import signed_in
from moderator.sessions.access import visible_sessions
from moderator.sessions.forms import spec_data
from moderator.sessions.submit import line_up, open_session
from moot.catalog import ENGINE
from moot.core.errors import Refusal
from moot.core.spec import MAX_ROUNDS, SEAT_NAMES, Spec
from moot.estimate import estimate

_SHOWN = 6


@require_GET
def home(request: HttpRequest) -> HttpResponse:
    providers, sessions = directory(), visible_sessions(signed_in(request))
    models = providers.defaults()
    waiting = ("waiting", "paused", "failed")
    context = {
        "models": models,
        "only_built_in": models and models[0].startswith("local:"),
        "built_in": None if models else setup.built_in_models(providers),
        "seats": Spec.model_fields["seats"].default,
        "seat_names": SEAT_NAMES,
        "max_rounds": MAX_ROUNDS,
        "needs_you": sessions.filter(status__in=waiting)[:_SHOWN],
        "recent": sessions.exclude(status__in=waiting)[:_SHOWN],
    }
    return render(request, "sessions/home.html", context)


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    lineup = line_up(ENGINE.parse_spec(spec_data(request.POST)))
    session = open_session(lineup, actor=signed_in(request))
    return HttpResponseClientRedirect(session.get_absolute_url())


@require_POST
def cost_estimate(request: HttpRequest) -> HttpResponse:
    try:
        lineup = line_up(ENGINE.parse_spec({"question": "?", **spec_data(request.POST)}))
    except Refusal as refusal:
        return render(request, "sessions/estimate.html", {"refusal": refusal})
    context = {"spec": lineup.spec, "usage": estimate(lineup.spec, lineup.profiles)}
    return render(request, "sessions/estimate.html", context)
