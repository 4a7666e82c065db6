"""Rate limits. They are counted in the database, so every process shares them, with no Redis."""

import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from ipaddress import IPv6Address, IPv6Network

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from moderator.accounts.models import Attempts, User
from moderator.accounts.tokens import digest, user_with_token
from moot.core.errors import TooMany

_MINUTE = timedelta(minutes=1)


@dataclass(frozen=True)
class Limit:
    """At most so many in a window, which opens with the first."""

    what: str
    most: int
    window: timedelta

    def count(self, who: object, times: int = 1) -> None:
        """Or raise `TooMany`. Past the limit it only reads, so a flood keeps no writer waiting."""
        now, row = timezone.now(), self._row(who)
        found = row.filter(until__gt=now, count__gte=self.most).first()
        if not found:
            with transaction.atomic():
                row.filter(until__lte=now).delete()
                fresh = Attempts(key=self._key(who), until=now + self.window)
                Attempts.objects.bulk_create([fresh], ignore_conflicts=True)
                if row.filter(count__lt=self.most).update(count=F("count") + times):
                    transaction.on_commit(_forget_old)
                    return
                found = row.first() or fresh
        raise self.reached(found.until)

    def reached(self, until: datetime) -> TooMany:
        return TooMany(f"Too many {self.what}.", (until - timezone.now()).total_seconds())

    def take_back(self, who: object) -> None:
        self._row(who).filter(count__gt=0).update(count=F("count") - 1)

    def clear(self, who: object) -> None:
        self._row(who).delete()

    def _row(self, who: object) -> QuerySet[Attempts]:
        return Attempts.objects.filter(key=self._key(who))

    def _key(self, who: object) -> str:
        """Keyed, since people type their passwords where a username belongs."""
        return digest(f"{settings.SECRET_KEY} {self.what} {who}")


def _forget_old() -> None:
    Attempts.objects.filter(until__lt=timezone.now() - _MINUTE).delete()


# One address reaches its limit for an account long before it could lock the account's owner out.
PASSWORDS_HERE = Limit("wrong passwords", 8, 10 * _MINUTE)
PASSWORDS_BY_ADDRESS = Limit("wrong passwords from this address", 50, 10 * _MINUTE)
PASSWORDS_BY_ACCOUNT = Limit("wrong passwords for this account", 20, 10 * _MINUTE)
BAD_LINKS = Limit("bad links from this address", 20, 10 * _MINUTE)
BAD_TOKENS = Limit("bad tokens from this address", 100, _MINUTE)


def address_of(request: HttpRequest) -> str:
    """Whoever has one IPv6 address usually has its whole /64."""
    address = str(request.META.get("REMOTE_ADDR", ""))
    with suppress(ValueError):
        six = IPv6Address(address)
        return str(six.ipv4_mapped or IPv6Network((int(six), 64), strict=False))
    return address


class PasswordTry:
    """It is counted as wrong before it is checked, so guesses sent at once cannot slip past."""

    def __init__(self, request: HttpRequest, username: str) -> None:
        address = address_of(request)
        self._counted: list[tuple[Limit, str]] = []
        try:
            for limit, who in [
                (PASSWORDS_HERE, f"{address} {username}"),
                (PASSWORDS_BY_ADDRESS, address),
                (PASSWORDS_BY_ACCOUNT, username),
            ]:
                limit.count(who)
                self._counted.append((limit, who))
        except TooMany:
            self.take_back()
            raise

    def take_back(self) -> None:
        for limit, who in self._counted:
            limit.take_back(who)


class ApiRate:
    """Counted here, and added to the shared count a hundredth of the limit at a time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._unreported = Counter[int]()
        self._refused_until: dict[int, datetime] = {}

    def count(self, user: User) -> None:
        if not (most := settings.MOOT_API_RATE):
            return
        limit = Limit(f"requests: the limit is {most:,} a minute", most, _MINUTE)
        batch = max(most // 100, 1)
        with self._lock:
            if (until := self._refused_until.get(user.pk)) and until > timezone.now():
                raise limit.reached(until)
            self._unreported[user.pk] += 1
            if self._unreported[user.pk] < batch:
                return
            del self._unreported[user.pk]
        try:
            limit.count(user.pk, batch)
        except TooMany as refusal:
            self._refused_until[user.pk] = timezone.now() + timedelta(seconds=refusal.seconds)
            raise


_api_rate = ApiRate()


def bearer_of(request: HttpRequest, token: str, *, assistants_too: bool = False) -> User | None:
    """Whose API token it is. The request counts against them, or else against its address."""
    if user := user_with_token(token, assistants_too=assistants_too):
        _api_rate.count(user)
        request.user = user
    else:
        BAD_TOKENS.count(address_of(request))
    return user
