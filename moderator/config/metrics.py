"""`/metrics`. Apart from its own traffic, any web process reads the same from the database."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import get_args

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.db.models import Count, Min, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_GET
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily as Counter
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from moderator.accounts.limits import bearer_of
from moderator.accounts.models import Charge
from moderator.accounts.tokens import bearer
from moderator.sessions.models import Job, Session, StoredEvent
from moot.core.errors import Forbidden, NoToken
from moot.core.state import Status

_ADVICE = "Send MOOT_METRICS_TOKEN, or an administrator’s token, as a bearer token."
_RECENT = timedelta(minutes=5)
_FAILURES = {"turn": "turn_failed", "call": "call_delayed"}


@login_not_required
@require_GET
def metrics(request: HttpRequest) -> HttpResponse:
    if not (token := bearer(request.headers.get("Authorization", ""))):
        raise NoToken(_ADVICE)
    if not constant_time_compare(token, settings.MOOT_METRICS_TOKEN):
        if not (user := bearer_of(request, token)):
            raise NoToken(_ADVICE)
        if not user.is_superuser:
            raise Forbidden(_ADVICE)
    return HttpResponse(generate_latest() + generate_latest(_Stored()), CONTENT_TYPE_PLAIN_0_0_4)


class _Stored(Collector):
    def collect(self) -> Iterator[Gauge | Counter]:
        now = timezone.now()
        try:
            found: list[Gauge | Counter] = [_sessions(), *_jobs(now), *_spending(), _failures(now)]
        except DatabaseError:  # The traffic's figures matter most during an outage.
            found = []
        yield Gauge("moot_database_up", "Whether the database answered.", bool(found))
        yield from found


def _by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> Gauge:
    gauge = Gauge(name, meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


def _sessions() -> Gauge:
    counts = dict(Session.objects.values_list("status").annotate(Count("pk")))
    return _by("status", "moot_sessions", "Sessions.", dict.fromkeys(get_args(Status), 0) | counts)


def _jobs(now: datetime) -> Iterator[Gauge]:
    waiting = Q(leased_until=None, due_at__lte=now)
    states = {
        "waiting": waiting,
        "delayed": Q(leased_until=None, due_at__gt=now),
        "running": Q(leased_until__gte=now),
        "lost": Q(leased_until__lt=now),
    }
    counts = Job.objects.aggregate(
        oldest=Min("due_at", filter=waiting),
        **{state: Count("pk", filter=which) for state, which in states.items()},
    )
    waited = now - (counts.pop("oldest") or now)
    yield _by("state", "moot_jobs", "Open steps, such as calls to a model.", counts)
    meaning = "How long the oldest job that is due has waited for a worker."
    yield Gauge("moot_oldest_wait_seconds", meaning, waited.total_seconds())


def _spending() -> Iterator[Counter]:
    """From the charges, which are written with each call and outlive their sessions."""
    total = Charge.objects.aggregate(tokens=Sum("tokens", default=0), usd=Sum("usd", default=0))
    yield Counter("moot_tokens", "Tokens sent to models and received.", total["tokens"])
    yield Counter("moot_spent_dollars", "What they cost, where the price is known.", total["usd"])


def _failures(now: datetime) -> Gauge:
    # By way of the sessions, since events have no index on their time.
    lately = Session.objects.filter(updated_at__gt=now - _RECENT)
    counts = StoredEvent.objects.filter(session__in=lately, at__gt=now - _RECENT).aggregate(
        **{
            kind: Count("pk", filter=Q(data__startswith=f'{{"type":"{event}"'))
            for kind, event in _FAILURES.items()
        }
    )
    meaning = "In the last five minutes: turns that failed, and calls that had to be tried again."
    return _by("kind", "moot_recent_failures", meaning, counts)
