"""Proof of who is asking: API tokens, and the owner's sign-in link."""

import secrets
from datetime import timedelta
from hashlib import sha256

from django.contrib.auth.hashers import make_password
from django.core import signing
from django.http import HttpRequest

from moderator.accounts.models import ApiToken, User

LINK_LIFETIME = timedelta(hours=24)
_LINK_SALT = "moot.sign-in"


def owner() -> User:
    """The first administrator, made on first use with no password."""
    if found := User.objects.filter(is_superuser=True).order_by("pk").first():
        return found
    defaults = {"is_superuser": True, "is_staff": True, "password": make_password(None)}
    name = "owner"
    while not (
        user := User.objects.get_or_create(username=name, defaults=defaults)[0]
    ).is_superuser:
        name += "_"
    return user


def signed_in(request: HttpRequest) -> User:
    assert isinstance(request.user, User), "the middleware lets no stranger this far"
    return request.user


def new_token(user: User) -> str:
    token = f"moot_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, digest=digest(token))
    return token


def user_with_token(token: str) -> User | None:
    return User.objects.filter(apitoken__digest=digest(token), is_active=True).first()


def digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


def sign_in_link(user: User, origin: str) -> str:
    return f"{origin}/enter?key={signing.dumps(user.pk, salt=_LINK_SALT)}"


def user_with_link(key: str) -> User | None:
    try:
        pk = signing.loads(key, salt=_LINK_SALT, max_age=LINK_LIFETIME)
    except signing.BadSignature:
        return None
    return User.objects.filter(pk=pk, is_active=True).first()
