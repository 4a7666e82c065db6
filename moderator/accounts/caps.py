"""What each person may spend in a month, and what they have."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from moderator.accounts.models import Charge, ListedPrice, User
from moot.core.errors import Invalid
from moot.core.models import Profile, dollars

MOST_USD, MOST_TOKENS = 10**9, 10**15


@dataclass(frozen=True)
class Amount:
    tokens: int = 0
    usd: float = 0.0
    unpriced_tokens: int = 0  # those of `tokens` whose price is unknown

    def __add__(self, other: "Amount") -> "Amount":
        unpriced = self.unpriced_tokens + other.unpriced_tokens
        return Amount(self.tokens + other.tokens, self.usd + other.usd, unpriced)


def this_month() -> date:
    return timezone.now().date().replace(day=1)


def next_month() -> date:
    month = this_month()
    return date(month.year + month.month // 12, month.month % 12 + 1, 1)


def charges() -> QuerySet[Charge]:
    return Charge.objects.filter(month=this_month())


def used_by_each(rows: QuerySet[Charge]) -> dict[int, Amount]:
    sums = rows.values_list("user").annotate(Sum("tokens"), Sum("usd"), Sum("unpriced_tokens"))
    return {user: Amount(int(tokens), usd, int(unpriced)) for user, tokens, usd, unpriced in sums}


def used(user: User) -> Amount:
    return used_by_each(charges().filter(user=user)).get(user.pk, Amount())


def committed(user: User, *, less_held_by: UUID) -> Amount:
    """What is used, and the most that the calls in flight in other sessions could add."""
    others = charges().filter(user=user).exclude(session=less_held_by)
    held = others.aggregate(tokens=Sum("held_tokens", default=0), usd=Sum("held_usd", default=0))
    return used(user) + Amount(int(held["tokens"]), held["usd"])


def forfeit_held(session_id: UUID, owner: User | None) -> None:
    """A deleted session's calls never report, so each is charged the most that it could use."""
    charges().filter(user=owner, session=session_id).update(
        tokens=F("tokens") + F("held_tokens"),
        usd=F("usd") + F("held_usd"),
        held_tokens=0,
        held_usd=0,
    )


def passed(user: User, total: Amount) -> str | None:
    """The cap that this total would pass, in words."""
    if user.cap_tokens is not None and total.tokens > user.cap_tokens:
        return f"{user.cap_tokens:,} tokens"
    if user.cap_usd is not None and total.usd > user.cap_usd:
        return dollars(user.cap_usd)
    return None


def read_caps(form: Mapping[str, object]) -> dict[str, float | int | None]:
    """The two fields of a form. An empty one is no cap."""
    usd, tokens = (str(form.get(name, "")).strip() for name in ("cap_usd", "cap_tokens"))
    try:
        cap_usd, cap_tokens = float(usd) if usd else None, int(tokens) if tokens else None
    except ValueError:
        cap_usd, cap_tokens = math.nan, None
    if not (0 <= (cap_usd or 0) <= MOST_USD and 0 <= (cap_tokens or 0) <= MOST_TOKENS):
        raise Invalid(
            f"A cap is from 0 to {MOST_USD:,} dollars, or a whole number of tokens up to "
            f"{MOST_TOKENS:,}. Leave it empty for no cap."
        )
    return {"cap_usd": cap_usd, "cap_tokens": cap_tokens}


def note_prices(profiles: Mapping[str, Profile]) -> None:
    """A cap goes by these, since a moderator can tell a session that any model is free."""
    known = listed_prices(profiles)
    for model, profile in profiles.items():
        if profile.prices and known.get(model, Profile()).prices != profile.prices:
            prices = [price.model_dump() for price in profile.prices]
            ListedPrice.objects.update_or_create(model=model, defaults={"prices": prices})


def listed_prices(models: Iterable[str]) -> dict[str, Profile]:
    rows = ListedPrice.objects.filter(model__in=list(models)).values_list("model", "prices")
    return {model: Profile(prices=prices) for model, prices in rows}
