"""What someone's sessions cost, and what the meetings did to their opening votes."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Count, F, Sum

from moderator.accounts.models import User
from moderator.history.models import Label, Spend
from moderator.sessions.access import owned_by
from moot.core.errors import Invalid
from moot.features.instruments.tally import Effect

EFFECTS: dict[Effect, str] = {
    "changed": "Overturned the opening vote",
    "decided": "Broke a tied opening vote",
    "kept": "Kept the opening vote",
    "unsettled": "Ended with no answer",
}

_SUMMED = (
    "calls",
    "input_tokens",
    "output_tokens",
    "nanodollars",
    "unpriced_tokens",
    "estimated_tokens",
)


@dataclass(frozen=True)
class Total:
    name: str
    calls: int
    input_tokens: int
    output_tokens: int
    usd: float  # for the tokens whose price is known
    unpriced_tokens: int
    estimated_tokens: int

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class Spending:
    total: Total
    months: list[Total]  # always all of them, the latest first
    models: list[Total]
    formats: list[Total]
    votes: dict[str, int]


def first_day(month: str | None) -> date | None:
    try:
        return date.fromisoformat(f"{month}-01") if month else None
    except ValueError:
        raise Invalid("should be a year and a month, such as 2027-05", ("month",)) from None


def spending(user: User, month: date | None = None) -> Spending:
    spent = Spend.objects.filter(owned_by(user))
    groups = spent.values("month", "model", format=F("session__format"))
    sums = groups.annotate(**{f"all_{name}": Sum(name) for name in _SUMMED})
    rows = [dict(row, month=f"{row['month']:%Y-%m}") for row in sums]
    chosen = [row for row in rows if not month or row["month"] == f"{month:%Y-%m}"]
    return Spending(
        total=_total("", chosen),
        months=sorted(_by("month", rows), key=lambda total: total.name, reverse=True),
        models=_by("model", chosen),
        formats=_by("format", chosen),
        votes=_votes(user),
    )


def _total(name: str, rows: list[dict[str, Any]]) -> Total:
    sums = {field: int(sum(row[f"all_{field}"] for row in rows)) for field in _SUMMED}
    return Total(name, usd=sums.pop("nanodollars") / 1e9, **sums)


def _by(key: str, rows: list[dict[str, Any]]) -> list[Total]:
    """The dearest first."""
    totals = (_total(name, [r for r in rows if r[key] == name]) for name in {r[key] for r in rows})
    return sorted(totals, key=lambda total: (-total.usd, -total.tokens, total.name))


def _votes(user: User) -> dict[str, int]:
    labels = Label.objects.filter(owned_by(user), kind="vote")
    counts = Counter(dict(labels.values_list("value").annotate(Count("pk"))))
    return {effect: counts[effect] for effect in EFFECTS}
