"""What holds for every page."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY, user_logged_in
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import RequestDataTooBig
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render, resolve_url
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect

from moderator.accounts import actors, devices
from moderator.accounts.models import User
from moderator.accounts.refusals import body_too_large, in_text
from moderator.accounts.tokens import signed_in
from moderator.sessions import links
from moderator.sessions.access import visible_sessions, with_people
from moderator.sessions.forms import on_a_form
from moderator.sessions.inbox import tally
from moderator.sessions.models import Session
from moderator.sessions.visits import DeadLink
from moot.core.errors import Absent, Invalid, Refusal
from moot.plugins import NotInstalled

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

View = Callable[[HttpRequest], HttpResponse]


@receiver(user_logged_in)
def _note_a_sign_in(user: User, **_: Any) -> None:
    actors.note("user", user.pk)


def content_security_policy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = _POLICY
        response.setdefault("Cache-Control", "no-store")
        return response

    return middleware


class SignInRequired(LoginRequiredMiddleware):
    """Every view needs a user unless it says otherwise. The API checks its own tokens."""

    def process_request(self, request: HttpRequest) -> None:
        devices.confine(request)
        if user_id := request.session.get(SESSION_KEY):
            actors.note("user", int(user_id))
        # For the nav and the title, and counted only if a whole page is rendered.
        request.inbox_count = cache(lambda: tally(signed_in(request))[0])  # type: ignore[attr-defined]

    def process_view(
        self, request: HttpRequest, view: Any, args: tuple[Any, ...], kwargs: dict[Any, Any]
    ) -> HttpResponseBase | None:
        if request.resolver_match and request.resolver_match.app_name == "ninja":
            return None
        if hasattr(view, "open_to_guests") and links.held(request.session, kwargs["session_id"]):
            return None
        response = super().process_view(request, view, args, kwargs)
        if response and "HX-Request" in request.headers:
            return HttpResponseClientRedirect(resolve_url(settings.LOGIN_URL))
        return response


class Refusals(MiddlewareMixin):
    """A refusal is plain text, which the page shows beside the form that caused it."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, NotInstalled) and "HX-Request" not in request.headers:
            return _not_installed(request, error)
        if isinstance(error, DeadLink):
            return render(request, "sessions/dead_link.html", status=404)
        if isinstance(error, Refusal):
            return in_text(error, on_a_form(error) if isinstance(error, Invalid) else "")
        if isinstance(error, RequestDataTooBig):
            return in_text(body_too_large())
        if isinstance(error, Session.DoesNotExist):
            return in_text(Absent("This session has just been deleted."))
        return None


def _not_installed(request: HttpRequest, error: NotInstalled) -> HttpResponse:
    session_id = request.resolver_match.kwargs.get("session_id") if request.resolver_match else None
    session = None
    if isinstance(user := request.user, User):
        session = with_people(visible_sessions(user), user).filter(pk__in=[session_id]).first()
    context = {"session": session, "problem": error}
    return render(request, "sessions/not_installed.html", context, status=error.status)
