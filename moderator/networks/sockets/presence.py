"""Being connected is a lease in the database, so every process knows, and a crash ends it."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.dispatch import Signal
from django.utils import timezone

from moderator.networks.models import Member

LEASE = timedelta(seconds=30)
_RENEWED_WITH = timedelta(seconds=15)  # left
GRACE = timedelta(seconds=5)  # to reconnect in

# With `members`: when the last socket of each closed here, for those that have not come back.
lost = Signal()


def arrive(members: Collection[int]) -> None:
    now = timezone.now()
    present = Member.objects.filter(pk__in=members).exclude(status=Member.Status.REMOVED)
    present.update(seen_at=now, connected_until=now + LEASE)


def keep_up(network: UUID, here: set[int], gone: set[int]) -> None:
    """If one that has gone has a socket elsewhere, that process puts it back within a second."""
    now = timezone.now()
    if gone:
        Member.objects.filter(pk__in=gone).update(seen_at=now, connected_until=None)
    leased = Member.objects.filter(network=network, connected_until__gt=now + _RENEWED_WITH)
    if here and (due := here.difference(leased.values_list("pk", flat=True))):
        arrive(due)
