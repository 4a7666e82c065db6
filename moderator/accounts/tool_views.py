"""The tools' part of the settings page."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from moderator.accounts import toolbox
from moderator.accounts.views import administrators_only
from moot.tools.toolbox import Server


def _section(request: HttpRequest, **context: str) -> HttpResponse:
    return render(request, "accounts/tools.html", context)


def _server(name: str) -> Server:
    if not (server := toolbox.toolbox().servers.get(name)):
        raise Http404
    return server


@administrators_only
@require_POST
def save(request: HttpRequest) -> HttpResponse:
    fields = (request.POST.get(field, "") for field in ("name", "target", "secrets"))
    return check(request, name=toolbox.save_server(*fields))


@administrators_only
@require_POST
def check(request: HttpRequest, name: str) -> HttpResponse:
    return _section(request, tested=name, problem=toolbox.relist(_server(name)))


@administrators_only
@require_POST
def mark(request: HttpRequest, name: str) -> HttpResponse:
    toolbox.mark_read_only(_server(name), request.POST.getlist("read_only"))
    return _section(request, marked=name)


@administrators_only
@require_POST
def remove(request: HttpRequest, name: str) -> HttpResponse:
    toolbox.remove_server(name)
    return _section(request)


@administrators_only
@require_POST
def set_search(request: HttpRequest) -> HttpResponse:
    toolbox.set_search(request.POST.get("url", ""))
    return _section(request)


@administrators_only
@require_POST
def remove_search(request: HttpRequest) -> HttpResponse:
    toolbox.remove_search()
    return _section(request)
