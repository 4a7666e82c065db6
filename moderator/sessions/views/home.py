"""The home page: one question box."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from moderator.accounts import setup
from moderator.accounts.endpoints import directory
from moderator.accounts.tokens import signed_in
from moderator.sessions.access import visible_sessions
from moderator.sessions.forms import spec_data
from moderator.sessions.submit import Lineup, line_up, open_session
from moot.catalog import ENGINE
from moot.core.errors import Refusal
from moot.core.spec import MAX_ROUNDS, SEAT_NAMES, WORDS, Spec
from moot.estimate import estimate
from moot.features.dial import LEVELS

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
        "levels": LEVELS,
        "lengths": WORDS,
        "max_rounds": MAX_ROUNDS,
        "needs_you": sessions.filter(status__in=waiting)[:_SHOWN],
        "recent": sessions.exclude(status__in=waiting)[:_SHOWN],
    }
    return render(request, "sessions/home.html", context)


def _lineup(data: dict[str, Any]) -> Lineup:
    """The form's `clerk` is for the conclusion alone, where a file's `model` also fills seats."""
    clerk = data.pop("clerk", None)
    spec = directory().cast(ENGINE.parse_spec(data))
    return line_up(ENGINE.parse_spec(spec.model_dump() | {"model": clerk or spec.model}))


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    lineup = _lineup(spec_data(request.POST))
    session = open_session(lineup, actor=signed_in(request))
    return HttpResponseClientRedirect(session.get_absolute_url())


@require_POST
def cost_estimate(request: HttpRequest) -> HttpResponse:
    try:
        lineup = _lineup({"question": "?", **spec_data(request.POST)})
    except Refusal as refusal:
        return render(request, "sessions/estimate.html", {"refusal": refusal})
    context = {"spec": lineup.spec, "usage": estimate(lineup.spec, lineup.profiles)}
    return render(request, "sessions/estimate.html", context)
