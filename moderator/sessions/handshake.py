"""What any socket checks of whoever opens it, since no middleware does."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs

from django.conf import settings
from django.contrib.sessions.models import Session as SignIn
from django.db.models import QuerySet
from django.http import Http404
from django.http.request import split_domain_port, validate_host

from moderator.accounts import actors, devices, tokens
from moderator.accounts.models import ApiToken, Device, User

REVOKED, GONE, TRY_AGAIN = 4401, 4404, 4500  # close codes

Scope = Mapping[str, Any]
Grounds = tuple[QuerySet[Any], ...]  # A socket may stay for as long as each of these has a row.


def parameter(scope: Scope, name: str) -> str:
    return str(parse_qs(scope["query_string"].decode("latin-1")).get(name, [""])[0])


def cursor_of(scope: Scope) -> int:
    try:
        return max(int(parameter(scope, "after")[:18] or 0), 0)
    except ValueError:
        raise Http404 from None


def token_of(scope: Scope) -> str | None:
    """Its bearer token, or None for one of Moot's own pages. Anything else is a 404."""
    headers = {k.decode("latin-1"): v.decode("latin-1") for k, v in scope["headers"]}
    host = headers.get("host", "")
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        raise Http404
    token = tokens.bearer(headers.get("authorization", ""))
    # Browsers send the cookie from any page, so the page must be ours, port included.
    if token is None and headers.get("origin", "").partition("://")[2] != host:
        raise Http404
    return token


def person_of(scope: Scope, token: str | None) -> tuple[User, Grounds]:
    """Whose API token it is, or with none, whose browser."""
    user = scope["user"] if token is None else tokens.user_with_token(token)
    if not (user and user.is_authenticated):
        raise Http404
    actors.note("user", user.pk)
    active = User.objects.filter(pk=user.pk, is_active=True)
    if token is not None:
        return user, (active, ApiToken.objects.filter(digest=tokens.digest(token)))
    browser = scope["session"]
    signed_in = active.filter(password=user.password), SignIn.objects.filter(pk=browser.session_key)
    if device := browser.get(devices.SESSION_KEY):
        return user, (*signed_in, Device.objects.filter(pk=device))
    return user, signed_in
