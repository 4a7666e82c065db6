"""The settings page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRefresh

from moderator.accounts import downloads, endpoints, setup, webhook
from moderator.accounts.tokens import signed_in

View = Callable[..., HttpResponse]


def administrators_only(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not signed_in(request).is_superuser:
            raise Http404
        return view(request, **arguments)

    return checked


@administrators_only
@require_GET
def settings_page(request: HttpRequest) -> HttpResponse:
    directory = endpoints.directory()
    context = {
        "connections": [
            c for c in directory.connections.values() if c.kind not in ("local", "a2a")
        ],
        "mode": setup.describe_mode(),
        "plugins": setup.plugin_problems(directory),
        "built_in": setup.built_in_models(directory),
        "webhook_host": webhook.webhook_host(),
    }
    return render(request, "accounts/settings.html", context)


@administrators_only
@require_POST
def save_endpoint(request: HttpRequest) -> HttpResponse:
    name, url, key = (request.POST.get(field, "") for field in ("name", "base_url", "key"))
    endpoints.save_endpoint(name, url, key)
    return HttpResponseClientRefresh()


@administrators_only
@require_POST
def remove(request: HttpRequest, name: str) -> HttpResponse:
    endpoints.remove_endpoint(name)
    return HttpResponseClientRefresh()


@administrators_only
@require_POST
def check(request: HttpRequest, name: str) -> HttpResponse:
    directory = endpoints.directory()
    if name not in directory.connections:
        raise Http404
    checkup = directory.check(name)
    context = {"checkup": checkup, "default": directory.default(name, checkup)}
    return render(request, "accounts/checkup.html", context)


@administrators_only
@require_POST
def choose(request: HttpRequest, name: str) -> HttpResponse:
    if name not in endpoints.directory().connections:
        raise Http404
    endpoints.choose_default(name, request.POST.get("model", "").removeprefix(f"{name}:"))
    return check(request, name=name)


@administrators_only
@require_http_methods(["GET", "POST"])
def download(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        downloads.start(request.POST.get("model", ""))
    latest = downloads.latest()
    if latest and not latest.running and not latest.error:
        return HttpResponseClientRefresh()
    context = {"built_in": setup.built_in_models(endpoints.directory())}
    return render(request, "accounts/built_in.html", context)


@administrators_only
@require_POST
def save_webhook(request: HttpRequest) -> HttpResponse:
    secret = webhook.set_webhook(request.POST.get("url", ""))
    context = {"host": webhook.webhook_host(), "secret": secret}
    return render(request, "accounts/webhook.html", context)


@administrators_only
@require_POST
def remove_webhook(request: HttpRequest) -> HttpResponse:
    webhook.remove_webhook()
    return render(request, "accounts/webhook.html")


@require_GET
def model_list(request: HttpRequest) -> HttpResponse:
    checkups = setup.check_all(endpoints.directory())
    models = [model for checkup in checkups for model in checkup.models]
    return render(request, "accounts/models.html", {"models": models})
