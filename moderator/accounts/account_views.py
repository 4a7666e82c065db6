"""The Account page, where everyone looks after their own."""

from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_POST

from moderator.accounts import caps, devices, links
from moderator.accounts.credentials import checked_email, new_password
from moderator.accounts.limits import PasswordTry
from moderator.accounts.models import User
from moderator.accounts.tokens import new_token, signed_in
from moot.core.errors import Conflict, Invalid

MOST_TOKENS = 100


def _show(request: HttpRequest, template: str, **extra: object) -> HttpResponse:
    tokens = signed_in(request).apitoken_set.order_by("-pk")
    return render(request, f"accounts/{template}.html", {"tokens": tokens, **extra})


def _in_person(request: HttpRequest) -> User:
    """With a token or a password, a paired phone would outlast its own revocation."""
    if devices.SESSION_KEY in request.session:
        raise Conflict("A paired device cannot change the account. Use your computer.")
    return signed_in(request)


@require_GET
def page(request: HttpRequest) -> HttpResponse:
    used, paired = caps.used(signed_in(request)), devices.SESSION_KEY in request.session
    return _show(request, "account", used=used, renews=caps.next_month(), paired=paired)


@require_POST
def set_email(request: HttpRequest) -> HttpResponse:
    user = _in_person(request)
    user.email = checked_email(request.POST.get("email", ""))
    user.save(update_fields=["email"])
    return _show(request, "email", saved=True)


@sensitive_post_parameters()
@require_POST
def set_password(request: HttpRequest) -> HttpResponse:
    user, password = _in_person(request), new_password(request.POST)
    if user.has_usable_password():
        attempt = PasswordTry(request, user.username)
        if not user.check_password(request.POST.get("current", "")):
            raise Invalid("That is not your current password.")
        attempt.take_back()
    links.set_password(user, password)
    update_session_auth_hash(request, user)
    return _show(request, "password", saved=True)


@require_POST
def make_token(request: HttpRequest) -> HttpResponse:
    user = _in_person(request)
    if user.apitoken_set.count() >= MOST_TOKENS:
        raise Conflict(f"You have reached the limit of {MOST_TOKENS} tokens. Revoke one first.")
    for_assistant = "assistant" in request.POST
    secret = new_token(user, request.POST.get("name", ""), for_assistant=for_assistant)
    return _show(request, "tokens", secret=secret, for_assistant=for_assistant)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(_in_person(request).apitoken_set, pk=token_id).delete()
    return _show(request, "tokens")
