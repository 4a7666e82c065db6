"""Proof of who is asking: API tokens, and the owner's sign-in link."""

import secrets
from datetime import timedelta
from hashlib import sha256

from django.contrib.auth.hashers import make_password
from django.core import signing
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from moderator.accounts import actors
from moderator.accounts.models import ApiToken, User
from moot.core.errors import Invalid

LINK_LIFETIME = timedelta(hours=24)
_LINK_SALT = "moot.enter"
_USED_WITHIN = timedelta(minutes=1)  # so that polling does not write on every request


def owner() -> User:
    """The first administrator, made on first use with no password."""
    defaults = {"is_superuser": True, "is_staff": True, "password": make_password(None)}
    name = "owner"
    while not (found := administrators().order_by("pk").first()):
        User.objects.get_or_create(username=name, defaults=defaults)
        name += "_"
    return found


def administrators() -> QuerySet[User]:
    return User.objects.filter(is_superuser=True, is_active=True)


def signed_in(request: HttpRequest) -> User:
    assert isinstance(request.user, User), "the middleware lets no stranger this far"
    return request.user


def new_token(user: User, name: str = "Command line", *, for_assistant: bool = False) -> str:
    if not (name := label(name)):
        raise Invalid("Name the token after what will use it.")
    token = f"moot_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=digest(token), for_assistant=for_assistant)
    return token


def bearer(authorization: str) -> str | None:
    """The token in that header, or None if it names another scheme."""
    scheme, _, token = authorization.partition(" ")
    return token if scheme.lower() == "bearer" else None


def user_with_token(token: str, *, assistants_too: bool = False) -> User | None:
    """An assistant's token counts only where nothing can be approved or moderated."""
    tokens = ApiToken.objects.filter(digest=digest(token))
    if not assistants_too:
        tokens = tokens.filter(for_assistant=False)
    if not (found := tokens.select_related("user").first()) or not found.user.is_active:
        return None
    now = timezone.now()
    if not found.used_at or now - found.used_at > _USED_WITHIN:
        tokens.update(used_at=now)
    actors.note("user", found.user_id)
    return found.user


def label(text: str) -> str:
    """What a person calls a token or an invitation."""
    text = " ".join(text.split())
    if len(text) > 60 or not text.isprintable():
        raise Invalid("A name may have up to 60 printable characters.")
    return text


def digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


def sign_in_link(user: User, origin: str) -> str:
    return f"{origin}/enter?key={signing.dumps([user.pk, _stamp(user)], salt=_LINK_SALT)}"


def user_with_link(key: str) -> User | None:
    try:
        pk, stamp = signing.loads(key, salt=_LINK_SALT, max_age=LINK_LIFETIME)
    except signing.BadSignature:
        return None
    user = User.objects.filter(pk=pk, is_active=True).first()
    return user if user and _stamp(user) == stamp else None


def _stamp(user: User) -> str:
    """It changes with whatever ends their sign-ins: a new password, or a deactivation."""
    return digest(user.get_session_auth_hash())[:8]
